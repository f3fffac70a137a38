#include "correlation/basis/lookup.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/pair/singular.h"
#include "kernels/dispatch.h"

#define DEFAULT_SMOOTH_DIM 8
/* A cosine joins a basis if this share of its variance is new. */
#define SMOOTH_TOLERANCE 1e-4
/* Twice what the screen's single precision asks for. */
#define TEST_TOLERANCE 0.02

struct NmcLookupCache {
    GMutex lock;
    GHashTable *lookups; /* by kind and counts */
    GPtrArray *storage;
    gsize smooth_dim;
};

/* How many smooth functions that many samples can fit. */
gsize nmc_lookup_smooth_dim(gsize n_samples)
{
    const gsize dim = (gsize)ceil(sqrt((double)n_samples / 10));
    return CLAMP(dim, 1, DEFAULT_SMOOTH_DIM);
}

/* The doubles of aligned scratch space that nmc_lookup_orthonormalise() needs. */
gsize nmc_lookup_scratch(gsize n_cells, gsize dim)
{
    return (2 * n_cells + 2 * dim + 2) * nmc_padded(dim);
}

/* Gram-Schmidt, on the inner products alone. Row k of @mix becomes the kth orthonormal function,
 * as a combination of the given ones. Returns how many there are, and the worst pivot. */
static gsize factorise(double *mix, const double *gram, const double *means, double total,
                       gsize dim, gsize stride, double tolerance, double *worst)
{
    gsize kept = 0;
    *worst = 1;
    for (gsize k = 0; k < dim; k++) {
        double *next = memset(mix + kept * stride, 0, stride * sizeof(double));
        const double variance = gram[k * stride + k];
        double rest = variance;
        next[k] = 1;
        for (gsize l = 0; l < kept; l++) {
            double overlap = 0;
            for (gsize j = 0; j < k; j++)
                overlap += mix[l * stride + j] * gram[k * stride + j];
            for (gsize j = 0; j < k; j++)
                next[j] -= overlap * mix[l * stride + j];
            rest -= overlap * overlap;
        }
        /* The second term is the rounding error that centring leaves in a constant function. */
        if (rest <= tolerance * variance + 1e-24 * total * means[k] * means[k])
            continue;
        const double scale = 1 / sqrt(rest);
        for (gsize j = 0; j <= k; j++)
            next[j] *= scale;
        *worst = MIN(*worst, rest / variance);
        kept++;
    }
    return kept;
}

static double orthonormalise_once(NmcLookup *out, NmcLookup raw, gsize dim, double tolerance,
                                  double *scratch)
{
    const NmcKernels *kernels = nmc_kernels();
    const gsize n_cells = raw.n_cells;
    const gsize stride = nmc_padded(dim);
    double *centred = scratch;
    double *weighted = centred + n_cells * stride;
    double *gram = weighted + n_cells * stride;
    double *mix = gram + dim * stride;
    double *means = memset(mix + dim * stride, 0, stride * sizeof(double));

    double total = 0;
    for (gsize c = 0; c < n_cells; c++) {
        total += out->counts[c];
        for (gsize k = 0; k < stride; k++)
            means[k] += out->counts[c] * raw.values[c * raw.stride + k];
    }
    for (gsize k = 0; k < stride; k++)
        means[k] /= MAX(total, 1);
    for (gsize c = 0; c < n_cells; c++) {
        for (gsize k = 0; k < stride; k++) {
            centred[c * stride + k] = raw.values[c * raw.stride + k] - means[k];
            weighted[c * stride + k] = out->counts[c] * centred[c * stride + k];
        }
    }
    kernels->multiply(gram, centred, 1, stride, weighted, dim, n_cells, stride);

    double worst;
    out->smooth = raw.smooth;
    out->n_cells = n_cells;
    out->dim = factorise(mix, gram, means, total, dim, stride, tolerance, &worst);
    out->stride = nmc_padded(out->dim);
    double *turned = gram;
    for (gsize j = 0; j < dim; j++)
        for (gsize k = 0; k < out->stride; k++)
            turned[j * out->stride + k] = k < out->dim ? mix[k * stride + j] : 0;
    kernels->multiply(out->values, centred, stride, 1, turned, n_cells, dim, out->stride);
    memset(out->values + n_cells * out->stride, 0, out->stride * sizeof(double));
    return worst;
}

/* Centres the first @dim functions of @raw on out->counts and makes them orthonormal, in order.
 * One that adds less than @tolerance of its variance is left out. @out may be @raw. */
void nmc_lookup_orthonormalise(NmcLookup *out, const NmcLookup *raw, gsize dim, double tolerance,
                               double *scratch)
{
    /* Small pivots cost precision, which a second pass restores. */
    if (orthonormalise_once(out, *raw, dim, tolerance, scratch) < 1e-3)
        orthonormalise_once(out, *out, out->dim, tolerance, scratch);
}

/* The function with these @coefficients, at each cell and at "missing". */
void nmc_lookup_evaluate(const NmcLookup *lookup, const double *coefficients, double *values)
{
    for (gsize c = 0; c <= lookup->n_cells; c++) {
        double sum = 0;
        for (gsize k = 0; k < lookup->dim; k++)
            sum += lookup->values[c * lookup->stride + k] * coefficients[k];
        values[c] = sum;
    }
}

/* One block holds the values, the structure and the counts, and starts at the values. */
static NmcLookup *allocate(const guint32 *counts, gsize n_cells, gsize dim)
{
    const gsize n_values = (n_cells + 1) * nmc_padded(dim);
    double *values = nmc_memory_aligned(1, n_values * sizeof(double) + sizeof(NmcLookup) +
                                               n_cells * sizeof(guint32));
    NmcLookup *lookup = (NmcLookup *)(values + n_values);
    *lookup = (NmcLookup){.n_cells = n_cells, .dim = dim, .stride = nmc_padded(dim)};
    lookup->values = values;
    lookup->counts = memcpy(lookup + 1, counts, n_cells * sizeof(guint32));
    return lookup;
}

static void orthonormalise_in_place(NmcLookup *lookup, double tolerance)
{
    g_autofree double *scratch =
        nmc_memory_aligned(nmc_lookup_scratch(lookup->n_cells, lookup->dim), sizeof(double));
    nmc_lookup_orthonormalise(lookup, lookup, lookup->dim, tolerance, scratch);
}

/* Each cell's mid-rank, scaled to (0, 1). Returns the number of samples. */
static double find_mid_ranks(const guint32 *counts, gsize n_cells, double *ranks)
{
    double total = 0;
    for (gsize c = 0; c < n_cells; c++) {
        ranks[c] = total + counts[c] / 2.0;
        total += counts[c];
    }
    for (gsize c = 0; c < n_cells; c++)
        ranks[c] /= total;
    return total;
}

/* Helmert's contrasts, which are exactly orthonormal, reflected so that the first is the rank. */
static NmcLookup *build_levels(const guint32 *counts, gsize n_cells)
{
    NmcLookup *lookup = allocate(counts, n_cells, n_cells - 1);
    double ranks[NMC_MAX_CELLS] = {0};
    double mirror[NMC_MAX_CELLS] = {0};
    find_mid_ranks(counts, n_cells, ranks);
    double before = 0;
    for (gsize k = 0; k < lookup->dim; k++) {
        before += counts[k];
        const double next = counts[k + 1];
        const double scale = 1 / sqrt(before * next * (before + next));
        for (gsize c = 0; c <= k + 1; c++) {
            lookup->values[c * lookup->stride + k] = (c <= k ? next : -before) * scale;
            mirror[k] += lookup->values[c * lookup->stride + k] * counts[c] * ranks[c];
        }
    }
    /* Every contrast falls with the rank, so this subtraction never cancels. */
    nmc_normalise(mirror, lookup->dim);
    mirror[0] -= 1;
    nmc_normalise(mirror, lookup->dim);
    for (gsize c = 0; c < n_cells; c++) {
        double *row = lookup->values + c * lookup->stride;
        const double along = nmc_kernels()->dot(row, mirror, lookup->dim);
        nmc_kernels()->add_scaled(row, -2 * along, mirror, lookup->dim);
    }
    return lookup;
}

/* Drops the functions from the first one that lets a transform rest on very few samples. */
static void limit_leverage(NmcLookup *lookup, double n_samples)
{
    const double limit = MAX(0.2, 8 / n_samples);
    gsize dim = lookup->dim;
    for (gsize c = 0; c < lookup->n_cells; c++) {
        const double *row = lookup->values + c * lookup->stride;
        double leverage = row[0] * row[0];
        for (gsize k = 1; k < dim; k++) {
            leverage += row[k] * row[k];
            if (leverage > limit)
                dim = k;
        }
    }
    for (gsize c = 0; c < lookup->n_cells; c++)
        for (gsize k = dim; k < lookup->dim; k++)
            lookup->values[c * lookup->stride + k] = 0;
    lookup->dim = dim;
}

static NmcLookup *build_smooth(const guint32 *counts, gsize n_cells, gsize fixed_dim)
{
    double ranks[NMC_MAX_CELLS];
    const double n_samples = find_mid_ranks(counts, n_cells, ranks);
    guint32 largest = 0;
    for (gsize c = 0; c < n_cells; c++)
        largest = MAX(largest, counts[c]);
    /* Samples that share the commonest value say nothing about a curve's shape. */
    const gsize wanted = fixed_dim ? fixed_dim : nmc_lookup_smooth_dim((gsize)n_samples - largest);

    NmcLookup *lookup = allocate(counts, n_cells, MIN(wanted, n_cells - 1));
    lookup->smooth = TRUE;
    for (gsize c = 0; c < n_cells; c++) {
        double *row = lookup->values + c * lookup->stride;
        const double first = cos(G_PI * ranks[c]);
        row[0] = first;
        for (gsize k = 1; k < lookup->dim; k++)
            row[k] = 2 * first * row[k - 1] - (k > 1 ? row[k - 2] : 1);
        row[0] = ranks[c];
    }
    orthonormalise_in_place(lookup, SMOOTH_TOLERANCE);
    if (!fixed_dim)
        limit_leverage(lookup, n_samples);
    return lookup;
}

static NmcLookup *build_test(const guint32 *counts)
{
    NmcLookup *lookup = allocate(counts, NMC_TEST_CELLS, NMC_TEST_DIM);
    lookup->smooth = TRUE;
    for (gsize c = 0; c < NMC_TEST_CELLS; c++)
        for (gsize k = 0; k < NMC_TEST_DIM; k++)
            lookup->values[c * lookup->stride + k] = nmc_test_functions[k][c];
    orthonormalise_in_place(lookup, TEST_TOLERANCE);
    return lookup;
}

/* The lookups' memory goes to @storage. @smooth_dim is 0 to let the counts decide. */
NmcLookupCache *nmc_lookup_cache_new(GPtrArray *storage, gsize smooth_dim)
{
    NmcLookupCache *cache = g_new0(NmcLookupCache, 1);
    g_mutex_init(&cache->lock);
    cache->lookups =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    cache->storage = storage;
    cache->smooth_dim = smooth_dim;
    return cache;
}

void nmc_lookup_cache_free(NmcLookupCache *cache)
{
    g_hash_table_unref(cache->lookups);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/* For two cells or more. A test lookup may come out with fewer than NMC_TEST_DIM functions. */
const NmcLookup *nmc_lookup_cache_get(NmcLookupCache *cache, NmcLookupKind kind,
                                      const guint32 *counts, gsize n_cells)
{
    guint32 words[NMC_MAX_CELLS + 1] = {kind};
    memcpy(words + 1, counts, n_cells * sizeof *counts);
    g_autoptr(GBytes) key = g_bytes_new(words, (n_cells + 1) * sizeof *words);
    g_mutex_lock(&cache->lock);
    NmcLookup *lookup = g_hash_table_lookup(cache->lookups, key);
    g_mutex_unlock(&cache->lock);
    if (lookup)
        return lookup;

    /* Two threads may both get here, and then keep equal copies. */
    lookup = kind == NMC_LOOKUP_LEVELS   ? build_levels(counts, n_cells)
             : kind == NMC_LOOKUP_SMOOTH ? build_smooth(counts, n_cells, cache->smooth_dim)
                                         : build_test(counts);
    g_mutex_lock(&cache->lock);
    g_hash_table_insert(cache->lookups, g_steal_pointer(&key), lookup);
    g_ptr_array_add(cache->storage, lookup->values);
    g_mutex_unlock(&cache->lock);
    return lookup;
}
