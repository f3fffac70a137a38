/* How often each edge is chosen again from a part of the samples. */
#pragma once

#include "correlation/pair/pair.h"
#include "data/result.h"

typedef struct {
    NmcResult *result; /* its provenance says how the edges were chosen */
    const NmcBasis *basis;
    NmcGraph *only;       /* the pairs that they were chosen from, or NULL for all */
    const NmcEdge *edges; /* as indices into the basis, the smaller first */
    gsize n_edges;
    gsize n_subsamples;
    double share; /* of the samples, in each */
    guint64 seed;
} NmcStability;

gboolean nmc_stability_measure(const NmcStability *request, double *stability, NmcJob *job,
                               GError **error);
