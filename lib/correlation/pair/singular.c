/* The largest singular value of a small matrix, with its vectors. */
#include "correlation/pair/singular.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/blas.h"
#include "kernels/dispatch.h"

/* Larger matrices go to LAPACK. For small ones its calls cost more than squaring does. */
#define SQUARING_LIMIT 64

/* Scales @vector to length 1, unless it is zero. Returns the length that it had. */
double nmc_normalise(double *vector, gsize length)
{
    double squares = 0;
    for (gsize k = 0; k < length; k++)
        squares += vector[k] * vector[k];
    const double norm = sqrt(squares);
    const double scale = norm > 0 ? 1 / norm : 1;
    for (gsize k = 0; k < length; k++)
        vector[k] *= scale;
    return norm;
}

/* The doubles of aligned scratch space that nmc_singular_top() needs. */
gsize nmc_singular_scratch(gsize columns)
{
    return 2 * columns * nmc_padded(columns);
}

static const double *leading_vector(double *gram, double *spare, gsize dim)
{
    if (dim <= SQUARING_LIMIT)
        return nmc_kernels()->leading_vector(gram, spare, dim);
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    /* Asked for the top eigenvalue alone, LAPACK can return none if it is repeated. */
    const lapack_int status = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)dim, gram,
                                             (lapack_int)nmc_padded(dim), spare);
    if (status != 0)
        g_error("LAPACK's dsyevd failed with status %d", status);
    return gram + (dim - 1) * nmc_padded(dim);
}

/* @matrix has padded rows. @left and @right receive unit vectors of @rows and @columns.
 * The cost is cubic in @columns, so pass the narrow way round. */
double nmc_singular_top(const double *matrix, gsize rows, gsize columns, double *left,
                        double *right, double *scratch)
{
    const gsize stride = nmc_padded(columns);
    nmc_kernels()->multiply(scratch, matrix, 1, stride, matrix, columns, rows, stride);
    const double *leading = leading_vector(scratch, scratch + columns * stride, columns);
    for (gsize k = 0; k < columns; k++)
        right[k] = leading ? leading[k] : k == 0;
    nmc_normalise(right, columns);
    for (gsize r = 0; r < rows; r++) {
        double sum = 0;
        for (gsize k = 0; k < columns; k++)
            sum += matrix[r * stride + k] * right[k];
        left[r] = sum;
    }
    const double value = nmc_normalise(left, rows);
    if (value == 0)
        left[0] = 1;
    return value;
}
