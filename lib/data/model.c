#include "data/model.h"

#include <math.h>

struct _NmcModel {
    NmcValue parent;
    NmcTransform *transforms;
    gsize n_transforms;
    NmcScore *scores;
    gsize n_scores;
    NmcGraph *graph;
    GStrv adjusted;
    GPtrArray *lender; /* if not NULL, it owns the cuts */
};

static void clear(NmcModel *self)
{
    for (gsize i = 0; i < self->n_transforms; i++) {
        g_free(self->transforms[i].name);
        g_free(self->transforms[i].values);
        g_free(self->lender ? NULL : self->transforms[i].cuts);
        g_strfreev(self->transforms[i].levels);
        g_free(self->transforms[i].view);
    }
    for (gsize i = 0; i < self->n_scores; i++) {
        g_free(self->scores[i].name);
        g_free(self->scores[i].variables);
        g_free(self->scores[i].weights);
    }
    g_free(self->scores);
    g_strfreev(self->adjusted);
    g_clear_pointer(&self->lender, g_ptr_array_unref);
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

/**
 * nmc_model_take_scores: (skip)
 * @self: a model that is not shared yet
 * @scores: (transfer full): its scores
 * @n_scores: their number
 */
void nmc_model_take_scores(NmcModel *self, NmcScore *scores, gsize n_scores)
{
    g_return_if_fail(!self->scores);
    self->scores = scores;
    self->n_scores = n_scores;
}

/**
 * nmc_model_get_scores:
 * @self: a model
 * @n_scores: (out): their number
 *
 * Returns: (transfer none) (array length=n_scores): its scores
 */
const NmcScore *nmc_model_get_scores(NmcModel *self, gsize *n_scores)
{
    *n_scores = self->n_scores;
    return self->scores;
}

/* Says that the cuts of a model that is not shared yet are in @storage, and not its own. */
void nmc_model_borrow_cuts(NmcModel *self, GPtrArray *storage)
{
    g_return_if_fail(!self->lender);
    self->lender = g_ptr_array_ref(storage);
}

/**
 * nmc_model_take_adjusted: (skip)
 * @self: a model that is not shared yet, and has no provenance to say this
 * @columns: (transfer full) (nullable): what its table was adjusted for
 */
void nmc_model_take_adjusted(NmcModel *self, GStrv columns)
{
    g_return_if_fail(!self->adjusted);
    self->adjusted = columns;
}

/**
 * nmc_model_copy_adjusted:
 * @self: a model
 *
 * Returns: (transfer full) (nullable): the columns that its table was adjusted for before the fit
 */
GStrv nmc_model_copy_adjusted(NmcModel *self)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(self), "adjusted");
    return fact ? g_variant_dup_strv(fact, NULL) : g_strdupv(self->adjusted);
}

/**
 * nmc_transform_standardise:
 * @transform: a transform that is linear, or has a slope
 * @number: a cell
 *
 * Returns: @number less the center, over the scale; NaN if it is infinite
 */
double nmc_transform_standardise(const NmcTransform *transform, double number)
{
    /* Halved, so that the difference cannot overflow. */
    return isinf(number) ? NAN : (number / 2 - transform->center / 2) / transform->scale * 2;
}

/**
 * nmc_transform_copy: (skip)
 * @transform: a transform
 *
 * Returns: a deep copy, for another model to own
 */
NmcTransform nmc_transform_copy(const NmcTransform *transform)
{
    const gsize n = transform->n_values;
    NmcTransform copy = *transform;
    copy.name = g_strdup(transform->name);
    copy.values = g_memdup2(transform->values, n * sizeof(double));
    copy.levels = g_strdupv(transform->levels);
    copy.cuts = n > 0 ? g_memdup2(transform->cuts, (n - 1) * sizeof(double)) : NULL;
    copy.view = g_strdup(transform->view);
    return copy;
}
