#pragma once

#include "graph.h"

G_BEGIN_DECLS

/**
 * NmcTransform:
 * @name: the variable's name
 * @n_values: the number of values that the transform takes
 * @values: (array length=n_values): those values
 * @levels: (nullable): for a categorical variable, the label that has each value
 * @cuts: (nullable): for a number, `n_values - 1` rising cut points. A number x has the value whose
 *   index is the count of cuts below x.
 * @minimum: the smallest number in the fit
 * @maximum: the largest number in the fit
 *
 * One variable's fitted function. It holds no samples.
 */
typedef struct {
    char *name;
    gsize n_values;
    double *values;
    GStrv levels;
    double *cuts;
    double minimum;
    double maximum;
} NmcTransform;

/**
 * NmcModel:
 *
 * Fitted transforms, and the graph that they were fitted on.
 */
#define NMC_TYPE_MODEL (nmc_model_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcModel, nmc_model, NMC, MODEL, NmcValue)

NMC_API NmcModel *nmc_model_new(NmcTransform *transforms, gsize n_transforms, NmcGraph *graph);
NMC_API const NmcTransform *nmc_model_get_transforms(NmcModel *self, gsize *n_transforms);
NMC_API NmcGraph *nmc_model_get_graph(NmcModel *self);

G_END_DECLS
