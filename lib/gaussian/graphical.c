/* The graphical model of a table, or of a fit's transforms: the pairs that stay dependent given all
 * the other variables. */
#include <math.h>
#include <string.h>

#include "data/model.h"
#include "gaussian/cut.h"
#include "gaussian/path.h"
#include "operations.h"
#include "prepare/facts.h"

typedef struct {
    NmcEstimateSettings estimate;
    int path;
    enum {
        SIGNS_KEEP,
        SIGNS_MAXCUT
    } signs;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE(
        "penalty", estimate.penalty, -1, 1000, -1,
        "The lasso's penalty on the scale of correlations; 0 is the plain inverse, and "
        "auto chooses a light one and then tests each edge"),
    NMC_PARAM_DOUBLE("fdr", estimate.fdr, 0, 1, 0.05,
                     "If the penalty is chosen, keep the edges whose q is at most this"),
    NMC_PARAM_INT("subsamples", estimate.subsamples, 0, 10000, 0,
                  "Choose the edges by stability selection, over this many halves of the samples"),
    NMC_PARAM_DOUBLE("stability", estimate.stability, 0, 1, 0.9,
                     "With subsamples, keep the edges that are in at least this share of them"),
    NMC_PARAM_INT("path", path, 0, 1000, 0,
                  "Also solve at this many penalties, from no edges down to the model's own"),
    NMC_PARAM_CHOICE(
        "signs", signs, "keep|maxcut",
        "Keep the transforms' signs, or choose them to maximise the sum of correlations"),
    NMC_PARAM_DOUBLE("max-violation", estimate.tolerance, 1e-10, 0.1, 1e-5,
                     "Stop the lasso when its optimality conditions are sure to hold within this"),
    NMC_PARAM_INT("lasso-sweeps", estimate.max_sweeps, 1, G_MAXINT, 5000,
                  "Stop the lasso after this many sweeps, converged or not"),
    NMC_PARAM_INT("seed", estimate.seed, 0, G_MAXINT, 1, "Seed of the random numbers"),
};

static gboolean check(gconstpointer data, GError **error)
{
    const NmcEstimateSettings *settings = &((const Settings *)data)->estimate;
    if (settings->penalty < 0 && settings->penalty != -1)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "the penalty cannot be negative; leave it out to choose it from the data");
    if (settings->penalty == 0 && settings->subsamples > 0)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "stability selection needs a penalty above 0, or none given");
    return TRUE;
}

/* What came with the samples. Only @table is always there. */
typedef struct {
    NmcTable *table;
    NmcTable *nodes;
    NmcModel *model;
} Source;

static gpointer find_part(NmcValue *value, const char *name, GType type)
{
    NmcValue *part = NMC_IS_RESULT(value) ? nmc_result_find(NMC_RESULT(value), name) : NULL;
    return part && G_TYPE_CHECK_INSTANCE_TYPE(part, type) ? part : NULL;
}

static void list_correlations(NmcBlockMatrix *matrix, gconstpointer data)
{
    const NmcEstimate *estimate = data;
    const gsize n = estimate->samples->n_variables;
    for (gsize a = 0; a < n; a++)
        for (gsize b = a + 1; b < n; b++)
            nmc_block_matrix_add(matrix, a, b, estimate->correlations[a * n + b], NULL, 0);
}

/* Negating a variable only negates its row and column, so the estimate is not made again. */
static gboolean choose_signs(NmcEstimate *estimate, gint8 *signs, NmcJob *job, GError **error)
{
    const gsize n = estimate->samples->n_variables;
    const NmcCutSettings settings = {
        1, {0, NMC_CUT_TOLERANCE, NMC_CUT_MAX_SWEEPS, estimate->settings->seed}};
    g_autoptr(NmcBlockMatrix) matrix =
        nmc_block_matrix_new(n, NULL, list_correlations, estimate, error);
    g_autoptr(NmcRelaxation) relaxation =
        matrix ? nmc_cut_solve(matrix, &settings, signs, job, error) : NULL;
    if (!relaxation)
        return FALSE;
    double sum = 0;
    for (gsize a = 0; a < n; a++)
        for (gsize b = 0; b < n; b++)
            sum += estimate->correlations[a * n + b] *= signs[a] * signs[b];
    nmc_job_record(job, "value", g_variant_new_double((sum - (double)n) / 2));
    for (guint e = 0; e < estimate->precision->links->len; e++) {
        NmcLink *link = &g_array_index(estimate->precision->links, NmcLink, e);
        link->value *= signs[link->ends.source] * signs[link->ends.target];
    }
    return TRUE;
}

static NmcTable *tabulate_precision(const NmcEstimate *estimate, GError **error)
{
    const NmcPrecision *precision = estimate->precision;
    const gsize n = precision->n;
    double *cells;
    NmcTable *table =
        nmc_table_allocate(n, (const char *const *)estimate->samples->names, &cells, error);
    if (!table)
        return NULL;
    memset(cells, 0, n * n * sizeof(double));
    for (gsize i = 0; i < n; i++)
        cells[i * n + i] = precision->diagonal[i];
    for (guint e = 0; e < precision->links->len; e++) {
        const NmcLink *link = &g_array_index(precision->links, NmcLink, e);
        cells[link->ends.source * n + link->ends.target] = link->value;
        cells[link->ends.target * n + link->ends.source] = link->value;
    }
    nmc_table_take_ids(table, "name", g_strdupv(estimate->samples->names));
    return table;
}

/* Each variable's degree, and its shape if the fit gave one. */
static NmcTable *tabulate_nodes(const NmcEstimate *estimate, const Source *source, GError **error)
{
    const gsize n = estimate->samples->n_variables;
    const double *shapes = source->nodes ? nmc_table_find_column(source->nodes, "shape") : NULL;
    const char *const names[] = {"degree", shapes ? "shape" : NULL, NULL};
    double *cells;
    NmcTable *nodes = nmc_table_allocate(n, names, &cells, error);
    if (!nodes)
        return NULL;
    g_autoptr(NmcNeighbours) neighbours = nmc_neighbours_new(estimate->precision->links, n);
    for (gsize i = 0; i < n; i++) {
        cells[i] = (double)(neighbours->first[i + 1] - neighbours->first[i]);
        if (shapes)
            cells[n + i] = shapes[estimate->samples->columns[i]];
    }
    for (gsize c = 0; shapes && c < nmc_table_get_n_columns(source->nodes); c++)
        if (nmc_table_get_column(source->nodes, c) == shapes)
            nmc_table_take_levels(nodes, 1,
                                  g_strdupv((GStrv)nmc_table_get_levels(source->nodes, c)));
    nmc_table_take_ids(nodes, "name", g_strdupv(estimate->samples->names));
    return nodes;
}

static NmcGraph *build_graph(NmcEstimate *estimate, NmcTable *nodes, GError **error)
{
    NmcEdgeColumn columns[] = {
        NMC_EDGE_COLUMN(NmcPartialEdge, partial), NMC_EDGE_COLUMN(NmcPartialEdge, correlation),
        NMC_EDGE_COLUMN(NmcPartialEdge, p), NMC_EDGE_COLUMN(NmcPartialEdge, q)};
    const gboolean stable = estimate->settings->subsamples > 0;
    if (stable)
        columns[2] = (NmcEdgeColumn)NMC_EDGE_COLUMN(NmcPartialEdge, stability);
    g_autoptr(GArray) edges = nmc_estimate_list_edges(estimate);
    return nmc_edges_to_graph(edges, columns,
                              stable               ? 3
                              : estimate->evidence ? 4
                                                   : 2,
                              NULL, nodes, error);
}

/* The fit's transforms and their values, with the chosen @signs and the new @graph. */
static gboolean add_fit(NmcResult *result, const Source *source, const NmcSamples *samples,
                        const gint8 *signs, NmcGraph *graph, GError **error)
{
    const gsize m = samples->n_samples;
    double *cells;
    g_autoptr(NmcTable) transformed =
        nmc_table_allocate(m, (const char *const *)samples->names, &cells, error);
    if (!transformed)
        return FALSE;
    nmc_table_take_ids(transformed, "sample", g_strdupv((GStrv)nmc_table_get_ids(source->table)));
    gsize n_fitted;
    const NmcTransform *fitted = nmc_model_get_transforms(source->model, &n_fitted);
    NmcTransform *transforms = g_new(NmcTransform, samples->n_variables);
    for (gsize i = 0; i < samples->n_variables; i++) {
        for (gsize s = 0; s < m; s++)
            cells[i * m + s] = signs[i] * samples->raw[i][s];
        transforms[i] = nmc_transform_copy(&fitted[samples->columns[i]]);
        transforms[i].scale *= signs[i];
        for (gsize v = 0; v < transforms[i].n_values; v++)
            transforms[i].values[v] *= signs[i];
    }
    g_autoptr(NmcModel) model = nmc_model_new(transforms, samples->n_variables, graph);
    nmc_result_add(result, "transformed.tsv", NMC_VALUE(transformed));
    nmc_result_add(result, "model.json", NMC_VALUE(model));
    return TRUE;
}

static void record(const NmcEstimate *estimate, NmcValue *input, NmcJob *job)
{
    const NmcEstimateSettings *settings = estimate->settings;
    const guint n_edges = estimate->precision->links->len;
    if (settings->subsamples > 0)
        nmc_job_note(job, "%u edges are in at least %g of %d subsamples, at a penalty of %.4g",
                     n_edges, settings->stability, settings->subsamples, estimate->penalty);
    else if (estimate->evidence)
        nmc_job_note(job, "%u edges have q ≤ %g, among those at a light penalty of %.4g", n_edges,
                     settings->fdr, estimate->penalty);
    else
        nmc_job_note(job, "%u edges at a penalty of %g", n_edges, estimate->penalty);
    if (estimate->samples->gaps)
        nmc_job_note(job, "missing cells were estimated from each variable's neighbours");
    if (!estimate->converged)
        nmc_job_note(job,
                     "the graphical lasso did not converge; raise --lasso-sweeps, --penalty or "
                     "--max-violation");
    g_autoptr(GVariant) before = nmc_value_lookup_fact(input, "converged");
    const gboolean converged = estimate->converged && (!before || g_variant_get_boolean(before));
    nmc_job_record(job, "edges", g_variant_new_uint64(n_edges));
    nmc_job_record(job, "penalty", g_variant_new_double(estimate->penalty));
    nmc_job_record(job, "converged", g_variant_new_boolean(converged));
    nmc_job_record(job, "violation", g_variant_new_double(estimate->precision->violation));
    if (settings->subsamples > 0 && isfinite(estimate->expected_false))
        nmc_job_record(job, "expected_false_edges", g_variant_new_double(estimate->expected_false));
}

static NmcResult *gather(NmcEstimate *estimate, const Source *source, const Settings *settings,
                         NmcJob *job, GError **error)
{
    const gsize n = estimate->samples->n_variables;
    g_autofree gint8 *signs = memset(g_new(gint8, n), 1, n);
    if (settings->signs == SIGNS_MAXCUT && !choose_signs(estimate, signs, job, error))
        return NULL;
    g_autoptr(NmcTable) nodes = tabulate_nodes(estimate, source, error);
    g_autoptr(NmcGraph) graph = nodes ? build_graph(estimate, nodes, error) : NULL;
    if (!graph)
        return NULL;
    g_autoptr(NmcResult) result = nmc_result_new();
    nmc_result_add(result, "edges.tsv", NMC_VALUE(graph));
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(nodes));
    if (settings->path > 0 && !nmc_path_add(result, estimate, settings->path, nodes, job, error))
        return NULL;
    g_clear_pointer(&estimate->correlations, g_free);
    g_autoptr(NmcTable) precision = tabulate_precision(estimate, error);
    if (!precision ||
        (source->model && !add_fit(result, source, estimate->samples, signs, graph, error)))
        return NULL;
    nmc_result_add(result, "precision.tsv", NMC_VALUE(precision));
    nmc_result_add(result, "network.graphml", NMC_VALUE(graph));
    return g_steal_pointer(&result);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    const Source source = {NMC_IS_TABLE(inputs[0])
                               ? NMC_TABLE(inputs[0])
                               : find_part(inputs[0], "transformed", NMC_TYPE_TABLE),
                           find_part(inputs[0], "nodes", NMC_TYPE_TABLE),
                           find_part(inputs[0], "model", NMC_TYPE_MODEL)};
    if (!source.table) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "a graphical model needs a table, or a result that has transformed samples, "
                      "such as nmctransform's or nmcsolve's");
        return NULL;
    }
    g_autoptr(NmcSamples) samples = nmc_samples_new(source.table, job, error);
    g_auto(NmcEstimate) estimate = {.samples = samples,
                                    .settings = &settings->estimate,
                                    .used_degrees = nmc_adjusted_degrees(source.table)};
    if (!samples || !nmc_estimate_run(&estimate, job, error))
        return NULL;
    NmcResult *result = gather(&estimate, &source, settings, job, error);
    if (result)
        record(&estimate, inputs[0], job);
    return (NmcValue *)result;
}

static const NmcOperationInfo info = {
    .name = "graphical",
    .summary = "Find the pairs that stay dependent given all other variables: the graphical lasso",
    .inputs = {{"sink", {nmc_table_get_type, nmc_result_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcGraphical, nmc_graphical, info)
