/* Between a variable's coefficients, its cells and its samples. Part of kernels.c. */
#pragma once

#include <string.h>

#include "kernels/dense.h"

#define CODES 256
/* Neighbouring samples often share a cell, so they go to separate sums. */
#define PARTIAL_SUMS 4

INLINE void evaluate_rows(double *restrict values, const double *restrict table,
                          const double *restrict coefficients, size_t rows, size_t stride)
{
    for (size_t r = 0; r < rows; r++) {
        double sum = 0;
        for (size_t k = 0; k < stride; k += NMC_ROW_UNIT) {
            const double *row = table + r * stride + k;
            const double *a = coefficients + k;
            sum += ((row[0] * a[0] + row[1] * a[1]) + (row[2] * a[2] + row[3] * a[3])) +
                   ((row[4] * a[4] + row[5] * a[5]) + (row[6] * a[6] + row[7] * a[7]));
        }
        values[r] = sum;
    }
}

static void evaluate(double *values, const double *table, const double *coefficients, size_t rows,
                     size_t stride)
{
    if (stride == NMC_ROW_UNIT)
        evaluate_rows(values, table, coefficients, rows, NMC_ROW_UNIT);
    else
        evaluate_rows(values, table, coefficients, rows, stride);
}

static void add_coded(double *restrict samples, const double *restrict values, size_t n_values,
                      const uint8_t *codes, size_t n)
{
    size_t s = 0;
#if VECTOR_BYTES == 64
    if (n_values <= 2 * DOUBLE_LANES) {
        const __mmask16 used = (__mmask16)((1U << n_values) - 1);
        const __m512d low = _mm512_maskz_loadu_pd((__mmask8)used, values);
        const __m512d high = _mm512_maskz_loadu_pd((__mmask8)(used >> 8), values + DOUBLE_LANES);
        for (; s + DOUBLE_LANES <= n; s += DOUBLE_LANES) {
            const __m512i index = _mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)(codes + s)));
            *(LooseDoubles *)(samples + s) += (Doubles)_mm512_permutex2var_pd(low, index, high);
        }
    }
#else
    (void)n_values;
#endif
    typedef double Two __attribute__((vector_size(16), aligned(8), may_alias));
#pragma GCC unroll 4
    for (; s + 2 <= n; s += 2)
        *(Two *)(samples + s) += (Two){values[codes[s]], values[codes[s + 1]]};
    if (s < n)
        samples[s] += values[codes[s]];
}

static void project(double *restrict field, const double *table, size_t rows, size_t stride,
                    const double *samples, const uint8_t *codes, size_t n)
{
    /* The odd length keeps the sums from sharing cache sets. */
    double sums[PARTIAL_SUMS][CODES + NMC_ROW_UNIT + PARTIAL_SUMS];
    for (size_t p = 0; p < PARTIAL_SUMS; p++)
        memset(sums[p], 0, (rows + PARTIAL_SUMS) * sizeof(double));
    size_t s = 0;
    for (; s + 2 * PARTIAL_SUMS <= n; s += 2 * PARTIAL_SUMS) {
        UNROLL
        for (size_t p = 0; p < 2 * PARTIAL_SUMS; p++)
            sums[p % PARTIAL_SUMS][codes[s + p]] += samples[s + p];
    }
    for (; s < n; s++)
        sums[0][codes[s]] += samples[s];
    for (size_t r = 0; r < rows; r++)
        sums[0][r] = (sums[0][r] + sums[1][r]) + (sums[2][r] + sums[3][r]);

    for (size_t left = 0; left < stride; left += DOUBLE_LANES) {
        Doubles parts[PARTIAL_SUMS] = {0};
        size_t r = 0;
        for (; r + PARTIAL_SUMS <= rows; r += PARTIAL_SUMS) {
            UNROLL
            for (size_t p = 0; p < PARTIAL_SUMS; p++)
                parts[p] += sums[0][r + p] * *(const Doubles *)(table + (r + p) * stride + left);
        }
        for (; r < rows; r++)
            parts[0] += sums[0][r] * *(const Doubles *)(table + r * stride + left);
        *(LooseDoubles *)(field + left) = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
}
