/* Joins each point to its nearest ones. The Fiedler vector of that graph, the Laplacian's first
 * eigenvector that is not constant, runs from one end of a curve to the other however it bends. */
#include "modules/curve.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "core/random.h"

#define NEAREST 10
/* Keeps the Laplacian of a graph in several pieces invertible. */
#define RIDGE 1e-6
#define STEPS 30

/* @gram holds the points' inner products, in full. */
static void join_nearest(const double *gram, gsize n, gsize point, double *laplacian)
{
    double distances[NEAREST + 1];
    gsize nearest[NEAREST + 1] = {0};
    for (gsize k = 0; k <= NEAREST; k++)
        distances[k] = INFINITY;
    for (gsize other = 0; other < n; other++) {
        const double distance = gram[other * n + other] - 2 * gram[point * n + other];
        gsize k = NEAREST;
        for (; other != point && k > 0 && distance < distances[k - 1]; k--) {
            distances[k] = distances[k - 1];
            nearest[k] = nearest[k - 1];
        }
        distances[k] = distance;
        nearest[k] = other;
    }
    for (gsize k = 0; k < NEAREST; k++) {
        laplacian[point * n + nearest[k]] -= 1;
        laplacian[nearest[k] * n + point] -= 1;
        laplacian[point * n + point] += 1;
        laplacian[nearest[k] * n + nearest[k]] += 1;
    }
}

/* @points has a row of @dim for each of a few hundred points. The caller holds the BLAS guard. */
gboolean nmc_curve_order(const double *points, int n_points, int dim, double *places)
{
    g_return_val_if_fail(n_points > NEAREST, FALSE);
    const gsize n = (gsize)n_points;
    g_autofree double *gram = g_new0(double, 2 * n * n);
    double *laplacian = gram + n * n;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n_points, n_points, dim, 1, points, dim,
                points, dim, 0, gram, n_points);
    /* Adding 1 everywhere moves the constant eigenvector out of the way. */
    for (gsize i = 0; i < n * n; i++)
        laplacian[i] = 1;
    NmcRandom random = nmc_random_stream(0, 0);
    for (gsize i = 0; i < n; i++) {
        laplacian[i * n + i] += RIDGE;
        join_nearest(gram, n, i, laplacian);
        places[i] = nmc_random_normal(&random);
    }
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n_points, laplacian, n_points) != 0)
        return FALSE;
    for (int step = 0; step < STEPS; step++) {
        cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n_points, laplacian,
                    n_points, places, 1);
        cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n_points, laplacian,
                    n_points, places, 1);
        cblas_dscal(n_points, 1 / cblas_dnrm2(n_points, places, 1), places, 1);
    }
    return TRUE;
}
