/* Small dense matrices in double precision, where a call to BLAS would cost more than the work.
 * Part of kernels.c; kernels.h says what each function computes. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

#define PER_UNIT (NMC_ROW_UNIT / DOUBLE_LANES)
#define BLOCK_ROWS DOUBLE_LANES /* with PER_UNIT, eight sums in registers */
#define MAX_SQUARINGS 40        /* enough to part eigenvalues that differ by 1e-11 */

INLINE void multiply_rows(double *c, const double *a, size_t a_row, size_t a_step, const double *b,
                          size_t rows, size_t depth, size_t width)
{
    for (size_t top = 0; top < rows; top += BLOCK_ROWS) {
        /* A short last block repeats its last row, which is cheaper than a second loop. */
        size_t row[BLOCK_ROWS];
        UNROLL
        for (size_t r = 0; r < BLOCK_ROWS; r++)
            row[r] = top + r < rows ? top + r : rows - 1;
        for (size_t left = 0; left < width; left += NMC_ROW_UNIT) {
            Doubles sums[BLOCK_ROWS * PER_UNIT] = {0};
            for (size_t k = 0; k < depth; k++) {
                const Doubles *term = (const Doubles *)(b + k * width + left);
                UNROLL
                for (size_t i = 0; i < BLOCK_ROWS * PER_UNIT; i++)
                    sums[i] += a[row[i / PER_UNIT] * a_row + k * a_step] * term[i % PER_UNIT];
            }
            UNROLL
            for (size_t i = 0; i < BLOCK_ROWS * PER_UNIT; i++)
                ((Doubles *)(c + row[i / PER_UNIT] * width + left))[i % PER_UNIT] = sums[i];
        }
    }
}

static void multiply(double *c, const double *a, size_t a_row, size_t a_step, const double *b,
                     size_t rows, size_t depth, size_t width)
{
    multiply_rows(c, a, a_row, a_step, b, rows, depth, width);
}

static double dot(const double *x, const double *y, size_t n)
{
    Doubles sums[4] = {0};
    size_t i = 0;
    for (; i + 4 * DOUBLE_LANES <= n; i += 4 * DOUBLE_LANES) {
        UNROLL
        for (size_t v = 0; v < 4; v++)
            sums[v] += ((const LooseDoubles *)(x + i))[v] * ((const LooseDoubles *)(y + i))[v];
    }
    double sum = doubles_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* Sums of integers, so exact up to 300,000 samples in any order. */
static double dot_ranks(const int32_t *x, const int32_t *y, size_t n)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(2 * DOUBLE_LANES)
    for (size_t i = 0; i < n; i++)
        sum += (double)x[i] * (double)y[i];
    return sum;
}

static void add_scaled(double *restrict y, double scale, const double *restrict x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] += scale * x[i];
}

INLINE const double *square_to_rank_one(double *matrix, double *spare, size_t dim, size_t stride)
{
    for (size_t step = 0;; step++) {
        double trace = 0;
        for (size_t k = 0; k < dim; k++)
            trace += matrix[k * stride + k];
        if (!(trace > 1e-280))
            return NULL;
        /* The square of a matrix of trace 1 has trace 1 - 2e, where e is the share of all but the
         * leading eigenvalue. The square's own share is then e². */
        if (step == MAX_SQUARINGS || (step > 0 && trace > 1 - 1e-5))
            break;
        const double scale = 1 / trace;
        for (size_t v = 0; v < dim * stride / DOUBLE_LANES; v++)
            ((Doubles *)matrix)[v] *= scale;
        multiply_rows(spare, matrix, stride, 1, matrix, dim, dim, stride);
        double *square = spare;
        spare = matrix;
        matrix = square;
    }
    size_t best = 0;
    for (size_t k = 1; k < dim; k++)
        best = matrix[k * stride + k] > matrix[best * stride + best] ? k : best;
    return matrix + best * stride;
}

static const double *leading_vector(double *matrix, double *spare, size_t dim)
{
    if (dim <= NMC_ROW_UNIT)
        return square_to_rank_one(matrix, spare, dim, NMC_ROW_UNIT);
    return square_to_rank_one(matrix, spare, dim, nmc_padded(dim));
}

INLINE void pull_rows(Doubles *restrict field, Doubles *restrict term, size_t n_vectors,
                      const NmcNeighbour *neighbours, size_t degree, const double *coefficients,
                      NmcObjective objective, const Doubles *own)
{
    for (size_t v = 0; v < n_vectors; v++)
        field[v] = (Doubles){0};
    for (const NmcNeighbour *other = neighbours; other < neighbours + degree; other++) {
        const double *a = coefficients + other->offset;
        const Doubles *block = (const Doubles *)other->block;
        for (size_t v = 0; v < n_vectors; v++)
            term[v] = a[0] * block[v];
        for (size_t k = 1; k < other->dim; k++)
            for (size_t v = 0; v < n_vectors; v++)
                term[v] += a[k] * block[k * n_vectors + v];
        double weight = other->weight;
        if (objective != NMC_OBJECTIVE_SUM) {
            Doubles agreement = {0};
            for (size_t v = 0; v < n_vectors; v++)
                agreement += own[v] * term[v];
            weight *= nmc_objective_slope(objective, doubles_sum(agreement));
        }
        for (size_t v = 0; v < n_vectors; v++)
            field[v] += weight * term[v];
    }
}

static void pull(double *field, size_t stride, const NmcNeighbour *neighbours, size_t degree,
                 const double *coefficients, NmcObjective objective, const double *own)
{
    Doubles term[PER_UNIT];
    if (stride == NMC_ROW_UNIT)
        pull_rows((Doubles *)field, term, PER_UNIT, neighbours, degree, coefficients, objective,
                  (const Doubles *)own);
    else
        pull_rows((Doubles *)field, (Doubles *)(field + stride), stride / DOUBLE_LANES, neighbours,
                  degree, coefficients, objective, (const Doubles *)own);
}
