#include "correlation/solve/sweep.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/pair/singular.h"
#include "correlation/solve/samples.h"
#include "kernels/dispatch.h"

#define MAX_STRIDE (NMC_MAX_CELLS + 1)
/* A field this weak is rounding error, and has no direction to offer. */
#define NO_FIELD 1e-13

struct NmcSweeper {
    const NmcAdjacency *adjacency;
    const NmcBasis *basis;
    const NmcKernels *kernels;
    const NmcJob *job;
    NmcObjective objective;
    double largest_weight;
    double *coefficients;
    const guint32 *nodes;
    gsize n_nodes;
    double *field;
    /* On samples, the sum of a variable's neighbours. For the sum objective on the complete graph
     * it is kept as the sum of all transforms, and no single one is stored. */
    double *total;
    double *transforms; /* [variable][sample] */
};

NmcSweeper *nmc_sweeper_new(const NmcAdjacency *adjacency, NmcObjective objective,
                            const NmcJob *job, GError **error)
{
    const NmcQMatrix *q = adjacency->q;
    g_autoptr(NmcSweeper) sweeper = g_new0(NmcSweeper, 1);
    sweeper->adjacency = adjacency;
    sweeper->basis = q->basis;
    sweeper->kernels = nmc_kernels();
    sweeper->job = job;
    sweeper->objective = objective;
    sweeper->largest_weight = q->weights ? 0 : 1;
    for (gsize e = 0; q->weights && e < q->n_edges; e++)
        sweeper->largest_weight = MAX(sweeper->largest_weight, fabs(q->weights[e]));
    sweeper->field = nmc_memory_aligned(MAX_STRIDE, 2 * sizeof(double));
    if (!q->blocks)
        sweeper->total = nmc_memory_aligned(q->basis->n_samples, sizeof(double));
    if (!q->blocks && (objective != NMC_OBJECTIVE_SUM || adjacency->neighbours)) {
        sweeper->transforms = nmc_memory_try(
            q->basis->n_variables, q->basis->n_samples * sizeof(double), "the transforms", error);
        if (!sweeper->transforms)
            return NULL;
    }
    return g_steal_pointer(&sweeper);
}

void nmc_sweeper_free(NmcSweeper *sweeper)
{
    g_free(sweeper->field);
    g_free(sweeper->total);
    g_free(sweeper->transforms);
    g_free(sweeper);
}

/* Adds the function with these coefficients to what is held of a variable's transform. */
static void add_to_samples(NmcSweeper *sweeper, guint32 node, const double *change)
{
    const gsize m = sweeper->basis->n_samples;
    nmc_samples_add(sweeper->adjacency->q, node, change,
                    sweeper->transforms ? sweeper->transforms + node * m : sweeper->total);
}

/* Starts on a component. Sweeps change its part of @coefficients, which is aligned. */
void nmc_sweeper_load(NmcSweeper *sweeper, double *coefficients, const guint32 *nodes,
                      gsize n_nodes)
{
    const gsize m = sweeper->basis->n_samples;
    sweeper->coefficients = coefficients;
    sweeper->nodes = nodes;
    sweeper->n_nodes = n_nodes;
    if (!sweeper->total)
        return;
    memset(sweeper->total, 0, m * sizeof(double));
    for (gsize i = 0; i < n_nodes; i++) {
        if (sweeper->transforms)
            memset(sweeper->transforms + nodes[i] * m, 0, m * sizeof(double));
        add_to_samples(sweeper, nodes[i],
                       coefficients + sweeper->basis->variables[nodes[i]].offset);
    }
}

static void sum_neighbours(NmcSweeper *sweeper, guint32 node)
{
    const NmcAdjacency *adjacency = sweeper->adjacency;
    const gsize m = sweeper->basis->n_samples;
    memset(sweeper->total, 0, m * sizeof(double));
    for (gsize k = 0; k < adjacency->degrees[node]; k++) {
        const NmcNeighbour other = adjacency->neighbours
                                       ? adjacency->neighbours[adjacency->first[node] + k]
                                       : (NmcNeighbour){.node = k + (k >= node), .weight = 1};
        const double *transform = sweeper->transforms + other.node * m;
        const double correlation =
            sweeper->objective == NMC_OBJECTIVE_SUM
                ? 0
                : sweeper->kernels->dot(transform, sweeper->transforms + node * m, m);
        sweeper->kernels->add_scaled(
            sweeper->total, other.weight * nmc_objective_slope(sweeper->objective, correlation),
            transform, m);
    }
}

static double *own_of(const NmcSweeper *sweeper, guint32 node)
{
    return sweeper->coefficients + sweeper->basis->variables[node].offset;
}

static const NmcLookup *lookup_of(const NmcSweeper *sweeper, guint32 node)
{
    return sweeper->basis->variables[node].full.lookup;
}

/* Sets the field. Its inner product with a variable's coefficients is the objective on its edges.
 * That is convex in them, so it rises with any step along the field. */
static void find_field(NmcSweeper *sweeper, guint32 node)
{
    const NmcAdjacency *adjacency = sweeper->adjacency;
    const NmcLookup *lookup = lookup_of(sweeper, node);
    const double *own = own_of(sweeper, node);
    if (!sweeper->total) {
        sweeper->kernels->pull(
            sweeper->field, lookup->stride, adjacency->neighbours + adjacency->first[node],
            adjacency->degrees[node], sweeper->coefficients, sweeper->objective, own);
        return;
    }
    if (sweeper->transforms)
        sum_neighbours(sweeper, node);
    nmc_samples_project(adjacency->q, node, sweeper->total, sweeper->field);
    /* The functions are orthonormal, so a variable's own share of the total is its coefficients. */
    for (gsize k = 0; k < lookup->dim && !sweeper->transforms; k++)
        sweeper->field[k] -= own[k];
}

static double dot(const double *x, const double *y, gsize dim)
{
    double sum = 0;
    for (gsize k = 0; k < dim; k++)
        sum += x[k] * y[k];
    return sum;
}

/* Gives a variable the coefficients @next, and leaves the change there. */
static void move(NmcSweeper *sweeper, guint32 node, double *next)
{
    const NmcLookup *lookup = lookup_of(sweeper, node);
    double *own = own_of(sweeper, node);
    for (gsize k = 0; k < lookup->dim; k++) {
        const double change = next[k] - own[k];
        own[k] = next[k];
        next[k] = change;
    }
    if (!sweeper->total)
        return;
    for (gsize k = lookup->dim; k < lookup->stride; k++)
        next[k] = 0;
    add_to_samples(sweeper, node, next);
}

/* Leaves a variable's best transform in the field. Returns the length of the objective's gradient,
 * or 0 if it has no direction to offer. */
static double find_best(NmcSweeper *sweeper, guint32 node)
{
    const NmcQMatrix *q = sweeper->adjacency->q;
    const gsize dim = lookup_of(sweeper, node)->dim;
    const double *anchor = nmc_qmatrix_get_anchor(q, node);
    const double *own = own_of(sweeper, node);
    /* Only the anchor tells a transform from its negative under these objectives. */
    if (anchor && sweeper->objective != NMC_OBJECTIVE_SUM && dot(anchor, own, dim) < 0) {
        for (gsize k = 0; k < dim; k++)
            sweeper->field[k] = -own[k];
        move(sweeper, node, sweeper->field);
    }
    find_field(sweeper, node);
    const double share = (1 - q->lambda) * (sweeper->objective == NMC_OBJECTIVE_SQUARED ? 2 : 1);
    for (gsize k = 0; anchor && k < dim; k++)
        sweeper->field[k] = share * sweeper->field[k] + q->lambda * anchor[k];
    const double length = nmc_normalise(sweeper->field, dim);
    if (length <= NO_FIELD * (anchor ? q->lambda : sweeper->largest_weight))
        return 0;
    /* At lambda = 1 a category is free, and takes the transform that it tends to. */
    return anchor ? length : MAX(share, NO_FIELD) * length;
}

static gboolean should_stop(const NmcSweeper *sweeper, gsize step)
{
    return sweeper->total && step % 16 == 0 && nmc_job_is_stopped(sweeper->job);
}

/* A @relaxation from 1 to below 2 steps that many times as far as the best transform. That still
 * ends nearer to it than it began, so the objective never falls. */
NmcSweep nmc_sweeper_sweep(NmcSweeper *sweeper, double relaxation)
{
    NmcSweep sweep = {0, 0, 0};
    for (gsize i = 0; i < sweeper->n_nodes && !should_stop(sweeper, i); i++) {
        const guint32 node = sweeper->nodes[i];
        const double strength = find_best(sweeper, node);
        const gsize dim = lookup_of(sweeper, node)->dim;
        const double *best = sweeper->field;
        const double *own = own_of(sweeper, node);
        if (strength == 0)
            continue;
        /* The escape step: a transform whose multiplier is negative is flipped before it moves. */
        const double sign = dot(best, own, dim) < 0 ? -1 : 1;
        double next[MAX_STRIDE];
        double distance = 0;
        for (gsize k = 0; k < dim; k++) {
            distance += (best[k] - own[k]) * (best[k] - own[k]);
            next[k] = sign * own[k] + relaxation * (best[k] - sign * own[k]);
        }
        nmc_normalise(next, dim);
        move(sweeper, node, next);
        sweep.gain += strength * dot(best, next, dim);
        sweep.residual = MAX(sweep.residual, distance);
        sweep.strength += strength / (double)sweeper->n_nodes;
    }
    sweep.residual = sqrt(sweep.residual);
    return sweep;
}

/* A sweep that adds noise to each best transform: the more, the weaker its field is beside
 * @temperature. Only the strength is reported. */
NmcSweep nmc_sweeper_shake(NmcSweeper *sweeper, double temperature, NmcRandom *random)
{
    NmcSweep sweep = {0, 0, 0};
    for (gsize i = 0; i < sweeper->n_nodes && !should_stop(sweeper, i); i++) {
        const guint32 node = sweeper->nodes[i];
        const double strength = find_best(sweeper, node);
        const gsize dim = lookup_of(sweeper, node)->dim;
        const double spread = strength > 0 ? sqrt(12 * temperature / (strength * (double)dim)) : 0;
        double *next = sweeper->field;
        for (gsize k = 0; k < dim; k++)
            next[k] += spread * (nmc_random_uniform(random) - 0.5);
        if (strength > 0 && nmc_normalise(next, dim) > 0)
            move(sweeper, node, next);
        sweep.strength += strength / (double)sweeper->n_nodes;
    }
    return sweep;
}

NmcWorth nmc_sweeper_value(NmcSweeper *sweeper)
{
    const NmcQMatrix *q = sweeper->adjacency->q;
    /* The square of the sum of all transforms is their number, plus twice the objective. */
    const gboolean summed = sweeper->total && !sweeper->transforms;
    double twice =
        summed ? sweeper->kernels->dot(sweeper->total, sweeper->total, q->basis->n_samples) -
                     (double)sweeper->n_nodes
               : 0;
    double anchored = 0;
    for (gsize i = 0; i < sweeper->n_nodes && !should_stop(sweeper, i); i++) {
        const guint32 node = sweeper->nodes[i];
        const gsize dim = lookup_of(sweeper, node)->dim;
        const double *anchor = nmc_qmatrix_get_anchor(q, node);
        anchored += anchor ? dot(anchor, own_of(sweeper, node), dim) : 0;
        if (summed)
            continue;
        find_field(sweeper, node);
        twice += dot(sweeper->field, own_of(sweeper, node), dim);
    }
    return (NmcWorth){twice / 2, (1 - q->lambda) * twice / 2 + q->lambda * anchored};
}
