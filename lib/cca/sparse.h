/* Sparse and structured CCA: u and v maximise uᵀXᵀYv, less their penalties, under ‖u‖₂, ‖v‖₂ ≤ 1
 * and L1 bounds (Witten, Tibshirani and Hastie 2009). Each later pair works on a deflated XᵀY. */
#pragma once

#include "cca/half-step.h"
#include "cca/method.h"

typedef struct {
    NmcCcaMethod method;
    const NmcStructure *structures[2];
    gboolean two_starts; /* also start from the strongest pairs, and keep the better fit */
                         /* Of the final fit, for each component: */
    double *objectives;
    double *constants[2]; /* C of each view's structured penalty, or NULL */
    double *shares;       /* of each distinct pathway under the group penalty, or NULL */
} NmcSparse;

NmcSparse nmc_sparse_new(const NmcViews *views, const NmcStructure *x, const NmcStructure *y,
                         const NmcViewPenalties given[2]);
gboolean nmc_sparse_is_structured(const NmcSparse *self);
void nmc_sparse_clear(NmcSparse *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcSparse, nmc_sparse_clear)
