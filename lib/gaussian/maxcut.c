/* Max-Cut: two sides for a graph's nodes, so that the edges between them weigh most. With signs s,
 * the cut is half of the total weight plus the sum over edges of −wᵢⱼsᵢsⱼ/2. */
#include <float.h>
#include <math.h>

#include "correlation/pair/edges.h"
#include "data/result.h"
#include "gaussian/cut.h"
#include "operations.h"

typedef struct {
    gboolean vectors;
    gboolean no_proof;
    NmcCutSettings cut;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_FLAG("vectors", vectors, "Also give the relaxation's unit vectors, as vectors.tsv"),
    NMC_PARAM_FLAG(
        "no-proof", no_proof,
        "Skip the factorisation; the upper bound is then the sum of the positive weights"),
    NMC_CUT_PARAMS,
};

static void list_edges(NmcBlockMatrix *matrix, gconstpointer data)
{
    const GArray *links = data;
    for (guint e = 0; e < links->len; e++) {
        const NmcLink *link = &g_array_index(links, NmcLink, e);
        nmc_block_matrix_add(matrix, link->ends.source, link->ends.target, -link->value / 2, NULL,
                             0);
    }
}

typedef struct {
    double cut;
    double total;
    double positive;
    double error; /* at least the rounding error in any of those */
} Weights;

static Weights weigh(const GArray *links, const gint8 *signs)
{
    Weights sums = {0};
    gboolean whole = TRUE;
    for (guint e = 0; e < links->len; e++) {
        const NmcLink *link = &g_array_index(links, NmcLink, e);
        sums.cut += signs[link->ends.source] != signs[link->ends.target] ? link->value : 0;
        sums.total += link->value;
        sums.positive += MAX(link->value, 0);
        whole = whole && link->value == floor(link->value);
    }
    const double size = 2 * sums.positive - sums.total;
    sums.error = whole && size < 0x1p52 ? 0 : DBL_EPSILON * links->len * size;
    return sums;
}

static gboolean record(const Settings *settings, const NmcRelaxation *relaxation,
                       const GArray *links, const gint8 *signs, NmcJob *job, GError **error)
{
    const Weights sums = weigh(links, signs);
    double proved = INFINITY;
    if (!settings->no_proof && !nmc_cut_bound(relaxation, &proved, job, error))
        return FALSE;
    const double bound =
        MIN(sums.positive, nextafter(sums.total / 2 + proved, INFINITY)) + sums.error;
    const double gap = bound > 0 ? 1 - sums.cut / bound : 0;
    nmc_job_note(job, "the cut weighs %.10g, and none exceeds %.10g: a gap of %.3g%%", sums.cut,
                 bound, 100 * gap);
    nmc_job_record(job, "nodes", g_variant_new_uint64(relaxation->matrix->sparse.n_nodes));
    nmc_job_record(job, "edges", g_variant_new_uint64(links->len));
    nmc_job_record(job, "cut", g_variant_new_double(sums.cut));
    nmc_job_record(job, "upper_bound", g_variant_new_double(bound));
    nmc_job_record(job, "gap", g_variant_new_double(gap));
    nmc_job_record(job, "relaxation", g_variant_new_double(sums.total / 2 + relaxation->value));
    nmc_cut_record(relaxation, job);
    return TRUE;
}

static NmcTable *tabulate_sides(const char *const *names, const gint8 *signs, gsize n,
                                GError **error)
{
    static const char *const columns[] = {"side", NULL};
    double *cells;
    NmcTable *table = nmc_table_allocate(n, columns, &cells, error);
    if (!table)
        return NULL;
    for (gsize i = 0; i < n; i++)
        cells[i] = signs[i] < 0;
    nmc_table_take_ids(table, "name", g_strdupv((GStrv)names));
    return table;
}

static NmcTable *tabulate_vectors(const char *const *names, const NmcRelaxation *relaxation,
                                  GError **error)
{
    const gsize n = relaxation->matrix->sparse.n_nodes;
    g_auto(GStrv) columns = nmc_table_generate_names("x", relaxation->rank);
    double *cells;
    NmcTable *table = nmc_table_allocate(n, (const char *const *)columns, &cells, error);
    if (!table)
        return NULL;
    for (gsize i = 0; i < n; i++) {
        const float *vector = relaxation->vectors + i * relaxation->rank;
        double squares = 0;
        for (gsize k = 0; k < relaxation->rank; k++)
            squares += (double)vector[k] * vector[k];
        for (gsize k = 0; k < relaxation->rank; k++)
            cells[k * n + i] = vector[k] / sqrt(squares);
    }
    nmc_table_take_ids(table, "name", g_strdupv((GStrv)names));
    return table;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcGraph *graph = NMC_GRAPH(inputs[0]);
    const char *const *names = nmc_table_get_ids(nmc_graph_get_nodes(graph));
    const gsize n = nmc_table_get_n_rows(nmc_graph_get_nodes(graph));
    g_autoptr(GArray) links = nmc_edges_match_names(graph, names, TRUE, job, error);
    g_autoptr(NmcBlockMatrix) matrix =
        links ? nmc_block_matrix_new(n, NULL, list_edges, links, error) : NULL;
    g_autofree gint8 *signs = g_new(gint8, n + 1);
    g_autoptr(NmcRelaxation) relaxation =
        matrix ? nmc_cut_solve(matrix, &settings->cut, signs, job, error) : NULL;
    if (!relaxation || !record(settings, relaxation, links, signs, job, error))
        return NULL;

    g_autoptr(NmcTable) sides = tabulate_sides(names, signs, n, error);
    g_autoptr(NmcTable) vectors =
        sides && settings->vectors ? tabulate_vectors(names, relaxation, error) : NULL;
    if (!sides || (settings->vectors && !vectors))
        return NULL;
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(sides));
    if (vectors)
        nmc_result_add(result, "vectors.tsv", NMC_VALUE(vectors));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "maxcut",
    .summary = "Find a heavy cut of a graph, and a true bound on the heaviest",
    .inputs = {{"sink", {nmc_graph_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcMaxCut, nmc_max_cut, info)
