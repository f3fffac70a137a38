/* Lanczos's method with full reorthogonalisation. */
#include "cca/lanczos.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/random.h"
#include "correlation/pair/singular.h"

#define SPARE_STEPS 100
/* Products in single precision leave eigenvalues below this share of the largest unknown. */
#define NEGLIGIBLE 1e-7

typedef struct {
    gsize dim;
    gsize n_steps;
    double *basis; /* [step][dim] */
    double *diagonal;
    double *beside;
    double *values; /* of the tridiagonal matrix, rising */
    double *small;  /* its eigenvectors */
    double *spare;
} Krylov;

/* Makes @vector a unit one at right angles to the basis. Returns the length that was left. */
static double orthonormalise(const Krylov *krylov, double *vector)
{
    const int dim = (int)krylov->dim;
    const int count = (int)krylov->n_steps;
    for (int pass = 0; pass < 2 && count > 0; pass++) {
        cblas_dgemv(CblasColMajor, CblasTrans, dim, count, 1, krylov->basis, dim, vector, 1, 0,
                    krylov->spare, 1);
        cblas_dgemv(CblasColMajor, CblasNoTrans, dim, count, -1, krylov->basis, dim, krylov->spare,
                    1, 1, vector, 1);
    }
    return nmc_normalise(vector, krylov->dim);
}

static void start_afresh(const Krylov *krylov, double *vector)
{
    NmcRandom random = nmc_random_stream(0, krylov->n_steps);
    for (gsize i = 0; i < krylov->dim; i++)
        vector[i] = nmc_random_uniform(&random) - 0.5;
    orthonormalise(krylov, vector);
}

/* Solves the tridiagonal matrix. Returns whether the @wanted pairs' residuals are small. */
static gboolean has_converged(const Krylov *krylov, gsize wanted, double tolerance)
{
    const gsize n = krylov->n_steps;
    memcpy(krylov->values, krylov->diagonal, n * sizeof(double));
    memcpy(krylov->spare, krylov->beside, n * sizeof(double));
    if (LAPACKE_dstevd(LAPACK_COL_MAJOR, 'V', (lapack_int)n, krylov->values, krylov->spare,
                       krylov->small, (lapack_int)n) != 0)
        memset(krylov->values, 0, n * sizeof(double));
    for (gsize i = n - wanted; i < n; i++)
        if (fabs(krylov->beside[n - 1] * krylov->small[i * n + n - 1]) >
            MAX(tolerance * krylov->values[i], NEGLIGIBLE * krylov->values[n - 1]))
            return FALSE;
    return TRUE;
}

/* Writes unit @vectors, [wanted][dim], and returns how many have an eigenvalue above 0. Each one's
 * residual is within @tolerance of its eigenvalue, unless a hundred further steps do not do. */
gsize nmc_lanczos(NmcOperator matrix, gsize wanted, double tolerance, double *vectors,
                  const NmcJob *job)
{
    const gsize dim = matrix.dim;
    wanted = MIN(wanted, dim);
    const gsize most = MIN(dim, 3 * wanted + SPARE_STEPS);
    g_autofree double *basis = g_new(double, (most + 1) * dim);
    g_autofree double *work = g_new0(double, (most + 4) * most);
    Krylov krylov = {
        dim, 0, basis, work, work + most, work + 2 * most, work + 4 * most, work + 3 * most};
    start_afresh(&krylov, basis);
    double largest = 0;
    for (gsize next_check = wanted; wanted > 0;) {
        const gsize step = krylov.n_steps++;
        double *next = basis + (step + 1) * dim;
        matrix.apply(matrix.data, next - dim, next);
        krylov.diagonal[step] = cblas_ddot((int)dim, next - dim, 1, next, 1);
        krylov.beside[step] = orthonormalise(&krylov, next);
        largest = MAX(largest, krylov.diagonal[step]);
        /* The space is exhausted, as it is when eigenvalues repeat. */
        if (krylov.beside[step] <= NEGLIGIBLE * largest) {
            krylov.beside[step] = 0;
            start_afresh(&krylov, next);
            next_check = MIN(most, MAX(next_check, 2 * wanted));
        }
        if (nmc_job_is_stopped(job))
            return 0;
        if (krylov.n_steps < next_check)
            continue;
        if (has_converged(&krylov, wanted, tolerance) || krylov.n_steps == most)
            break;
        next_check = MIN(most, krylov.n_steps + 1 + krylov.n_steps / 12);
    }
    const gsize n = krylov.n_steps;
    gsize found = 0;
    for (; found < wanted && krylov.values[n - 1 - found] > NEGLIGIBLE * krylov.values[n - 1];
         found++)
        cblas_dgemv(CblasColMajor, CblasNoTrans, (int)dim, (int)n, 1, basis, (int)dim,
                    krylov.small + (n - 1 - found) * n, 1, 0, vectors + found * dim, 1);
    return found;
}
