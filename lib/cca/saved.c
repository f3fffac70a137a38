#include "cca/saved.h"

#include <math.h>

#include "correlation/basis/lookup.h"
#include "correlation/solve/fit.h"

/* Only the labels that the samples had: any other is missing to the model. */
static NmcTransform save_labels(const NmcView *view, gsize variable, double center, double scale)
{
    const char *const *levels = nmc_table_get_levels(view->table, view->columns[variable]);
    const double *cells = nmc_table_get_column(view->table, view->columns[variable]);
    const gsize n_levels = g_strv_length((GStrv)levels);
    g_autofree gboolean *seen = g_new0(gboolean, n_levels);
    for (gsize s = 0; s < nmc_table_get_n_rows(view->table); s++)
        if (!isnan(cells[s]))
            seen[(gsize)cells[s]] = TRUE;
    NmcTransform transform = {.values = g_new(double, n_levels),
                              .levels = g_new0(char *, n_levels + 1)};
    for (gsize level = 0; level < n_levels; level++) {
        if (seen[level]) {
            transform.levels[transform.n_values] = g_strdup(levels[level]);
            transform.values[transform.n_values++] = ((double)level - center) * scale;
        }
    }
    return transform;
}

static NmcTransform save_variable(const NmcTraining *training, gsize side, gsize variable)
{
    const NmcView *view = &training->views->sides[side];
    const double center = training->centers[side][variable];
    const double scale = training->scales[side][variable];
    NmcTransform transform;
    if (view->bases) {
        const NmcVariable *coded = view->bases[variable];
        double values[NMC_MAX_CELLS + 1];
        nmc_lookup_evaluate(coded->full.lookup, training->coefficients + coded->offset, values);
        for (gsize c = 0; c < coded->full.lookup->n_cells; c++)
            values[c] = (values[c] - center) * scale;
        transform = nmc_fit_save_transform(training->views->basis, coded, values);
        g_free(transform.name);
    } else if (nmc_table_get_levels(view->table, view->columns[variable])) {
        transform = save_labels(view, variable, center, scale);
    } else {
        transform = (NmcTransform){.center = center, .scale = 1 / scale};
    }
    transform.name = g_strdup(view->names[variable]);
    transform.view = g_strdup(view->name);
    return transform;
}

/* Adds the variables that have a weight, so that new samples need have no others. */
static void save_view(const NmcLearner *learner, gsize side, GArray *transforms, NmcScore *scores)
{
    const gsize p = learner->method->views->sides[side].n_variables;
    const gsize count = learner->fit.n_components;
    const double *weights = learner->fit.weights[side];
    for (gsize k = 0; k < count; k++) {
        gsize size = 0;
        for (gsize j = 0; j < p; j++)
            size += weights[k * p + j] != 0;
        scores[k] = (NmcScore){g_strdup_printf("component%zu", k + 1), 0, g_new(guint32, size),
                               g_new(double, size)};
    }
    for (gsize j = 0; j < p; j++) {
        gboolean used = FALSE;
        for (gsize k = 0; k < count; k++) {
            if (weights[k * p + j] == 0)
                continue;
            scores[k].variables[scores[k].n_terms] = transforms->len;
            scores[k].weights[scores[k].n_terms++] = weights[k * p + j];
            used = TRUE;
        }
        if (used) {
            const NmcTransform transform = save_variable(learner->training, side, j);
            g_array_append_val(transforms, transform);
        }
    }
}

NmcModel *nmc_cca_save(const NmcLearner *learner)
{
    const gsize count = learner->fit.n_components;
    g_autoptr(GArray) transforms = g_array_new(FALSE, FALSE, sizeof(NmcTransform));
    NmcScore *scores = g_new(NmcScore, 2 * count);
    save_view(learner, 0, transforms, scores);
    save_view(learner, 1, transforms, scores + count);

    const gsize n = transforms->len;
    GStrv names = g_new0(char *, n + 1);
    for (gsize i = 0; i < n; i++)
        names[i] = g_strdup(g_array_index(transforms, NmcTransform, i).name);
    g_autoptr(NmcTable) nodes = nmc_graph_plain_nodes(names);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    g_autoptr(NmcTable) no_edges =
        nmc_table_new(nothing, 0, (const char *const[]){"correlation", NULL});
    g_autoptr(NmcGraph) graph = nmc_graph_new(nodes, NULL, no_edges);
    NmcModel *model = nmc_model_new(g_array_steal(transforms, NULL), n, graph);
    nmc_model_take_scores(model, scores, 2 * count);
    return model;
}
