#include "correlation/scan/scan.h"

#include <math.h>

#include "core/sort.h"
#include "core/team.h"
#include "correlation/scan/fingerprint.h"
#include "correlation/scan/neighbours.h"

/* When the strongest pairs are wanted whatever their q, q is exact at least up to here. */
#define USUAL_FDR 0.05

static void describe(gpointer pair, guint thread, gpointer pool)
{
    nmc_pair_describe(nmc_pair_pool_get(pool, thread), pair);
}

/* In this order a few sources stay in cache while each of their targets is fetched once. */
static guint64 key_by_tile(gconstpointer pair)
{
    const NmcEdge ends = ((const NmcPair *)pair)->ends;
    return (guint64)(ends.source / 16) << 36 | (guint64)ends.target << 4 | ends.source % 16;
}

static guint64 key_by_mc(gconstpointer pair)
{
    const double mc = ((const NmcPair *)pair)->mc;
    return nmc_sort_key(isnan(mc) ? 1 : -mc);
}

static guint64 key_by_p(gconstpointer pair)
{
    return nmc_sort_key(((const NmcPair *)pair)->log_p);
}

/* Puts NmcPair in the order of a result. Exact ties keep the order that they have. */
void nmc_scan_sort(GArray *pairs)
{
    nmc_edges_sort(pairs, key_by_mc);
    nmc_edges_sort(pairs, key_by_p);
}

static void apply_quota(NmcScan *scan, const GArray *tested, const NmcQuota *quota,
                        gsize n_variables)
{
    g_autofree double *log_q = nmc_search_log_q(tested, tested->len, scan->n_tested);
    gsize n_significant = 0;
    while (n_significant < tested->len && exp(log_q[n_significant]) <= quota->fdr)
        n_significant++;
    const gsize n_kept = MIN(CLAMP(n_significant, quota->least, quota->most), tested->len);
    scan->capped = n_significant > n_kept;
    scan->n_significant = MIN(n_significant, n_kept);
    scan->pairs = g_array_sized_new(FALSE, FALSE, sizeof(NmcPair), n_kept);
    g_autofree guint32 *seen = g_new0(guint32, n_variables);
    for (gsize e = 0; e < n_kept; e++) {
        const NmcLink *link = &g_array_index(tested, NmcLink, e);
        const NmcPair pair = {
            .ends = link->ends, .log_p = link->value, .p = exp(link->value), .q = exp(log_q[e])};
        if (nmc_neighbours_admit(seen, link->ends, quota->neighbours))
            g_array_append_val(scan->pairs, pair);
    }
}

static NmcQuota seek(NmcQuota quota)
{
    return quota.fdr < 1 ? quota : (NmcQuota){USUAL_FDR, quota.most, quota.most, 0};
}

/* In place of nmc_scan_run() if nmc_is_shard(): the result that the merge reads. */
NmcValue *nmc_scan_shard(const NmcBasis *basis, NmcGraph *only, NmcQuota quota, NmcJob *job,
                         GError **error)
{
    const NmcQuota sought = seek(quota);
    if (!only)
        return (NmcValue *)nmc_search_shard(basis, &sought, job, error);
    nmc_error_set(error, NMC_ERROR_USAGE, "shards divide the scan of all pairs, not of a --graph");
    return NULL;
}

/* Scans the edges of @only, or every pair if that is NULL. q counts all the pairs scanned. */
gboolean nmc_scan_run(NmcScan *scan, const NmcBasis *basis, NmcGraph *only, NmcQuota quota,
                      NmcJob *job, GError **error)
{
    g_autoptr(GArray) links = only ? nmc_edges_match(only, basis, FALSE, job, error) : NULL;
    if ((only && !links) ||
        !nmc_fingerprint_agree(basis, links ? links->data : NULL,
                               links ? links->len * sizeof(NmcLink) : 0, job, error))
        return FALSE;
    scan->n_tested = links ? links->len : nmc_basis_count_pairs(basis);

    const NmcQuota sought = seek(quota);
    g_autoptr(GArray) tested = links || sought.least >= scan->n_tested
                                   ? nmc_search_listed(basis, links, job, error)
                                   : nmc_search_all(basis, &sought, job, error);
    if (!tested)
        return FALSE;
    apply_quota(scan, tested, &quota, basis->n_variables);
    g_clear_pointer(&tested, g_array_unref);

    nmc_edges_sort(scan->pairs, key_by_tile);
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(basis, job);
    if (!nmc_team_fill(job, "measuring edges", scan->pairs, nmc_pair_batch_size(basis), describe,
                       pool, error))
        return FALSE;
    nmc_scan_sort(scan->pairs);
    nmc_job_record(job, "pairs_tested", g_variant_new_uint64(scan->n_tested));
    return nmc_job_check(job, error);
}

void nmc_scan_clear(NmcScan *scan)
{
    g_clear_pointer(&scan->pairs, g_array_unref);
}
