/* Each subsample is drawn without replacement: a repeated sample is a tie in every variable at
 * once, which a nonlinear test takes for dependence. */
#include "correlation/pair/stability.h"

#include <math.h>

#include "core/memory.h"
#include "core/team.h"
#include "correlation/pair/edges.h"
#include "data/subset.h"
#include "operations.h"
#include "prepare/row-order.h"

#define MIN_SUBSAMPLE 5
#define BYTES_PER_CELL 32 /* of a subsample's table, basis and transforms */

/* An operation, and the settings that a step of the provenance ran it with. */
typedef struct {
    GType type;
    GVariant *parameters;
} Recipe;

static void recipe_clear(Recipe *recipe)
{
    g_clear_pointer(&recipe->parameters, g_variant_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recipe, recipe_clear)

typedef struct {
    const NmcStability *request;
    const Recipe *discretize;
    const Recipe *method;
    const guint32 *order;
    gsize n_rows;
    GArray *links;       /* the edges, sorted by ends, each with its index as the value */
    guint64 *counts;     /* for each edge */
    GAsyncQueue *places; /* one item for each subsample that may be in memory at once */
    NmcJob *job;
} Work;

/* Takes the latest step of @value that is of @type, if there is one. */
static void find_recipe(Recipe *recipe, NmcValue *value, GType type)
{
    const GPtrArray *steps = nmc_value_get_steps(value);
    for (guint s = steps->len; s-- > 0 && !recipe->parameters;) {
        const char *name;
        if (g_variant_lookup(steps->pdata[s], "operation", "&s", &name) &&
            g_str_equal(name, nmc_operation_type_get_info(type)->name))
            *recipe = (Recipe){type, g_variant_lookup_value(steps->pdata[s], "parameters", NULL)};
    }
}

static void set_parameter(NmcOperation *operation, const NmcParam *param, GVariant *setting)
{
    g_auto(GValue) value = G_VALUE_INIT;
    if (param->kind == NMC_PARAM_KIND_CHOICE) {
        const GParamSpec *spec =
            g_object_class_find_property(G_OBJECT_GET_CLASS(operation), param->name);
        g_autoptr(GEnumClass) choices = g_type_class_ref(spec->value_type);
        g_value_set_enum(
            g_value_init(&value, spec->value_type),
            g_enum_get_value_by_name(choices, g_variant_get_string(setting, NULL))->value);
    } else if (g_variant_type_is_basic(g_variant_get_type(setting))) {
        g_dbus_gvariant_to_gvalue(setting, &value);
    } else {
        return;
    }
    g_object_set_property(G_OBJECT(operation), param->name, &value);
}

static NmcValue *follow(const Recipe *recipe, gpointer input, gpointer second, NmcJob *job,
                        GError **error)
{
    g_autoptr(NmcOperation) operation = g_object_new(recipe->type, "threads", 1, NULL);
    const NmcOperationInfo *info = nmc_operation_type_get_info(recipe->type);
    for (gsize i = 0; i < info->n_params; i++) {
        g_autoptr(GVariant) setting =
            g_variant_lookup_value(recipe->parameters, info->params[i].name, NULL);
        set_parameter(operation, &info->params[i], setting);
    }
    NmcValue *output = NULL;
    nmc_operation_run(operation, (NmcValue *[]){input, second}, second ? 2 : 1, &output,
                      nmc_job_get_cancellable(job), error);
    return output;
}

static NmcTable *draw_subsample(const Work *work, gsize task, GError **error)
{
    const NmcBasis *basis = work->request->basis;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_array_append_vals(rows, work->order, basis->n_samples);
    NmcRandom random = nmc_random_stream(work->request->seed, task);
    nmc_shuffle((guint32 *)rows->data, rows->len, &random);
    NmcTable *table =
        nmc_table_subset(basis->table, g_array_set_size(rows, work->n_rows), NULL, error);
    /* The steps name the regulators. */
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(basis->table));
    for (guint s = 0; table && s < steps->len; s++)
        nmc_value_add_step(NMC_VALUE(table), steps->pdata[s]);
    return table;
}

static int compare_ends(const void *a, const void *b)
{
    const guint64 x = nmc_edges_key_by_ends(a);
    const guint64 y = nmc_edges_key_by_ends(b);
    return (x > y) - (x < y);
}

static void count_edges(const Work *work, NmcGraph *graph)
{
    gsize n_edges;
    g_autofree NmcEdge *edges = nmc_edges_of_result(graph, work->request->basis, &n_edges, NULL);
    for (gsize e = 0; edges && e < n_edges; e++) {
        const NmcLink *link =
            bsearch(&edges[e], work->links->data, work->links->len, sizeof(NmcLink), compare_ends);
        if (link) {
#pragma omp atomic
            work->counts[(gsize)link->value]++;
        }
    }
}

static void choose_again(const Work *work, gsize task, GError **error)
{
    const NmcBasis *whole = work->request->basis;
    g_autoptr(NmcTable) table = draw_subsample(work, task, error);
    g_autoptr(NmcValue) basis =
        table ? follow(work->discretize, table, NULL, work->job, error) : NULL;
    if (!basis)
        return;
    /* Adjusting used all the samples, so a part of them bears only its share of the cost. */
    NMC_BASIS(basis)->lost_degrees = whole->lost_degrees * work->n_rows / whole->n_samples;
    g_autoptr(NmcValue) result = follow(work->method, basis, work->request->only, work->job, error);
    if (result)
        count_edges(work, NMC_GRAPH(nmc_result_find(NMC_RESULT(result), "edges")));
}

/* A subsample that leaves too few variables to analyse has no edges. */
static void try_subsample(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Work *work = data;
    gpointer place = g_async_queue_pop(work->places);
    g_autoptr(GError) error = NULL;
    choose_again(work, task, &error);
    if (error && !g_error_matches(error, NMC_ERROR, NMC_ERROR_DATA))
        nmc_job_fail(work->job, g_steal_pointer(&error));
    g_async_queue_push(work->places, place);
}

/* Sets @stability, for each edge, to the share of the subsamples in which the same steps with the
 * same settings choose it. */
gboolean nmc_stability_measure(const NmcStability *request, double *stability, NmcJob *job,
                               GError **error)
{
    const NmcBasis *basis = request->basis;
    g_auto(Recipe) discretize = {0};
    g_auto(Recipe) method = {0};
    find_recipe(&discretize, (NmcValue *)basis, nmc_discretize_get_type());
    find_recipe(&method, NMC_VALUE(request->result), nmc_relevance_get_type());
    find_recipe(&method, NMC_VALUE(request->result), nmc_pairs_get_type());
    if (!discretize.parameters || !method.parameters)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "stability is for edges that nmcpairs or nmcrelevance has chosen");
    const gsize n_rows = (gsize)lround(request->share * (double)basis->n_samples);
    if (n_rows < MIN_SUBSAMPLE || n_rows == basis->n_samples)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "a subsample would hold %zu of the %zu samples, and it needs at least %d "
                        "but not all; change --subsample",
                        n_rows, basis->n_samples, MIN_SUBSAMPLE);
    if (request->n_edges == 0)
        return TRUE;

    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (gsize e = 0; e < request->n_edges; e++)
        g_array_append_vals(links, &(NmcLink){request->edges[e], (double)e}, 1);
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    g_autoptr(GAsyncQueue) places = g_async_queue_new();
    const double bytes =
        BYTES_PER_CELL * (double)n_rows * (double)nmc_table_get_n_columns(basis->table);
    for (guint t = 0; t < nmc_job_get_threads(job) && t * bytes <= nmc_memory_limit() / 4; t++)
        g_async_queue_push(places, job);
    g_autofree guint32 *order = nmc_row_order(basis->table);
    g_autofree guint64 *counts = g_new0(guint64, request->n_edges);
    Work work = {request, &discretize, &method, order, n_rows, links, counts, places, job};
    if (!nmc_team_for_each(job, "subsampling", request->n_subsamples, try_subsample, &work,
                           error) ||
        !nmc_team_sum(job, counts, request->n_edges, error))
        return FALSE;
    for (gsize e = 0; e < request->n_edges; e++)
        stability[e] = (double)counts[e] / (double)request->n_subsamples;
    return TRUE;
}
