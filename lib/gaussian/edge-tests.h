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
    guint rounds; /* of filling gaps, in a row, that it has been through */
} NmcPartialEdge;

typedef struct {
    const NmcSamples *samples;
    const double *correlations;
    gsize used_degrees;  /* by adjusting for covariates */
    const GArray *model; /* NULL, or the sorted NmcPartialEdge that filled the gaps */
    double fdr;
} NmcEdgeTests;

GArray *nmc_edge_tests_run(const NmcEdgeTests *tests, const NmcPrecision *candidates, NmcJob *job,
                           GError **error);
