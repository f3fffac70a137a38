/* The step of graph-structured CCA (GraphNet): the u that maximises aᵀu − C·uᵀLu under ‖u‖₂ ≤ 1 and
 * an L1 bound. It is w/‖w‖ for the w that minimises ½wᵀ(I + γL)w − aᵀw + τ‖w‖₁, where C = γ‖w‖/2.
 * Fixing γ rather than C frees the penalty of the data's scale, and never shrinks u to nothing. */
#pragma once

#include "cca/laplacian.h"

typedef struct NmcSmoother NmcSmoother;

NmcSmoother *nmc_smoother_new(const NmcLaplacian *laplacian, double smoothness, double bound);
void nmc_smoother_free(NmcSmoother *self);
double nmc_smoother_step(NmcSmoother *self, const double *field, double tolerance, double *weights);
