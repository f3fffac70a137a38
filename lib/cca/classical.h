/* Classical and ridge CCA: the SVD of (Cxx + rI)^−½ Cxy (Cyy + rI)^−½. */
#pragma once

#include "cca/method.h"
#include "cca/moments.h"

typedef struct {
    NmcCcaMethod method;
    NmcCorrelations *whole; /* of all samples, if the folds' follow from them */
    /* Of the final fit: */
    gsize ranks[2];
    double *singular_values; /* as many as the smaller rank */
} NmcClassical;

NmcClassical nmc_classical_new(const NmcViews *views, double ridge);
void nmc_classical_clear(NmcClassical *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcClassical, nmc_classical_clear)
