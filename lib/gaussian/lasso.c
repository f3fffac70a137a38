/* The solution's connected parts are those of the correlations above the penalty (Witten, Friedman
 * and Simon 2011), so each is solved alone. */
#include "gaussian/lasso.h"

#include <math.h>

#include "core/blas.h"
#include "core/forest.h"
#include "core/memory.h"
#include "gaussian/lasso-part.h"
#include "kernels/kernels.h"

/* A part this large has the threads to itself. */
#define LARGE_PART 3000

typedef struct {
    const NmcLassoProblem *problem;
    NmcPrecision *precision;
    NmcJob *job;
    guint32 *labels; /* each variable's part */
    guint32 *places; /* and its index there */
} Solving;

NmcPrecision *nmc_precision_new(gsize n)
{
    NmcPrecision *self = g_new0(NmcPrecision, 1);
    self->n = n;
    self->diagonal = g_new0(double, n);
    self->links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    self->converged = TRUE;
    return self;
}

double nmc_precision_get_partial(const NmcPrecision *self, const NmcLink *link)
{
    return -link->value /
           sqrt(self->diagonal[link->ends.source] * self->diagonal[link->ends.target]);
}

/* Frees the dense matrices, after which it can no longer be a start. */
void nmc_precision_forget(NmcPrecision *self)
{
    for (gsize p = 0; self->parts && p < self->n_parts; p++)
        nmc_lasso_part_clear(&self->parts[p]);
    g_clear_pointer(&self->parts, g_free);
}

void nmc_precision_free(NmcPrecision *self)
{
    nmc_precision_forget(self);
    g_free(self->diagonal);
    g_array_unref(self->links);
    g_free(self);
}

/* The smallest penalty that leaves no edge. */
double nmc_lasso_largest_penalty(const double *correlations, gsize n)
{
    double largest = 0;
    for (gsize i = 0; i < n; i++) {
#pragma omp simd reduction(max : largest)
        for (gsize j = 0; j < i; j++)
            largest = MAX(largest, fabs(correlations[i * n + j]));
    }
    return largest;
}

static void join(guint32 *parents, guint32 a, guint32 b)
{
    a = nmc_forest_find_root(parents, a);
    b = nmc_forest_find_root(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
}

static void find_parts(const Solving *solving)
{
    const NmcLassoProblem *problem = solving->problem;
    NmcPrecision *precision = solving->precision;
    const gsize n = problem->n;
    g_autofree guint32 *parents = g_new(guint32, n);
    for (guint32 i = 0; i < n; i++) {
        parents[i] = i;
        for (guint32 j = 0; !problem->support && j < i; j++)
            if (fabs(problem->correlations[i * n + j]) > problem->penalty)
                join(parents, i, j);
    }
    for (guint e = 0; problem->support && e < problem->support->len; e++) {
        const NmcEdge ends = g_array_index(problem->support, NmcLink, e).ends;
        join(parents, ends.source, ends.target);
    }
    precision->parts = g_new0(NmcLassoPart, n);
    for (guint32 i = 0; i < n; i++) {
        const guint32 root = nmc_forest_find_root(parents, i);
        solving->labels[i] = root == i ? precision->n_parts++ : solving->labels[root];
        solving->places[i] = precision->parts[solving->labels[i]].size++;
    }
    for (guint32 i = 0; i < n; i++) {
        NmcLassoPart *part = &precision->parts[solving->labels[i]];
        if (!part->members)
            part->members = g_new(guint32, part->size);
        part->members[solving->places[i]] = i;
    }
}

/* W starts between R and the solution at a larger penalty, which is the identity at the largest.
 * This writes R's share, and the diagonal. */
static gboolean start_part(NmcLassoPart *part, const NmcLassoProblem *problem, double share,
                           GError **error)
{
    /* An odd number of cache lines keeps a column's entries from sharing a few cache sets. */
    part->stride = nmc_padded(part->size) | NMC_ROW_UNIT;
    part->columns = g_new0(NmcColumn, part->size);
    part->covariance =
        nmc_memory_try(part->size * part->stride, sizeof(double), "the graphical lasso", error);
    for (gsize j = 0; part->covariance && part->members && j < part->size; j++) {
        const double *all = problem->correlations + part->members[j] * problem->n;
        double *row = part->covariance + j * part->stride;
        for (gsize k = 0; k < part->stride; k++)
            row[k] = k < part->size ? share * all[part->members[k]] : 0;
        row[j] = 1;
    }
    return part->covariance != NULL;
}

static void start_column(NmcColumn *column, const guint32 *others, const double *beta, gsize count)
{
    column->count = count;
    column->others = g_memdup2(others, count * sizeof(guint32));
    column->beta = beta ? g_memdup2(beta, count * sizeof(double)) : g_new0(double, count);
}

/* Each part of the start lies within one part of the new problem. */
static void add_start(const Solving *solving, const NmcLassoPart *old, double share)
{
    NmcLassoPart *part = &solving->precision->parts[solving->labels[old->members[0]]];
    for (gsize j = 0; j < old->size; j++) {
        const gsize place = solving->places[old->members[j]];
        double *row = part->covariance + place * part->stride;
        for (gsize k = 0; k < old->size; k++)
            row[solving->places[old->members[k]]] += share * old->covariance[j * old->stride + k];
        row[place] = 1;
        NmcColumn *column = &part->columns[place];
        start_column(column, old->columns[j].others, old->columns[j].beta, old->columns[j].count);
        for (gsize a = 0; a < column->count; a++)
            column->others[a] = solving->places[old->members[column->others[a]]];
    }
}

static void add_support(const Solving *solving)
{
    g_autoptr(NmcNeighbours) support =
        nmc_neighbours_new(solving->problem->support, solving->problem->n);
    for (gsize i = 0; i < solving->problem->n; i++) {
        NmcColumn *column =
            &solving->precision->parts[solving->labels[i]].columns[solving->places[i]];
        start_column(column, support->others + support->first[i], NULL,
                     support->first[i + 1] - support->first[i]);
        for (gsize a = 0; a < column->count; a++)
            column->others[a] = solving->places[column->others[a]];
    }
}

static void solve_small_part(gsize p, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Solving *solving = data;
    NmcLassoPart *part = &solving->precision->parts[p];
    GError *error = NULL;
    if (part->size < LARGE_PART &&
        !nmc_lasso_part_solve(part, solving->problem, FALSE, solving->job, &error))
        nmc_job_fail(solving->job, error);
}

static void collect(NmcPrecision *precision, const NmcLassoProblem *problem)
{
    for (gsize p = 0; p < precision->n_parts; p++) {
        const NmcLassoPart *part = &precision->parts[p];
        for (gsize j = 0; j < part->size; j++)
            precision->diagonal[part->members[j]] = 1 / part->columns[j].variance;
        for (guint e = 0; e < part->links->len; e++) {
            NmcLink link = g_array_index(part->links, NmcLink, e);
            link.ends = (NmcEdge){part->members[link.ends.source], part->members[link.ends.target]};
            g_array_append_val(precision->links, link);
        }
        precision->violation = MAX(precision->violation, part->violation);
        precision->sweeps = MAX(precision->sweeps, part->sweeps);
    }
    nmc_edges_sort(precision->links, nmc_edges_key_by_ends);
    precision->penalty = problem->penalty;
    precision->converged = precision->violation <= problem->tolerance;
}

/* A sweep takes time in proportion to the size of each part times its edges. @start is NULL, or the
 * solution for the same correlations at a larger penalty; neither then has a support. */
NmcPrecision *nmc_lasso_solve(const NmcLassoProblem *problem, const NmcPrecision *start,
                              NmcJob *job, GError **error)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autoptr(NmcPrecision) precision = nmc_precision_new(problem->n);
    g_autofree guint32 *labels = g_new0(guint32, 2 * problem->n);
    Solving solving = {problem, precision, job, labels, labels + problem->n};
    find_parts(&solving);
    const double larger =
        start ? start->penalty : nmc_lasso_largest_penalty(problem->correlations, problem->n);
    const double share = problem->penalty / MAX(larger, problem->penalty);
    for (gsize p = 0; p < precision->n_parts; p++)
        if (!start_part(&precision->parts[p], problem, 1 - share, error))
            return NULL;
    for (gsize p = 0; start && p < start->n_parts; p++)
        add_start(&solving, &start->parts[p], share);
    if (problem->support)
        add_support(&solving);

    for (gsize p = 0; p < precision->n_parts; p++)
        if (precision->parts[p].size >= LARGE_PART &&
            !nmc_lasso_part_solve(&precision->parts[p], problem, TRUE, job, error))
            return NULL;
    if (!nmc_job_for_each(job, NULL, precision->n_parts, solve_small_part, &solving, error))
        return NULL;
    collect(precision, problem);
    return g_steal_pointer(&precision);
}
