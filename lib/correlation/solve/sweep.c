#include "correlation/solve/sweep.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/basis/lookup.h"
#include "correlation/pair/singular.h"
#include "kernels/dispatch.h"

#define MAX_STRIDE (NMC_MAX_CELLS + 1)
/* A field this weak is rounding error, and has no direction to offer. */
#define NO_FIELD 1e-13

struct NmcSweeper {
    const NmcAdjacency *adjacency;
    const NmcBasis *basis;
    const NmcKernels *kernels;
    const NmcJob *job;
    gboolean absolute;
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
    sweeper->absolute = objective == NMC_OBJECTIVE_ABSOLUTE;
    sweeper->largest_weight = q->weights ? 0 : 1;
    for (gsize e = 0; q->weights && e < q->n_edges; e++)
        sweeper->largest_weight = MAX(sweeper->largest_weight, fabs(q->weights[e]));
    sweeper->field = nmc_memory_aligned(MAX_STRIDE, 2 * sizeof(double));
    if (!q->blocks)
        sweeper->total = nmc_memory_aligned(q->basis->n_samples, sizeof(double));
    if (!q->blocks && (sweeper->absolute || !q->complete)) {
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
    const NmcCoding coding = sweeper->basis->variables[node].full;
    double *restrict samples =
        sweeper->transforms ? sweeper->transforms + node * m : sweeper->total;
    double values[NMC_MAX_CELLS + 1];
    nmc_lookup_evaluate(coding.lookup, change, values);
    for (gsize s = 0; s < m; s++)
        samples[s] += values[coding.codes[s]];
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
        const double sign =
            sweeper->absolute ? sweeper->kernels->dot(transform, sweeper->transforms + node * m, m)
                              : other.weight;
        sweeper->kernels->add_scaled(sweeper->total, copysign(other.weight, sign), transform, m);
    }
}

/* Sets the field: the objective's gradient in one variable's coefficients. */
static void find_field(NmcSweeper *sweeper, guint32 node)
{
    const NmcAdjacency *adjacency = sweeper->adjacency;
    const NmcVariable *variable = &sweeper->basis->variables[node];
    const NmcLookup *lookup = variable->full.lookup;
    const double *own = sweeper->coefficients + variable->offset;
    if (!sweeper->total) {
        sweeper->kernels->pull(
            sweeper->field, lookup->stride, adjacency->neighbours + adjacency->first[node],
            adjacency->degrees[node], sweeper->coefficients, sweeper->absolute ? own : NULL);
        return;
    }

    if (sweeper->transforms)
        sum_neighbours(sweeper, node);
    double sums[NMC_MAX_CELLS + 1];
    memset(sums, 0, (lookup->n_cells + 1) * sizeof(double));
    for (gsize s = 0; s < sweeper->basis->n_samples; s++)
        sums[variable->full.codes[s]] += sweeper->total[s];
    sweeper->kernels->multiply(sweeper->field, sums, 0, 1, lookup->values, 1, lookup->n_cells,
                               lookup->stride);
    /* The functions are orthonormal, so a variable's own share of the total is its coefficients. */
    for (gsize k = 0; k < lookup->dim && !sweeper->transforms; k++)
        sweeper->field[k] -= own[k];
}

static void update(NmcSweeper *sweeper, guint32 node, double relaxation, NmcSweep *sweep)
{
    const NmcVariable *variable = &sweeper->basis->variables[node];
    const gsize dim = variable->full.lookup->dim;
    double *own = sweeper->coefficients + variable->offset;
    double *best = sweeper->field;
    const double strength = nmc_normalise(best, dim);
    if (strength <= NO_FIELD * sweeper->largest_weight)
        return;

    double next[MAX_STRIDE];
    double distance = 0;
    for (gsize k = 0; k < dim; k++) {
        distance += (best[k] - own[k]) * (best[k] - own[k]);
        next[k] = own[k] + relaxation * (best[k] - own[k]);
    }
    nmc_normalise(next, dim);
    double gain = 0;
    for (gsize k = 0; k < dim; k++) {
        const double change = next[k] - own[k];
        gain += best[k] * change;
        own[k] = next[k];
        next[k] = change;
    }
    sweep->gain += strength * gain;
    sweep->residual = MAX(sweep->residual, distance);
    if (sweeper->total)
        add_to_samples(sweeper, node, next);
}

/* A @relaxation from 1 to below 2 steps that many times as far as the best transform. That still
 * ends nearer to it than it began, so the objective never falls. */
NmcSweep nmc_sweeper_sweep(NmcSweeper *sweeper, double relaxation)
{
    NmcSweep sweep = {0, 0};
    for (gsize i = 0; i < sweeper->n_nodes; i++) {
        if (sweeper->total && nmc_job_is_stopped(sweeper->job))
            break;
        find_field(sweeper, sweeper->nodes[i]);
        update(sweeper, sweeper->nodes[i], relaxation, &sweep);
    }
    sweep.residual = sqrt(sweep.residual);
    return sweep;
}

/* The objective over the component's edges. */
double nmc_sweeper_value(NmcSweeper *sweeper)
{
    double twice = 0;
    for (gsize i = 0; i < sweeper->n_nodes && !nmc_job_is_stopped(sweeper->job); i++) {
        const NmcVariable *variable = &sweeper->basis->variables[sweeper->nodes[i]];
        find_field(sweeper, sweeper->nodes[i]);
        twice += sweeper->kernels->dot(sweeper->field, sweeper->coefficients + variable->offset,
                                       variable->full.lookup->dim);
    }
    return twice / 2;
}
