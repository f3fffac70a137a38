/* The step of pathway-selecting CCA. The weights are a sum of latent copies, u = Σ wₖ, one on each
 * pathway and one on each variable that is in none. They maximise
 *
 *     aᵀu − C Σ ωₖ √(wₖᵀMₖwₖ),    Mₖ = I + γLₖ,
 *
 * under ‖u‖₂ ≤ 1. C is a share of the value at which no pathway would be left. */
#pragma once

#include "cca/pathways.h"

typedef struct NmcSelector NmcSelector;

NmcSelector *nmc_selector_new(const NmcPathways *pathways, const guint32 *all, double smoothness,
                              double selection);
void nmc_selector_free(NmcSelector *self);
double nmc_selector_step(NmcSelector *self, const double *field, double tolerance, double *weights);
void nmc_selector_share(const NmcSelector *self, const double *weights, double *shares);
