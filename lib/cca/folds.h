/* Splits samples into folds, and judges a fit on samples that it has not seen. */
#pragma once

#include "cca/method.h"

typedef struct {
    NmcRows training;
    NmcRows test;
    guint32 *storage;
} NmcSplit;

typedef struct {
    double correlation;
    double z; /* standard normal, if the component adds nothing to those before it */
} NmcHeldOut;

gsize nmc_folds_count(const NmcViews *views, gsize n_rows);
NmcSplit nmc_split_new(const NmcViews *views, NmcRows rows, gsize n_folds, gsize fold,
                       gboolean earlier_only);
void nmc_split_clear(NmcSplit *self);
void nmc_folds_judge(const NmcLearner *learner, NmcRows test, NmcHeldOut *held_out);
double nmc_cosine(const double *x, const double *y, gsize n);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcSplit, nmc_split_clear)
