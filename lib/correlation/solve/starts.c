#include "correlation/solve/starts.h"

#include <math.h>

#include "correlation/pair/singular.h"

#define MIN_STARTS 3
#define MAX_STARTS 64
/* Starts times edges that a default run can afford for one component, and for all of them. */
#define START_BUDGET 30000
#define ALL_STARTS_BUDGET (8 * START_BUDGET)

/* Costs are in steps: what it takes to follow one stored block. */
#define COOLING_BUDGET 1e7
#define SAMPLES_PER_STEP 20
#define STEPS_PER_VARIABLE 4
#define MIN_COOLING_SWEEPS 60
#define MAX_COOLING_SWEEPS 1000
#define COOLING_SWEEPS_PER_VARIABLE 10
#define MAX_ANNEALED 8
#define SWEEPS_PER_START 25
/* Temperatures, over the mean strength of the fields. Transforms freeze between these two. */
#define HOT 2.0
#define COLD 0.15

/* A start is only followed far enough to compare it with the others. */
#define TRIAL_SWEEPS 200
#define TRIAL_GAIN 1e-6
#define LARGE_TRIAL_GAIN 2e-5
#define TRIAL_RELAXATION 1.5
#define PLAIN_SWEEPS 3

static double count_edges(const NmcAdjacency *adjacency, const guint32 *nodes, gsize n_nodes)
{
    double twice = 0;
    for (gsize i = 0; i < n_nodes; i++)
        twice += adjacency->degrees[nodes[i]];
    return twice / 2;
}

/* The sum objective on the complete graph has a cheaper sweep on samples than on blocks. The plan
 * does not look at the form that is in use, so that both give the same result. */
static gboolean has_shortcut(const NmcAdjacency *adjacency, NmcObjective objective)
{
    return adjacency->q->complete && objective == NMC_OBJECTIVE_SUM;
}

static double sweep_cost(const NmcAdjacency *adjacency, NmcObjective objective, double n_edges,
                         double n_nodes)
{
    const double on_samples = n_nodes * (double)adjacency->q->basis->n_samples / SAMPLES_PER_STEP;
    const gboolean shortcut = has_shortcut(adjacency, objective);
    return STEPS_PER_VARIABLE * n_nodes + (shortcut ? MIN(on_samples, 2 * n_edges) : 2 * n_edges);
}

/* A plan for each component. @n_starts is 0 to choose by size. */
NmcPlan *nmc_starts_plan(const NmcAdjacency *adjacency, const NmcComponents *components,
                         NmcObjective objective, gsize n_starts)
{
    const gsize all_nodes = components->first[components->count];
    const double all_edges = count_edges(adjacency, components->nodes, all_nodes);
    const double cost = sweep_cost(adjacency, objective, all_edges, (double)all_nodes);
    const gsize affordable = (gsize)(COOLING_BUDGET / MAX(cost, 1));
    NmcPlan *plans = g_new0(NmcPlan, components->count + 1);
    for (gsize c = 0; c < components->count; c++) {
        const gsize n = components->first[c + 1] - components->first[c];
        const double n_edges = count_edges(adjacency, components->nodes + components->first[c], n);
        const gsize most = has_shortcut(adjacency, objective) ? affordable / SWEEPS_PER_START : 0;
        const gsize by_edges =
            (gsize)MIN(START_BUDGET / MAX(n_edges, 1), ALL_STARTS_BUDGET / MAX(all_edges, 1));
        NmcPlan *plan = &plans[c];
        plan->n_starts = n_starts > 0
                             ? n_starts
                             : CLAMP(MIN(MAX(most, by_edges), n * n), MIN_STARTS, MAX_STARTS);
        plan->cooling_sweeps =
            MIN(MIN(affordable, COOLING_SWEEPS_PER_VARIABLE * n), MAX_COOLING_SWEEPS);
        plan->least_gain = affordable < MIN_COOLING_SWEEPS ? LARGE_TRIAL_GAIN : TRIAL_GAIN;
        if (plan->cooling_sweeps >= MIN_COOLING_SWEEPS)
            plan->n_annealed = MIN(affordable / plan->cooling_sweeps, MAX_ANNEALED);
    }
    return plans;
}

/* Random transforms, which depend on the variables' names and not on their places. */
void nmc_starts_draw(const NmcBasis *basis, const guint32 *nodes, gsize n_nodes, guint64 seed,
                     gsize start, double *coefficients)
{
    for (gsize i = 0; i < n_nodes; i++) {
        const NmcVariable *variable = &basis->variables[nodes[i]];
        double *own = coefficients + variable->offset;
        NmcRandom random =
            nmc_random_stream(seed, (guint64)start << 32 | g_str_hash(variable->name));
        for (gsize k = 0; k < variable->full.lookup->dim; k++)
            own[k] = nmc_random_normal(&random);
        nmc_normalise(own, variable->full.lookup->dim);
    }
}

static void anneal(NmcSweeper *sweeper, gsize n_sweeps, NmcRandom random, const NmcJob *job)
{
    double strength = 0;
    for (int sweep = 0; sweep < PLAIN_SWEEPS; sweep++)
        strength = nmc_sweeper_sweep(sweeper, 1).strength;
    for (gsize sweep = 0; sweep < n_sweeps && !nmc_job_is_stopped(job); sweep++)
        nmc_sweeper_shake(
            sweeper, strength * HOT * pow(COLD / HOT, (double)sweep / (double)n_sweeps), &random);
}

/* Sweeps what is loaded until it gains little more. Returns what the sweeps raise. */
double nmc_starts_follow(NmcSweeper *sweeper, const NmcPlan *plan, guint64 seed, gsize start,
                         int max_sweeps, const NmcJob *job)
{
    if (start > 0 && start <= plan->n_annealed)
        anneal(sweeper, MIN(plan->cooling_sweeps, (gsize)max_sweeps),
               nmc_random_stream(seed, start), job);
    nmc_sweeper_sweep(sweeper, 1);
    double value = nmc_sweeper_value(sweeper).overall;
    for (int sweep = 1; sweep < MIN(TRIAL_SWEEPS, max_sweeps); sweep++) {
        const double gain =
            nmc_sweeper_sweep(sweeper, sweep < PLAIN_SWEEPS ? 1 : TRIAL_RELAXATION).gain;
        value += gain;
        if (gain <= plan->least_gain * fabs(value) || nmc_job_is_stopped(job))
            break;
    }
    return nmc_sweeper_value(sweeper).overall;
}
