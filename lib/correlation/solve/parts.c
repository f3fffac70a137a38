#include "correlation/solve/parts.h"

#include <string.h>

#include "core/sort.h"
#include "core/team.h"
#include "correlation/scan/fingerprint.h"
#include "correlation/solve/convention.h"
#include "correlation/solve/correlations.h"
#include "relaxation/signs.h"

#define SIGN_EFFORT 0.1

static gsize size_of(const NmcComponents *pieces, gsize piece)
{
    return pieces->first[piece + 1] - pieces->first[piece];
}

/* Flags this rank's pieces. The largest go first, each to the rank that has least so far. */
static guint8 *share_out(const NmcComponents *pieces, const NmcTeam *team)
{
    guint8 *own = g_new0(guint8, pieces->count + 1);
    g_autofree guint32 *order = g_new(guint32, pieces->count + 1);
    g_autofree guint64 *keys = g_new(guint64, 3 * pieces->count + 1);
    g_autofree gsize *loads = g_new0(gsize, team->size);
    for (guint32 c = 0; c < pieces->count; c++) {
        order[c] = c;
        keys[c] = G_MAXUINT32 - size_of(pieces, c);
    }
    nmc_sort_indices(order, pieces->count, keys, keys + pieces->count);
    for (gsize i = 0; i < pieces->count; i++) {
        guint idlest = 0;
        for (guint r = 1; r < team->size; r++)
            idlest = loads[r] < loads[idlest] ? r : idlest;
        loads[idlest] += size_of(pieces, order[i]);
        own[order[i]] = idlest == team->rank;
    }
    return own;
}

/* Every coefficient is left on one rank only, so the sums of their bits are the coefficients. */
static gboolean pool_pieces(const NmcBasis *basis, const NmcComponents *pieces, const guint8 *own,
                            double *coefficients, NmcJob *job, GError **error)
{
    g_autofree guint64 *bits = g_new0(guint64, basis->n_coefficients);
    for (int pass = 0; pass < 2; pass++) {
        for (gsize c = 0; c < pieces->count; c++) {
            for (gsize i = pieces->first[c]; i < pieces->first[c + 1]; i++) {
                const NmcVariable *variable = &basis->variables[pieces->nodes[i]];
                const gsize size = variable->full.lookup->dim * sizeof(double);
                if (pass == 1)
                    memcpy(coefficients + variable->offset, bits + variable->offset, size);
                else if (own[c])
                    memcpy(bits + variable->offset, coefficients + variable->offset, size);
            }
        }
        if (pass == 0 && !nmc_team_sum(job, bits, basis->n_coefficients, error))
            return FALSE;
    }
    return TRUE;
}

static void list_joins(NmcBlockMatrix *matrix, gconstpointer data)
{
    const GArray *joins = data;
    for (guint e = 0; e < joins->len; e++) {
        const NmcLink join = g_array_index(joins, NmcLink, e);
        nmc_block_matrix_add(matrix, join.ends.source, join.ends.target, join.value, &(double){1},
                             1);
    }
}

/* One link for each pair of groups that edges join, with the sum of their weighted correlations. */
static GArray *join_groups(const NmcQMatrix *q, const guint32 *groups, const double *correlations)
{
    GArray *joins = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (gsize e = 0; e < q->n_edges; e++) {
        const guint32 a = groups[q->edges[e].source];
        const guint32 b = groups[q->edges[e].target];
        const NmcLink join = {{MIN(a, b), MAX(a, b)},
                              nmc_qmatrix_get_weight(q, e) * correlations[e]};
        if (a != b)
            g_array_append_val(joins, join);
    }
    nmc_edges_sort(joins, nmc_edges_key_by_ends);
    NmcLink *all = (NmcLink *)joins->data;
    guint kept = 0;
    for (guint e = 0; e < joins->len; e++) {
        if (kept > 0 && nmc_edges_key_by_ends(&all[e]) == nmc_edges_key_by_ends(&all[kept - 1]))
            all[kept - 1].value += all[e].value;
        else
            all[kept++] = all[e];
    }
    return g_array_set_size(joins, kept);
}

/* Flips whole pieces, and the variables that are in none, to suit the edges that were cut. */
static gboolean align(const NmcQMatrix *q, const NmcComponents *pieces, double *coefficients,
                      int seed, NmcJob *job, GError **error)
{
    const gsize n = q->basis->n_variables;
    g_autofree guint32 *groups = g_new0(guint32, n);
    for (guint32 c = 0; c < pieces->count; c++)
        for (gsize i = pieces->first[c]; i < pieces->first[c + 1]; i++)
            groups[pieces->nodes[i]] = c + 1;
    guint32 n_groups = (guint32)pieces->count;
    for (gsize i = 0; i < n; i++)
        groups[i] = groups[i] > 0 ? groups[i] - 1 : n_groups++;

    g_autofree double *correlations = nmc_correlations_of_edges(q, coefficients, job, error);
    g_autoptr(GArray) joins = correlations ? join_groups(q, groups, correlations) : NULL;
    if (!joins || joins->len == 0)
        return joins != NULL;
    g_autofree guint32 *dims = g_new(guint32, n_groups);
    g_autofree gint8 *signs = g_new0(gint8, n_groups);
    for (gsize g = 0; g < n_groups; g++)
        dims[g] = 1;
    g_autoptr(NmcBlockMatrix) matrix =
        nmc_block_matrix_new(n_groups, dims, list_joins, joins, error);
    if (!matrix || !nmc_signs_search(matrix, NULL, SIGN_EFFORT, seed, signs, job, error))
        return FALSE;
    for (gsize i = 0; i < n; i++)
        if (signs[groups[i]] < 0)
            nmc_convention_flip(&q->basis->variables[i], coefficients);
    return TRUE;
}

static gboolean record_unpolished(const NmcQMatrix *q, const guint8 *inside, NmcObjective objective,
                                  const double *coefficients, NmcJob *job, GError **error)
{
    g_autofree double *correlations = nmc_correlations_of_edges(q, coefficients, job, error);
    if (!correlations)
        return FALSE;
    double within = 0;
    double all = 0;
    for (gsize e = 0; e < q->n_edges; e++) {
        const double term = nmc_qmatrix_get_weight(q, e) * correlations[e] *
                            nmc_objective_slope(objective, correlations[e]);
        within += inside[e] ? term : 0;
        all += term;
    }
    nmc_job_note(job, "before polishing, the objective is %.6g, with %.6g inside the parts", all,
                 within);
    nmc_job_record(job, "parts_value", g_variant_new_double(within));
    nmc_job_record(job, "unpolished_value", g_variant_new_double(all));
    return TRUE;
}

/* As nmc_solver_solve(), for a Q-matrix with parts. A team shares out their connected pieces. */
gboolean nmc_parts_solve(NmcSolution *solution, const NmcAdjacency *whole, NmcObjective objective,
                         const NmcSolverSettings *settings, NmcJob *job, GError **error)
{
    const NmcQMatrix *q = whole->q;
    g_autofree guint8 *inside = g_new(guint8, q->n_edges + 1);
    for (gsize e = 0; e < q->n_edges; e++)
        inside[e] = q->parts[q->edges[e].source] == q->parts[q->edges[e].target];
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, inside);
    g_auto(NmcComponents) pieces = nmc_components_find(adjacency);
    g_autofree guint8 *own = share_out(&pieces, nmc_team_of(job));
    const gboolean signs_matter = objective == NMC_OBJECTIVE_SUM && q->lambda == 0;
    return nmc_fingerprint_agree(q->basis, q->edges, q->n_edges * sizeof *q->edges, job, error) &&
           nmc_solver_explore(solution, adjacency, own, objective, settings, job, error) &&
           pool_pieces(q->basis, &pieces, own, solution->coefficients, job, error) &&
           (!signs_matter ||
            align(q, &pieces, solution->coefficients, settings->seed, job, error)) &&
           record_unpolished(q, inside, objective, solution->coefficients, job, error) &&
           nmc_solver_refine(solution, whole, objective, settings, job, error);
}
