/* The correlations of fitted transforms along a graph's edges. */
#include "correlation/solve/correlations.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "core/blas.h"
#include "core/memory.h"
#include "core/sort.h"
#include "correlation/solve/blocks.h"
#include "correlation/solve/samples.h"
#include "kernels/dispatch.h"

#define TILE 256
#define EDGES_PER_TASK 256
/* Samples in one call to BLAS, which cannot be cancelled. */
#define TILE_DEPTH 16384
#define N_LEVELS 4096

typedef struct {
    const NmcQMatrix *q;
    const double *coefficients;
    const NmcJob *job;
    double *transforms; /* [variable][sample], if there are no blocks */
    double *by_edge;    /* where to put them all, in place of listing the strongest */
    gsize most;
    GMutex lock;
    GArray *strongest;
    double floor; /* a weaker correlation cannot be among the strongest */
    /* The correlations that were kept, by size. They raise the floor without a sort. */
    guint64 levels[N_LEVELS + 1];
} Listing;

static guint64 key_by_strength(gconstpointer link)
{
    return nmc_sort_key(-fabs(((const NmcLink *)link)->value));
}

static void trim(Listing *listing)
{
    nmc_edges_sort(listing->strongest, nmc_edges_key_by_ends);
    nmc_edges_sort(listing->strongest, key_by_strength);
    if (listing->strongest->len > listing->most) {
        g_array_set_size(listing->strongest, listing->most);
        listing->floor = fabs(g_array_index(listing->strongest, NmcLink, listing->most - 1).value);
    }
}

static void drop_weak(Listing *listing)
{
    gsize level = N_LEVELS;
    for (guint64 count = listing->levels[level]; count < listing->most && level > 0;)
        count += listing->levels[--level];
    listing->floor = MAX(listing->floor, (double)level / N_LEVELS);
    NmcLink *links = (NmcLink *)listing->strongest->data;
    guint kept = 0;
    for (guint e = 0; e < listing->strongest->len; e++) {
        links[kept] = links[e];
        kept += fabs(links[e].value) >= listing->floor;
    }
    g_array_set_size(listing->strongest, kept);
}

/* @links is overwritten. */
static void offer(Listing *listing, NmcLink *links, gsize count)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&listing->lock);
    guint kept = 0;
    for (gsize e = 0; e < count; e++) {
        links[kept] = (NmcLink){links[e].ends, CLAMP(links[e].value, -1, 1)};
        kept += fabs(links[kept].value) >= listing->floor;
    }
    for (guint e = 0; e < kept; e++)
        listing->levels[(gsize)(fabs(links[e].value) * N_LEVELS)]++;
    g_array_append_vals(listing->strongest, links, kept);
    if (listing->strongest->len <= 2 * listing->most)
        return;
    drop_weak(listing);
    if (listing->strongest->len > listing->most + listing->most / 2)
        trim(listing);
}

static void evaluate(gsize node, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Listing *listing = data;
    const NmcBasis *basis = listing->q->basis;
    double *samples = listing->transforms + node * basis->n_samples;
    nmc_samples_add(listing->q, node, listing->coefficients + basis->variables[node].offset,
                    memset(samples, 0, basis->n_samples * sizeof(double)));
}

static void correlate_listed(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    Listing *listing = data;
    const NmcQMatrix *q = listing->q;
    const gsize m = q->basis->n_samples;
    NmcLink links[EDGES_PER_TASK];
    gsize count = 0;
    for (gsize e = task * EDGES_PER_TASK; e < q->n_edges && count < EDGES_PER_TASK; e++) {
        const NmcEdge ends = q->edges[e];
        links[count++] = (NmcLink){
            ends, q->blocks ? nmc_blocks_correlate(q, e, listing->coefficients)
                            : nmc_kernels()->dot(listing->transforms + ends.source * m,
                                                 listing->transforms + ends.target * m, m)};
    }
    for (gsize k = 0; listing->by_edge && k < count; k++)
        listing->by_edge[task * EDGES_PER_TASK + k] = links[k].value;
    if (!listing->by_edge)
        offer(listing, links, count);
}

/* Tasks run along the rows of the lower triangle of tiles. */
static void correlate_tile(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    Listing *listing = data;
    const gsize n = listing->q->basis->n_variables;
    const gsize m = listing->q->basis->n_samples;
    const gsize tile_row = (gsize)((sqrt(8 * (double)task + 1) - 1) / 2);
    const gsize top = tile_row * TILE;
    const gsize left = (task - tile_row * (tile_row + 1) / 2) * TILE;
    const gsize height = MIN(TILE, n - top);
    const gsize width = MIN(TILE, n - left);
    g_autofree double *products = g_malloc0_n(height * width, sizeof(double));
    for (gsize s = 0; s < m && !nmc_job_is_stopped(listing->job); s += TILE_DEPTH)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)height, (int)width,
                    (int)MIN(TILE_DEPTH, m - s), 1, listing->transforms + top * m + s, (int)m,
                    listing->transforms + left * m + s, (int)m, 1, products, (int)width);

    g_autofree NmcLink *links = g_new(NmcLink, height * width);
    gsize count = 0;
    for (gsize r = 0; r < height; r++)
        for (gsize c = 0; c < width && left + c < top + r; c++)
            links[count++] = (NmcLink){{left + c, top + r}, products[r * width + c]};
    offer(listing, links, count);
}

static gboolean correlate(Listing *listing, NmcJob *job, GError **error)
{
    const NmcQMatrix *q = listing->q;
    const gsize n = q->basis->n_variables;
    g_autofree double *transforms = NULL;
    if (!q->blocks) {
        transforms = listing->transforms =
            nmc_memory_try(n, q->basis->n_samples * sizeof(double), "the transforms", error);
        if (!transforms || !nmc_job_for_each(job, NULL, n, evaluate, listing, error))
            return FALSE;
    }
    if (q->blocks || !q->complete)
        return nmc_job_for_each(job, "correlating",
                                (q->n_edges + EDGES_PER_TASK - 1) / EDGES_PER_TASK,
                                correlate_listed, listing, error);
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    const gsize side = (n + TILE - 1) / TILE;
    return nmc_job_for_each(job, "correlating", side * (side + 1) / 2, correlate_tile, listing,
                            error);
}

/* The @most strongest edges as NmcLink, by falling absolute correlation. */
GArray *nmc_correlations_list(const NmcQMatrix *q, const double *coefficients, gsize most,
                              NmcJob *job, GError **error)
{
    if (!nmc_memory_check(100.0 * (double)MIN(most, q->n_edges), "the list of edges", error))
        return NULL;
    g_autoptr(GArray) strongest = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    Listing listing = {
        .q = q, .coefficients = coefficients, .job = job, .most = most, .strongest = strongest};
    g_mutex_init(&listing.lock);
    const gboolean done = correlate(&listing, job, error);
    g_mutex_clear(&listing.lock);
    if (!done)
        return NULL;
    drop_weak(&listing);
    trim(&listing);
    return g_steal_pointer(&strongest);
}

/* One for each edge of a graph that is not the complete one. */
double *nmc_correlations_of_edges(const NmcQMatrix *q, const double *coefficients, NmcJob *job,
                                  GError **error)
{
    g_autofree double *by_edge = g_new0(double, q->n_edges + 1);
    Listing listing = {.q = q, .coefficients = coefficients, .job = job, .by_edge = by_edge};
    return correlate(&listing, job, error) ? g_steal_pointer(&by_edge) : NULL;
}
