/* What earlier pairs take from the correlations R before the next is sought.
 *
 * Under L1 bounds alone that is d·uvᵀ, as in PMA. Structured weights are far from R's own singular
 * vectors, and what d·uvᵀ leaves is mostly the same pair again. So there R is projected away from
 * all earlier weights, on both sides. */
#pragma once

#include "cca/half-step.h"

typedef struct {
    gboolean projecting;
    gsize count;
    double *vectors[2]; /* [pair][variable]: the weights; orthonormal if projecting */
    double *multiples;  /* of each uvᵀ */
    float *scores[2];   /* [pair][stride]: of those vectors, if projecting */
} NmcDeflation;

NmcDeflation nmc_deflation_new(const NmcMatrix sides[2], gsize n_pairs, gboolean projecting);
void nmc_deflation_clear(NmcDeflation *self);
void nmc_deflation_add(NmcDeflation *self, const NmcHalfStep halves[2], double objective);
void nmc_deflation_aim(const NmcDeflation *self, const NmcHalfStep halves[2], gsize side,
                       double *weights, float *score);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcDeflation, nmc_deflation_clear)
