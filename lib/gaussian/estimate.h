/* From samples to a precision matrix and its edges. */
#pragma once

#include "gaussian/edge-tests.h"

typedef struct {
    double penalty; /* negative to choose it from the data */
    double fdr;
    int subsamples; /* for stability selection, or 0 */
    double stability;
    double tolerance;
    int max_sweeps;
    int seed;
} NmcEstimateSettings;

typedef struct {
    NmcSamples *samples; /* missing cells are filled in as the estimate improves */
    const NmcEstimateSettings *settings;
    gsize used_degrees;

    double *correlations;
    double penalty;
    NmcPrecision *precision;
    GArray *evidence; /* NULL, or the selected edges as sorted NmcPartialEdge */
    gboolean converged;
    double expected_false; /* edges, at most, under stability selection */
} NmcEstimate;

gboolean nmc_estimate_run(NmcEstimate *self, NmcJob *job, GError **error);
GArray *nmc_estimate_list_edges(NmcEstimate *self);
NmcLassoProblem nmc_estimate_pose(const NmcEstimate *self, double penalty);
void nmc_estimate_clear(NmcEstimate *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcEstimate, nmc_estimate_clear)
