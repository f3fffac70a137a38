#include "modules/unfold.h"

#include <math.h>

#include "core/memory.h"
#include "core/sort.h"
#include "correlation/pair/singular.h"
#include "kernels/dispatch.h"
#include "modules/curve.h"

#define MIN_SAMPLES 100
#define MAX_SAMPLES 400
#define SLICES 16
/* With more of their samples than this in one cell, members trace clumps and not a curve. */
#define MOST_TIED 0.3
/* The new score is taken if it accounts for this share of the variance that the old one missed, in
 * this share of the members, and in all for at least this share of what the old one accounts for.
 */
#define LEAST_GAIN 0.06
#define LEAST_GAINERS (1.0 / 3)
#define LEAST_SHARE 0.55

typedef struct {
    double score;
    gsize sample;
} Scored;

static GArray *sort_samples(const double *score, gsize n_samples)
{
    GArray *sorted = g_array_new(FALSE, FALSE, sizeof(Scored));
    for (gsize s = 0; s < n_samples; s++)
        if (!isnan(score[s]))
            g_array_append_vals(sorted, &(Scored){score[s], s}, 1);
    nmc_sort_records(sorted->data, sorted->len, sizeof(Scored), nmc_sort_leading_double);
    return sorted;
}

/* A variable's first function, which is its rank. Its squares sum to 1. */
static double rank_at(const NmcVariable *variable, gsize sample)
{
    return variable->full.lookup
        ->values[variable->full.codes[sample] * variable->full.lookup->stride];
}

/* Subtracts from @values their mean in each equal slice of the @sorted samples. Returns the sum of
 * squares that this takes away. */
static double remove_slices(double *values, const GArray *sorted)
{
    const Scored *samples = (const Scored *)sorted->data;
    double between = 0;
    for (gsize slice = 0; slice < SLICES; slice++) {
        const gsize first = sorted->len * slice / SLICES;
        const gsize end = sorted->len * (slice + 1) / SLICES;
        double mean = 0;
        for (gsize i = first; i < end; i++)
            mean += values[samples[i].sample] / (double)(end - first);
        for (gsize i = first; i < end; i++)
            values[samples[i].sample] -= mean;
        between += mean * mean * (double)(end - first);
    }
    return between;
}

static gboolean is_folded(const NmcModule *module, const NmcBasis *basis, const GArray *by_old,
                          const GArray *by_new)
{
    const gsize m = basis->n_samples;
    g_autofree double *ranks = g_new0(double, 2 * m);
    double old_sum = 0;
    double new_sum = 0;
    double gainers = 0;
    for (gsize j = 0; j < module->members->len; j++) {
        for (gsize s = 0; s < m; s++)
            ranks[s] = ranks[m + s] =
                rank_at(&basis->variables[nmc_module_get_member(module, j)], s);
        const double old = remove_slices(ranks, by_old);
        const double chance = (1 - old) * SLICES / by_new->len;
        gainers += remove_slices(ranks, by_new) - chance >= LEAST_GAIN;
        old_sum += old;
        new_sum += remove_slices(ranks + m, by_new);
    }
    return gainers >= MAX(LEAST_GAINERS * module->members->len, 3) &&
           new_sum >= LEAST_SHARE * old_sum;
}

/* Each sample's place along the curve, from samples spread evenly over the score; 0 for others. */
static double *find_places(const NmcModule *module, const NmcBasis *basis, const GArray *sorted)
{
    const gsize k = module->members->len;
    const gsize n = MIN(sorted->len, MAX_SAMPLES);
    gsize chosen[MAX_SAMPLES];
    double along[MAX_SAMPLES];
    g_autofree double *points = g_new(double, n *k);
    for (gsize i = 0; i < n; i++) {
        chosen[i] = g_array_index(sorted, Scored, (2 * i + 1) * sorted->len / (2 * n)).sample;
        for (gsize j = 0; j < k; j++)
            points[i * k + j] =
                rank_at(&basis->variables[nmc_module_get_member(module, j)], chosen[i]);
    }
    if (!nmc_curve_order(points, (int)n, (int)k, along))
        return NULL;
    double *places = g_new0(double, basis->n_samples);
    for (gsize i = 0; i < n; i++)
        places[chosen[i]] = along[i];
    return places;
}

/* The transform that correlates best with @places, by cell. It rises on the whole. Returns
 * its inner product with them. */
static double fit_member(const NmcBasis *basis, const NmcVariable *variable, const double *places,
                         double *values)
{
    const NmcLookup *lookup = variable->full.lookup;
    double coefficients[NMC_MAX_CELLS + 1];
    nmc_kernels()->project(coefficients, lookup->values, lookup->n_cells, lookup->stride, places,
                           variable->full.codes, basis->n_samples);
    const double product = nmc_normalise(coefficients, lookup->dim);
    if (product == 0)
        coefficients[0] = 1;
    nmc_kernels()->evaluate(values, lookup->values, coefficients, lookup->n_cells, lookup->stride);
    for (gsize c = 0; c < lookup->n_cells; c++)
        values[c] *= copysign(sqrt(variable->n_present), coefficients[0]);
    values[lookup->n_cells] = NAN;
    return copysign(product, coefficients[0]);
}

void nmc_unfold_evaluate(const NmcBasis *basis, gsize node, const double *values, double *column)
{
    for (gsize s = 0; s < basis->n_samples; s++)
        column[s] = values[basis->variables[node].full.codes[s]];
}

static double *score_of(const NmcModule *module, const NmcBasis *basis, const NmcUnfolded *unfolded,
                        GError **error)
{
    const guint32 k = module->members->len;
    const gsize m = basis->n_samples;
    g_autofree double *cells = nmc_memory_try(k, m * sizeof(double), "a module's score", error);
    if (!cells)
        return NULL;
    g_autofree const double **columns = g_new(const double *, k);
    NmcModule *trial = nmc_module_new();
    for (guint32 j = 0; j < k; j++) {
        nmc_unfold_evaluate(basis, nmc_module_get_member(module, j), unfolded->transforms[j],
                            cells + j * m);
        columns[j] = cells + j * m;
        g_array_append_val(trial->members, j);
    }
    const NmcNetwork alone = {.n_samples = m, .n_nodes = k, .columns = columns};
    double *score = nmc_module_score(trial, &alone, unfolded->weights, error)
                        ? g_steal_pointer(&trial->score)
                        : NULL;
    nmc_module_free(trial);
    return score;
}

static double share_tied(const NmcModule *module, const NmcBasis *basis)
{
    double sum = 0;
    for (gsize j = 0; j < module->members->len; j++) {
        const NmcVariable *variable = &basis->variables[nmc_module_get_member(module, j)];
        guint32 largest = 0;
        for (gsize c = 0; c < variable->full.lookup->n_cells; c++)
            largest = MAX(largest, variable->full.lookup->counts[c]);
        sum += (double)largest / variable->n_present;
    }
    return sum / module->members->len;
}

/* NULL without an error if the score is not folded. Nodes are the variables of @basis. The caller
 * holds the BLAS guard. */
NmcUnfolded *nmc_unfold_module(const NmcModule *module, const NmcBasis *basis, GError **error)
{
    g_autoptr(GArray) by_old = sort_samples(module->score, basis->n_samples);
    g_autofree double *places = by_old->len >= MIN_SAMPLES && share_tied(module, basis) <= MOST_TIED
                                    ? find_places(module, basis, by_old)
                                    : NULL;
    if (!places)
        return NULL;
    const gsize k = module->members->len;
    g_autofree NmcUnfolded *unfolded =
        g_malloc0(sizeof *unfolded + k * (sizeof(NmcCellValues) + sizeof(double)));
    unfolded->weights = unfolded->transforms[k];
    for (gsize j = 0; j < k; j++)
        unfolded->weights[j] =
            fit_member(basis, &basis->variables[nmc_module_get_member(module, j)], places,
                       unfolded->transforms[j]);
    g_autofree double *score = score_of(module, basis, unfolded, error);
    if (!score)
        return NULL;
    g_autoptr(GArray) by_new = sort_samples(score, basis->n_samples);
    return is_folded(module, basis, by_old, by_new) ? g_steal_pointer(&unfolded) : NULL;
}
