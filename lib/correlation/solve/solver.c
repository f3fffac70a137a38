#include "correlation/solve/solver.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/random.h"
#include "correlation/pair/singular.h"

#define RELAXATION 1.5
#define MIN_STARTS 3
#define MAX_STARTS 64
/* Starts times edges that a default run can afford for one component. */
#define START_BUDGET 30000
/* A start is only followed far enough to compare it with the others. */
#define TRIAL_SWEEPS 200
#define TRIAL_GAIN 1e-6
#define CLEAR_SIGN 1e-5

typedef struct {
    double value;
    gssize start; /* that reached it; -1 is the caller's own */
    gsize n_starts;
    gboolean converged;
} Best;

typedef struct {
    const NmcAdjacency *adjacency;
    const NmcBasis *basis;
    NmcObjective objective;
    const NmcSolverSettings *settings;
    NmcJob *job;
    NmcComponents components;
    NmcSweeper **sweepers; /* for each thread */
    double **trials;       /* for each thread, coefficients */
    GMutex lock;
    Best *best; /* for each component */
    double *coefficients;
} Solver;

/* Makes a variable's transform its standardised rank. */
static void set_linear(double *coefficients, const NmcVariable *variable)
{
    memset(coefficients + variable->offset, 0, variable->full.lookup->stride * sizeof(double));
    coefficients[variable->offset] = 1;
}

/* Every variable starts as its standardised rank. */
void nmc_solution_init(NmcSolution *solution, const NmcBasis *basis)
{
    *solution = (NmcSolution){nmc_memory_aligned(basis->n_coefficients, sizeof(double)), 0, FALSE};
    for (gsize i = 0; i < basis->n_variables; i++)
        set_linear(solution->coefficients, &basis->variables[i]);
}

void nmc_solution_clear(NmcSolution *solution)
{
    g_clear_pointer(&solution->coefficients, g_free);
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

/* Start 0 is the caller's coefficients. The others are random, from the variables' names. */
static void set_start(const Solver *solver, double *trial, const double *given, gsize component,
                      gsize start)
{
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, component, &n_nodes);
    for (gsize i = 0; i < n_nodes; i++) {
        const NmcVariable *variable = &solver->basis->variables[nodes[i]];
        double *own = trial + variable->offset;
        NmcRandom random = nmc_random_stream(solver->settings->seed,
                                             (guint64)start << 32 | g_str_hash(variable->name));
        for (gsize k = 0; k < variable->full.lookup->dim; k++)
            own[k] = start == 0 ? given[variable->offset + k] : nmc_random_normal(&random);
        nmc_normalise(own, variable->full.lookup->dim);
    }
}

/* The earlier start wins a tie, so the order in which threads finish does not matter. */
static void offer(Solver *solver, const double *trial, gsize component, gsize start, double value)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&solver->lock);
    Best *best = &solver->best[component];
    if (value < best->value || (value == best->value && (gssize)start > best->start))
        return;
    best->value = value;
    best->start = (gssize)start;
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, component, &n_nodes);
    for (gsize i = 0; i < n_nodes; i++) {
        const NmcVariable *variable = &solver->basis->variables[nodes[i]];
        memcpy(solver->coefficients + variable->offset, trial + variable->offset,
               variable->full.lookup->dim * sizeof(double));
    }
}

typedef struct {
    Solver *solver;
    const double *given;
} Trials;

static void try_start(gsize start, guint thread, gpointer data)
{
    const Trials *trials = data;
    Solver *solver = trials->solver;
    if (!solver->trials[thread])
        solver->trials[thread] = nmc_memory_aligned(solver->basis->n_coefficients, sizeof(double));
    double *trial = solver->trials[thread];
    for (gsize c = 0; c < solver->components.count; c++) {
        if (start >= solver->best[c].n_starts)
            continue;
        set_start(solver, trial, trials->given, c, start);
        NmcSweeper *sweeper = load(solver, thread, trial, c);
        if (!sweeper)
            return;
        nmc_sweeper_sweep(sweeper, 1);
        double value = nmc_sweeper_value(sweeper).overall;
        for (int sweep = 1; sweep < MIN(TRIAL_SWEEPS, solver->settings->max_sweeps); sweep++) {
            const double gain = nmc_sweeper_sweep(sweeper, sweep < 3 ? 1 : RELAXATION).gain;
            value += gain;
            if (gain <= TRIAL_GAIN * fabs(value) || nmc_job_is_stopped(solver->job))
                break;
        }
        offer(solver, trial, c, start, nmc_sweeper_value(sweeper).overall);
    }
}

static gsize choose_starts(const Solver *solver, gsize component)
{
    if (solver->settings->starts > 0)
        return solver->settings->starts;
    gsize n_nodes;
    const guint32 *nodes = nodes_of(solver, component, &n_nodes);
    gsize twice_edges = 0;
    for (gsize i = 0; i < n_nodes; i++)
        twice_edges += solver->adjacency->degrees[nodes[i]];
    const gsize affordable = (gsize)2 * START_BUDGET / MAX(twice_edges, 1);
    return CLAMP(MIN(affordable, n_nodes * n_nodes), MIN_STARTS, MAX_STARTS);
}

static void polish(gsize component, guint thread, gpointer data)
{
    Solver *solver = data;
    Best *best = &solver->best[component];
    NmcSweeper *sweeper = load(solver, thread, solver->coefficients, component);
    if (!sweeper)
        return;
    const double tolerance = solver->settings->tolerance;
    for (int sweep = 0; sweep < solver->settings->max_sweeps && !best->converged; sweep++) {
        const double residual = nmc_sweeper_sweep(sweeper, RELAXATION).residual;
        best->converged = residual <= tolerance;
        if (nmc_job_is_stopped(solver->job))
            return;
        if (solver->components.count == 1)
            nmc_job_progress(solver->job, "converging",
                             CLAMP(log(residual) / log(tolerance), 0, 1));
    }
    best->value = nmc_sweeper_value(sweeper).edges;
}

/* The sign that makes a group of transforms rise with their variables, on the whole. If they are
 * level, the first variable's first clear coefficient decides. */
static void fix_sign(const Solver *solver, const guint32 *nodes, gsize n_nodes)
{
    const NmcVariable *variables = solver->basis->variables;
    const NmcVariable *lead = &variables[nodes[0]];
    double trend = 0;
    for (gsize i = 0; i < n_nodes; i++)
        trend += solver->coefficients[variables[nodes[i]].offset];
    for (gsize k = 0; k < lead->full.lookup->dim && fabs(trend) < CLEAR_SIGN; k++)
        trend = solver->coefficients[lead->offset + k];
    for (gsize i = 0; i < n_nodes && trend < 0; i++)
        for (gsize k = 0; k < variables[nodes[i]].full.lookup->dim; k++)
            solver->coefficients[variables[nodes[i]].offset + k] *= -1;
}

static gboolean finish(Solver *solver, NmcSolution *solution, GError **error)
{
    const gsize count = solver->components.count;
    if (!nmc_job_for_each(solver->job, "converging", count, polish, solver, error))
        return FALSE;
    solution->value = 0;
    solution->converged = TRUE;
    for (gsize c = 0; c < count; c++) {
        solution->value += solver->best[c].value;
        solution->converged = solution->converged && solver->best[c].converged;
        gsize n_nodes;
        const guint32 *nodes = nodes_of(solver, c, &n_nodes);
        const gsize group = solver->objective == NMC_OBJECTIVE_SUM ? n_nodes : 1;
        for (gsize i = 0; i < n_nodes; i += group)
            fix_sign(solver, nodes + i, group);
    }
    for (gsize i = 0; i < solver->basis->n_variables; i++)
        if (solver->adjacency->degrees[i] == 0)
            set_linear(solver->coefficients, &solver->basis->variables[i]);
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
    solver->components = nmc_components_find(adjacency);
    solver->sweepers = g_new0(NmcSweeper *, nmc_job_get_threads(job));
    solver->trials = g_new0(double *, nmc_job_get_threads(job));
    g_mutex_init(&solver->lock);
    solver->best = g_new0(Best, solver->components.count + 1);
    solver->coefficients = solution->coefficients;
    return solver;
}

static void solver_free(Solver *solver)
{
    for (guint t = 0; t < nmc_job_get_threads(solver->job); t++) {
        g_clear_pointer(&solver->sweepers[t], nmc_sweeper_free);
        g_free(solver->trials[t]);
    }
    nmc_components_clear(&solver->components);
    g_mutex_clear(&solver->lock);
    g_free(solver->sweepers);
    g_free(solver->trials);
    g_free(solver->best);
    g_free(solver);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Solver, solver_free)

/* Takes @solution to the local optimum that is uphill of it. Free signs follow fix_sign(): one for
 * each component under the sum objective, and one for each variable under the absolute one. A
 * variable with no edge becomes its standardised rank. */
gboolean nmc_solver_refine(NmcSolution *solution, const NmcAdjacency *adjacency,
                           NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                           GError **error)
{
    g_autoptr(Solver) solver = solver_new(solution, adjacency, objective, settings, job);
    return finish(solver, solution, error);
}

/* As nmc_solver_refine(), from the best of several starts, of which @solution is the first. */
gboolean nmc_solver_solve(NmcSolution *solution, const NmcAdjacency *adjacency,
                          NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                          GError **error)
{
    g_autoptr(Solver) solver = solver_new(solution, adjacency, objective, settings, job);
    gsize n_starts = 0;
    for (gsize c = 0; c < solver->components.count; c++) {
        solver->best[c] = (Best){-INFINITY, -1, choose_starts(solver, c), FALSE};
        n_starts = MAX(n_starts, solver->best[c].n_starts);
    }
    g_autofree double *given =
        g_memdup2(solution->coefficients, solver->basis->n_coefficients * sizeof(double));
    Trials trials = {solver, given};
    return nmc_job_for_each(job, "trying starts", n_starts, try_start, &trials, error) &&
           finish(solver, solution, error);
}
