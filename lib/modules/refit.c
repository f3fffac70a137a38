#include "modules/refit.h"

#include <math.h>

#include "core/blas.h"
#include "core/error.h"
#include "correlation/solve/fit.h"
#include "data/subset.h"
#include "modules/unfold.h"

typedef struct {
    const GPtrArray *modules;
    const NmcBasis *basis;
    NmcUnfolded **found; /* for each module, or NULL */
    NmcJob *job;
} Refitting;

void nmc_fitted_clear(NmcFitted *fitted)
{
    g_clear_object(&fitted->graph);
    g_clear_object(&fitted->transformed);
    g_clear_object(&fitted->model);
}

static void try_module(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Refitting *refitting = data;
    const NmcModule *module = refitting->modules->pdata[index];
    GError *error = NULL;
    refitting->found[index] = nmc_unfold_module(module, refitting->basis, &error);
    if (error)
        nmc_job_fail(refitting->job, error);
}

/* Of a copy that is not shared yet. */
static double *cells_of(NmcTable *copy, const char *name)
{
    return (double *)nmc_table_find_column(copy, name);
}

/* A missing cell counts as 0, as it does in the fit. */
static double correlate(const double *x, const double *y, gsize n_samples)
{
    double sums[3] = {0, 0, 0};
    for (gsize s = 0; s < n_samples; s++) {
        sums[0] += isnan(x[s] * y[s]) ? 0 : x[s] * y[s];
        sums[1] += !isnan(x[s]);
        sums[2] += !isnan(y[s]);
    }
    return CLAMP(sums[0] / sqrt(sums[1] * sums[2]), -1, 1);
}

/* @values has, in the table's order, each variable's new transform or NULL. */
static NmcGraph *refit_graph(NmcGraph *old, NmcTable *transformed, const NmcBasis *basis,
                             const double *const *values, GError **error)
{
    g_autoptr(NmcTable) nodes = nmc_table_subset(nmc_graph_get_nodes(old), NULL, NULL, error);
    g_autoptr(NmcTable) attributes =
        nodes ? nmc_table_subset(nmc_graph_get_attributes(old), NULL, NULL, error) : NULL;
    if (!attributes)
        return NULL;
    double *shapes = cells_of(nodes, "shape");
    for (const NmcVariable *v = basis->variables; v < basis->variables + basis->n_variables; v++)
        if (shapes && values[v->place])
            shapes[v->place] = nmc_fit_find_shape(v, values[v->place]);
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(old, &n_edges);
    double *correlations = cells_of(attributes, "correlation");
    for (gsize e = 0; e < n_edges; e++)
        if (values[edges[e].source] || values[edges[e].target])
            correlations[e] =
                correlate(nmc_table_get_column(transformed, edges[e].source),
                          nmc_table_get_column(transformed, edges[e].target), basis->n_samples);
    return nmc_graph_new(nodes, g_memdup2(edges, n_edges * sizeof *edges), attributes);
}

static gboolean replace_parts(NmcFitted *fitted, NmcNetwork *network, const NmcBasis *basis,
                              const double *const *values, GError **error)
{
    g_auto(NmcFitted) fresh = {.transformed =
                                   nmc_table_subset(fitted->transformed, NULL, NULL, error)};
    if (!fresh.transformed)
        return FALSE;
    for (gsize i = 0; i < basis->n_variables; i++) {
        const gsize place = basis->variables[i].place;
        if (values[place])
            nmc_unfold_evaluate(basis, i, values[place],
                                (double *)nmc_table_get_column(fresh.transformed, place));
    }
    fresh.graph = refit_graph(fitted->graph, fresh.transformed, basis, values, error);
    if (!fresh.graph)
        return FALSE;
    gsize n;
    const NmcTransform *old = nmc_model_get_transforms(fitted->model, &n);
    NmcTransform *transforms = g_new0(NmcTransform, n);
    for (gsize i = 0; i < n; i++) {
        const NmcVariable *variable = &basis->variables[i];
        const gsize place = variable->place;
        transforms[place] = values[place] ? nmc_fit_save_transform(basis, variable, values[place])
                                          : nmc_transform_copy(&old[place]);
        network->columns[i] = nmc_table_get_column(fresh.transformed, place);
    }
    fresh.model =
        nmc_model_new(transforms, n, nmc_model_get_graph(fitted->model) ? fresh.graph : NULL);
    const NmcFitted stale = *fitted;
    *fitted = fresh;
    fresh = stale;
    return TRUE;
}

/* Unfolds the modules that need it, flags them in @unfolded, and scores them again. Their members
 * stay. @network, which must be that of @fitted, gets the new transforms. */
gboolean nmc_refit_folded(NmcFitted *fitted, NmcNetwork *network, const NmcPartition *partition,
                          const NmcBasis *basis, guint8 *unfolded, NmcJob *job, GError **error)
{
    g_auto(GStrv) names = nmc_basis_copy_names(basis);
    if (basis->n_samples != network->n_samples ||
        !g_strv_equal((const char *const *)names, nmc_table_get_names(fitted->transformed)))
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "the basis is not the one that the fit was made on");
    const GPtrArray *modules = partition->modules;
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(found, (int)modules->len);
    Refitting refitting = {modules, basis, (NmcUnfolded **)found->pdata, job};
    if (!nmc_job_for_each(job, "unfolding modules", modules->len, try_module, &refitting, error))
        return FALSE;

    g_autofree const double **values = g_new0(const double *, basis->n_variables);
    gsize count = 0;
    for (guint k = 0; k < modules->len; k++) {
        const NmcModule *module = modules->pdata[k];
        count += unfolded[k] = refitting.found[k] != NULL;
        for (gsize j = 0; unfolded[k] && j < module->members->len; j++)
            values[network->places[nmc_module_get_member(module, j)]] =
                refitting.found[k]->transforms[j];
    }
    if (count == 0)
        return TRUE;
    if (!replace_parts(fitted, network, basis, values, error))
        return FALSE;
    nmc_job_note(job, "modules whose score was folded, and whose transforms were fitted again: %zu",
                 count);
    for (guint k = 0; k < modules->len; k++)
        if (unfolded[k] &&
            !nmc_module_score(modules->pdata[k], network, refitting.found[k]->weights, error))
            return FALSE;
    return TRUE;
}
