/* Maximal correlation of all pairs, with p and q values. */
#include "correlation/scan/scan.h"
#include "data/result.h"
#include "operations.h"

typedef struct {
    double fdr;
    int top;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("fdr", fdr, 0, 1, 0.05, "Keep the pairs whose q is at most this; 1 keeps all"),
    NMC_PARAM_INT("top", top, 0, G_MAXINT, 0, "Keep only this many of them; 0 is no limit"),
};

static const NmcEdgeColumn columns[] = {
    NMC_EDGE_COLUMN(NmcPair, mc), NMC_EDGE_COLUMN(NmcPair, spearman), NMC_EDGE_COLUMN(NmcPair, n),
    NMC_EDGE_COLUMN(NmcPair, p),  NMC_EDGE_COLUMN(NmcPair, q),
};

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    const NmcBasis *basis = NMC_BASIS(inputs[0]);
    const NmcQuota quota = {settings->fdr, 0, settings->top > 0 ? (gsize)settings->top : G_MAXSIZE,
                            0};
    if (nmc_is_shard(basis))
        return nmc_scan_shard(basis, (NmcGraph *)inputs[1], quota, job, error);
    g_auto(NmcScan) scan = {0};
    if (!nmc_scan_run(&scan, basis, (NmcGraph *)inputs[1], quota, job, error))
        return NULL;
    g_autoptr(NmcGraph) graph =
        nmc_edges_to_graph(scan.pairs, columns, G_N_ELEMENTS(columns), basis, NULL, error);
    if (!graph)
        return NULL;

    if (scan.capped)
        nmc_job_note(job, "kept the top %u of %" G_GUINT64_FORMAT " pairs; more have q ≤ %g",
                     scan.pairs->len, scan.n_tested, settings->fdr);
    else
        nmc_job_note(job, "%u of %" G_GUINT64_FORMAT " pairs have q ≤ %g", scan.pairs->len,
                     scan.n_tested, settings->fdr);
    nmc_job_record(job, "edges", g_variant_new_uint64(scan.pairs->len));
    nmc_job_record(job, "capped", g_variant_new_boolean(scan.capped));
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "edges.tsv", NMC_VALUE(graph));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "pairs",
    .summary = "Find the maximal correlation of all pairs, with p and q values",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}, {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcPairs, nmc_pairs, info)
