/* Correlations come tile by tile in single precision, and only the strongest are kept. They choose
 * and weigh the edges of a network that is only compared with, and are never reported. */
#include "modules/linear.h"

#include <cblas.h>
#include <math.h>

#include "core/blas.h"
#include "core/distribution.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/sort.h"
#include "correlation/basis/ranking.h"
#include "correlation/pair/edges.h"
#include "correlation/scan/neighbours.h"

#define TILE 512
#define BINS 4096
#define CHUNK 4096 /* samples in one product, so that a task can stop soon */

typedef struct {
    GArray *links; /* of NmcLink */
    float floor;   /* no weaker pair can be among the strongest */
    float *tile;
} Finder;

typedef struct {
    NmcNetwork *network;
    gboolean ranks;
    float *cells; /* each node's samples, scaled to length 1 */
    gsize depth;
    Finder *finders; /* one for each thread */
    NmcJob *job;
} Search;

/* Twice the mid-ranks, and NaN where @column has it. */
static void rank_column(const double *column, gsize count, double *ranks, NmcJob *job)
{
    NmcRanking ranking;
    GError *error = NULL;
    for (gsize s = 0; s < count; s++)
        ranks[s] = NAN;
    if (!nmc_ranking_init(&ranking, count, &error)) {
        nmc_job_fail(job, error);
        return;
    }
    nmc_ranking_sort(&ranking, column);
    for (gsize i = 0; i < ranking.n_present; i++)
        ranks[ranking.order[i]] = ranking.mid_ranks[i];
    nmc_ranking_clear(&ranking);
}

static void prepare_node(gsize node, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Search *search = data;
    NmcNetwork *network = search->network;
    const gsize m = network->n_samples;
    if (search->ranks && network->columns[node]) {
        double *ranks = (double *)network->storage->pdata[0] + node * m;
        rank_column(network->columns[node], m, ranks, search->job);
        network->columns[node] = ranks;
    }
    g_autofree double *values = g_new(double, m);
    nmc_network_standardise(network, node, values);
    const double squares = cblas_ddot((int)m, values, 1, values, 1);
    const double scale = squares > 0 ? 1 / sqrt(squares) : 0;
    for (gsize s = 0; s < m; s++)
        search->cells[node * m + s] = (float)(values[s] * scale);
}

static guint64 key_by_strength(gconstpointer link)
{
    return nmc_sort_key(-((const NmcLink *)link)->value);
}

/* Equal values go by their ends, so that the choice does not depend on the threads. */
static void keep_strongest(Finder *finder, gsize depth)
{
    nmc_edges_sort(finder->links, nmc_edges_key_by_ends);
    nmc_edges_sort(finder->links, key_by_strength);
    if (finder->links->len > depth) {
        g_array_set_size(finder->links, depth);
        finder->floor = (float)g_array_index(finder->links, NmcLink, depth - 1).value;
    }
}

/* Drops most of what cannot be among the strongest, by a histogram in place of a sort. */
static void raise_floor(Finder *finder, gsize depth)
{
    NmcLink *links = (NmcLink *)finder->links->data;
    g_autofree gsize *counts = g_new0(gsize, BINS + 1);
    for (gsize e = 0; e < finder->links->len; e++)
        counts[(gsize)(MIN(links[e].value, 1) * BINS)]++;
    gsize bin = BINS;
    for (gsize above = counts[bin]; above < depth;)
        above += counts[--bin];
    finder->floor = MAX(finder->floor, (float)bin / BINS);
    guint kept = 0;
    for (gsize e = 0; e < finder->links->len; e++) {
        links[kept] = links[e];
        kept += links[e].value >= finder->floor;
    }
    g_array_set_size(finder->links, kept);
    if (kept > depth + depth / 2)
        keep_strongest(finder, depth);
}

static void search_tile(gsize task, guint thread, gpointer data)
{
    const Search *search = data;
    const gsize m = search->network->n_samples;
    const gsize n = search->network->n_nodes;
    const gsize n_tiles = (n + TILE - 1) / TILE;
    const gsize top = task / n_tiles * TILE;
    const gsize left = task % n_tiles * TILE;
    if (left < top)
        return;
    const gsize height = MIN(TILE, n - top);
    const gsize width = MIN(TILE, n - left);
    Finder *finder = &search->finders[thread];
    if (!finder->tile)
        finder->tile = g_new0(float, (gsize)TILE *TILE);
    for (gsize s = 0; s < m && !nmc_job_is_stopped(search->job); s += CHUNK)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)height, (int)width,
                    (int)MIN(CHUNK, m - s), 1, search->cells + top * m + s, (int)m,
                    search->cells + left * m + s, (int)m, s > 0 ? 1 : 0, finder->tile, TILE);
    for (gsize i = 0; i < height; i++) {
        for (gsize j = top == left ? i + 1 : 0; j < width; j++) {
            const float size = fabsf(finder->tile[i * TILE + j]);
            if (size >= finder->floor) {
                const NmcLink link = {{(guint32)(top + i), (guint32)(left + j)}, size};
                g_array_append_val(finder->links, link);
            }
        }
    }
    if (finder->links->len > 2 * search->depth)
        raise_floor(finder, search->depth);
}

/* The strongest pairs, strongest first. */
static GArray *find_strongest(Search *search, GError **error)
{
    const gsize n_tiles = (search->network->n_nodes + TILE - 1) / TILE;
    const guint n_threads = nmc_job_get_threads(search->job);
    g_autofree Finder *finders = search->finders = g_new0(Finder, n_threads);
    for (guint t = 0; t < n_threads; t++)
        finders[t] = (Finder){g_array_new(FALSE, FALSE, sizeof(NmcLink)), G_MINFLOAT, NULL};
    const gboolean done = nmc_job_for_each(search->job, "building the linear network",
                                           n_tiles * n_tiles, search_tile, search, error);
    Finder all = {g_array_new(FALSE, FALSE, sizeof(NmcLink)), 0, NULL};
    for (guint t = 0; t < n_threads; t++) {
        g_array_append_vals(all.links, finders[t].links->data, done ? finders[t].links->len : 0);
        g_array_unref(finders[t].links);
        g_free(finders[t].tile);
    }
    if (all.links->len > search->depth)
        raise_floor(&all, search->depth);
    keep_strongest(&all, search->depth);
    if (!done)
        g_clear_pointer(&all.links, g_array_unref);
    return all.links;
}

/* Each variable's strongest pairs come first, and the strongest of the rest make up the number. */
static void choose_ties(NmcNetwork *network, const GArray *links, NmcLinearSettings settings)
{
    for (int making_up = 0; making_up < 2; making_up++) {
        g_autofree guint32 *seen = g_new0(guint32, network->n_nodes);
        for (gsize e = 0; e < links->len && network->ties->len < settings.n_edges; e++) {
            const NmcLink *link = &g_array_index(links, NmcLink, e);
            if (nmc_neighbours_admit(seen, link->ends, settings.neighbours) == making_up)
                continue;
            const double size = MIN(link->value, 1);
            const NmcTie tie = {link->ends, size,
                                nmc_correlation_p(size, (double)network->n_samples - 2)};
            g_array_append_val(network->ties, tie);
        }
    }
}

/* A category with more than two levels has no linear correlation. */
static gboolean take_columns(NmcNetwork *network, NmcTable *table, NmcTable *transformed,
                             GError **error)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    const char *const *names = nmc_table_get_names(table);
    for (gsize j = 0; names[j]; j++)
        g_hash_table_insert(index, (gpointer)names[j], GSIZE_TO_POINTER(j + 1));
    for (gsize i = 0; i < network->n_nodes; i++) {
        const char *name = nmc_table_get_names(transformed)[network->places[i]];
        const gsize place = GPOINTER_TO_SIZE(g_hash_table_lookup(index, name));
        if (place == 0 || nmc_table_get_n_rows(table) != network->n_samples)
            return nmc_fail(error, NMC_ERROR_USAGE,
                            "the input 'table' is not the one that the network was made from");
        const char *const *levels = nmc_table_get_levels(table, place - 1);
        network->columns[i] = levels && g_strv_length((GStrv)levels) > 2
                                  ? NULL
                                  : nmc_table_get_column(table, place - 1);
    }
    return TRUE;
}

/* Has the nodes of @transformed, with their values in @table. A missing cell counts as the mean. */
NmcNetwork *nmc_linear_network(NmcTable *table, NmcTable *transformed, NmcLinearSettings settings,
                               NmcJob *job, GError **error)
{
    static const char *const purpose = "the linear network";
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autoptr(NmcNetwork) network = nmc_network_new(transformed);
    const gsize n_cells = network->n_samples * network->n_nodes;
    if (!take_columns(network, table, transformed, error))
        return NULL;
    if (settings.n_edges == 0)
        return g_steal_pointer(&network);
    if (settings.ranks) {
        g_ptr_array_add(network->storage, nmc_memory_try(n_cells, sizeof(double), purpose, error));
        if (!network->storage->pdata[0])
            return NULL;
    }
    g_autofree float *cells = nmc_memory_try(n_cells, sizeof(float), purpose, error);
    const gsize depth =
        settings.neighbours > 0 ? nmc_neighbours_depth(settings.neighbours, network->n_nodes) : 0;
    Search search = {network, settings.ranks, cells, MAX(depth, settings.n_edges), NULL, job};
    if (!cells || !nmc_job_for_each(job, NULL, network->n_nodes, prepare_node, &search, error))
        return NULL;
    g_autoptr(GArray) links = find_strongest(&search, error);
    if (!links)
        return NULL;
    choose_ties(network, links, settings);
    return g_steal_pointer(&network);
}
