/* Proves that a diagonal matrix less a block matrix is positive semidefinite, by factorising it.
 * Each connected part is ordered by approximate minimum degree. Its first columns are eliminated as
 * sparse ones, and the dense corner that they leave goes to LAPACK. */
#pragma once

#include "core/job.h"
#include "relaxation/matrix.h"

typedef struct NmcCholesky NmcCholesky;

NmcCholesky *nmc_cholesky_new(const NmcBlockMatrix *matrix, double most_cost);
double nmc_cholesky_get_cost(const NmcCholesky *self);
gboolean nmc_cholesky_proves(NmcCholesky *self, const double *multipliers, NmcJob *job);
void nmc_cholesky_free(NmcCholesky *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcCholesky, nmc_cholesky_free)
