#include "correlation/solve/solver.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/solve/convention.h"
#include "correlation/solve/starts.h"

/* The relaxation is tuned after every so many sweeps, between these limits. */
#define TUNING_SWEEPS 8
#define FIRST_RELAXATION 1.4
#define MAX_RELAXATION 1.97

typedef struct {
    double value;
    gsize start; /* that reached it */
    gboolean converged;
} Best;

typedef struct {
    guint32 component;
    guint32 start;
} Trial;

typedef struct {
    const NmcAdjacency *adjacency;
    const NmcBasis *basis;
    NmcObjective objective;
    const NmcSolverSettings *settings;
    NmcJob *job;
    NmcSolution *solution;
    NmcComponents components;
    gsize largest;         /* the component whose history is kept */
    NmcSweeper **sweepers; /* for each thread */
    double **workspaces;   /* for each thread, coefficients */
    GMutex lock;
    Best *best;     /* for each component */
    NmcPlan *plans; /* for each component */
    GArray *trials;
    double *given; /* start 0 */
} Solver;

/* Every variable starts as its standardised rank. */
void nmc_solution_init(NmcSolution *solution, const NmcBasis *basis)
{
    *solution = (NmcSolution){
        .coefficients = nmc_memory_aligned(basis->n_coefficients, sizeof(double)),
        .start_values = g_array_new(FALSE, TRUE, sizeof(double)),
        .residuals = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    for (gsize i = 0; i < basis->n_variables; i++)
        solution->coefficients[basis->variables[i].offset] = 1;
}

void nmc_solution_clear(NmcSolution *solution)
{
    g_clear_pointer(&solution->coefficients, g_free);
    g_clear_pointer(&solution->start_values, g_array_unref);
    g_clear_pointer(&solution->residuals, g_array_unref);
}

static const guint32 *nodes_of(const Solver *solver, gsize component, gsize *n_nodes)
{
    *n_nodes = solver->components.first[component + 1] - solver->components.first[component];
    return solver->components.nodes + solver->components.first[component];
}

static NmcSweeper *load(Solver *solver, guint thread, double *coefficients, gsize component)
{
    GError *error = NULL;
    if (!solver->sweepers[thread])
        solver->sweepers[thread] =
            nmc_sweeper_new(solver->adjacency, solver->objective, solver->job, &error);
    if (error) {
        nmc_job_fail(solver->job, error);
        return NULL;
    }
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, component, &n_nodes);
    nmc_sweeper_load(solver->sweepers[thread], coefficients, nodes, n_nodes);
    return solver->sweepers[thread];
}

static void copy_component(const Solver *solver, double *to, const double *from, gsize component)
{
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, component, &n_nodes);
    for (gsize i = 0; i < n_nodes; i++) {
        const NmcVariable *variable = &solver->basis->variables[nodes[i]];
        memcpy(to + variable->offset, from + variable->offset,
               variable->full.lookup->dim * sizeof(double));
    }
}

/* The earlier start wins a tie, so the order in which threads finish does not matter. */
static void offer(Solver *solver, const double *coefficients, Trial trial, double value)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&solver->lock);
    Best *best = &solver->best[trial.component];
    if (trial.component == solver->largest)
        g_array_index(solver->solution->start_values, double, trial.start) = value;
    if (value < best->value || (value == best->value && trial.start > best->start))
        return;
    *best = (Best){value, trial.start, FALSE};
    copy_component(solver, solver->solution->coefficients, coefficients, trial.component);
}

static void try_start(gsize task, guint thread, gpointer data)
{
    Solver *solver = data;
    const Trial trial = g_array_index(solver->trials, Trial, task);
    const guint64 seed = (guint64)solver->settings->seed;
    if (!solver->workspaces[thread])
        solver->workspaces[thread] =
            nmc_memory_aligned(solver->basis->n_coefficients, sizeof(double));
    double *coefficients = solver->workspaces[thread];
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, trial.component, &n_nodes);
    if (trial.start == 0)
        copy_component(solver, coefficients, solver->given, trial.component);
    else
        nmc_starts_draw(solver->basis, nodes, n_nodes, seed, trial.start, coefficients);
    NmcSweeper *sweeper = load(solver, thread, coefficients, trial.component);
    if (sweeper)
        offer(solver, coefficients, trial,
              nmc_starts_follow(sweeper, &solver->plans[trial.component], seed, trial.start,
                                solver->settings->max_sweeps, solver->job));
}

/* Young's theory: the residual shrinks by @rate ≥ relaxation − 1 in a sweep, with equality once the
 * relaxation is at or above its best. */
static double tune(double relaxation, double rate)
{
    if (rate >= 1)
        return relaxation;
    const double step = (2 - relaxation) / 2;
    if (rate <= pow(relaxation - 1, 0.8))
        return MAX(relaxation - step / 2, 1.05);
    const double jacobi = (rate + relaxation - 1) / (relaxation * sqrt(rate));
    const double best = 2 / (1 + sqrt(MAX(1 - jacobi * jacobi, 0)));
    return MIN(MIN(best, relaxation + step), MAX_RELAXATION);
}

static void polish(gsize component, guint thread, gpointer data)
{
    Solver *solver = data;
    Best *best = &solver->best[component];
    NmcSweeper *sweeper = load(solver, thread, solver->solution->coefficients, component);
    if (!sweeper)
        return;
    const double tolerance = solver->settings->tolerance;
    double relaxation = FIRST_RELAXATION;
    double earlier = 0;
    for (int sweep = 0; sweep < solver->settings->max_sweeps && !best->converged; sweep++) {
        const double residual = nmc_sweeper_sweep(sweeper, relaxation).residual;
        best->converged = residual <= tolerance;
        if (nmc_job_is_stopped(solver->job))
            return;
        if (sweep % TUNING_SWEEPS == 0) {
            if (sweep > 0)
                relaxation = tune(relaxation, pow(residual / earlier, 1.0 / TUNING_SWEEPS));
            earlier = residual;
        }
        if (component == solver->largest) {
            g_array_append_val(solver->solution->residuals, residual);
            nmc_job_progress(solver->job, "converging",
                             CLAMP(log(residual) / log(tolerance), 0, 1));
        }
    }
    best->value = nmc_sweeper_value(sweeper).edges;
}

static gboolean finish(Solver *solver, GError **error)
{
    NmcSolution *solution = solver->solution;
    g_array_set_size(solution->residuals, 0);
    if (!nmc_job_for_each(solver->job, solver->components.count > 1 ? "converging" : NULL,
                          solver->components.count, polish, solver, error))
        return FALSE;
    solution->value = 0;
    solution->converged = TRUE;
    for (gsize c = 0; c < solver->components.count; c++) {
        solution->value += solver->best[c].value;
        solution->converged = solution->converged && solver->best[c].converged;
    }
    nmc_convention_fix(solver->adjacency, &solver->components, solver->objective,
                       solution->coefficients);
    return TRUE;
}

static Solver *solver_new(NmcSolution *solution, const NmcAdjacency *adjacency,
                          NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job)
{
    Solver *solver = g_new0(Solver, 1);
    solver->adjacency = adjacency;
    solver->basis = adjacency->q->basis;
    solver->objective = objective;
    solver->settings = settings;
    solver->job = job;
    solver->solution = solution;
    solver->components = nmc_components_find(adjacency);
    solver->sweepers = g_new0(NmcSweeper *, nmc_job_get_threads(job));
    solver->workspaces = g_new0(double *, nmc_job_get_threads(job));
    g_mutex_init(&solver->lock);
    solver->best = g_new0(Best, solver->components.count + 1);
    solver->trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    const gsize *first = solver->components.first;
    for (gsize c = 1; c < solver->components.count; c++)
        if (first[c + 1] - first[c] > first[solver->largest + 1] - first[solver->largest])
            solver->largest = c;
    return solver;
}

static void solver_free(Solver *solver)
{
    for (guint t = 0; t < nmc_job_get_threads(solver->job); t++) {
        g_clear_pointer(&solver->sweepers[t], nmc_sweeper_free);
        g_free(solver->workspaces[t]);
    }
    nmc_components_clear(&solver->components);
    g_mutex_clear(&solver->lock);
    g_array_unref(solver->trials);
    g_free(solver->sweepers);
    g_free(solver->workspaces);
    g_free(solver->best);
    g_free(solver->plans);
    g_free(solver->given);
    g_free(solver);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* Takes @solution to the local optimum that is uphill of it. Free signs follow
 * nmc_convention_fix(). */
gboolean nmc_solver_refine(NmcSolution *solution, const NmcAdjacency *adjacency,
                           NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                           GError **error)
{
    g_autoptr(Solver) solver = solver_new(solution, adjacency, objective, settings, job);
    return finish(solver, error);
}

static gboolean try_starts(Solver *solver, const guint8 *wanted, GError **error)
{
    solver->plans = nmc_starts_plan(solver->adjacency, &solver->components, solver->objective,
                                    (gsize)solver->settings->starts);
    for (guint32 c = 0; c < solver->components.count; c++) {
        solver->best[c].value = -INFINITY;
        for (guint32 start = 0; (!wanted || wanted[c]) && start < solver->plans[c].n_starts;
             start++)
            g_array_append_vals(solver->trials, &(Trial){c, start}, 1);
    }
    g_array_set_size(solver->solution->start_values,
                     (guint)solver->plans[solver->largest].n_starts);
    solver->given =
        g_memdup2(solver->solution->coefficients, solver->basis->n_coefficients * sizeof(double));
    return nmc_job_for_each(solver->job, "trying starts", solver->trials->len, try_start, solver,
                            error);
}

/* As nmc_solver_refine(), from the best of several starts, of which @solution is the first. */
gboolean nmc_solver_solve(NmcSolution *solution, const NmcAdjacency *adjacency,
                          NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                          GError **error)
{
    g_autoptr(Solver) solver = solver_new(solution, adjacency, objective, settings, job);
    return try_starts(solver, NULL, error) && finish(solver, error);
}

/* Takes each component that @wanted flags, in the order of nmc_components_find(), to the best of
 * its starts. It leaves them near an optimum, and does not set the value. */
gboolean nmc_solver_explore(NmcSolution *solution, const NmcAdjacency *adjacency,
                            const guint8 *wanted, NmcObjective objective,
                            const NmcSolverSettings *settings, NmcJob *job, GError **error)
{
    g_autoptr(Solver) solver = solver_new(solution, adjacency, objective, settings, job);
    const gboolean done = try_starts(solver, wanted, error);
    g_array_set_size(solution->start_values, 0);
    return done;
}
