/* Block coordinate descent on the dual (Banerjee, El Ghaoui and d'Aspremont 2008; Friedman, Hastie
 * and Tibshirani 2008). Each row of W in turn becomes W·β, for the lasso regression β of its
 * variable on the others. W stays positive definite, even if the correlations are singular.
 *
 * Writing each new row into its column too would miss the cache at every entry. So the columns of
 * a block of rows are left stale: a row is patched when it is needed, and all are when the block
 * ends. */
#include "gaussian/lasso-part.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/sort.h"
#include "gaussian/small-lasso.h"
#include "kernels/dispatch.h"
#include "kernels/sparse.h"

#define BLOCK 16
#define USUAL_STRETCH 1.15
#define MOST_STRETCH 1.9
#define FEWEST_ENTRANTS 24
#define INNER_SHARE 0.01
#define TIGHTEST 1e-13
/* A sum of rows with this many entries is worth sharing among threads. */
#define THREADED_ENTRIES 262144

typedef struct {
    NmcLassoPart *part;
    const NmcLassoProblem *problem;
    const NmcSparseKernels *kernels;
    NmcJob *job;
    gsize n_threads;
    gsize stale; /* the first row of the block */
    gsize current;
    double tolerance; /* of a regression */
    double stretch;   /* of each step: successive over-relaxation */
    double moved;     /* by the last sweep: the sum of its rows' largest changes */
    double rate;      /* at which that fell */
    NmcSmallLasso lasso;
    const double *wanted; /* the current row of the correlations */
    double *gathered;
    double *row;
    guint32 *list; /* the rows that are summed into @row */
    double *weights;
    gsize count;
    guint32 *places;
    guint8 *listed;
    NmcLink *entrants;
} Work;

static void patch(const Work *work, gsize k)
{
    const gsize stride = work->part->stride;
    double *w = work->part->covariance;
    const gsize first = k >= work->stale && k < work->current ? k + 1 : work->stale;
    for (gsize p = first; p < work->current; p++)
        w[k * stride + p] = w[p * stride + k];
}

static void load_correlations(Work *work, gsize j)
{
    const NmcLassoPart *part = work->part;
    const double *all = work->problem->correlations + part->members[j] * work->problem->n;
    const gboolean whole = part->size == work->problem->n;
    for (gsize k = 0; !whole && k < part->size; k++)
        work->gathered[k] = all[part->members[k]];
    work->wanted = whole ? all : work->gathered;
}

static void combine_share(gsize share, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Work *work = data;
    const gsize stride = work->part->stride;
    const gsize units = stride / NMC_COMBINE_UNIT;
    const gsize left = units * share / work->n_threads * NMC_COMBINE_UNIT;
    const gsize right = units * (share + 1) / work->n_threads * NMC_COMBINE_UNIT;
    work->kernels->combine(work->row + left, work->part->covariance + left, stride, work->list,
                           work->weights, work->count, right - left);
}

static void combine(Work *work)
{
    const NmcLassoPart *part = work->part;
    if (work->n_threads > 1 && work->count * part->stride >= THREADED_ENTRIES)
        nmc_job_for_each(work->job, NULL, work->n_threads, combine_share, work, NULL);
    else
        work->kernels->combine(work->row, part->covariance, part->stride, work->list, work->weights,
                               work->count, part->stride);
}

/* Solves the lasso on the listed variables. Unless the support is given, those at 0 then leave. */
static void regress(Work *work, double tolerance)
{
    NmcSmallLasso *lasso = &work->lasso;
    nmc_small_lasso_resize(lasso, work->count);
    for (gsize a = 0; a < work->count; a++) {
        patch(work, work->list[a]);
        const double *row = work->part->covariance + work->list[a] * work->part->stride;
        lasso->wanted[a] = work->wanted[work->list[a]];
        for (gsize b = 0; b <= a; b++)
            lasso->gram[a * lasso->stride + b] = lasso->gram[b * lasso->stride + a] =
                row[work->list[b]];
    }
    nmc_small_lasso_solve(lasso, work->weights, work->problem->penalty, tolerance);
    gsize kept = 0;
    for (gsize a = 0; a < work->count; a++) {
        work->list[kept] = work->list[a];
        work->weights[kept] = work->weights[a];
        kept += work->weights[a] != 0 || work->problem->support;
    }
    work->count = kept;
}

/* Lists the variables that break the lasso's conditions worst, and returns whether any do. Taking
 * all of them would make a large problem of one whose solution is small. */
static gboolean admit(Work *work, double tolerance)
{
    const gsize n_places =
        work->kernels->exceed(work->places, work->wanted, work->row, work->part->size,
                              work->problem->penalty + tolerance);
    for (gsize a = 0; a < work->count; a++)
        work->listed[work->list[a]] = TRUE;
    gsize n_entrants = 0;
    for (gsize p = 0; p < n_places; p++) {
        const guint32 k = work->places[p];
        if (k != work->current && !work->listed[k])
            work->entrants[n_entrants++] = (NmcLink){{k, k}, -fabs(work->wanted[k] - work->row[k])};
    }
    for (gsize a = 0; a < work->count; a++)
        work->listed[work->list[a]] = FALSE;
    const gsize most = 2 * MAX(FEWEST_ENTRANTS, work->count);
    if (n_entrants > most)
        nmc_sort_records(work->entrants, n_entrants, sizeof(NmcLink), nmc_edges_key_by_value);
    for (gsize e = 0; e < MIN(most, n_entrants); e++) {
        work->list[work->count] = work->entrants[e].ends.source;
        work->weights[work->count++] = 0;
    }
    return n_entrants > 0;
}

/* Leaves W·β in work->row, and returns the variance that β leaves. */
static double fit_row(Work *work, double tolerance)
{
    gsize rounds = 0;
    do {
        regress(work, tolerance);
        combine(work);
    } while (!work->problem->support && ++rounds < work->part->size &&
             !nmc_job_is_stopped(work->job) && admit(work, 2 * tolerance));
    double variance = 1;
    for (gsize a = 0; a < work->count; a++)
        variance -= work->weights[a] * work->row[work->list[a]];
    return variance;
}

/* Returns the largest change in W, or NaN if it would no longer be positive definite. */
static double update_row(Work *work)
{
    const gsize j = work->current;
    NmcColumn *column = &work->part->columns[j];
    load_correlations(work, j);
    work->count = column->count;
    for (gsize a = 0; a < column->count; a++) {
        work->list[a] = column->others[a];
        work->weights[a] = column->beta[a];
    }
    column->variance = fit_row(work, work->tolerance);
    if (column->variance < 100 * work->tolerance)
        column->variance = fit_row(work, TIGHTEST);
    if (!(column->variance > TIGHTEST))
        return NAN;
    if (work->count > column->count) {
        column->others = g_renew(guint32, column->others, work->count);
        column->beta = g_renew(double, column->beta, work->count);
    }
    column->count = work->count;
    for (gsize a = 0; a < column->count; a++) {
        column->others[a] = work->list[a];
        column->beta[a] = work->weights[a];
    }
    patch(work, j);
    work->row[j] = 1;
    /* Going past the new row keeps W definite if the old one was within the penalty. This measures
     * how far it was not. */
    double *own = work->part->covariance + j * work->part->stride;
    double outside = 0;
    for (gsize a = 0; a < column->count; a++)
        outside += column->beta[a] * (work->row[column->others[a]] - own[column->others[a]]);
    const double stretch = outside < 0.01 * column->variance ? work->stretch : 1;
    return work->kernels->approach(own, work->row, stretch, work->part->size);
}

static double sweep(Work *work)
{
    const gsize size = work->part->size;
    double change = 0;
    work->moved = 0;
    for (work->stale = 0; work->stale < size; work->stale += BLOCK) {
        for (work->current = work->stale; work->current < MIN(size, work->stale + BLOCK);
             work->current++) {
            const double step = update_row(work);
            if (isnan(step) || nmc_job_is_stopped(work->job))
                return NAN;
            change = MAX(change, step);
            work->moved += step;
        }
        for (gsize k = 0; k < size; k++) {
            if (k + 4 < size)
                for (gsize p = work->stale; p < work->current; p += NMC_ROW_UNIT)
                    __builtin_prefetch(work->part->covariance + (k + 4) * work->part->stride + p,
                                       1);
            patch(work, k);
        }
    }
    return change;
}

/* The precision matrix has each entry from two regressions, and takes their mean. */
static void assemble(NmcLassoPart *part)
{
    GArray *links = g_array_set_size(part->links, 0);
    for (guint32 j = 0; j < part->size; j++) {
        const NmcColumn *column = &part->columns[j];
        for (gsize a = 0; a < column->count; a++) {
            const guint32 k = column->others[a];
            const NmcLink half = {{MIN(j, k), MAX(j, k)}, -column->beta[a] / column->variance / 2};
            g_array_append_val(links, half);
        }
    }
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    NmcLink *all = (NmcLink *)links->data;
    guint kept = 0;
    for (guint e = 0; e < links->len; e++) {
        all[kept] = all[e];
        if (e + 1 < links->len &&
            nmc_edges_key_by_ends(&all[e + 1]) == nmc_edges_key_by_ends(&all[e]))
            all[kept].value += all[++e].value;
        kept += all[kept].value != 0;
    }
    g_array_set_size(links, kept);
}

/* How far row @j of W is from the optimality conditions, given that row of the precision matrix. */
static double find_row_violation(Work *work, gsize j)
{
    const double *w = work->part->covariance + j * work->part->stride;
    const double penalty = work->problem->penalty;
    load_correlations(work, j);
    double worst = 0;
    for (gsize a = 0; a + 1 < work->count; a++) {
        const gsize k = work->list[a];
        worst = MAX(worst, fabs(w[k] - work->wanted[k] - copysign(penalty, work->weights[a])));
    }
    const gsize n_places =
        work->problem->support
            ? work->part->columns[j].count
            : work->kernels->exceed(work->places, work->wanted, w, work->part->size, penalty);
    const guint32 *places = work->problem->support ? work->part->columns[j].others : work->places;
    for (gsize p = 0; p < n_places; p++)
        worst = MAX(worst, fabs(w[places[p]] - work->wanted[places[p]]) - penalty);
    return worst;
}

/* A bound on how far the inverse of the precision matrix Θ is from the optimality conditions,
 * without inverting it. With F = ΘW − I, the inverse is W − WF + O(F²), and an entry of WF is at
 * most the product of a row's length and a column's. If F is small, Θ is positive definite like W.
 */
static double bound_violation(Work *work)
{
    NmcLassoPart *part = work->part;
    assemble(part);
    g_autoptr(NmcNeighbours) theta = nmc_neighbours_new(part->links, part->size);
    g_autofree double *squares = g_new0(double, part->size);
    double worst = 0;
    double longest = 0;
    for (gsize j = 0; j < part->size && !nmc_job_is_stopped(work->job); j++) {
        work->count = 0;
        for (gsize e = theta->first[j]; e < theta->first[j + 1]; e++) {
            work->list[work->count] = theta->others[e];
            work->weights[work->count++] =
                g_array_index(part->links, NmcLink, theta->links[e]).value;
        }
        work->list[work->count] = j;
        work->weights[work->count++] = 1 / part->columns[j].variance;
        combine(work);
        work->row[j] -= 1;
        for (gsize k = 0; k < part->size; k++)
            squares[k] += work->row[k] * work->row[k];
        const double *w = part->covariance + j * part->stride;
        longest = MAX(longest, nmc_kernels()->dot(w, w, part->size));
        worst = MAX(worst, find_row_violation(work, j));
    }
    double largest = 0;
    double total = 0;
    for (gsize k = 0; k < part->size; k++) {
        largest = MAX(largest, squares[k]);
        total += squares[k];
    }
    return total < 1 ? worst + sqrt(longest * largest) / (1 - sqrt(total)) : INFINITY;
}

/* Once sweeps shrink at a steady rate, Young's theory of over-relaxation gives the stretch that
 * suits it. If they grow, the stretch was too much. */
static void tune_stretch(Work *work, double rate)
{
    const double old = work->stretch;
    const gboolean steady = rate < 1 && fabs(rate - work->rate) < 0.3 * (1 - rate);
    if (work->part->sweeps == 0) {
        work->stretch = USUAL_STRETCH;
    } else if (steady && rate > pow(old - 1, 0.75)) {
        const double plain = (rate + old - 1) * (rate + old - 1) / (rate * old * old);
        work->stretch = MIN(MOST_STRETCH, 2 / (1 + sqrt(MAX(1 - plain, 0))));
    } else if (rate > 1 && work->rate > 1) {
        work->stretch = 1 + (old - 1) * 0.8;
    }
    work->rate = work->stretch == old ? rate : NAN;
}

static gboolean iterate(Work *work, GError **error)
{
    NmcLassoPart *part = work->part;
    const NmcLassoProblem *problem = work->problem;
    double change = problem->penalty;
    double check_below = problem->tolerance;
    for (part->violation = INFINITY;
         part->violation > problem->tolerance && part->sweeps < (gsize)problem->max_sweeps;) {
        work->tolerance = MAX(TIGHTEST, INNER_SHARE * MIN(change, problem->penalty));
        const double moved = work->moved;
        change = sweep(work);
        tune_stretch(work, work->moved / moved);
        if (isnan(change))
            return nmc_job_check(work->job, error) &&
                   nmc_fail(error, NMC_ERROR_DATA,
                            "the correlations are too close to singular for a penalty of %g; raise "
                            "--penalty",
                            problem->penalty);
        if (++part->sweeps == (gsize)problem->max_sweeps || change <= check_below) {
            part->violation = bound_violation(work);
            check_below = change * CLAMP(problem->tolerance / part->violation, 0.001, 0.9);
        }
        nmc_job_progress(work->job, "graphical lasso",
                         CLAMP(log(change + TIGHTEST) / log(problem->tolerance), 0, 1));
    }
    return nmc_job_check(work->job, error);
}

/* W is positive definite, and within the penalty of the correlations where that is asked. The
 * columns hold any start, and the support if that is given. @threads is FALSE inside a task. */
gboolean nmc_lasso_part_solve(NmcLassoPart *part, const NmcLassoProblem *problem, gboolean threads,
                              NmcJob *job, GError **error)
{
    g_autofree double *rows = nmc_memory_aligned(3 * part->stride, sizeof(double));
    g_autofree guint32 *lists = g_new(guint32, 2 * part->size);
    g_autofree guint8 *listed = g_new0(guint8, part->size);
    g_autofree NmcLink *entrants = g_new(NmcLink, part->size);
    Work work = {
        .part = part,
        .problem = problem,
        .kernels = nmc_sparse_kernels(),
        .job = job,
        .n_threads = threads ? nmc_job_get_threads(job) : 1,
        .stretch = 1,
        .moved = NAN,
        .rate = NAN,
        .gathered = rows,
        .row = rows + part->stride,
        .weights = rows + 2 * part->stride,
        .list = lists,
        .places = lists + part->size,
        .listed = listed,
        .entrants = entrants,
    };
    part->links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    const gboolean done = iterate(&work, error);
    nmc_small_lasso_clear(&work.lasso);
    return done;
}

void nmc_lasso_part_clear(NmcLassoPart *part)
{
    for (gsize j = 0; part->columns && j < part->size; j++) {
        g_free(part->columns[j].others);
        g_free(part->columns[j].beta);
    }
    g_free(part->columns);
    g_free(part->members);
    g_free(part->covariance);
    g_clear_pointer(&part->links, g_array_unref);
}
