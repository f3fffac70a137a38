/* The correlations within and between the views on one training set. A view with more variables
 * than samples is first turned into as many coordinates as its rank, which loses nothing. */
#pragma once

#include "cca/training.h"

typedef struct {
    gsize dim;       /* of its coordinates */
    double *within;  /* [dim][dim], the lower triangle by columns */
    double *cells;   /* a wide view: its standardised variables */
    double *factor;  /* a wide view: the pivoted Cholesky factor of its samples' products */
    gint32 *pivots;  /* a wide view: the samples of the factor's rows, from 1 */
    double *carrier; /* while it is built: the coordinates of each sample */
    double *sums;    /* of each variable, from nmc_correlations_sum() */
} NmcViewMoments;

typedef struct {
    const NmcTraining *training;
    NmcViewMoments sides[2];
    double *between;  /* X's coordinates by Y's, by columns */
    GPtrArray *parts; /* from nmc_correlations_by_folds(): the sums over each fold */
} NmcCorrelations;

/* A variable is collinear with others if less than this share of its variance is its own. */
#define NMC_COLLINEAR 1e-10

NmcCorrelations *nmc_correlations_new(NmcTraining *training, GError **error);
NmcCorrelations *nmc_correlations_sum(const NmcTraining *training, NmcRows rows, GError **error);
void nmc_correlations_to_weights(const NmcCorrelations *self, gsize side, double *coordinates,
                                 double *weights);
NmcCorrelations *nmc_correlations_ref(NmcCorrelations *self);
void nmc_correlations_unref(NmcCorrelations *self);
gsize nmc_pivoted_cholesky(double *matrix, gsize dim, double tolerance, gint32 *pivots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcCorrelations, nmc_correlations_unref)
