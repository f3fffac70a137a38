/* Each batch rounds the relaxation once for each SIMD lane, and anneals those replicas side by
 * side. All that they find is then merged into one answer. */
#include "relaxation/signs.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

#define REPLICAS NMC_FLOAT_UNIT
/* Temperatures, over the typical field. A spin glass freezes at about 1. */
#define HOTTEST 0.55
#define COLDEST 0.1
/* A batch's sweeps at an effort of 1 are set by its visits to entries, within these limits. */
#define VISITS 5e8
#define ROW_VISITS 8.0
#define SWEEPS_PER_NODE 10.0
#define FEWEST_SWEEPS 30.0
#define MOST_DESCENT_SWEEPS 1000

typedef struct {
    const NmcSparse *sparse;
    const NmcRelaxation *relaxation;
    NmcJob *job;
    int seed;
    gsize n_sweeps;
    double typical;
    gint8 *best; /* [batch][node] */
} Search;

/* Lists the connected nodes that are @waiting, from @root, and returns their count. Adds up the
 * terms of the edges that leave them, where @outside has a node's sign, or 0 if it may be inside.
 */
static gsize grow_region(const NmcSparse *sparse, guint32 root, const gint8 *signs,
                         const float *outside, guint8 *waiting, guint32 *region, double *border)
{
    gsize size = 1;
    region[0] = root;
    waiting[root] = FALSE;
    for (gsize k = 0; k < size; k++) {
        const gsize end = sparse->first[region[k] + 1];
        double field = 0;
        /* No branch here could be predicted, so there is none. */
        for (gsize e = sparse->first[region[k]]; e < end; e++) {
            const guint32 j = sparse->columns[e];
            field += sparse->values[e] * outside[j];
            region[size] = j;
            size += waiting[j];
            waiting[j] = FALSE;
        }
        *border += field * signs[region[k]];
    }
    return size;
}

/* Where @best and @other disagree, each connected region can be flipped on its own, since no edge
 * joins two of them. The same holds where they agree, for the negative of @other. This flips those
 * that gain, so @best ends at least as good as either. */
static void merge(const NmcSparse *sparse, gint8 *best, const gint8 *other)
{
    const gsize n = sparse->n_rows;
    g_autofree guint32 *region = g_new0(guint32, n + 1);
    g_autofree guint8 *waiting = g_new(guint8, n + 1);
    g_autofree float *outside = g_new(float, n + 1);
    for (int sign = -1; sign <= 1; sign += 2) {
        for (gsize i = 0; i < n; i++) {
            waiting[i] = best[i] * other[i] == sign;
            outside[i] = (float)(!waiting[i] * best[i]);
        }
        for (guint32 root = 0; root < n; root++) {
            double border = 0;
            const gsize size =
                waiting[root] ? grow_region(sparse, root, best, outside, waiting, region, &border)
                              : 0;
            for (gsize k = 0; border < 0 && k < size; k++)
                best[region[k]] = (gint8)-best[region[k]];
        }
    }
}

static void descend(const NmcSparse *sparse, float *spins, const float *noise)
{
    for (int sweep = 0; sweep < MOST_DESCENT_SWEEPS; sweep++)
        if (!nmc_sparse_kernels()->anneal(spins, sparse, 0, noise, 0))
            break;
}

/* Takes the replicas down to local optima, and merges them into @best. */
static void harvest(const Search *search, float *spins, const float *noise, gint8 *best)
{
    const gsize n = search->sparse->n_rows;
    g_autofree gint8 *replica = g_new(gint8, n + 1);
    descend(search->sparse, spins, noise);
    for (gsize r = 0; r < REPLICAS && !nmc_job_is_stopped(search->job); r++) {
        for (gsize i = 0; i < n; i++)
            replica[i] = (gint8)spins[i * REPLICAS + r];
        merge(search->sparse, best, replica);
    }
}

static void run_batch(gsize batch, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Search *search = data;
    const gsize n = search->sparse->n_rows;
    NmcRandom random = nmc_random_stream(search->seed, ~(guint64)batch);
    g_autofree float *spins = nmc_memory_aligned(n * REPLICAS, sizeof(float));
    g_autofree double *point = g_new(double, n + 1);
    for (gsize r = 0; r < REPLICAS; r++) {
        if (search->relaxation)
            nmc_relaxation_round(search->relaxation, &random, point);
        for (gsize i = 0; i < n; i++)
            spins[i * REPLICAS + r] =
                (search->relaxation ? point[i] : nmc_random_uniform(&random) - 0.5) < 0 ? -1 : 1;
    }
    /* A flip loses twice the spin's product with its field, hence the half. */
    float noise[NMC_NOISE_SIZE + REPLICAS];
    for (gsize k = 0; k < G_N_ELEMENTS(noise); k++)
        noise[k] = (float)(-log(nmc_random_uniform(&random)) / 2);

    gint8 *best = memset(search->best + batch * n, 1, n);
    harvest(search, spins, noise, best);
    for (gsize sweep = 0; sweep < search->n_sweeps && !nmc_job_is_stopped(search->job); sweep++) {
        const double done = (double)sweep / (double)search->n_sweeps;
        const double temperature = search->typical * HOTTEST * pow(COLDEST / HOTTEST, done);
        nmc_sparse_kernels()->anneal(spins, search->sparse, (float)temperature, noise,
                                     (guint64)(nmc_random_uniform(&random) * 0x1p63));
        nmc_job_progress(search->job, "annealing", done);
    }
    if (search->n_sweeps > 0)
        harvest(search, spins, noise, best);
}

/* The mean size of a node's field under random signs. */
static double find_typical_field(const NmcSparse *sparse)
{
    double sum = 0;
    gsize count = 0;
    for (gsize i = 0; i < sparse->n_rows; i++) {
        double squares = 0;
        for (gsize e = sparse->first[i]; e < sparse->first[i + 1]; e++)
            squares += (double)sparse->values[e] * sparse->values[e];
        sum += sqrt(squares);
        count += squares > 0;
    }
    return sum / (double)MAX(count, 1);
}

/* Every node of @matrix has dimension 1. Without a @relaxation the starts are random. Time grows as
 * @effort, and 0 is no annealing. No single flip improves the @signs, and the first node of each
 * connected part has +1. */
gboolean nmc_signs_search(const NmcBlockMatrix *matrix, const NmcRelaxation *relaxation,
                          double effort, int seed, gint8 *signs, NmcJob *job, GError **error)
{
    const NmcSparse *sparse = &matrix->sparse;
    const gsize n = sparse->n_rows;
    g_return_val_if_fail(n == sparse->n_nodes, FALSE);
    const double visits = (double)nmc_block_matrix_count_entries(matrix) + ROW_VISITS * (double)n;
    const double sweeps = MAX(FEWEST_SWEEPS, MIN(VISITS / (visits + 1), SWEEPS_PER_NODE * n));
    const gsize n_batches = effort > 0 ? 2 * (gsize)ceil(cbrt(effort)) : 1;
    g_autofree gint8 *best = g_new(gint8, n_batches * n + 1);
    Search search = {sparse,
                     relaxation,
                     job,
                     seed,
                     (gsize)(2 * effort * sweeps / n_batches),
                     find_typical_field(sparse),
                     best};
    if (!nmc_job_for_each(job, NULL, n_batches, run_batch, &search, error))
        return FALSE;
    for (gsize batch = 1; batch < n_batches; batch++)
        merge(sparse, best, best + batch * n);

    static const float no_noise[NMC_NOISE_SIZE + REPLICAS];
    g_autofree float *spins = nmc_memory_aligned(n * REPLICAS, sizeof(float));
    for (gsize i = 0; i < n; i++)
        for (gsize r = 0; r < REPLICAS; r++)
            spins[i * REPLICAS + r] = best[i];
    descend(sparse, spins, no_noise);
    g_autofree guint32 *parts = g_new(guint32, n + 1);
    g_autofree float *leads = g_new0(float, nmc_block_matrix_label_parts(matrix, parts) + 1);
    for (gsize i = 0; i < n; i++) {
        if (leads[parts[i]] == 0)
            leads[parts[i]] = spins[i * REPLICAS];
        signs[i] = (gint8)(leads[parts[i]] * spins[i * REPLICAS]);
    }
    return TRUE;
}
