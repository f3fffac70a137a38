/* Communities become modules in two steps, repeated until neither changes anything: members that
 * hardly follow their score leave, and modules whose scores nearly agree are merged. Modularity
 * alone splits even a single large factor, and gives every node with an edge a community. */
#include "modules/partition.h"

#include <cblas.h>
#include <math.h>

#include "core/blas.h"
#include "core/forest.h"
#include "core/memory.h"
#include "core/sort.h"
#include "correlation/pair/edges.h"

typedef struct {
    GPtrArray *modules;
    const NmcNetwork *network;
    const NmcPartitionSettings *settings;
    NmcJob *job;
} Refining;

static void settle_module(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Refining *refining = data;
    NmcModule *module = refining->modules->pdata[index];
    while (!module->score && module->members->len >= (guint)refining->settings->min_size &&
           !nmc_job_is_stopped(refining->job)) {
        GError *error = NULL;
        if (!nmc_module_score(module, refining->network, NULL, &error)) {
            nmc_job_fail(refining->job, error);
            return;
        }
        guint kept = 0;
        for (guint i = 0; i < module->members->len; i++)
            if (fabs(module->memberships[i]) >= refining->settings->min_membership)
                g_array_index(module->members, guint32, kept++) = nmc_module_get_member(module, i);
        if (kept < module->members->len)
            nmc_module_forget_score(module);
        g_array_set_size(module->members, kept);
    }
}

static int compare_modules(gconstpointer first, gconstpointer second)
{
    const NmcModule *a = *(NmcModule *const *)first;
    const NmcModule *b = *(NmcModule *const *)second;
    if (a->members->len != b->members->len)
        return a->members->len > b->members->len ? -1 : 1;
    return a->members->len == 0 || nmc_module_get_member(a, 0) < nmc_module_get_member(b, 0) ? -1
                                                                                             : 1;
}

/* Scores the modules that have changed, sorts all by size, and removes those that are too small. */
static gboolean settle(Refining *refining, GError **error)
{
    GPtrArray *modules = refining->modules;
    if (!nmc_job_for_each(refining->job, "scoring modules", modules->len, settle_module, refining,
                          error))
        return FALSE;
    g_ptr_array_sort(modules, compare_modules);
    while (modules->len > 0 && !((NmcModule *)modules->pdata[modules->len - 1])->score)
        g_ptr_array_remove_index(modules, modules->len - 1);
    return TRUE;
}

/* The pairs of modules whose scores correlate above the limit, as NmcLink with minus that size. */
static GArray *find_alike(const Refining *refining, GError **error)
{
    const gsize k = refining->modules->len;
    const gsize m = refining->network->n_samples;
    g_autofree double *scores = nmc_memory_try(k, (m + k) * sizeof(double), "modules", error);
    if (!scores)
        return NULL;
    double *gram = scores + k * m;
    for (gsize a = 0; a < k; a++) {
        const double *score = ((NmcModule *)refining->modules->pdata[a])->score;
        for (gsize s = 0; s < m; s++)
            scores[a * m + s] = isnan(score[s]) ? 0 : score[s];
    }
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasNoTrans, (int)k, (int)m, 1, scores, (int)m, 0, gram,
                (int)k);
    GArray *alike = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint32 a = 0; a < k; a++) {
        for (guint32 b = a + 1; b < k; b++) {
            const double size = fabs(gram[a * k + b]) / sqrt(gram[a * k + a] * gram[b * k + b]);
            const NmcLink link = {{a, b}, -size};
            if (MIN(size, 1) > refining->settings->merge)
                g_array_append_val(alike, link);
        }
    }
    return alike;
}

static guint64 key_by_node(gconstpointer node)
{
    return *(const guint32 *)node;
}

/* The most alike go first, and no module merges twice before it is scored again. */
static void merge(GPtrArray *modules, GArray *alike)
{
    nmc_edges_sort(alike, nmc_edges_key_by_value);
    for (guint e = 0; e < alike->len; e++) {
        NmcModule *a = modules->pdata[g_array_index(alike, NmcLink, e).ends.source];
        NmcModule *b = modules->pdata[g_array_index(alike, NmcLink, e).ends.target];
        if (!a->score || !b->score)
            continue;
        g_array_append_vals(a->members, b->members->data, b->members->len);
        nmc_sort_records(a->members->data, a->members->len, sizeof(guint32), key_by_node);
        g_array_set_size(b->members, 0);
        nmc_module_forget_score(a);
        nmc_module_forget_score(b);
    }
}

static gboolean refine(Refining *refining, GError **error)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    while (settle(refining, error)) {
        if (refining->modules->len < 2)
            return TRUE;
        g_autoptr(GArray) alike = find_alike(refining, error);
        if (!alike || alike->len == 0)
            return alike != NULL;
        merge(refining->modules, alike);
    }
    return FALSE;
}

static double find_modularity(const NmcPartition *partition, const NmcNetwork *network)
{
    const gsize k = partition->modules->len;
    g_autofree double *strengths = g_new0(double, k + network->n_nodes);
    double inside = 0;
    double total = 0;
    for (guint e = 0; e < network->ties->len; e++) {
        const NmcTie *tie = &g_array_index(network->ties, NmcTie, e);
        const double a = partition->labels[tie->ends.source];
        const double b = partition->labels[tie->ends.target];
        strengths[isnan(a) ? k + tie->ends.source : (gsize)a] += tie->weight;
        strengths[isnan(b) ? k + tie->ends.target : (gsize)b] += tie->weight;
        inside += a == b ? tie->weight : 0;
        total += tie->weight;
    }
    double squares = 0;
    for (gsize c = 0; c < k + network->n_nodes; c++)
        squares += strengths[c] * strengths[c];
    return total > 0 ? inside / total - squares / (4 * total * total) : 0;
}

/* Adds the communities of @ties to the modules. */
static gboolean add_communities(Refining *refining, const GArray *ties,
                                NmcCommunityFunc communities, GError **error)
{
    const gsize n = refining->network->n_nodes;
    GPtrArray *modules = refining->modules;
    const guint first = modules->len;
    g_autofree guint32 *labels = g_new(guint32, n);
    if (!communities(ties, n, refining->settings, labels, refining->job, error))
        return FALSE;
    for (guint32 i = 0; i < n; i++) {
        while (modules->len <= first + labels[i])
            g_ptr_array_add(modules, nmc_module_new());
        g_array_append_val(((NmcModule *)modules->pdata[first + labels[i]])->members, i);
    }
    return refine(refining, error);
}

/* An NmcCommunityFunc that gives the connected components. */
static gboolean connect_ties(const GArray *ties, gsize n_nodes,
                             G_GNUC_UNUSED const NmcPartitionSettings *settings, guint32 *labels,
                             G_GNUC_UNUSED NmcJob *job, G_GNUC_UNUSED GError **error)
{
    for (guint32 i = 0; i < n_nodes; i++)
        labels[i] = i;
    for (guint e = 0; e < ties->len; e++) {
        const NmcEdge ends = g_array_index(ties, NmcTie, e).ends;
        const guint32 root = nmc_forest_find_root(labels, ends.source);
        labels[root] = nmc_forest_find_root(labels, ends.target);
    }
    for (guint32 i = 0; i < n_nodes; i++)
        labels[i] = nmc_forest_find_root(labels, i);
    return TRUE;
}

/* Labels the nodes, and keeps only the ties between those that are in no module. */
static void label_nodes(NmcPartition *partition, gsize n_nodes, GArray *ties)
{
    for (gsize i = 0; i < n_nodes; i++)
        partition->labels[i] = NAN;
    for (guint k = 0; k < partition->modules->len; k++) {
        const NmcModule *module = partition->modules->pdata[k];
        for (guint i = 0; i < module->members->len; i++)
            partition->labels[nmc_module_get_member(module, i)] = k;
    }
    guint kept = 0;
    for (guint e = 0; e < ties->len; e++) {
        const NmcTie tie = g_array_index(ties, NmcTie, e);
        if (isnan(partition->labels[tie.ends.source]) && isnan(partition->labels[tie.ends.target]))
            g_array_index(ties, NmcTie, kept++) = tie;
    }
    g_array_set_size(ties, kept);
}

/* Modularity joins a small module to any neighbour in a large network, and its members then leave
 * for not following that score. So the nodes that are left over are searched once more. It
 * also splits a small network into pieces below the least size, so what is still left is tried
 * whole. */
gboolean nmc_partition_find(NmcPartition *partition, const NmcNetwork *network,
                            NmcCommunityFunc communities, const NmcPartitionSettings *settings,
                            NmcJob *job, GError **error)
{
    GPtrArray *modules = g_ptr_array_new_with_free_func((GDestroyNotify)nmc_module_free);
    *partition = (NmcPartition){modules, g_new(double, network->n_nodes), 0};
    Refining refining = {modules, network, settings, job};
    g_autoptr(GArray) ties = nmc_network_firm_ties(network);
    for (int search = 0; search < 3; search++) {
        if (ties->len > 0 &&
            !add_communities(&refining, ties, search < 2 ? communities : connect_ties, error))
            return FALSE;
        label_nodes(partition, network->n_nodes, ties);
    }
    partition->modularity = find_modularity(partition, network);
    return TRUE;
}

void nmc_partition_clear(NmcPartition *partition)
{
    g_clear_pointer(&partition->modules, g_ptr_array_unref);
    g_clear_pointer(&partition->labels, g_free);
}
