/* The lasso at falling penalties, each started from the one before. */
#include "gaussian/path.h"

#include <math.h>

/* Where the path ends if the model's own penalty is no place to: as a share of where it starts. */
#define LAST_SHARE 0.1

typedef struct {
    NmcEdge ends;
    double partial;
    double penalty;
} Record;

static const NmcEdgeColumn edge_columns[] = {NMC_EDGE_COLUMN(Record, penalty),
                                             NMC_EDGE_COLUMN(Record, partial)};

/* Adds path.tsv, with a row for each penalty, and path_edges.tsv, with each one's edges. */
gboolean nmc_path_add(NmcResult *result, NmcEstimate *estimate, gsize n_steps, NmcTable *nodes,
                      NmcJob *job, GError **error)
{
    static const char *const names[] = {"penalty", "edges", "components", NULL};
    double *cells;
    g_autoptr(NmcTable) steps = nmc_table_allocate(n_steps, names, &cells, error);
    if (!steps)
        return FALSE;
    const gsize n = estimate->samples->n_variables;
    const double first = MAX(nmc_lasso_largest_penalty(estimate->correlations, n), 1e-6);
    const double last =
        estimate->penalty > 0 && estimate->penalty < first ? estimate->penalty : LAST_SHARE * first;
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    g_autoptr(NmcPrecision) precision = NULL;
    for (gsize step = 0; step < n_steps; step++) {
        const double left = (double)(n_steps - 1 - step) / (double)MAX(n_steps - 1, 1);
        const NmcLassoProblem problem =
            nmc_estimate_pose(estimate, left == 1 ? first : last * pow(first / last, left));
        g_autoptr(NmcPrecision) before = g_steal_pointer(&precision);
        if (!(precision = nmc_lasso_solve(&problem, before, job, error)))
            return FALSE;
        estimate->converged = estimate->converged && precision->converged;
        cells[step] = problem.penalty;
        cells[n_steps + step] = precision->links->len;
        cells[2 * n_steps + step] = (double)precision->n_parts;
        for (guint e = 0; e < precision->links->len; e++) {
            const NmcLink *link = &g_array_index(precision->links, NmcLink, e);
            const Record record = {link->ends, nmc_precision_get_partial(precision, link),
                                   problem.penalty};
            g_array_append_val(records, record);
        }
    }
    g_autoptr(NmcGraph) edges =
        nmc_edges_to_graph(records, edge_columns, G_N_ELEMENTS(edge_columns), NULL, nodes, error);
    if (!edges)
        return FALSE;
    nmc_result_add(result, "path.tsv", NMC_VALUE(steps));
    nmc_result_add(result, "path_edges.tsv", NMC_VALUE(edges));
    return TRUE;
}
