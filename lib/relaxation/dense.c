#include "relaxation/dense.h"

#include <cblas.h>
#include <lapacke.h>

#define PANEL 256
#define STRIP 1024

/* The rows of a factor below one panel. */
typedef struct {
    double *panel; /* its diagonal tile */
    int width;
    int below;
    int stride;
} Step;

static void solve_strip(gsize strip, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Step *step = data;
    const int top = (int)strip * STRIP;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
                MIN(STRIP, step->below - top), step->width, 1, step->panel, step->stride,
                step->panel + (gsize)(step->width + top) * step->stride, step->stride);
}

/* The lowest strips are the longest, so they go first. */
static void update_strip(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Step *step = data;
    const int top = ((step->below - 1) / STRIP - (int)task) * STRIP;
    const int height = MIN(STRIP, step->below - top);
    const double *all = step->panel + (gsize)step->width * step->stride;
    double *own = step->panel + (gsize)(step->width + top) * step->stride;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, height, top, step->width, -1, own,
                step->stride, all, step->stride, 1, own + step->width, step->stride);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, height, step->width, -1, own, step->stride,
                1, own + step->width + top, step->stride);
}

/* Replaces the lower triangle of @matrix, which is stored by rows, with its Cholesky factor.
 * Returns FALSE if it is not positive definite, or the job was stopped. */
gboolean nmc_dense_cholesky(double *matrix, gsize n, NmcJob *job)
{
    for (gsize left = 0; left < n; left += PANEL) {
        const gsize width = MIN(PANEL, n - left);
        Step step = {matrix + left * (n + 1), (int)width, (int)(n - left - width), (int)n};
        if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', step.width, step.panel, step.stride) != 0)
            return FALSE;
        /* OpenBLAS takes a pivot that is not a number for a positive one. */
        if (!(step.panel[(width - 1) * (n + 1)] > 0))
            return FALSE;
        const gsize n_strips = (step.below + STRIP - 1) / STRIP;
        if (n_strips > 0 && (!nmc_job_for_each(job, NULL, n_strips, solve_strip, &step, NULL) ||
                             !nmc_job_for_each(job, NULL, n_strips, update_strip, &step, NULL)))
            return FALSE;
    }
    return TRUE;
}
