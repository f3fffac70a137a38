/* The lasso on a few variables: minimise ½βᵀGβ − sᵀβ + penalty·‖β‖₁. */
#pragma once

#include <glib.h>

/* Working space, which starts as zeros. The caller fills @gram and @wanted. */
typedef struct {
    gsize count;
    gsize stride;
    double *gram;   /* G, with a unit diagonal: [count][stride] */
    double *wanted; /* s */
    double *residual;
    double *factor;
    double *step;
    guint32 *support;
    gsize room;
} NmcSmallLasso;

void nmc_small_lasso_resize(NmcSmallLasso *self, gsize count);
void nmc_small_lasso_solve(NmcSmallLasso *self, double *beta, double penalty, double tolerance);
void nmc_small_lasso_clear(NmcSmallLasso *self);
