#include "cca/classical.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "cca/folds.h"
#include "cca/lanczos.h"
#include "cca/parts.h"
#include "core/memory.h"
#include "core/text.h"

#define PURPOSE "the canonical correlations"
#define NO_CORRELATION 1e-9

/* A view's correlations and the ridge, as P L Lᵀ Pᵀ. */
typedef struct {
    gsize dim;
    gsize rank;
    double *factor;
    gint32 *pivots;
} Whitening;

typedef struct {
    const NmcCorrelations *correlations;
    Whitening sides[2];
    double *between; /* rank by rank, in the pivots' order */
    double *vectors[2];
} Problem;

static void problem_clear(Problem *problem)
{
    for (gsize side = 0; side < 2; side++) {
        g_free(problem->sides[side].factor);
        g_free(problem->sides[side].pivots);
        g_free(problem->vectors[side]);
    }
    g_free(problem->between);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Problem, problem_clear)

static gboolean set_up(Problem *problem, double ridge, GError **error)
{
    for (gsize side = 0; side < 2; side++) {
        const NmcViewMoments *view = &problem->correlations->sides[side];
        const gsize dim = view->dim;
        double *factor = nmc_memory_try(dim, dim * sizeof(double), PURPOSE, error);
        if (!factor)
            return FALSE;
        for (gsize j = 0; j < dim; j++) {
            memcpy(factor + j * dim + j, view->within + j * dim + j, (dim - j) * sizeof(double));
            factor[j * dim + j] += ridge;
        }
        gint32 *pivots = g_new(gint32, dim + 1);
        problem->sides[side] = (Whitening){
            dim, nmc_pivoted_cholesky(factor, dim, NMC_COLLINEAR, pivots), factor, pivots};
    }
    const Whitening *x = &problem->sides[0];
    const Whitening *y = &problem->sides[1];
    problem->between = nmc_memory_try(x->rank, y->rank * sizeof(double), PURPOSE, error);
    for (gsize j = 0; problem->between && j < y->rank; j++)
        for (gsize i = 0; i < x->rank; i++)
            problem->between[j * x->rank + i] =
                problem->correlations->between[(y->pivots[j] - 1) * x->dim + x->pivots[i] - 1];
    return problem->between != NULL;
}

static void solve(const Whitening *view, enum CBLAS_TRANSPOSE transpose, double *vector)
{
    cblas_dtrsv(CblasColMajor, CblasLower, transpose, CblasNonUnit, (int)view->rank, view->factor,
                (int)view->dim, vector, 1);
}

/* The product of the whitened correlations with a vector of the view @from. */
static void carry(const Problem *problem, gsize from, const double *vector, double *product)
{
    const int rows = (int)problem->sides[0].rank;
    g_autofree double *copy = g_memdup2(vector, problem->sides[from].rank * sizeof(double));
    solve(&problem->sides[from], CblasTrans, copy);
    cblas_dgemv(CblasColMajor, from == 0 ? CblasTrans : CblasNoTrans, rows,
                (int)problem->sides[1].rank, 1, problem->between, rows, copy, 1, 0, product, 1);
    solve(&problem->sides[1 - from], CblasNoTrans, product);
}

static void there_and_back(gpointer data, const double *vector, double *product)
{
    const Problem *problem = data;
    carry(problem, 1, vector, problem->vectors[0]);
    carry(problem, 0, problem->vectors[0], product);
}

/* A fold needs only the first few pairs, and roughly. */
static void find_leading_pairs(Problem *problem, NmcCcaFit *fit, NmcEffort effort,
                               const NmcJob *job)
{
    gsize count = fit->n_components;
    const gsize p = problem->sides[0].rank;
    const gsize q = problem->sides[1].rank;
    problem->vectors[0] = g_new(double, count *p);
    problem->vectors[1] = g_new(double, count *q);
    count = nmc_lanczos((NmcOperator){q, there_and_back, problem}, count,
                        effort == NMC_EFFORT_SEARCH ? 1e-3 : 1e-5, problem->vectors[1], job);
    for (gsize k = 0; k < count; k++)
        carry(problem, 1, problem->vectors[1] + k * q, problem->vectors[0] + k * p);
    fit->n_components = count;
    fit->objective = count > 0 ? cblas_dnrm2((int)p, problem->vectors[0], 1) : 0;
}

static gboolean find_all_pairs(Problem *problem, double *values, GError **error)
{
    const Whitening *x = &problem->sides[0];
    const Whitening *y = &problem->sides[1];
    const int p = (int)x->rank;
    const int q = (int)y->rank;
    const int count = MIN(p, q);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, p, q, 1,
                x->factor, (int)x->dim, problem->between, p);
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, p, q, 1, y->factor,
                (int)y->dim, problem->between, p);
    problem->vectors[0] = g_new(double, (gsize)count *p);
    problem->vectors[1] = g_new(double, (gsize)count *q);
    g_autofree double *across = g_new(double, (gsize)count *q);
    const lapack_int status = LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', p, q, problem->between, p,
                                             values, problem->vectors[0], p, across, count);
    if (status != 0)
        return nmc_fail(error, NMC_ERROR_DATA, "LAPACK's dgesdd failed with status %d", status);
    for (gsize k = 0; k < (gsize)count; k++)
        cblas_dcopy(q, across + k, count, problem->vectors[1] + k * q, 1);
    return TRUE;
}

/* Each score gets mean square 1. Returns how many have any variance. */
static gsize write_weights(const Problem *problem, gsize side, NmcCcaFit *fit)
{
    const Whitening *view = &problem->sides[side];
    const NmcCorrelations *correlations = problem->correlations;
    const gsize p = correlations->training->views->sides[side].n_variables;
    const int dim = (int)view->dim;
    g_autofree double *coordinates = g_new(double, 2 * view->dim);
    for (gsize k = 0; k < fit->n_components; k++) {
        double *vector = problem->vectors[side] + k * view->rank;
        solve(view, CblasTrans, vector);
        for (gsize i = 0; i < view->dim; i++)
            coordinates[view->pivots[i] - 1] = i < view->rank ? vector[i] : 0;
        cblas_dsymv(CblasColMajor, CblasLower, dim, 1, correlations->sides[side].within, dim,
                    coordinates, 1, 0, coordinates + dim, 1);
        const double variance = cblas_ddot(dim, coordinates, 1, coordinates + dim, 1);
        if (!(variance > 1e-4 * NMC_COLLINEAR * cblas_ddot(dim, coordinates, 1, coordinates, 1)))
            return k;
        cblas_dscal(dim, 1 / sqrt(variance), coordinates, 1);
        nmc_correlations_to_weights(correlations, side, coordinates, fit->weights[side] + k * p);
    }
    return fit->n_components;
}

static void note_collinear(const NmcViews *views, const Problem *problem, gsize side)
{
    const Whitening *view = &problem->sides[side];
    if (view->rank == view->dim || problem->correlations->sides[side].cells)
        return;
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = view->rank; i < view->dim; i++)
        nmc_text_list(list, i - view->rank, views->sides[side].names[view->pivots[i] - 1]);
    nmc_text_list_end(list, view->dim - view->rank);
    nmc_job_note(views->job, "%s has rank %zu; these follow from the others, and get no weight: %s",
                 side == 0 ? "X" : "Y", view->rank, list->str);
}

static gboolean fit_finally(NmcClassical *self, Problem *problem, double ridge, GError **error)
{
    const NmcViews *views = self->method.views;
    const gsize p = self->ranks[0] = problem->sides[0].rank;
    const gsize q = self->ranks[1] = problem->sides[1].rank;
    if (ridge == 0 && p + q + views->spent >= views->n_samples)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "%zu samples are too few for %zu + %zu variables: the first correlation "
                        "would be 1 whatever the data. Give --ridge auto or a number such as "
                        "--ridge 0.5, or use `nmc scca`",
                        views->n_samples, views->sides[0].n_variables, views->sides[1].n_variables);
    note_collinear(views, problem, 0);
    note_collinear(views, problem, 1);
    self->singular_values = g_new0(double, MIN(p, q));
    return find_all_pairs(problem, self->singular_values, error);
}

static gboolean fit(NmcCcaMethod *method, gpointer prepared, const double *penalties,
                    NmcEffort effort, NmcCcaFit *fit, GError **error)
{
    g_auto(Problem) problem = {.correlations = prepared};
    if (!set_up(&problem, penalties[0], error))
        return FALSE;
    fit->n_components = MIN(fit->n_components, MIN(problem.sides[0].rank, problem.sides[1].rank));
    if (fit->n_components == 0)
        return TRUE;
    if (effort != NMC_EFFORT_FINAL)
        find_leading_pairs(&problem, fit, effort, method->views->job);
    else if (!fit_finally((NmcClassical *)method, &problem, penalties[0], error))
        return FALSE;
    /* A ridge makes room for more pairs than collinear variables have. */
    const double *values = ((NmcClassical *)method)->singular_values;
    while (effort == NMC_EFFORT_FINAL && penalties[0] > 0 && fit->n_components > 1 &&
           values[fit->n_components - 1] < NO_CORRELATION * values[0])
        fit->n_components--;
    fit->n_components = write_weights(&problem, 0, fit);
    fit->n_components = write_weights(&problem, 1, fit);
    return nmc_job_check(method->views->job, error);
}

/* All samples in their true pairs are prepared once, and while no other task runs. */
static gpointer prepare(NmcCcaMethod *method, NmcTraining *training, GError **error)
{
    NmcClassical *self = (NmcClassical *)method;
    const NmcViews *views = method->views;
    if (self->whole && training->rows.lacks > 0)
        return nmc_correlations_leave_out(self->whole, training->rows.lacks - 1, training);
    const gsize n_folds = views->settings->folds > 0 ? nmc_folds_count(views, views->n_samples) : 0;
    if (training->rows.n < views->n_samples || training->partners || n_folds < 2 || views->basis ||
        n_folds * (views->sides[0].n_variables + views->sides[1].n_variables) > views->n_samples)
        return nmc_correlations_new(training, error);
    NmcCorrelations *whole = nmc_correlations_by_folds(training, n_folds, error);
    if (whole && nmc_correlations_can_shrink(whole))
        self->whole = nmc_correlations_ref(whole);
    return whole;
}

/* A negative @ridge is chosen by cross-validation. */
NmcClassical nmc_classical_new(const NmcViews *views, double ridge)
{
    static const double rungs[] = {1000, 300, 100,  30,   10,    3,    1,
                                   0.3,  0.1, 0.03, 0.01, 0.003, 0.001};
    return (NmcClassical){
        .method = {
            .views = views,
            .ladders = {nmc_ladder_new("ridge", ridge, rungs, G_N_ELEMENTS(rungs), 6)},

            .prepare = prepare,
            .fit = fit,
            .release = (GDestroyNotify)nmc_correlations_unref,
        }};
}

void nmc_classical_clear(NmcClassical *self)
{
    g_clear_pointer(&self->whole, nmc_correlations_unref);
    g_clear_pointer(&self->singular_values, g_free);
}
