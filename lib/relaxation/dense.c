#include "relaxation/dense.h"

#include <cblas.h>
#include <lapacke.h>

#define PANEL 256
#define STRIP 1024
#define MIRROR_ROWS 32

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

static void mirror_rows(double *matrix, gsize n, gsize top, gsize bottom)
{
    for (gsize first = top; first < bottom; first += MIRROR_ROWS)
        for (gsize j = 0; j < MIN(first + MIRROR_ROWS, bottom); j++)
            for (gsize i = MAX(first, j + 1); i < MIN(first + MIRROR_ROWS, bottom); i++)
                matrix[j * n + i] = matrix[i * n + j];
}

/* Copies the lower triangle to the upper one. */
void nmc_dense_mirror(double *matrix, gsize n)
{
    mirror_rows(matrix, n, 0, n);
}

typedef struct {
    double *gram;
    const double *rows;
    int n;
    int length;
} Gram;

static void multiply_strip(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Gram *g = data;
    const int top = ((g->n - 1) / PANEL - (int)task) * PANEL;
    const int height = MIN(PANEL, g->n - top);
    const double *own = g->rows + (gsize)top * g->length;
    double *out = g->gram + (gsize)top * g->n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, height, top, g->length, 1, own, g->length,
                g->rows, g->length, 0, out, g->n);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, height, g->length, 1, own, g->length, 0,
                out + top, g->n);
    mirror_rows(g->gram, g->n, top, top + height);
}

/* The inner products of @n @rows of @length, in both triangles of @gram. */
gboolean nmc_dense_gram(double *gram, const double *rows, gsize n, gsize length, NmcJob *job,
                        GError **error)
{
    Gram g = {gram, rows, (int)n, (int)length};
    return nmc_job_for_each(job, "correlating", (n + PANEL - 1) / PANEL, multiply_strip, &g, error);
}
