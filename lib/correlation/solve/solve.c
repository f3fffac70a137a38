/* Network Maximal Correlation: one transform for each variable, chosen together to maximise the
 * sum of the correlations, or of their absolute values or squares, along a graph's edges. */
#include "correlation/solve/blocks.h"
#include "correlation/solve/certificate.h"
#include "correlation/solve/convention.h"
#include "correlation/solve/correlations.h"
#include "correlation/solve/fit.h"
#include "correlation/solve/parts.h"
#include "operations.h"

typedef struct {
    NmcObjective objective;
    double lambda;
    gboolean certify;
    int top;
    NmcSolverSettings solver;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_CHOICE("objective", objective, "sum|absolute|squared",
                     "Maximise the sum of the edges' correlations, of their absolute values, or of "
                     "their squares"),
    NMC_PARAM_DOUBLE("lambda", lambda, 0, 1, 0,
                     "Draw each transform towards the variable itself; 1 gives Pearson's network"),
    NMC_PARAM_FLAG("certify", certify, "Prove a value that no transforms can exceed"),
    NMC_PARAM_INT("top", top, 1, 1000000000, 2000000,
                  "List at most this many edges, the strongest; the fit uses all of them"),
    NMC_SOLVER_PARAMS,
};

static gboolean check_weights(const NmcQMatrix *q, GError **error)
{
    for (gsize e = 0; q->weights && e < q->n_edges; e++)
        if (q->weights[e] < 0)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "this objective needs weights that are not negative, and the "
                            "edge between '%s' and '%s' has %g",
                            q->basis->variables[q->edges[e].source].name,
                            q->basis->variables[q->edges[e].target].name, q->weights[e]);
    return TRUE;
}

/* On the complete graph a sweep over the samples is cheap only for the sum objective, and then
 * only if there are not very many samples. */
static NmcQMatrix *prepare(NmcQMatrix *given, const Settings *settings, NmcJob *job, GError **error)
{
    g_autoptr(NmcQMatrix) q = settings->lambda > 0
                                  ? nmc_blocks_regularise(given, settings->lambda, job, error)
                                  : g_object_ref(given);
    const NmcBasis *basis = given->basis;
    const gboolean slow =
        settings->objective != NMC_OBJECTIVE_SUM || basis->n_samples > 100 * basis->n_variables;
    if (q && q->complete && !q->form_is_chosen && slow && nmc_blocks_fit(q))
        return nmc_blocks_store(q, job, error);
    return g_steal_pointer(&q);
}

static gboolean solve(NmcSolution *solution, const NmcAdjacency *adjacency,
                      const Settings *settings, NmcJob *job, GError **error)
{
    const NmcQMatrix *q = adjacency->q;
    for (gsize i = 0; i < q->basis->n_variables; i++)
        nmc_convention_set_plain(q, i, solution->coefficients);
    if (!(q->parts ? nmc_parts_solve : nmc_solver_solve)(solution, adjacency, settings->objective,
                                                         &settings->solver, job, error))
        return FALSE;
    nmc_job_note(job, "the objective is %.6g over %zu edges", solution->value, q->n_edges);
    nmc_job_record(job, "form", g_variant_new_string(q->blocks ? "blocks" : "samples"));
    return !settings->certify || nmc_certificate_record(q, settings->objective, solution,
                                                        settings->solver.seed, job, error);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    if (settings->objective != NMC_OBJECTIVE_SUM && !check_weights(NMC_QMATRIX(inputs[0]), error))
        return NULL;
    g_autoptr(NmcQMatrix) q = prepare(NMC_QMATRIX(inputs[0]), settings, job, error);
    if (!q)
        return NULL;
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, NULL);
    g_auto(NmcSolution) solution;
    nmc_solution_init(&solution, q->basis);
    if (!solve(&solution, adjacency, settings, job, error))
        return NULL;

    g_autoptr(GArray) links =
        nmc_correlations_list(q, solution.coefficients, settings->top, job, error);
    g_autoptr(NmcTable) nodes = links ? nmc_fit_nodes(adjacency, &solution, error) : NULL;
    static const NmcEdgeColumn column = {"correlation", offsetof(NmcLink, value)};
    g_autoptr(NmcGraph) graph =
        nodes ? nmc_edges_to_graph(links, &column, 1, q->basis, nodes, error) : NULL;
    if (!graph)
        return NULL;
    if (links->len < q->n_edges)
        nmc_job_note(job, "listed only the strongest %u edges; --top changes that", links->len);
    nmc_job_record(job, "capped", g_variant_new_boolean(links->len < q->n_edges));
    return (NmcValue *)nmc_fit_result(q, &solution, graph, job, error);
}

static const NmcOperationInfo info = {
    .name = "solve",
    .summary = "Fit one transform to each variable, to maximise the correlations on a graph",
    .inputs = {{"sink", {nmc_qmatrix_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcSolve, nmc_solve, info)
