/* In a Gaussian model seen through unknown links, a transform is an order of the variable's cells:
 * their values are then the normal scores in that order. This finds the order that its neighbours
 * predict best. */
#pragma once

#include "data/basis.h"

#define NMC_MOST_PREDICTORS 16

/* What the neighbours say about one variable. */
typedef struct {
    const NmcLookup *lookup;
    gboolean ordered; /* its cells are, as a number's */
    gsize n_predictors;
    /* Each cell's sums of the predictors, which are centred and orthonormal over the samples. */
    double sums[NMC_MAX_CELLS][NMC_MOST_PREDICTORS];
} NmcEvidence;

void nmc_ordering_score(const NmcLookup *lookup, const guint8 *order, double *values);
void nmc_ordering_follow(const NmcLookup *lookup, const double *curve, double *values);
gboolean nmc_ordering_improve(const NmcEvidence *evidence, double *values);
