#include "correlation/solve/complete-bound.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/blas.h"
#include "core/memory.h"
#include "core/random.h"
#include "correlation/pair/singular.h"
#include "correlation/solve/samples.h"

/* Far more than the rounding error of the eigenvalue. */
#define MARGIN 1e-9
#define FUNCTIONS_PER_UPDATE 512
#define RANK 8
#define ROW ((gsize)NMC_MAX_CELLS + 1)
#define MIN_STEPS 10
#define MAX_STEPS 100
#define CELL_BUDGET 3e8

/* Sets each μᵢ to ‖PᵢY‖, and replaces Y with ΣPᵢY/μᵢ. Y has RANK columns of samples. */
static void improve(const NmcQMatrix *q, double *y, double *next, double *multipliers, NmcJob *job)
{
    const gsize m = q->basis->n_samples;
    memset(next, 0, RANK * m * sizeof(double));
    for (gsize i = 0; i < q->basis->n_variables && !nmc_job_is_stopped(job); i++) {
        const gsize stride = q->basis->variables[i].full.lookup->stride;
        double along[RANK * ROW];
        for (gsize r = 0; r < RANK; r++)
            nmc_samples_project(q, i, y + r * m, along + r * stride);
        multipliers[i] = fmax(nmc_normalise(along, RANK * stride), 1e-6);
        for (gsize r = 0; r < RANK; r++)
            nmc_samples_add(q, i, along + r * stride, next + r * m);
    }
    memcpy(y, next, RANK * m * sizeof(double));
}

/* Any would do. These come from the relaxation, in low rank, begun near the given transforms. */
static double *choose_multipliers(const NmcQMatrix *q, const double *coefficients, int seed,
                                  NmcJob *job)
{
    const NmcBasis *basis = q->basis;
    const gsize m = basis->n_samples;
    g_autofree double *y = g_new0(double, 2 * m * RANK);
    for (gsize i = 0; i < basis->n_variables; i++)
        nmc_samples_add(q, i, coefficients + basis->variables[i].offset, y);
    nmc_normalise(y, m);
    NmcRandom random = nmc_random_stream((guint64)seed, 0);
    for (gsize r = 1; r < RANK; r++) {
        for (gsize i = 0; i < basis->n_variables; i++) {
            double draw[ROW] = {0};
            for (gsize k = 0; k < basis->variables[i].full.lookup->dim; k++)
                draw[k] = nmc_random_normal(&random);
            nmc_samples_add(q, i, draw, y + r * m);
        }
        nmc_normalise(y + r * m, m);
    }
    double *multipliers = g_new0(double, basis->n_variables);
    const int n_steps =
        (int)CLAMP(CELL_BUDGET / (double)(basis->n_variables * m), MIN_STEPS, MAX_STEPS);
    for (int step = 0; step < n_steps; step++)
        improve(q, y, y + RANK * m, multipliers, job);
    return multipliers;
}

static void sum_projections(const NmcQMatrix *q, const double *multipliers, double *gram,
                            NmcJob *job)
{
    const gsize n = q->basis->n_variables;
    const gsize m = q->basis->n_samples;
    g_autofree double *rows = g_new(double, (FUNCTIONS_PER_UPDATE + ROW) * m);
    memset(gram, 0, m * m * sizeof(double));
    for (gsize i = 0, n_rows = 0; i < n && !nmc_job_is_stopped(job); i++) {
        for (gsize k = 0; k < q->basis->variables[i].full.lookup->dim; k++) {
            double unit[ROW] = {0};
            unit[k] = 1 / sqrt(multipliers[i]);
            nmc_samples_add(q, i, unit, memset(rows + n_rows++ * m, 0, m * sizeof(double)));
        }
        if (n_rows >= FUNCTIONS_PER_UPDATE || i + 1 == n) {
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, (int)m, (int)n_rows, 1, rows,
                        (int)m, 1, gram, (int)m);
            nmc_job_progress(job, "bounding", (double)i / (double)n);
            n_rows = 0;
        }
    }
}

gboolean nmc_complete_bound(const NmcQMatrix *q, const double *coefficients, int seed,
                            double *bound, NmcJob *job, GError **error)
{
    const gsize n = q->basis->n_variables;
    const gsize m = q->basis->n_samples;
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autofree double *gram = nmc_memory_try(m * (m + 1), sizeof(double), "the bound", error);
    if (!gram)
        return FALSE;
    g_autofree double *multipliers = choose_multipliers(q, coefficients, seed, job);
    sum_projections(q, multipliers, gram, job);
    if (!nmc_job_check(job, error))
        return FALSE;
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += multipliers[i];
    double *eigenvalues = gram + m * m;
    const gboolean found = LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', (lapack_int)m, gram,
                                         (lapack_int)m, eigenvalues) == 0;
    *bound = found ? (sum * eigenvalues[m - 1] * (1 + MARGIN) - (double)n) / 2 : INFINITY;
    return TRUE;
}
