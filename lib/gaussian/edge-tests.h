/* Tests each of the lasso's edges, by least squares on each end's other neighbours. */
#pragma once

#include "gaussian/lasso.h"
#include "gaussian/samples.h"

/* An edge, and the evidence for it. Figures that were not asked for are NaN. */
typedef struct {
    NmcEdge ends;
    double partial;
    double correlation;
    double p;
    double q;
    double stability;
} NmcPartialEdge;

GArray *nmc_edge_tests_run(const NmcSamples *samples, const double *correlations,
                           const NmcPrecision *candidates, gsize used_degrees, double fdr,
                           NmcJob *job, GError **error);
