/* Finds the modules of a fitted network and of the linear one, and makes the result's parts. */
#include "modules/modules.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/sort.h"
#include "correlation/solve/fit.h"
#include "data/model.h"
#include "modules/linear.h"
#include "modules/overlap.h"
#include "modules/parts.h"
#include "modules/refit.h"

/* A module is nonlinear unless its overlap with a linear module is above this. */
#define LINEAR_SHARE 0.5

typedef struct {
    const NmcModulesSettings *settings;
    const NmcFitted *fitted;
    const NmcNetwork *network;
    const NmcPartition *found;
    const NmcPartition *linear; /* with no labels if there is no table to compare on */
    const double *overlaps;     /* of each module with the linear ones, or NaN */
    const guint8 *unfolded;     /* for each module */
} Study;

/* The columns of modules.tsv. */
enum {
    MODULE,
    MEMBERSHIP,
    WEIGHT,
    DEGREE,
    HUB,
    LINEAR_MODULE,
};

typedef struct {
    double key;
    guint32 index;
} Ranked;

static GStrv name_modules(const Study *study)
{
    return nmc_table_generate_names("M", study->found->modules->len);
}

/* The places in the table of a module's hubs: the members that follow its score most closely. */
static GArray *find_hubs(const Study *study, const NmcModule *module)
{
    const guint k = module->members->len;
    g_autofree Ranked *ranked = g_new(Ranked, k);
    for (guint i = 0; i < k; i++)
        ranked[i] = (Ranked){-fabs(module->memberships[i]), nmc_module_get_member(module, i)};
    nmc_sort_records(ranked, k, sizeof *ranked, nmc_sort_leading_double);
    GArray *hubs = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < MIN(k, (guint)study->settings->hubs); i++)
        g_array_append_val(hubs, study->network->places[ranked[i].index]);
    return hubs;
}

static NmcTable *list_members(const Study *study, GError **error)
{
    static const char *const names[] = {"module", "membership",    "weight", "degree",
                                        "hub",    "linear_module", NULL};
    const gsize n = study->network->n_nodes;
    const guint32 *places = study->network->places;
    const double *labels = study->found->labels;
    double *cells;
    NmcTable *table = nmc_table_allocate(n, names, &cells, error);
    if (!table)
        return NULL;
    for (gsize i = 0; i < n; i++) {
        double *row = cells + places[i];
        row[MODULE * n] = labels[i];
        row[MEMBERSHIP * n] = row[WEIGHT * n] = NAN;
        row[DEGREE * n] = row[HUB * n] = 0;
        row[LINEAR_MODULE * n] = study->linear->labels ? study->linear->labels[i] : NAN;
    }
    for (guint k = 0; k < study->found->modules->len; k++) {
        const NmcModule *module = study->found->modules->pdata[k];
        for (guint i = 0; i < module->members->len; i++) {
            double *row = cells + places[nmc_module_get_member(module, i)];
            row[MEMBERSHIP * n] = module->memberships[i];
            row[WEIGHT * n] = module->weights[i];
        }
        g_autoptr(GArray) hubs = find_hubs(study, module);
        for (guint i = 0; i < hubs->len; i++)
            cells[HUB * n + g_array_index(hubs, guint32, i)] = 1;
    }
    for (guint e = 0; e < study->network->ties->len; e++) {
        const NmcEdge ends = g_array_index(study->network->ties, NmcTie, e).ends;
        const double inside = labels[ends.source] == labels[ends.target];
        cells[DEGREE * n + places[ends.source]] += inside;
        cells[DEGREE * n + places[ends.target]] += inside;
    }
    nmc_table_take_ids(table, "name",
                       g_strdupv((GStrv)nmc_table_get_names(study->fitted->transformed)));
    nmc_table_take_levels(table, MODULE, name_modules(study));
    nmc_table_take_levels(table, HUB, nmc_parts_truth_levels());
    nmc_table_take_levels(
        table, LINEAR_MODULE,
        nmc_table_generate_names("L", study->linear->labels ? study->linear->modules->len : 0));
    return table;
}

static double share_non_monotone(const Study *study, const NmcModule *module)
{
    const double *shapes =
        nmc_table_find_column(nmc_graph_get_nodes(study->fitted->graph), "shape");
    double count = shapes ? 0 : NAN;
    for (guint i = 0; shapes && i < module->members->len; i++)
        count += shapes[study->network->places[nmc_module_get_member(module, i)]] ==
                 NMC_SHAPE_NON_MONOTONE;
    return count / module->members->len;
}

static char *name_hubs(const Study *study, const NmcModule *module)
{
    g_autoptr(GArray) hubs = find_hubs(study, module);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < hubs->len; i++)
        g_string_append_printf(
            text, "%s%s", i > 0 ? ", " : "",
            nmc_table_get_names(study->fitted->transformed)[g_array_index(hubs, guint32, i)]);
    return g_string_free(text, FALSE);
}

static NmcTable *list_modules(const Study *study, GError **error)
{
    static const char *const names[] = {"size",           "hubs",      "explained", "non_monotone",
                                        "linear_overlap", "nonlinear", "unfolded",  NULL};
    const GPtrArray *modules = study->found->modules;
    g_auto(NmcRows) rows = nmc_rows_new(names);
    g_auto(GStrv) ids = name_modules(study);
    g_auto(GStrv) hubs = g_new0(char *, modules->len + 1);
    for (guint k = 0; k < modules->len; k++) {
        const NmcModule *module = modules->pdata[k];
        const double overlap = study->overlaps[k];
        hubs[k] = name_hubs(study, module);
        nmc_rows_add(&rows, ids[k],
                     (double[]){module->members->len, k, module->explained,
                                share_non_monotone(study, module), overlap,
                                isnan(overlap) ? NAN : (double)(overlap <= LINEAR_SHARE),
                                study->unfolded[k]});
    }
    NmcTable *table = nmc_rows_to_table(&rows, error);
    if (table) {
        nmc_table_take_levels(table, 1, g_steal_pointer(&hubs));
        nmc_table_take_levels(table, 5, nmc_parts_truth_levels());
        nmc_table_take_levels(table, 6, nmc_parts_truth_levels());
    }
    return table;
}

static NmcTable *list_scores(const Study *study, GError **error)
{
    const gsize m = study->network->n_samples;
    g_auto(GStrv) names = name_modules(study);
    double *cells;
    NmcTable *table = nmc_table_allocate(m, (const char *const *)names, &cells, error);
    if (!table)
        return NULL;
    for (gsize k = 0; names[k]; k++)
        memcpy(cells + k * m, ((NmcModule *)study->found->modules->pdata[k])->score,
               m * sizeof(double));
    nmc_table_take_ids(table, "sample",
                       g_strdupv((GStrv)nmc_table_get_ids(study->fitted->transformed)));
    return table;
}

/* The same edges, between nodes that also have their module and membership. */
static NmcGraph *label_graph(const Study *study, NmcTable *members, GError **error)
{
    NmcTable *plain = nmc_graph_get_nodes(study->fitted->graph);
    const gsize n = nmc_table_get_n_rows(plain);
    const gsize n_plain = nmc_table_get_n_columns(plain);
    g_autofree const char **names = g_new0(const char *, n_plain + 3);
    for (gsize j = 0; j < n_plain + 2; j++)
        names[j] =
            j < n_plain ? nmc_table_get_names(plain)[j] : nmc_table_get_names(members)[j - n_plain];
    double *cells;
    g_autoptr(NmcTable) nodes = nmc_table_allocate(n, names, &cells, error);
    if (!nodes)
        return NULL;
    for (gsize j = 0; names[j]; j++) {
        NmcTable *from = j < n_plain ? plain : members;
        const gsize column = j < n_plain ? j : j - n_plain;
        memcpy(cells + j * n, nmc_table_get_column(from, column), n * sizeof(double));
        nmc_table_take_levels(nodes, j, g_strdupv((GStrv)nmc_table_get_levels(from, column)));
    }
    nmc_table_take_ids(nodes, "name", g_strdupv((GStrv)nmc_table_get_ids(plain)));
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(study->fitted->graph, &n_edges);
    return nmc_graph_new(nodes, g_memdup2(edges, n_edges * sizeof *edges),
                         nmc_graph_get_attributes(study->fitted->graph));
}

static NmcModel *save_model(const Study *study)
{
    gsize n;
    const NmcTransform *fitted = nmc_model_get_transforms(study->fitted->model, &n);
    NmcTransform *transforms = g_new(NmcTransform, n);
    for (gsize j = 0; j < n; j++)
        transforms[j] = nmc_transform_copy(&fitted[j]);
    NmcModel *model = nmc_model_new(transforms, n, nmc_model_get_graph(study->fitted->model));

    const GPtrArray *modules = study->found->modules;
    g_autofree char **names = name_modules(study);
    NmcScore *scores = g_new(NmcScore, modules->len);
    for (guint k = 0; k < modules->len; k++) {
        const NmcModule *module = modules->pdata[k];
        const gsize size = module->members->len;
        scores[k] = (NmcScore){names[k], size, g_new(guint32, size),
                               g_memdup2(module->weights, size * sizeof(double))};
        for (gsize i = 0; i < size; i++)
            scores[k].variables[i] = study->network->places[nmc_module_get_member(module, i)];
    }
    nmc_model_take_scores(model, scores, modules->len);
    return model;
}

static void note_modules(const Study *study, NmcJob *job)
{
    const GPtrArray *modules = study->found->modules;
    gsize n_members = 0;
    gsize n_nonlinear = 0;
    for (guint k = 0; k < modules->len; k++) {
        n_members += ((NmcModule *)modules->pdata[k])->members->len;
        n_nonlinear += study->overlaps[k] <= LINEAR_SHARE;
    }
    if (modules->len == 0)
        nmc_job_note(job, "found no module: no %d variables form one; --min-size changes that",
                     study->settings->partition.min_size);
    else if (modules->len == 1)
        nmc_job_note(job,
                     "found one module, of %zu of the %zu variables; if a batch or a factor that "
                     "they all share makes it, remove that with --adjust",
                     n_members, study->network->n_nodes);
    else
        nmc_job_note(job, "found %u modules, which hold %zu of the %zu variables", modules->len,
                     n_members, study->network->n_nodes);
    nmc_job_record(job, "modules", g_variant_new_uint64(modules->len));
    nmc_job_record(job, "in_modules", g_variant_new_uint64(n_members));
    nmc_job_record(job, "modularity", g_variant_new_double(study->found->modularity));
    if (!study->linear->labels)
        return;
    if (modules->len > 0)
        nmc_job_note(job, "a linear network of the same size has %u, and misses %zu of these",
                     study->linear->modules->len, n_nonlinear);
    nmc_job_record(job, "linear_modules", g_variant_new_uint64(study->linear->modules->len));
    nmc_job_record(job, "nonlinear_modules", g_variant_new_uint64(n_nonlinear));
}

static NmcResult *build_result(const Study *study, GError **error)
{
    g_autoptr(NmcTable) members = list_members(study, error);
    g_autoptr(NmcTable) overview = members ? list_modules(study, error) : NULL;
    g_autoptr(NmcTable) scores = overview ? list_scores(study, error) : NULL;
    g_autoptr(NmcGraph) graph = scores ? label_graph(study, members, error) : NULL;
    if (!graph)
        return NULL;
    g_autoptr(NmcModel) model = save_model(study);
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "modules.tsv", NMC_VALUE(members));
    nmc_result_add(result, "overview.tsv", NMC_VALUE(overview));
    nmc_result_add(result, "scores.tsv", NMC_VALUE(scores));
    nmc_result_add(result, "edges.tsv", NMC_VALUE(graph));
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(nmc_graph_get_nodes(graph)));
    nmc_result_add(result, "transformed.tsv", NMC_VALUE(study->fitted->transformed));
    nmc_result_add(result, "model.json", NMC_VALUE(model));
    nmc_result_add(result, "network.graphml", NMC_VALUE(graph));
    nmc_result_add(result, "network.dot", NMC_VALUE(graph));
    return result;
}

/* The linear network's edges are chosen by the same rule as the fit's were. */
static gsize recall_neighbours(NmcResult *fit)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(fit));
    gint32 neighbours = 0;
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariant) parameters =
            g_variant_lookup_value(steps->pdata[s], "parameters", NULL);
        g_variant_lookup(parameters, "neighbours", "i", &neighbours);
    }
    return (gsize)neighbours;
}

/* @fit is a joint fit's result. @table and @basis, which may be NULL, are what that was made from.
 */
NmcResult *nmc_modules_find(NmcResult *fit, NmcTable *table, const NmcBasis *basis,
                            NmcCommunityFunc communities, const NmcModulesSettings *settings,
                            NmcJob *job, GError **error)
{
    NmcValue *graph = nmc_result_find(fit, "edges");
    NmcValue *model = nmc_result_find(fit, "model");
    NmcTable *transformed = nmc_parts_find_table(NMC_VALUE(fit), "transformed");
    if (!NMC_IS_GRAPH(graph) || !NMC_IS_MODEL(model) || !transformed ||
        nmc_result_find(fit, "modules")) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "modules are found in the result of nmcrelevance or nmcsolve");
        return NULL;
    }
    g_autoptr(NmcNetwork) network = nmc_network_from_graph(NMC_GRAPH(graph), transformed, error);
    g_auto(NmcPartition) found = {0};
    g_auto(NmcPartition) linear = {0};
    if (!network ||
        !nmc_partition_find(&found, network, communities, &settings->partition, job, error))
        return NULL;
    g_autofree double *overlaps = g_new(double, found.modules->len + 1);
    for (guint k = 0; k < found.modules->len; k++)
        overlaps[k] = NAN;
    if (table) {
        const NmcLinearSettings alike = {settings->linear == NMC_LINEAR_SPEARMAN,
                                         network->ties->len, recall_neighbours(fit)};
        /* A linear group just short of the least size is not a miss. */
        NmcPartitionSettings smaller = settings->partition;
        smaller.min_size = smaller.min_size / 2 + 1;
        g_autoptr(NmcNetwork) other = nmc_linear_network(table, transformed, alike, job, error);
        if (!other || !nmc_partition_find(&linear, other, communities, &smaller, job, error) ||
            !nmc_overlap_measure(&found, &linear, other, overlaps, job, error))
            return NULL;
        if (!nmc_table_get_ids(table))
            nmc_job_record(job, "numbered_samples", g_variant_new_boolean(TRUE));
    }
    g_auto(NmcFitted) fitted = {g_object_ref(NMC_GRAPH(graph)), g_object_ref(transformed),
                                g_object_ref(NMC_MODEL(model))};
    g_autofree guint8 *unfolded = g_new0(guint8, found.modules->len + 1);
    if (basis && !settings->keep_folded &&
        !nmc_refit_folded(&fitted, network, &found, basis, unfolded, job, error))
        return NULL;
    const Study study = {settings, &fitted, network, &found, &linear, overlaps, unfolded};
    note_modules(&study, job);
    return build_result(&study, error);
}
