/* A bound on the sum objective of a large complete graph, from a matrix with a row for each sample.
 *
 * The objective is (‖S‖² − n)/2, where S is the sum of the transforms. With Pᵢ the projection on a
 * variable's functions, ‖S‖² ≤ Σ‖PᵢS‖, so by Cauchy and Schwarz ‖S‖² ≤ Σμᵢ · λmax(ΣPᵢ/μᵢ) for any
 * μ > 0. The best μ gives the semidefinite relaxation's bound. */
#pragma once

#include "core/job.h"
#include "data/qmatrix.h"

gboolean nmc_complete_bound(const NmcQMatrix *q, const double *coefficients, int seed,
                            double *bound, NmcJob *job, GError **error);
