/* The relevance graph: k edges and one transform for each variable, chosen together to maximise
 * the sum of absolute correlations. The candidates are the strongest pairs of the scan. */
#include <math.h>
#include <string.h>

#include "core/sort.h"
#include "correlation/scan/neighbours.h"
#include "correlation/scan/scan.h"
#include "correlation/solve/blocks.h"
#include "correlation/solve/fit.h"
#include "correlation/solve/greedy.h"
#include "operations.h"

#define DEFAULT_FDR 0.05
#define CANDIDATES_PER_EDGE 3
#define CAP_AT_LEAST 5000
#define CAP_PER_VARIABLE 2

typedef struct {
    int edges;
    double fdr;
    int neighbours;
    NmcSolverSettings solver;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("edges", edges, 0, 100000000, 0,
                  "Edges to choose; 0 is the significant ones, up to 5000 or two per variable"),
    NMC_PARAM_DOUBLE("fdr", fdr, 0, 1, 0,
                     "Choose only pairs whose q is at most this; 0 is 0.05, unless more are needed "
                     "to make up a given number of edges"),
    NMC_PARAM_INT(
        "neighbours", neighbours, 0, 10000, 0,
        "In place of the cap, choose only among each variable's strongest so many pairs; 0 is off"),
    NMC_SOLVER_PARAMS,
};

static const NmcEdgeColumn columns[] = {
    NMC_EDGE_COLUMN(NmcPair, correlation), NMC_EDGE_COLUMN(NmcPair, mc),
    NMC_EDGE_COLUMN(NmcPair, spearman),    NMC_EDGE_COLUMN(NmcPair, n),
    NMC_EDGE_COLUMN(NmcPair, p),           NMC_EDGE_COLUMN(NmcPair, q),
};

typedef struct {
    guint8 *chosen; /* a flag for each candidate */
    NmcSolution solution;
} Choice;

static void choice_clear(Choice *choice)
{
    g_free(choice->chosen);
    nmc_solution_clear(&choice->solution);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

static Choice choice_new(const NmcQMatrix *q)
{
    Choice choice = {.chosen = g_new0(guint8, q->n_edges + 1)};
    nmc_solution_init(&choice.solution, q->basis);
    return choice;
}

static gboolean solve(Choice *choice, const NmcQMatrix *q, const Settings *settings, NmcJob *job,
                      GError **error)
{
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, choice->chosen);
    return nmc_solver_solve(&choice->solution, adjacency, NMC_OBJECTIVE_ABSOLUTE, &settings->solver,
                            job, error);
}

/* @choice starts as the solved top pairs, and is replaced only by something better. */
static gboolean improve(Choice *choice, const NmcQMatrix *q, const NmcOffer *by_mc, gsize n_wanted,
                        const Settings *settings, NmcJob *job, GError **error)
{
    g_auto(Choice) greedy = choice_new(q);
    if (!nmc_greedy_choose(q, by_mc, n_wanted, greedy.chosen, &greedy.solution, job, error) ||
        !nmc_greedy_swap(q, by_mc, n_wanted, greedy.chosen, &greedy.solution, &settings->solver,
                         job, error) ||
        !solve(&greedy, q, settings, job, error))
        return FALSE;
    if (greedy.solution.value > choice->solution.value) {
        const Choice worse = *choice;
        *choice = greedy;
        greedy = worse;
    }
    return TRUE;
}

/* Sorts @pairs by their ends, and builds their blocks in that order. Each pair's correlation is
 * left as 1 if it is among the top @n_wanted. */
static NmcQMatrix *build_candidates(NmcBasis *basis, GArray *pairs, gsize n_wanted, NmcJob *job,
                                    GError **error)
{
    for (gsize e = 0; e < n_wanted; e++)
        g_array_index(pairs, NmcPair, e).correlation = 1;
    nmc_edges_sort(pairs, nmc_edges_key_by_ends);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint e = 0; e < pairs->len; e++) {
        const NmcLink link = {g_array_index(pairs, NmcPair, e).ends, 1};
        g_array_append_val(links, link);
    }
    return nmc_blocks_build(basis, links, TRUE, job, error);
}

/* Leaves only the chosen pairs in @pairs. */
static NmcGraph *build_graph(const NmcQMatrix *q, const Choice *choice, GArray *pairs,
                             GError **error)
{
    NmcPair *all = (NmcPair *)pairs->data;
    guint kept = 0;
    for (gsize e = 0; e < q->n_edges; e++) {
        if (!choice->chosen[e])
            continue;
        const double correlation = nmc_blocks_correlate(q, e, choice->solution.coefficients);
        all[kept] = all[e];
        all[kept++].correlation = CLAMP(correlation, -1, 1);
    }
    nmc_scan_sort(g_array_set_size(pairs, kept));
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, choice->chosen);
    g_autoptr(NmcTable) nodes = nmc_fit_nodes(adjacency, &choice->solution, error);
    return nodes ? nmc_edges_to_graph(pairs, columns, G_N_ELEMENTS(columns), q->basis, nodes, error)
                 : NULL;
}

static void note_choice(const NmcScan *scan, gsize n_wanted, double fdr, const Settings *settings,
                        NmcJob *job)
{
    const gsize n_significant = scan->n_significant;
    nmc_job_note(job, "%s%zu of %" G_GUINT64_FORMAT " pairs have q ≤ %g",
                 scan->capped ? "more than " : "", n_significant, scan->n_tested, fdr);
    if (n_wanted < n_significant)
        nmc_job_note(job, "chose %zu of them as edges%s", n_wanted,
                     settings->edges > 0 ? ""
                     : settings->neighbours > 0
                         ? ", the strongest of each variable; --neighbours changes that"
                         : ", which is the cap; --edges changes it");
    else if (n_wanted > n_significant)
        nmc_job_note(job, "added %zu pairs that are not significant, to make %zu edges",
                     n_wanted - n_significant, n_wanted);
    if (n_wanted < (gsize)settings->edges)
        nmc_job_note(job, "there are too few pairs for the %d edges asked for", settings->edges);
    nmc_job_record(job, "fdr", g_variant_new_double(fdr));
    nmc_job_record(job, "capped", g_variant_new_boolean(n_wanted < n_significant));
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcBasis *basis = NMC_BASIS(inputs[0]);
    const gsize neighbours = (gsize)settings->neighbours;
    const gsize cap = settings->edges > 0 ? (gsize)settings->edges
                      : neighbours > 0    ? neighbours * basis->n_variables
                                       : MAX(CAP_AT_LEAST, CAP_PER_VARIABLE * basis->n_variables);
    const NmcQuota quota = {
        settings->fdr > 0 ? settings->fdr : DEFAULT_FDR, settings->fdr > 0 ? 0 : settings->edges,
        MAX(CANDIDATES_PER_EDGE * cap,
            neighbours > 0 ? nmc_neighbours_depth(neighbours, basis->n_variables) : 0),
        neighbours};
    if (nmc_is_shard(basis))
        return nmc_scan_shard(basis, (NmcGraph *)inputs[1], quota, job, error);
    g_auto(NmcScan) scan = {0};
    if (!nmc_scan_run(&scan, basis, (NmcGraph *)inputs[1], quota, job, error))
        return NULL;
    const gsize n_wanted = MIN(cap, scan.pairs->len);
    note_choice(&scan, n_wanted, quota.fdr, settings, job);
    g_autoptr(NmcQMatrix) q = build_candidates(basis, scan.pairs, n_wanted, job, error);
    if (!q)
        return NULL;

    g_auto(Choice) choice = choice_new(q);
    for (gsize e = 0; e < q->n_edges; e++)
        choice.chosen[e] = g_array_index(scan.pairs, NmcPair, e).correlation == 1;
    if (!solve(&choice, q, settings, job, error))
        return NULL;
    nmc_job_record(job, "top_pairs_value", g_variant_new_double(choice.solution.value));
    g_autofree NmcOffer *by_mc = nmc_greedy_rank(q);
    if (n_wanted < q->n_edges && !improve(&choice, q, by_mc, n_wanted, settings, job, error))
        return NULL;
    double bound = 0;
    for (gsize e = 0; e < n_wanted; e++)
        bound += by_mc[e].gain;
    nmc_job_record(job, "upper_bound", g_variant_new_double(MAX(bound, choice.solution.value)));

    g_autoptr(NmcGraph) graph = build_graph(q, &choice, scan.pairs, error);
    /* The blocks can be larger than the table, and make room for the transformed one. */
    g_clear_pointer(&q->blocks, g_free);
    NmcResult *result = graph ? nmc_fit_result(q, &choice.solution, graph, job, error) : NULL;
    if (result)
        nmc_result_add(result, "network.graphml", NMC_VALUE(graph));
    return (NmcValue *)result;
}

static const NmcOperationInfo info = {
    .name = "relevance",
    .summary = "Choose a network's edges together with its transforms",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}, {"graph", {nmc_graph_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcRelevance, nmc_relevance, info)
