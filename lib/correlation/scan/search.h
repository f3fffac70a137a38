/* Finds the pairs with the smallest p-values, and tests as few of the others as it can. */
#pragma once

#include "correlation/pair/edges.h"
#include "data/result.h"

/* What a kept pair costs in memory, from its test to its row in a result. */
#define NMC_BYTES_PER_PAIR 200

/* Keep the pairs whose q is at most @fdr, but no fewer than @least and no more than @most. */
typedef struct {
    double fdr;
    gsize least;
    gsize most;
    gsize neighbours; /* if not 0, of those only each variable's strongest so many */
} NmcQuota;

GArray *nmc_search_listed(const NmcBasis *basis, const GArray *links, NmcJob *job, GError **error);
GArray *nmc_search_all(const NmcBasis *basis, const NmcQuota *quota, NmcJob *job, GError **error);
NmcResult *nmc_search_shard(const NmcBasis *basis, const NmcQuota *quota, NmcJob *job,
                            GError **error);
double *nmc_search_log_q(const GArray *tested, gsize count, guint64 n_tests);
