#pragma once

#include "graph.h"

G_BEGIN_DECLS

#define NMC_MODEL_FORMAT "nmc-model"
#define NMC_MODEL_FORMAT_VERSION 2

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
 * @center: what a linear transform subtracts
 * @scale: what it then divides by
 * @slope: a transform with values adds this many times the linear one
 * @view: (nullable): in a model of several tables, the one that holds the variable, such as "x"
 *
 * One variable's fitted function. It holds no samples. It is linear if it has no values.
 */
typedef struct {
    char *name;
    gsize n_values;
    double *values;
    GStrv levels;
    double *cuts;
    double minimum;
    double maximum;
    double center;
    double scale;
    double slope;
    char *view;
} NmcTransform;

NMC_API double nmc_transform_standardise(const NmcTransform *transform, double number);
NMC_API NmcTransform nmc_transform_copy(const NmcTransform *transform);

/**
 * NmcScore:
 * @name: its column's name
 * @n_terms: the number of variables in it
 * @variables: (array length=n_terms): indices of the model's transforms, all of one view
 * @weights: (array length=n_terms): their weights
 *
 * A weighted sum of transformed variables, such as a module's score or a canonical variate. A
 * missing cell adds 0.
 */
typedef struct {
    char *name;
    gsize n_terms;
    guint32 *variables;
    double *weights;
} NmcScore;

/**
 * NmcModel:
 *
 * Fitted transforms, and the graph that they were fitted on.
 */
#define NMC_TYPE_MODEL (nmc_model_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcModel, nmc_model, NMC, MODEL, NmcValue)

NMC_API NmcModel *nmc_model_new(NmcTransform *transforms, gsize n_transforms, NmcGraph *graph);
NMC_API const NmcTransform *nmc_model_get_transforms(NmcModel *self, gsize *n_transforms);
NMC_API void nmc_model_take_scores(NmcModel *self, NmcScore *scores, gsize n_scores);
NMC_API const NmcScore *nmc_model_get_scores(NmcModel *self, gsize *n_scores);
#ifndef __GI_SCANNER__
void nmc_model_borrow_cuts(NmcModel *self, GPtrArray *storage);
#endif
NMC_API void nmc_model_take_adjusted(NmcModel *self, GStrv columns);
NMC_API GStrv nmc_model_copy_adjusted(NmcModel *self);
NMC_API NmcGraph *nmc_model_get_graph(NmcModel *self);

G_END_DECLS
