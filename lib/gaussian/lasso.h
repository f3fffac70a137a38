/* The graphical lasso: minimise −log det Θ + tr(RΘ) + penalty·Σ|Θᵢⱼ| over i ≠ j. */
#pragma once

#include "gaussian/neighbours.h"

typedef struct {
    gsize n;
    const double *correlations; /* R: [n][n], positive semidefinite, with a unit diagonal */
    double penalty;             /* above 0 */
    const GArray *support;      /* NULL, or NmcLink for the only pairs that may be edges */
    double tolerance;           /* in the optimality conditions */
    int max_sweeps;
} NmcLassoProblem;

typedef struct {
    gsize n;
    double *diagonal;
    GArray *links; /* of NmcLink, sorted by ends: the entries that are not 0 */
    double penalty;
    double violation; /* of the optimality conditions, at most */
    gboolean converged;
    gsize sweeps;
    gsize n_parts;
    struct NmcLassoPart *parts; /* for a later start; NULL once forgotten */
} NmcPrecision;

NmcPrecision *nmc_lasso_solve(const NmcLassoProblem *problem, const NmcPrecision *start,
                              NmcJob *job, GError **error);
NmcPrecision *nmc_precision_new(gsize n);
double nmc_precision_get_partial(const NmcPrecision *self, const NmcLink *link);
void nmc_precision_forget(NmcPrecision *self);
void nmc_precision_free(NmcPrecision *self);
double nmc_lasso_largest_penalty(const double *correlations, gsize n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcPrecision, nmc_precision_free)
