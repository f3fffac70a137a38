/* The law of the test statistic under independence: σ₁(WGW) for a standard Gaussian matrix G. */
#pragma once

#include "data/basis.h"

/* A variable's shape is the number of its unweighted functions, or this. */
#define NMC_SHAPE_SMOOTH 0

typedef struct NmcLaw NmcLaw;

static inline gsize nmc_law_shape(const NmcLookup *test)
{
    return test->smooth ? NMC_SHAPE_SMOOTH : test->dim;
}

const NmcLaw *nmc_law_get(gsize shape_a, gsize shape_b);
double nmc_law_median(const NmcLaw *law);
double nmc_law_log_p(const NmcLaw *law, double square);
