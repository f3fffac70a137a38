/* The strongest pairs of a basis, with all their figures. */
#pragma once

#include "correlation/pair/pair.h"
#include "correlation/scan/search.h"
#include "correlation/scan/shard.h"

typedef struct {
    GArray *pairs; /* of NmcPair: by rising p, then by falling mc */
    guint64 n_tested;
    gsize n_significant; /* among those pairs */
    gboolean capped;     /* the quota's cap left significant pairs out */
} NmcScan;

gboolean nmc_scan_run(NmcScan *scan, const NmcBasis *basis, NmcGraph *only, NmcQuota quota,
                      NmcJob *job, GError **error);
NmcValue *nmc_scan_shard(const NmcBasis *basis, NmcGraph *only, NmcQuota quota, NmcJob *job,
                         GError **error);
void nmc_scan_sort(GArray *pairs);
void nmc_scan_clear(NmcScan *scan);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcScan, nmc_scan_clear)
