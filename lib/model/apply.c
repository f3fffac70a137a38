/* A saved model on new samples: its transforms, its scores, and its edges' correlations. */
#include <math.h>

#include "core/text.h"
#include "data/result.h"
#include "data/subset.h"
#include "model/match.h"
#include "model/replicate.h"
#include "operations.h"

/* The complete graph's pairs are listed for up to this many variables. */
#define MAX_COMPLETE 2000
#define REPLICATION_FDR 0.05

typedef struct {
    const char *view;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_STRING("view", view,
                     "For a model of two tables, which one this is: x or y; by default the one "
                     "whose variables it has"),
};

typedef struct {
    const NmcMatch *match;
    gsize n_rows;
    double *cells;
    NmcSurprises *surprises;
} Applying;

static NmcTable *allocate_per_sample(NmcTable *table, GPtrArray *names, double **cells,
                                     GError **error)
{
    g_ptr_array_add(names, NULL);
    const gsize n_rows = nmc_table_get_n_rows(table);
    NmcTable *made = nmc_table_allocate(n_rows, (const char *const *)names->pdata, cells, error);
    if (made)
        nmc_table_name_samples(made, table);
    return made;
}

static void transform_variable(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Applying *applying = data;
    const NmcMatched *matched = &g_array_index(applying->match->variables, NmcMatched, index);
    applying->surprises[index] =
        nmc_transform_evaluate(matched->transform, matched->column, applying->n_rows,
                               applying->cells + index * applying->n_rows);
}

static void note_surprises(const NmcSurprises *surprises, const char *const *names, NmcJob *job)
{
    g_autoptr(GString) list = g_string_new(NULL);
    NmcSurprises total = {0, 0};
    gsize n_listed = 0;
    for (gsize j = 0; names[j]; j++) {
        total.outside += surprises[j].outside;
        total.unseen += surprises[j].unseen;
        if (surprises[j].unseen > 0)
            nmc_text_list(list, n_listed++, names[j]);
    }
    nmc_text_list_end(list, n_listed);
    if (total.unseen > 0)
        nmc_job_note(job, "%zu cells have a level that the model has not seen, and are missing: %s",
                     total.unseen, list->str);
    if (total.outside > 0)
        nmc_job_note(job, "%zu cells are beyond the model's range, and take its nearest value",
                     total.outside);
    nmc_job_record(job, "unseen_cells", g_variant_new_uint64(total.unseen));
    nmc_job_record(job, "out_of_range_cells", g_variant_new_uint64(total.outside));
}

static NmcTable *transform_all(const NmcMatch *match, NmcTable *table, NmcJob *job, GError **error)
{
    const gsize n = match->variables->len;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (gsize j = 0; j < n; j++)
        g_ptr_array_add(names, g_array_index(match->variables, NmcMatched, j).transform->name);
    g_autofree NmcSurprises *surprises = g_new0(NmcSurprises, n + 1);
    Applying applying = {match, nmc_table_get_n_rows(table), NULL, surprises};
    g_autoptr(NmcTable) transformed = allocate_per_sample(table, names, &applying.cells, error);
    if (!transformed ||
        !nmc_job_for_each(job, "transforming", n, transform_variable, &applying, error))
        return NULL;
    note_surprises(surprises, nmc_table_get_names(transformed), job);
    if (!nmc_table_get_ids(table))
        nmc_job_record(job, "numbered_samples", g_variant_new_boolean(TRUE));
    nmc_job_record(job, "samples", g_variant_new_uint64(applying.n_rows));
    nmc_job_record(job, "variables", g_variant_new_uint64(n));
    return g_steal_pointer(&transformed);
}

/* A score is missing where all of its variables are. */
static void sum_terms(const NmcScore *score, const NmcMatch *match, NmcTable *transformed,
                      double *sums)
{
    const gsize n_rows = nmc_table_get_n_rows(transformed);
    for (gsize s = 0; s < n_rows; s++)
        sums[s] = NAN;
    for (gsize t = 0; t < score->n_terms; t++) {
        const gssize place = match->places[score->variables[t]];
        const double *values = place >= 0 ? nmc_table_get_column(transformed, (gsize)place) : NULL;
        for (gsize s = 0; values && s < n_rows; s++) {
            const double term = score->weights[t] * values[s];
            sums[s] = isnan(sums[s]) ? term : sums[s] + (isnan(term) ? 0 : term);
        }
    }
}

static gboolean add_scores(NmcResult *result, NmcModel *model, const NmcMatch *match,
                           NmcTable *transformed, GError **error)
{
    gsize count;
    const NmcTransform *transforms = nmc_model_get_transforms(model, &count);
    const NmcScore *all = nmc_model_get_scores(model, &count);
    g_autoptr(GPtrArray) scores = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const NmcScore *score = all; score < all + count; score++) {
        if (score->n_terms == 0 || g_strcmp0(transforms[score->variables[0]].view, match->view))
            continue;
        g_ptr_array_add(scores, (gpointer)score);
        g_ptr_array_add(names, score->name);
    }
    if (scores->len == 0)
        return TRUE;
    double *cells;
    g_autoptr(NmcTable) table = allocate_per_sample(transformed, names, &cells, error);
    if (!table)
        return FALSE;
    for (gsize k = 0; k < scores->len; k++)
        sum_terms(scores->pdata[k], match, transformed, cells + k * nmc_table_get_n_rows(table));
    g_autofree char *name =
        match->view ? g_strconcat(match->view, "_scores.tsv", NULL) : g_strdup("scores.tsv");
    nmc_result_add(result, name, NMC_VALUE(table));
    return TRUE;
}

static void note_replication(NmcGraph *graph, NmcJob *job)
{
    NmcTable *attributes = nmc_graph_get_attributes(graph);
    const double *found = nmc_table_find_column(attributes, "correlation");
    const double *fitted = nmc_table_find_column(attributes, "fitted");
    const double *q = nmc_table_find_column(attributes, "q");
    const gsize n_edges = nmc_table_get_n_rows(attributes);
    gsize replicated = 0;
    for (gsize e = 0; e < n_edges; e++)
        replicated += q[e] <= REPLICATION_FDR && !(found[e] * fitted[e] < 0);
    nmc_job_note(job, "%zu of %zu edges hold in these samples, with q ≤ %g and no change of sign",
                 replicated, n_edges, REPLICATION_FDR);
    nmc_job_record(job, "edges", g_variant_new_uint64(n_edges));
    nmc_job_record(job, "replicated", g_variant_new_uint64(replicated));
}

static gboolean add_edges(NmcResult *result, NmcModel *model, const NmcMatch *match,
                          NmcTable *transformed, NmcJob *job, GError **error)
{
    NmcGraph *fitted = nmc_model_get_graph(model);
    if (fitted && nmc_table_get_n_rows(nmc_graph_get_attributes(fitted)) == 0)
        return TRUE;
    if (!fitted && match->variables->len > MAX_COMPLETE) {
        nmc_job_note(job, "the pairs of a complete graph are listed for up to %d variables only",
                     MAX_COMPLETE);
        return TRUE;
    }
    g_autoptr(NmcGraph) graph = nmc_replicate_edges(fitted, transformed, match->places, job, error);
    if (!graph)
        return FALSE;
    note_replication(graph, job);
    nmc_result_add(result, "edges.tsv", NMC_VALUE(graph));
    return TRUE;
}

/* Transforms that were fitted to adjusted values are wrong for raw ones. */
static gboolean check_adjusted(NmcModel *model, NmcTable *table, NmcJob *job, GError **error)
{
    g_auto(GStrv) columns = nmc_model_copy_adjusted(model);
    g_autoptr(GVariant) adjusted = nmc_value_lookup_fact(NMC_VALUE(table), "adjusted");
    g_autofree char *list = columns ? g_strjoinv(",", columns) : NULL;
    if (adjusted && !columns)
        nmc_job_note(job, "the model was fitted to a table that nmc had not adjusted");
    return adjusted || !columns ||
           nmc_fail(error, NMC_ERROR_USAGE,
                    "the model was fitted after --adjust %s, so the new samples need --adjust too",
                    list);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcTable *table = NMC_TABLE(inputs[0]);
    NmcModel *model = NMC_MODEL(inputs[1]);
    g_auto(NmcMatch) match = {0};
    if (!check_adjusted(model, table, job, error) ||
        !nmc_match_find(&match, model, table, settings->view, job, error))
        return NULL;
    g_autoptr(NmcTable) transformed = transform_all(&match, table, job, error);
    if (!transformed)
        return NULL;
    g_autoptr(NmcResult) result = nmc_result_new();
    nmc_result_add(result, "transformed.tsv", NMC_VALUE(transformed));
    if (!add_scores(result, model, &match, transformed, error) ||
        !add_edges(result, model, &match, transformed, job, error))
        return NULL;
    return (NmcValue *)g_steal_pointer(&result);
}

static const NmcOperationInfo info = {
    .name = "apply",
    .summary = "Put new samples through a saved model",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}, {"model", {nmc_model_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcApply, nmc_apply, info)
