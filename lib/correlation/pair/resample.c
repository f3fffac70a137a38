/* Adds permutation p-values and stability to a result's edges. */
#include <string.h>

#include "correlation/pair/edges.h"
#include "correlation/pair/permutation.h"
#include "correlation/pair/stability.h"
#include "operations.h"

typedef struct {
    int permutations;
    int stability;
    double subsample;
    int seed;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("permutations", permutations, 0, 1000000000, 0,
                  "Give each edge a p-value from this many permutations, as permutation_p"),
    NMC_PARAM_INT(
        "stability", stability, 0, 1000000, 0,
        "Repeat the analysis on this many subsamples, and give each edge's share of them"),
    NMC_PARAM_DOUBLE("subsample", subsample, 0.01, 0.99, 0.5,
                     "The share of the samples in each subsample"),
    NMC_PARAM_INT("seed", seed, 0, G_MAXINT, 1, "Seed of the permutations and subsamples"),
};

/* The attributes of @graph and then the @extra ones, whose cells are left at *@added. */
static NmcTable *widen(NmcGraph *graph, const char *const *extra, double **added, GError **error)
{
    NmcTable *old = nmc_graph_get_attributes(graph);
    for (gsize c = 0; extra[c]; c++) {
        if (g_strv_contains(nmc_table_get_names(old), extra[c])) {
            nmc_error_set(error, NMC_ERROR_USAGE, "the edges have a column '%s' already", extra[c]);
            return NULL;
        }
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)nmc_table_get_names(old));
    g_strv_builder_addv(builder, (const char **)extra);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const gsize n_rows = nmc_table_get_n_rows(old);
    NmcTable *table = nmc_table_allocate(n_rows, (const char *const *)names, added, error);
    for (gsize c = 0; table && c < nmc_table_get_n_columns(old); c++, *added += n_rows) {
        if (n_rows > 0)
            memcpy(*added, nmc_table_get_column(old, c), n_rows * sizeof(double));
        nmc_table_take_levels(table, c, g_strdupv((GStrv)nmc_table_get_levels(old, c)));
    }
    return table;
}

static NmcValue *replace_attributes(NmcResult *result, NmcGraph *old, NmcTable *attributes)
{
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(old, &n_edges);
    g_autoptr(NmcGraph) graph = nmc_graph_new(
        nmc_graph_get_nodes(old), g_memdup2(edges, n_edges * sizeof *edges), attributes);
    NmcResult *copy = nmc_result_new();
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++) {
        NmcValue *part = nmc_result_get_part(result, i);
        nmc_result_add(copy, nmc_result_get_file_name(result, i),
                       part == NMC_VALUE(old) ? NMC_VALUE(graph) : part);
    }
    return NMC_VALUE(copy);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcResult *result = NMC_RESULT(inputs[0]);
    const NmcBasis *basis = NMC_BASIS(inputs[1]);
    NmcValue *part = nmc_result_find(result, "edges");
    if (settings->permutations == 0 && settings->stability == 0)
        return g_object_ref(inputs[0]);
    if (!part || !NMC_IS_GRAPH(part)) {
        nmc_job_note(job, "--permutations and --stability have no effect without a table of edges");
        return g_object_ref(inputs[0]);
    }

    const char *extra[] = {"permutation_p", settings->stability > 0 ? "stability" : NULL, NULL};
    gsize n_edges;
    g_autofree NmcEdge *edges = nmc_edges_of_result(NMC_GRAPH(part), basis, &n_edges, error);
    double *added;
    g_autoptr(NmcTable) attributes =
        edges ? widen(NMC_GRAPH(part), extra + (settings->permutations == 0), &added, error) : NULL;
    if (!attributes)
        return NULL;
    const NmcStability request = {.result = result,
                                  .basis = basis,
                                  .only = (NmcGraph *)inputs[2],
                                  .edges = edges,
                                  .n_edges = n_edges,
                                  .n_subsamples = settings->stability,
                                  .share = settings->subsample,
                                  .seed = settings->seed};
    if (settings->stability > 0 &&
        !nmc_stability_measure(&request, added + (settings->permutations > 0 ? n_edges : 0), job,
                               error))
        return NULL;
    if (settings->permutations > 0 &&
        !nmc_permutation_test(basis, edges, n_edges, settings->permutations, settings->seed, added,
                              job, error))
        return NULL;
    return replace_attributes(result, NMC_GRAPH(part), attributes);
}

static const NmcOperationInfo info = {
    .name = "resample",
    .summary = "Add permutation p-values and stability under subsampling to a result's edges",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE},
               {"basis", {nmc_basis_get_type}, FALSE},
               {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcResample, nmc_resample, info)
