/* Some of the samples, and all that is learnt from them before the weights: each variable's
 * transform, mean and spread. Nothing in it depends on how the other samples pair X with Y. */
#pragma once

#include "cca/views.h"
#include "kernels/column-kernels.h"

typedef struct {
    gsize n;
    const guint32 *samples; /* rising */
    gsize lacks;            /* if they are all samples but one fold: that fold, from 1 */
} NmcRows;

typedef struct {
    const NmcViews *views;
    NmcRows rows;
    const guint32 *partners; /* for a permutation: the rows of Y that are filled in instead */
    double *coefficients;    /* of the transforms in the views' basis, or NULL */
    double *centers[2];      /* nmc_training_fill() sets these two */
    double *scales[2];       /* 1 over the standard deviation, or 0 for a constant variable */
} NmcTraining;

/* Where a view goes, by columns: to @doubles, without padding, or else to @floats, if that has
 * cells. */
typedef struct {
    double *doubles;
    NmcColumns floats;
} NmcDestination;

NmcTraining *nmc_training_new(const NmcViews *views, NmcRows rows);
void nmc_training_free(NmcTraining *self);
gboolean nmc_training_fill(NmcTraining *self, gsize side, NmcDestination destination,
                           GError **error);
void nmc_training_read(const NmcTraining *self, gsize side, gsize variable, NmcRows rows,
                       double *values);
void nmc_training_project(const NmcTraining *self, gsize side, const double *weights,
                          gsize n_components, NmcRows rows, double *scores);

static inline NmcRows nmc_rows_all(const NmcViews *views)
{
    return (NmcRows){views->n_samples, views->all, 0};
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcTraining, nmc_training_free)
