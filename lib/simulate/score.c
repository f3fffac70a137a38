/* How well a graph recovers a true one. Both are undirected, and nodes are matched by name. */
#include <math.h>

#include "data/result.h"
#include "gaussian/neighbours.h"
#include "operations.h"

typedef struct {
    const char *by;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_STRING("by", by,
                     "The column whose size ranks the edges (for p and q, the smallest first); by "
                     "default the first"),
};

/* Each pair once, at its largest @strengths if there are any. Nodes are numbered through @numbers,
 * which gains the names that it lacks. */
static GArray *list_pairs(NmcGraph *graph, const double *strengths, gboolean rising,
                          GHashTable *numbers)
{
    NmcTable *nodes = nmc_graph_get_nodes(graph);
    g_autofree guint32 *places = g_new0(guint32, nmc_table_get_n_rows(nodes) + 1);
    for (gsize i = 0; i < nmc_table_get_n_rows(nodes); i++) {
        gpointer name = (gpointer)nmc_table_get_ids(nodes)[i];
        if (!g_hash_table_contains(numbers, name))
            g_hash_table_insert(numbers, name, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    }
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (gsize e = 0; e < n_edges; e++) {
        const guint32 a = places[edges[e].source];
        const guint32 b = places[edges[e].target];
        const double strength = !strengths ? 1 : rising ? 1 / strengths[e] : strengths[e];
        const NmcLink link = {{MIN(a, b), MAX(a, b)}, isnan(strength) ? 0 : fabs(strength)};
        if (a != b)
            g_array_append_val(links, link);
    }
    nmc_links_merge(links);
    return links;
}

static NmcValue *score(GArray *found, GArray *truth, NmcJob *job)
{
    nmc_links_sort_by_size(found);
    const NmcLink *ranked = (const NmcLink *)found->data;
    double shared = 0;
    double area = 0;
    /* Tied edges enter together, so that their order does not matter. */
    for (guint e = 0, end = 0; e < found->len; e = end) {
        double hits = 0;
        for (; end < found->len && ranked[end].value == ranked[e].value; end++)
            hits += nmc_links_find(truth, ranked[end].ends) != NULL;
        shared += hits;
        area += hits * shared / end;
    }
    static const char *const names[] = {"precision", "recall", "f1",     "average_precision",
                                        "found",     "true",   "shared", NULL};
    const double figures[] = {found->len > 0 ? shared / found->len : NAN,
                              shared / truth->len,
                              2 * shared / (found->len + truth->len),
                              area / truth->len,
                              found->len,
                              truth->len,
                              shared};
    g_autoptr(GBytes) cells = g_bytes_new(figures, sizeof figures);
    g_autoptr(NmcTable) table = nmc_table_new(cells, 1, names);
    for (gsize k = 0; names[k]; k++)
        if (!isnan(figures[k]))
            nmc_job_record(job, names[k], g_variant_new_double(figures[k]));
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "score.tsv", NMC_VALUE(table));
    return NMC_VALUE(result);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcValue *edges =
        NMC_IS_RESULT(inputs[0]) ? nmc_result_find(NMC_RESULT(inputs[0]), "edges") : inputs[0];
    if (!NMC_IS_GRAPH(edges)) {
        nmc_error_set(error, NMC_ERROR_USAGE, "the result has no edges to score");
        return NULL;
    }
    NmcTable *attributes = nmc_graph_get_attributes(NMC_GRAPH(edges));
    const char *by = settings->by ? settings->by : nmc_table_get_names(attributes)[0];
    const double *strengths = by ? nmc_table_find_column(attributes, by) : NULL;
    if (by && !strengths) {
        nmc_error_set(error, NMC_ERROR_USAGE, "the edges have no column named '%s' to rank by", by);
        return NULL;
    }
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    const gboolean rising = g_strcmp0(by, "p") == 0 || g_strcmp0(by, "q") == 0;
    g_autoptr(GArray) found = list_pairs(NMC_GRAPH(edges), strengths, rising, numbers);
    const gsize n_found_nodes = g_hash_table_size(numbers);
    g_autoptr(GArray) truth = list_pairs(NMC_GRAPH(inputs[1]), NULL, FALSE, numbers);
    NmcTable *true_nodes = nmc_graph_get_nodes(NMC_GRAPH(inputs[1]));
    if (truth->len == 0) {
        nmc_error_set(error, NMC_ERROR_DATA, "the true graph has no edges");
        return NULL;
    }
    if (n_found_nodes > 0 &&
        g_hash_table_size(numbers) == n_found_nodes + nmc_table_get_n_rows(true_nodes))
        nmc_job_note(job,
                     "the two graphs have no node in common: the true one has names such as '%s'",
                     nmc_table_get_ids(true_nodes)[0]);
    return score(found, truth, job);
}

static const NmcOperationInfo info = {
    .name = "score",
    .summary = "Score a graph against the true one: precision, recall, F1 and average precision",
    .inputs = {{"sink", {nmc_graph_get_type, nmc_result_get_type}, FALSE},
               {"truth", {nmc_graph_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcScorer, nmc_scorer, info)
