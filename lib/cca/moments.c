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
/* Subtraction cannot tell a variance below this, of that on all samples, from none. */
#define MIN_VARIANCE 1e-9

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
    }
    g_free(self->between);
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

/* Whether a subset's correlations follow from these: no view is wide, no cell is missing, and no
 * transform is fitted. A variable with gaps has a sum of squares below 1. */
gboolean nmc_correlations_can_shrink(const NmcCorrelations *whole)
{
    const NmcViews *views = whole->training->views;
    for (const NmcViewMoments *view = whole->sides; view < whole->sides + 2; view++)
        for (gsize j = 0; j < view->dim; j++)
            if (view->cells || view->within[j * view->dim + j] < 1 - 0.5 / views->n_samples)
                return FALSE;
    return views->settings->transform != NMC_CCA_TRANSFORM_NMC;
}

static NmcRows list_others(const NmcTraining *training, guint32 *samples)
{
    NmcRows others = {0, samples};
    for (gsize s = 0, i = 0; s < training->views->n_samples; s++) {
        if (i < training->rows.n && training->rows.samples[i] == s)
            i++;
        else
            samples[others.n++] = s;
    }
    return others;
}

/* A training set's means and inverse deviations, in the units of all samples. */
typedef struct {
    const double *means;
    const double *scales;
    gsize dim;
} Spread;

/* Turns the other rows' sums of products into the training rows' correlations. */
static void subtract(double *part, const double *whole, const NmcTraining *training, Spread left,
                     Spread right, gboolean lower)
{
    const double m = training->views->n_samples;
    const double share = 1.0 / training->rows.n;
    for (gsize j = 0; j < right.dim; j++) {
        for (gsize i = lower ? j : 0; i < left.dim; i++) {
            const gsize at = j * left.dim + i;
            const double mean = (m * whole[at] - part[at]) * share;
            part[at] = (mean - left.means[i] * right.means[j]) * left.scales[i] * right.scales[j];
        }
    }
}

/* The correlations of @training, from those of all samples and the few rows that it lacks. */
NmcCorrelations *nmc_correlations_shrink(const NmcCorrelations *whole, NmcTraining *training,
                                         GError **error)
{
    const NmcViews *views = training->views;
    const double n = training->rows.n;
    g_autofree guint32 *samples = g_new(guint32, views->n_samples);
    NmcTraining others = *whole->training;
    others.rows = list_others(training, samples);
    g_autoptr(NmcCorrelations) self = g_atomic_rc_box_new0(NmcCorrelations);
    self->training = &others;
    for (gsize side = 0; side < 2; side++) {
        if (!allocate_carrier(self, side, error))
            return NULL;
        for (gsize j = 0; j < self->sides[side].dim; j++) {
            double *values = self->sides[side].carrier + j * others.rows.n;
            nmc_training_read(&others, side, j, others.rows, values);
            training->centers[side][j] =
                -nmc_kernels()->columns->moments(values, others.rows.n).mean * others.rows.n / n;
        }
    }
    if (!multiply_carriers(self, error))
        return NULL;
    self->training = training;

    Spread spreads[2];
    for (gsize side = 0; side < 2; side++) {
        const gsize p = self->sides[side].dim;
        const double *all = whole->sides[side].within;
        double *part = self->sides[side].within;
        spreads[side] = (Spread){training->centers[side], training->scales[side], p};
        for (gsize j = 0; j < p; j++) {
            const double variance = (views->n_samples * all[j * p + j] - part[j * p + j]) / n -
                                    pow(training->centers[side][j], 2);
            training->scales[side][j] = variance > MIN_VARIANCE ? 1 / sqrt(variance) : 0;
        }
        subtract(part, all, training, spreads[side], spreads[side], TRUE);
    }
    subtract(self->between, whole->between, training, spreads[0], spreads[1], FALSE);
    for (gsize side = 0; side < 2; side++) {
        for (gsize j = 0; j < self->sides[side].dim; j++) {
            double *center = &training->centers[side][j];
            *center = others.centers[side][j] + *center / others.scales[side][j];
            training->scales[side][j] *= others.scales[side][j];
        }
    }
    return g_steal_pointer(&self);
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
