/* Between a variable's coefficients, its cells and its samples. Part of kernels.c. */
#pragma once

#include <string.h>

#include "kernels/dense.h"

#define CODES 256
/* Neighbouring samples often share a cell, so they go to separate sums. */
#define PARTIAL_SUMS ((size_t)4)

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

/* The odd length keeps the partial sums from sharing cache sets. */
typedef double Sums[PARTIAL_SUMS][CODES + NMC_ROW_UNIT + PARTIAL_SUMS];

#if VECTOR_BYTES == 64
/* A few cells' sums fit in registers. One comparison serves two cells: the adders sum both, and the
 * multipliers the odd one. Returns how many samples it took. */
INLINE size_t sum_in_registers(double *sums, size_t n_cells, const double *samples,
                               const uint8_t *codes, size_t n)
{
    __m512d both[DOUBLE_LANES] = {0};
    __m512d odd[DOUBLE_LANES] = {0};
    size_t s = 0;
    for (; s + DOUBLE_LANES <= n; s += DOUBLE_LANES) {
        const __m512i index = _mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)(codes + s)));
        const __m512i two = _mm512_srli_epi64(index, 1);
        const __m512d is_odd = _mm512_permutexvar_pd(index, _mm512_set4_pd(1, 0, 1, 0));
        const __m512d values = _mm512_loadu_pd(samples + s);
        UNROLL
        for (size_t c = 0; c < n_cells / 2; c++) {
            const __mmask8 here = _mm512_cmpeq_epi64_mask(two, _mm512_set1_epi64((long long)c));
            both[c] = _mm512_mask_add_pd(both[c], here, both[c], values);
            odd[c] = _mm512_mask3_fmadd_pd(values, is_odd, odd[c], here);
        }
    }
    UNROLL
    for (size_t c = 0; c < n_cells / 2; c++) {
        sums[2 * c + 1] = _mm512_reduce_add_pd(odd[c]);
        sums[2 * c] = _mm512_reduce_add_pd(both[c] - odd[c]);
    }
    return s;
}
#endif

static void sum_cells(Sums sums, size_t rows, const double *samples, const uint8_t *codes, size_t n)
{
    for (size_t p = 0; p < PARTIAL_SUMS; p++)
        memset(sums[p], 0, (rows + PARTIAL_SUMS) * sizeof(double));
    size_t s = 0;
#if VECTOR_BYTES == 64
    if (rows <= 4)
        s = sum_in_registers(sums[0], 4, samples, codes, n);
    else if (rows <= 10)
        s = sum_in_registers(sums[0], 10, samples, codes, n);
    else if (rows <= 16)
        s = sum_in_registers(sums[0], 16, samples, codes, n);
#endif
    for (; s + 2 * PARTIAL_SUMS <= n; s += 2 * PARTIAL_SUMS) {
        UNROLL
        for (size_t p = 0; p < 2 * PARTIAL_SUMS; p++)
            sums[p % PARTIAL_SUMS][codes[s + p]] += samples[s + p];
    }
    for (; s < n; s++)
        sums[0][codes[s]] += samples[s];
    for (size_t r = 0; r < rows; r++)
        sums[0][r] = (sums[0][r] + sums[1][r]) + (sums[2][r] + sums[3][r]);
}

static void project(double *restrict field, const double *table, size_t rows, size_t stride,
                    const double *samples, const uint8_t *codes, size_t n)
{
    Sums sums;
    sum_cells(sums, rows, samples, codes, n);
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
