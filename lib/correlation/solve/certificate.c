#include "correlation/solve/certificate.h"

#include <float.h>
#include <math.h>

#include "core/memory.h"
#include "correlation/pair/singular.h"
#include "correlation/solve/blocks.h"
#include "correlation/solve/complete-bound.h"
#include "relaxation/relaxation.h"

/* Far more than the rounding error of doubles in any of these bounds. */
#define MARGIN 1e-9
#define RELAXATION_TOLERANCE 1e-5
#define RELAXATION_SWEEPS 2000
/* The complete graph's relaxation is slow past the first number of functions, and out of reach past
 * the second. Its bound on the samples is out of reach past this many of them. */
#define QUICK_FUNCTIONS 1600
#define MOST_FUNCTIONS 8000
#define MOST_SAMPLES 2500
#define MOST_EDGES_ALONE 2e7

typedef struct {
    double value;
    const char *method;
} Bound;

static void offer(Bound *bound, double value, const char *method)
{
    if (value < bound->value)
        *bound = (Bound){value, method};
}

static gsize dim_of(const NmcQMatrix *q, gsize node)
{
    return q->basis->variables[node].full.lookup->dim;
}

typedef struct {
    const NmcQMatrix *q;
    NmcObjective objective;
    NmcPairPool *pool;
    double **scratch; /* for each thread */
    gsize block_size;
    double *sums; /* for each task */
    const NmcJob *job;
} Alone;

static double best_alone(const Alone *alone, gsize edge, NmcEdge ends, guint thread)
{
    if (!alone->scratch[thread])
        alone->scratch[thread] = nmc_memory_aligned(4 * alone->block_size, sizeof(double));
    double *room = alone->scratch[thread];
    const NmcQMatrix *q = alone->q;
    double left[NMC_MAX_CELLS];
    double right[NMC_MAX_CELLS];
    if (!q->blocks)
        nmc_blocks_compute(q, nmc_pair_pool_get(alone->pool, thread), ends, room,
                           room + alone->block_size);
    const double mc = nmc_singular_top(q->blocks ? nmc_qmatrix_get_block(q, edge, FALSE) : room,
                                       dim_of(q, ends.source), dim_of(q, ends.target), left, right,
                                       room + 2 * alone->block_size);
    return mc * nmc_objective_slope(alone->objective, mc);
}

/* A task is a variable's pairs in the complete graph, and otherwise as large a share of edges. */
static void sum_alone(gsize task, guint thread, gpointer data)
{
    const Alone *alone = data;
    const NmcQMatrix *q = alone->q;
    const gsize n = q->basis->n_variables;
    const gsize end = q->edges ? q->n_edges * (task + 1) / n : n;
    for (gsize e = q->edges ? q->n_edges * task / n : task + 1;
         e < end && !nmc_job_is_stopped(alone->job); e++)
        alone->sums[task] +=
            fabs(nmc_qmatrix_get_weight(q, e)) *
            best_alone(alone, e, q->edges ? q->edges[e] : (NmcEdge){(guint32)task, (guint32)e},
                       thread);
}

/* No edge does better than it would alone. */
static gboolean bound_by_edges(Bound *bound, const NmcQMatrix *q, NmcObjective objective,
                               NmcJob *job, GError **error)
{
    const gsize n = q->basis->n_variables;
    gsize stride = 0;
    for (gsize i = 0; i < n; i++)
        stride = MAX(stride, nmc_padded(dim_of(q, i)));
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(q->basis, job);
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(scratch, (int)nmc_job_get_threads(job));
    g_autofree double *sums = g_new0(double, n);
    Alone alone = {q, objective, pool, (double **)scratch->pdata, stride * stride, sums, job};
    if (!nmc_job_for_each(job, "bounding each edge", n, sum_alone, &alone, error))
        return FALSE;
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += sums[i];
    offer(bound, sum * (1 + MARGIN), "edges");
    return TRUE;
}

static void list_blocks(NmcBlockMatrix *matrix, gconstpointer data)
{
    const NmcQMatrix *q = data;
    for (gsize e = 0; e < q->n_edges; e++)
        nmc_block_matrix_add(matrix, q->edges[e].source, q->edges[e].target,
                             nmc_qmatrix_get_weight(q, e), nmc_qmatrix_get_block(q, e, FALSE),
                             nmc_padded(dim_of(q, q->edges[e].target)));
}

static gboolean bound_by_relaxation(Bound *bound, const NmcQMatrix *q, const double *coefficients,
                                    int seed, NmcJob *job, GError **error)
{
    const NmcBasis *basis = q->basis;
    g_autofree guint32 *dims = g_new(guint32, basis->n_variables);
    g_autoptr(GArray) start = g_array_new(FALSE, FALSE, sizeof(double));
    for (gsize i = 0; i < basis->n_variables; i++) {
        dims[i] = (guint32)dim_of(q, i);
        g_array_append_vals(start, coefficients + basis->variables[i].offset, dims[i]);
    }
    g_autoptr(NmcQMatrix) stored = nmc_blocks_store((NmcQMatrix *)q, job, error);
    g_autoptr(NmcBlockMatrix) matrix =
        stored ? nmc_block_matrix_new(basis->n_variables, dims, list_blocks, stored, error) : NULL;
    g_clear_object(&stored);
    const NmcRelaxationSettings settings = {0, RELAXATION_TOLERANCE, RELAXATION_SWEEPS, seed};
    g_autoptr(NmcRelaxation) relaxation =
        matrix ? nmc_relaxation_solve(matrix, (double *)start->data, &settings, job, error) : NULL;
    NmcBound found;
    if (!relaxation || !nmc_relaxation_bound(relaxation, &found, job, error))
        return FALSE;
    if (found.factorised)
        offer(bound, found.value, "relaxation");
    return TRUE;
}

static gboolean bound_sum(Bound *bound, const NmcQMatrix *q, const double *coefficients, int seed,
                          NmcJob *job, GError **error)
{
    gsize n_functions = 0;
    for (gsize i = 0; i < q->basis->n_variables; i++)
        n_functions += dim_of(q, i);
    if (q->complete && n_functions > QUICK_FUNCTIONS && q->basis->n_samples <= MOST_SAMPLES) {
        double value;
        if (!nmc_complete_bound(q, coefficients, seed, &value, job, error))
            return FALSE;
        offer(bound, value, "samples");
        return TRUE;
    }
    const gboolean in_reach =
        (!q->complete || n_functions <= MOST_FUNCTIONS) && (q->blocks || nmc_blocks_fit(q));
    return !in_reach || bound_by_relaxation(bound, q, coefficients, seed, job, error);
}

/* Records the lowest bound that is in reach, and how far @solution is below it. */
gboolean nmc_certificate_record(const NmcQMatrix *q, NmcObjective objective,
                                const NmcSolution *solution, int seed, NmcJob *job, GError **error)
{
    Bound bound = {q->weights ? 0 : (double)q->n_edges, "weights"};
    for (gsize e = 0; q->weights && e < q->n_edges; e++)
        bound.value += fabs(q->weights[e]);
    if (objective == NMC_OBJECTIVE_SUM && q->n_edges > 0 &&
        !bound_sum(&bound, q, solution->coefficients, seed, job, error))
        return FALSE;
    const gboolean worthwhile =
        !g_str_equal(bound.method, "samples") || q->n_edges < MOST_EDGES_ALONE / 100;
    if (worthwhile && q->n_edges <= MOST_EDGES_ALONE &&
        !bound_by_edges(&bound, q, objective, job, error))
        return FALSE;
    const double gap = bound.value > 0 ? MAX(1 - solution->value / bound.value, 0) : 0;
    nmc_job_note(job, "no transforms can reach more than %.6g; these are within %.2g%% of that",
                 bound.value, 100 * gap);
    nmc_job_record(job, "upper_bound", g_variant_new_double(bound.value * (1 + DBL_EPSILON * 64)));
    nmc_job_record(job, "gap", g_variant_new_double(gap));
    nmc_job_record(job, "bound_method", g_variant_new_string(bound.method));
    return TRUE;
}
