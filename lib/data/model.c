#include "data/model.h"

struct _NmcModel {
    NmcValue parent;
    NmcTransform *transforms;
    gsize n_transforms;
    NmcGraph *graph;
};

static void clear(NmcModel *self)
{
    for (gsize i = 0; i < self->n_transforms; i++) {
        g_free(self->transforms[i].name);
        g_free(self->transforms[i].values);
        g_free(self->transforms[i].cuts);
        g_strfreev(self->transforms[i].levels);
    }
    g_free(self->transforms);
    g_clear_object(&self->graph);
}

NMC_DEFINE_VALUE(NmcModel, nmc_model, "model", clear)

/**
 * nmc_model_new: (skip)
 * @transforms: (transfer full): one for each variable
 * @n_transforms: their number
 * @graph: (nullable): nodes in the order of @transforms, and edges with a `correlation`.
 *   %NULL is the complete graph.
 *
 * Returns: (transfer full): a model
 */
NmcModel *nmc_model_new(NmcTransform *transforms, gsize n_transforms, NmcGraph *graph)
{
    NmcModel *self = g_object_new(NMC_TYPE_MODEL, NULL);
    self->transforms = transforms;
    self->n_transforms = n_transforms;
    g_set_object(&self->graph, graph);
    return self;
}

/**
 * nmc_model_get_transforms:
 * @self: a model
 * @n_transforms: (out): their number
 *
 * Returns: (transfer none) (array length=n_transforms): one transform for each variable
 */
const NmcTransform *nmc_model_get_transforms(NmcModel *self, gsize *n_transforms)
{
    *n_transforms = self->n_transforms;
    return self->transforms;
}

/**
 * nmc_model_get_graph:
 * @self: a model
 *
 * Returns: (transfer none) (nullable): the graph of the fit, or %NULL for the complete graph
 */
NmcGraph *nmc_model_get_graph(NmcModel *self)
{
    return self->graph;
}
