#include "correlation/pair/pair.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/basis/lookup.h"
#include "correlation/pair/ace.h"
#include "correlation/pair/grouping.h"
#include "correlation/pair/significance.h"
#include "correlation/pair/singular.h"
#include "correlation/pair/spearman.h"
#include "kernels/dispatch.h"

#define MIN_SHARED_ROWS 3
#define SHARED_TOLERANCE 1e-9
#define MAX_SIDE (NMC_MAX_CELLS + 1)
G_STATIC_ASSERT(NMC_MAX_CELLS *NMC_MAX_CELLS <= NMC_GROUPING_MAX_SAMPLES);

typedef struct {
    const NmcCode *codes;
    const NmcLookup *lookup; /* the variable's own, or else `shared` */
    NmcLookup shared;        /* its functions, made orthonormal again on the pair's rows */
    guint32 counts[MAX_SIDE];
    double vector[MAX_SIDE];
} Side;

struct NmcPairWork {
    const NmcBasis *basis;
    const NmcKernels *kernels;
    Side tall; /* the side with more functions gives the block's rows */
    Side flat;
    gsize n;
    guint32 *table;
    double *joint;
    double *sums;
    double *block;
    double *scratch;
    gint32 *rank_scratch;
    NmcGroupings *groupings;
};

struct NmcPairPool {
    const NmcBasis *basis;
    gsize max_cells;
    gsize max_dim;
    guint n_threads;
    NmcPairWork *works[];
};

typedef enum {
    USE_TEST,  /* the test's functions, on the shared rows */
    USE_MC,    /* the full bases, on the shared rows */
    USE_JOINT, /* the full bases, with 0 for a missing cell */
} Use;

NmcPairPool *nmc_pair_pool_new(const NmcBasis *basis, const NmcJob *job)
{
    const guint n_threads = nmc_job_get_threads(job);
    NmcPairPool *pool = g_malloc0(sizeof *pool + n_threads * sizeof(NmcPairWork *));
    pool->basis = basis;
    pool->n_threads = n_threads;
    pool->max_cells = NMC_TEST_CELLS;
    pool->max_dim = NMC_TEST_CELLS;
    for (gsize i = 0; i < basis->n_variables; i++) {
        pool->max_cells = MAX(pool->max_cells, basis->variables[i].full.lookup->n_cells);
        pool->max_dim = MAX(pool->max_dim, basis->variables[i].full.lookup->dim);
    }
    return pool;
}

NmcPairWork *nmc_pair_pool_get(NmcPairPool *pool, guint thread)
{
    if (pool->works[thread])
        return pool->works[thread];
    const gsize side = pool->max_cells + 1;
    const gsize n_values = side * nmc_padded(pool->max_dim);
    NmcPairWork *work = pool->works[thread] = g_new0(NmcPairWork, 1);
    work->basis = pool->basis;
    work->kernels = nmc_kernels();
    work->tall.shared.counts = work->tall.counts;
    work->flat.shared.counts = work->flat.counts;
    work->tall.shared.values = nmc_memory_aligned(n_values, sizeof(double));
    work->flat.shared.values = nmc_memory_aligned(n_values, sizeof(double));
    work->table = g_new(guint32, side * side);
    work->joint = g_malloc_n(side * side, sizeof(double));
    work->sums = nmc_memory_aligned(n_values, sizeof(double));
    work->block = nmc_memory_aligned(n_values, sizeof(double));
    work->scratch = nmc_memory_aligned(nmc_lookup_scratch(side, pool->max_dim), sizeof(double));
    work->groupings = nmc_groupings_new(pool->basis);
    return work;
}

void nmc_pair_pool_free(NmcPairPool *pool)
{
    for (guint t = 0; t < pool->n_threads; t++) {
        NmcPairWork *work = pool->works[t];
        if (!work)
            continue;
        g_free(work->tall.shared.values);
        g_free(work->flat.shared.values);
        g_free(work->table);
        g_free(work->joint);
        g_free(work->sums);
        g_free(work->block);
        g_free(work->scratch);
        g_free(work->rank_scratch);
        nmc_groupings_free(work->groupings);
        g_free(work);
    }
    g_free(pool);
}

/* How many pairs make a task that is worth starting, yet short enough to cancel. */
gsize nmc_pair_batch_size(const NmcBasis *basis)
{
    return CLAMP(1000000 / basis->n_samples, 1, 32);
}

/* The contingency table, without its margins for missing cells. */
static void tabulate(NmcPairWork *work)
{
    const NmcCode *rows = work->tall.codes;
    const NmcCode *columns = work->flat.codes;
    const gsize height = work->tall.lookup->n_cells;
    const gsize width = work->flat.lookup->n_cells;
    const gsize n_samples = work->basis->n_samples;
    guint32 *table = memset(work->table, 0, (height + 1) * (width + 1) * sizeof(guint32));
    work->kernels->pairs->tabulate(table, rows, columns, width + 1, n_samples);
    for (gsize r = 0; r < height; r++)
        for (gsize c = 0; c < width; c++)
            work->joint[r * width + c] = (gint32)table[r * (width + 1) + c];
}

static void count_shared_rows(NmcPairWork *work, gboolean tabulated)
{
    Side *tall = &work->tall;
    Side *flat = &work->flat;
    const gsize height = tall->lookup->n_cells;
    const gsize width = flat->lookup->n_cells;
    memset(tall->counts, 0, (height + 1) * sizeof(guint32));
    memset(flat->counts, 0, (width + 1) * sizeof(guint32));
    for (gsize r = 0; tabulated && r < height; r++) {
        for (gsize c = 0; c < width; c++) {
            tall->counts[r] += work->table[r * (width + 1) + c];
            flat->counts[c] += work->table[r * (width + 1) + c];
        }
    }
    for (gsize s = 0; !tabulated && s < work->basis->n_samples; s++) {
        tall->counts[tall->codes[s]] += flat->codes[s] != width;
        flat->counts[flat->codes[s]] += tall->codes[s] != height;
    }
    work->n = 0;
    for (gsize r = 0; r < height; r++)
        work->n += tall->counts[r];
}

/* A smooth basis keeps no more functions than a variable with only the shared rows would get. */
static void restrict_side(NmcPairWork *work, Side *side, const NmcVariable *variable, Use use)
{
    if (work->n == variable->n_present)
        return;
    gsize dim = side->lookup->dim;
    const gsize supported = nmc_lookup_smooth_dim(work->n);
    if (use == USE_MC && side->lookup->smooth &&
        supported < nmc_lookup_smooth_dim(variable->n_present))
        dim = MIN(dim, supported);
    nmc_lookup_orthonormalise(&side->shared, side->lookup, dim, SHARED_TOLERANCE, work->scratch);
    side->lookup = &side->shared;
}

/* Sets the sides, n and the block. Returns FALSE if the pair has nothing to correlate. */
static gboolean find_block_of(NmcPairWork *work, NmcEdge ends, const NmcCoding codings[2], Use use)
{
    const NmcBasis *basis = work->basis;
    const NmcVariable *pair[2] = {&basis->variables[ends.source], &basis->variables[ends.target]};
    const gsize t = codings[0].lookup->dim < codings[1].lookup->dim;
    work->tall.codes = codings[t].codes;
    work->tall.lookup = codings[t].lookup;
    work->flat.codes = codings[1 - t].codes;
    work->flat.lookup = codings[1 - t].lookup;
    work->n = basis->n_samples;

    /* Counting first is cheaper for few cells, and makes a test exact in any order of the rows. */
    const gsize height = work->tall.lookup->n_cells;
    const gsize width = work->flat.lookup->n_cells;
    const gboolean tabulated = use == USE_TEST || height * width <= basis->n_samples;
    if (tabulated)
        tabulate(work);
    if (use != USE_JOINT &&
        (nmc_basis_has_gaps(basis, pair[0]) || nmc_basis_has_gaps(basis, pair[1]))) {
        count_shared_rows(work, tabulated);
        if (work->n < MIN_SHARED_ROWS)
            return FALSE;
        restrict_side(work, &work->tall, pair[t], use);
        restrict_side(work, &work->flat, pair[1 - t], use);
    }

    const NmcLookup *tall = work->tall.lookup;
    const NmcLookup *flat = work->flat.lookup;
    if (tall->dim == 0 || flat->dim == 0)
        return FALSE;
    if (tabulated) {
        work->kernels->multiply(work->sums, work->joint, width, 1, flat->values, height, width,
                                flat->stride);
    } else {
        nmc_groupings_sum(work->groupings, t ? ends.target : ends.source,
                          &(NmcCoding){flat, work->flat.codes}, use != USE_JOINT, work->sums);
    }
    work->kernels->multiply(work->block, tall->values, 1, tall->stride, work->sums, tall->dim,
                            height, flat->stride);
    return TRUE;
}

static gboolean find_block(NmcPairWork *work, NmcEdge ends, Use use)
{
    const NmcVariable *variables = work->basis->variables;
    const NmcCoding codings[] = {variables[ends.source].full, variables[ends.target].full};
    return find_block_of(work, ends, codings, use);
}

static double top_singular_value(NmcPairWork *work)
{
    const double value =
        nmc_singular_top(work->block, work->tall.lookup->dim, work->flat.lookup->dim,
                         work->tall.vector, work->flat.vector, work->scratch);
    return MIN(value, 1);
}

static void weigh_block(NmcPairWork *work)
{
    const NmcLookup *tall = work->tall.lookup;
    const NmcLookup *flat = work->flat.lookup;
    for (gsize r = 0; r < tall->dim; r++) {
        const double weight = tall->smooth ? nmc_test_weights[r] : 1;
        for (gsize k = 0; k < flat->dim; k++)
            work->block[r * flat->stride + k] *=
                flat->smooth ? weight * nmc_test_weights[k] : weight;
    }
}

/* The share of its degrees of freedom that adjusting has left to a pair. Missing cells raise the
 * loss, but a batch takes at most half: one with a single sample adds only noise. */
static double free_share(const NmcBasis *basis, NmcEdge ends)
{
    const double lost = (double)basis->lost_degrees;
    const double fewest =
        MIN(basis->variables[ends.source].n_present, basis->variables[ends.target].n_present);
    return MAX(1 - MAX(MIN(lost / (fewest - 1), 0.5), lost / (double)(basis->n_samples - 1)), 0);
}

static double test_codings(NmcPairWork *work, NmcEdge ends, const NmcCoding codings[2],
                           double share)
{
    if (!find_block_of(work, ends, codings, USE_TEST))
        return 0;
    weigh_block(work);
    const NmcEvidence evidence = {
        .law = nmc_law_get(nmc_law_shape(codings[0].lookup), nmc_law_shape(codings[1].lookup)),
        .sides = {{work->tall.lookup, work->tall.vector}, {work->flat.lookup, work->flat.vector}},
        .n = work->n,
        .free_share = share,
        .value = top_singular_value(work),
        .table = work->table,
    };
    return nmc_significance_log_p(&evidence);
}

/* The logarithm of the pair's p-value. */
double nmc_pair_test(NmcPairWork *work, NmcEdge ends)
{
    const NmcVariable *variables = work->basis->variables;
    const NmcCoding codings[] = {variables[ends.source].test, variables[ends.target].test};
    return test_codings(work, ends, codings, free_share(work->basis, ends));
}

/* The same for a permutation of their test codes, which has lost nothing to adjusting. */
double nmc_pair_test_codes(NmcPairWork *work, NmcEdge ends, const NmcCode *source,
                           const NmcCode *target)
{
    const NmcVariable *variables = work->basis->variables;
    const NmcCoding codings[] = {{variables[ends.source].test.lookup, source},
                                 {variables[ends.target].test.lookup, target}};
    return test_codings(work, ends, codings, 1);
}

/* For a pair in which @wide has more levels than its basis has room for. */
static double correlate_alphabets(const NmcPairWork *work, const NmcVariable *wide,
                                  const NmcVariable *other)
{
    const gsize n_samples = work->basis->n_samples;
    const NmcAlphabet x = {wide->n_symbols, wide->symbols, NULL};
    if (other->symbols)
        return nmc_ace_correlate(&x, &(NmcAlphabet){other->n_symbols, other->symbols, NULL},
                                 n_samples);
    const Side *side = work->tall.codes == other->full.codes ? &work->tall : &work->flat;
    g_autofree guint32 *symbols = g_new(guint32, n_samples);
    for (gsize s = 0; s < n_samples; s++)
        symbols[s] = side->codes[s];
    return nmc_ace_correlate(&x, &(NmcAlphabet){side->lookup->n_cells, symbols, side->lookup},
                             n_samples);
}

static double find_mc(NmcPairWork *work, NmcEdge ends)
{
    const NmcVariable *a = &work->basis->variables[ends.source];
    const NmcVariable *b = &work->basis->variables[ends.target];
    return a->symbols   ? correlate_alphabets(work, a, b)
           : b->symbols ? correlate_alphabets(work, b, a)
                        : top_singular_value(work);
}

/* Fills in n, mc and spearman, from the rows where both are present. */
void nmc_pair_describe(NmcPairWork *work, NmcPair *pair)
{
    const gboolean usable = find_block(work, pair->ends, USE_MC);
    pair->n = (double)work->n;
    pair->mc = usable ? find_mc(work, pair->ends) : NAN;
    pair->spearman = usable ? nmc_spearman(work->basis, pair->ends, &work->rank_scratch) : NAN;
    /* Ranks taken again on the shared rows are transforms too, though outside the smooth bases. */
    const gboolean restricted =
        work->tall.lookup == &work->tall.shared || work->flat.lookup == &work->flat.shared;
    if (usable && restricted && work->tall.lookup->smooth && work->flat.lookup->smooth)
        pair->mc = fmax(pair->mc, fabs(pair->spearman));
}

/* The pair's block of the Q-matrix both ways round, as nmc_qmatrix_get_block() gives them. */
void nmc_pair_block(NmcPairWork *work, NmcEdge ends, double *block, double *transposed)
{
    find_block(work, ends, USE_JOINT);
    const NmcLookup *tall = work->tall.lookup;
    const NmcLookup *flat = work->flat.lookup;
    const gboolean in_order = work->tall.codes == work->basis->variables[ends.source].full.codes;
    double *same = in_order ? block : transposed;
    double *turned = in_order ? transposed : block;
    memcpy(same, work->block, tall->dim * flat->stride * sizeof(double));
    for (gsize k = 0; k < flat->dim; k++)
        for (gsize r = 0; r < tall->stride; r++)
            turned[k * tall->stride + r] = r < tall->dim ? same[r * flat->stride + k] : 0;
}
