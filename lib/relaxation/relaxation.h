/* The semidefinite relaxation of a block matrix's problem, in low rank (Burer and Monteiro): each
 * aᵢ becomes a matrix of @rank columns with Frobenius norm 1.
 *
 *     g_autoptr(NmcRelaxation) relaxation = nmc_relaxation_solve(matrix, NULL, &settings, job, e);
 *     nmc_relaxation_round(relaxation, &random, start);
 *     nmc_relaxation_bound(relaxation, &bound, job, e);
 */
#pragma once

#include "core/job.h"
#include "core/random.h"
#include "relaxation/matrix.h"

typedef struct {
    int rank;         /* rounded up to a multiple of 16; 0 chooses by size */
    double tolerance; /* the share of the value that more sweeps may still add */
    int max_sweeps;
    int seed;
} NmcRelaxationSettings;

/* As a rank, with a start: stay at rank one, and so climb to a local optimum of the problem itself.
 * nmc_relaxation_round() then gives that point, or its negative. */
#define NMC_RANK_ONE (-1)

typedef struct {
    const NmcBlockMatrix *matrix;
    gsize rank;
    float *vectors;  /* [the matrix's rows][rank] */
    double *lengths; /* of each node's field, over the matrix's unit */
    double value;    /* of the vectors, to the precision of floats */
    double tolerance;
    gsize sweeps;
    gboolean converged;
} NmcRelaxation;

typedef struct {
    double value;        /* no choice of the aᵢ exceeds it, converged or not */
    gboolean factorised; /* if not, it is only the sum of bounds on each edge */
} NmcBound;

NmcRelaxation *nmc_relaxation_solve(const NmcBlockMatrix *matrix, const double *start,
                                    const NmcRelaxationSettings *settings, NmcJob *job,
                                    GError **error);
void nmc_relaxation_round(const NmcRelaxation *self, NmcRandom *random, double *point);
gboolean nmc_relaxation_bound(const NmcRelaxation *self, NmcBound *bound, NmcJob *job,
                              GError **error);
void nmc_relaxation_free(NmcRelaxation *self);

/* The operations that one factorisation may take: a dense matrix of about 14,000 rows. */
#define NMC_MOST_PROOF_COST 1e12

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcRelaxation, nmc_relaxation_free)
