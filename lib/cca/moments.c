#include "cca/moments.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define PURPOSE "the correlations"
#define N_PRODUCTS 4 /* one within each view, and two halves of that between them */

G_STATIC_ASSERT(sizeof(lapack_int) == sizeof(gint32));

static void clear(gpointer data)
{
    const NmcCorrelations *self = data;
    for (gsize side = 0; side < 2; side++) {
        g_free(self->sides[side].within);
        g_free(self->sides[side].cells);
        g_free(self->sides[side].factor);
        g_free(self->sides[side].pivots);
        g_free(self->sides[side].carrier);
        g_free(self->sides[side].sums);
    }
    g_free(self->between);
    if (self->parts)
        g_ptr_array_unref(self->parts);
}

NmcCorrelations *nmc_correlations_ref(NmcCorrelations *self)
{
    return g_atomic_rc_box_acquire(self);
}

void nmc_correlations_unref(NmcCorrelations *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

/* Factorises the lower triangle in place, until no pivot is above @tolerance. Returns the rank. */
gsize nmc_pivoted_cholesky(double *matrix, gsize dim, double tolerance, gint32 *pivots)
{
    g_autofree double *work = g_new(double, 2 * dim + 1);
    lapack_int rank = 0;
    if (dim > 0)
        LAPACKE_dpstrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)dim, matrix, (lapack_int)dim, pivots,
                            &rank, tolerance, work);
    return rank;
}

/* With Z Zᵀ = L Lᵀ, the rows of L are the samples in an orthonormal basis of Z's row space. */
static gboolean narrow(NmcViewMoments *view, gsize n, gsize p, GError **error)
{
    view->cells = g_steal_pointer(&view->carrier);
    view->factor = nmc_memory_try(n, n * sizeof(double), PURPOSE, error);
    view->carrier = view->factor ? nmc_memory_try(n, n * sizeof(double), PURPOSE, error) : NULL;
    if (!view->carrier)
        return FALSE;
    view->pivots = g_new(gint32, n);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)n, (int)p, 1, view->cells, (int)n, 0,
                view->factor, (int)n);
    view->dim = nmc_pivoted_cholesky(view->factor, n, NMC_COLLINEAR * p / n, view->pivots);
    for (gsize k = 0; k < view->dim; k++)
        for (gsize i = 0; i < n; i++)
            view->carrier[k * n + view->pivots[i] - 1] = i < k ? 0 : view->factor[k * n + i];
    return TRUE;
}

static void multiply(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const NmcCorrelations *self = data;
    const int n = (int)self->training->rows.n;
    if (task < 2) {
        const NmcViewMoments *view = &self->sides[task];
        cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (int)view->dim, n, 1, view->carrier, n,
                    0, view->within, MAX((int)view->dim, 1));
        return;
    }
    const gsize p = self->sides[0].dim;
    const gsize q = self->sides[1].dim;
    const gsize first = task == 2 ? 0 : q / 2;
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)p,
                (int)(task == 2 ? q / 2 : q - first), n, 1, self->sides[0].carrier, n,
                self->sides[1].carrier + first * n, n, 0, self->between + first * p,
                MAX((int)p, 1));
}

/* The products of the carriers, which are then freed. */
static gboolean multiply_carriers(NmcCorrelations *self, GError **error)
{
    NmcViewMoments *sides = self->sides;
    for (gsize side = 0; side < 2; side++) {
        sides[side].within =
            nmc_memory_try(sides[side].dim, sides[side].dim * sizeof(double), PURPOSE, error);
        if (!sides[side].within)
            return FALSE;
    }
    self->between = nmc_memory_try(sides[0].dim, sides[1].dim * sizeof(double), PURPOSE, error);
    const gboolean done = self->between && nmc_job_for_each(self->training->views->job, NULL,
                                                            N_PRODUCTS, multiply, self, error);
    g_clear_pointer(&sides[0].carrier, g_free);
    g_clear_pointer(&sides[1].carrier, g_free);
    return done;
}

static gboolean allocate_carrier(NmcCorrelations *self, gsize side, GError **error)
{
    NmcViewMoments *view = &self->sides[side];
    view->dim = self->training->views->sides[side].n_variables;
    view->carrier = nmc_memory_try(view->dim, self->training->rows.n * sizeof(double),
                                   "the standardised table", error);
    return view->carrier != NULL;
}

NmcCorrelations *nmc_correlations_new(NmcTraining *training, GError **error)
{
    g_autoptr(NmcCorrelations) self = g_atomic_rc_box_new0(NmcCorrelations);
    self->training = training;
    const gsize n = training->rows.n;
    for (gsize side = 0; side < 2; side++) {
        NmcViewMoments *view = &self->sides[side];
        if (!allocate_carrier(self, side, error) ||
            !nmc_training_fill(training, side, (NmcDestination){.doubles = view->carrier}, error) ||
            (view->dim > n && !narrow(view, n, view->dim, error)))
            return NULL;
    }
    return multiply_carriers(self, error) ? g_steal_pointer(&self) : NULL;
}

/* Plain sums over some @rows, of the variables as @training standardises them and of their
 * products. */
NmcCorrelations *nmc_correlations_sum(const NmcTraining *training, NmcRows rows, GError **error)
{
    NmcTraining part = *training;
    part.rows = rows;
    g_autoptr(NmcCorrelations) self = g_atomic_rc_box_new0(NmcCorrelations);
    self->training = &part;
    for (gsize side = 0; side < 2; side++) {
        NmcViewMoments *view = &self->sides[side];
        if (!allocate_carrier(self, side, error))
            return NULL;
        view->sums = g_new(double, view->dim);
        for (gsize j = 0; j < view->dim; j++) {
            double *values = view->carrier + j * rows.n;
            nmc_training_read(training, side, j, rows, values);
            view->sums[j] = nmc_kernels()->columns->moments(values, rows.n).mean * rows.n;
        }
    }
    const gboolean done = multiply_carriers(self, error);
    self->training = training;
    return done ? g_steal_pointer(&self) : NULL;
}

/* The weights of a view's variables that give the same score as @coordinates, which are spoilt. */
void nmc_correlations_to_weights(const NmcCorrelations *self, gsize side, double *coordinates,
                                 double *weights)
{
    const NmcViewMoments *view = &self->sides[side];
    if (!view->cells) {
        memcpy(weights, coordinates, view->dim * sizeof(double));
        return;
    }
    const int n = (int)self->training->rows.n;
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, (int)view->dim, view->factor,
                n, coordinates, 1);
    g_autofree double *mix = g_new0(double, n);
    for (gsize k = 0; k < view->dim; k++)
        mix[view->pivots[k] - 1] = coordinates[k];
    cblas_dgemv(CblasColMajor, CblasTrans, n, (int)self->training->views->sides[side].n_variables,
                1, view->cells, n, mix, 1, 0, weights, 1);
}
