/* Part of kernels.c; column-kernels.h says what each function computes. */
#pragma once

#include "kernels/column-kernels.h"
#include "kernels/kernels.h"
#include "kernels/vector.h"

#define COLUMNS_AT_ONCE 8

static NmcMoments column_moments(const double *x, size_t n)
{
    size_t first = 0;
    while (first < n && isnan(x[first]))
        first++;
    if (first == n)
        return (NmcMoments){0, 0, 0};
    /* Sums about one of the values lose at most a factor n of precision, and need one pass. */
    const double shift = x[first];
    double count = 0;
    double sum = 0;
    double squares = 0;
#pragma omp simd reduction(+ : count, sum, squares) simdlen(2 * DOUBLE_LANES)
    for (size_t i = 0; i < n; i++) {
        const double offset = x[i] - shift;
        const double present = isnan(x[i]) ? 0 : 1;
        const double term = isnan(x[i]) ? 0 : offset;
        count += present;
        sum += term;
        squares += term * term;
    }
    const double mean = sum / count;
    return (NmcMoments){count, shift + mean, squares / count - mean * mean};
}

static void column_to_doubles(double *out, const double *x, size_t n, double center, double scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double z = (x[i] - center) * scale;
        out[i] = isnan(z) ? 0 : z;
    }
}

static void column_to_floats(float *out, const double *x, size_t n, double center, double scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const float z = (float)((x[i] - center) * scale);
        out[i] = isnan(z) ? 0 : z;
    }
}

INLINE NmcExcess column_sum_excess(const double *values, const double *scales, size_t n,
                                   double threshold)
{
    double sum = 0;
    double squares = 0;
    double slope = 0;
    double square_slope = 0;
    double largest = 0;
#pragma omp simd reduction(+ : sum, squares, slope, square_slope) reduction(max : largest)
    for (size_t i = 0; i < n; i++) {
        const double size = fabs(values[i]);
        const double given = scales ? scales[i] : 1;
        const double scale = isgreater(size, threshold) ? given : 0;
        const double excess = scale * (size - threshold);
        sum += excess;
        squares += excess * excess;
        slope += scale;
        square_slope += scale * excess;
        largest = size > largest ? size : largest;
    }
    return (NmcExcess){sum, squares, slope, square_slope, largest};
}

static NmcExcess column_excess(const double *values, const double *scales, size_t n,
                               double threshold)
{
    return scales ? column_sum_excess(values, scales, n, threshold)
                  : column_sum_excess(values, NULL, n, threshold);
}

INLINE float column_total(Floats x)
{
    typedef float Quad __attribute__((vector_size(16)));
    const union {
        Floats whole;
        Quad parts[FLOAT_LANES / 4];
    } split = {x};
    Quad sum = split.parts[0];
    UNROLL
    for (size_t part = 1; part < FLOAT_LANES / 4; part++)
        sum += split.parts[part];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* A short last group repeats its last column, which is cheaper than a second loop. */
INLINE size_t column_at(const uint32_t *list, size_t count, size_t place)
{
    return list[place < count ? place : count - 1];
}

INLINE const U32s *column_start(NmcColumns columns, bool packed, size_t column)
{
    return (const U32s *)(columns.cells + column * (columns.stride >> packed));
}

INLINE Floats column_low_halves(U32s words)
{
    return (Floats)(words << 16);
}

INLINE Floats column_high_parts(U32s words, bool packed)
{
    return (Floats)(words & (packed ? 0xffff0000 : 0xffffffff));
}

INLINE void column_some_dots(double *out, NmcColumns columns, bool packed, const uint32_t *list,
                             size_t count, const Floats *t)
{
    const size_t length = (columns.stride >> packed) / FLOAT_LANES;
    for (size_t first = 0; first < count; first += COLUMNS_AT_ONCE) {
        const U32s *column[COLUMNS_AT_ONCE];
        const U32s *next[COLUMNS_AT_ONCE];
        Floats sums[COLUMNS_AT_ONCE] = {0};
        UNROLL
        for (size_t c = 0; c < COLUMNS_AT_ONCE; c++) {
            column[c] = column_start(columns, packed, column_at(list, count, first + c));
            next[c] =
                column_start(columns, packed, column_at(list, count, first + c + COLUMNS_AT_ONCE));
        }
        for (size_t v = 0; v < length; v++) {
            UNROLL
            for (size_t c = 0; c < COLUMNS_AT_ONCE; c++) {
                /* Columns are too short, and lists too irregular, for the processor to foresee. */
                __builtin_prefetch(next[c] + v);
                sums[c] += column_high_parts(column[c][v], packed) * t[v];
                if (packed)
                    sums[c] += column_low_halves(column[c][v]) * t[length + v];
            }
        }
        UNROLL
        for (size_t c = 0; c < COLUMNS_AT_ONCE; c++)
            out[column_at(list, count, first + c)] = column_total(sums[c]);
    }
}

static void column_dots(double *out, NmcColumns columns, const uint32_t *list, size_t count,
                        const float *t)
{
    if (columns.packed)
        column_some_dots(out, columns, true, list, count, (const Floats *)t);
    else
        column_some_dots(out, columns, false, list, count, (const Floats *)t);
}

INLINE void column_combine_some(Floats *out, NmcColumns columns, bool packed, const uint32_t *list,
                                size_t count, const double *weights)
{
    const size_t length = (columns.stride >> packed) / FLOAT_LANES;
    for (size_t first = 0; first < count; first += COLUMNS_AT_ONCE) {
        const U32s *column[COLUMNS_AT_ONCE];
        float weight[COLUMNS_AT_ONCE];
        UNROLL
        for (size_t c = 0; c < COLUMNS_AT_ONCE; c++) {
            const size_t j = column_at(list, count, first + c);
            column[c] = column_start(columns, packed, j);
            weight[c] = first + c < count ? (float)weights[j] : 0;
        }
        for (size_t v = 0; v < length; v++) {
            Floats high = {0};
            Floats low = {0};
            UNROLL
            for (size_t c = 0; c < COLUMNS_AT_ONCE; c++) {
                high += weight[c] * column_high_parts(column[c][v], packed);
                if (packed)
                    low += weight[c] * column_low_halves(column[c][v]);
            }
            out[v] += high;
            if (packed)
                out[length + v] += low;
        }
    }
}

static void column_combine(float *out, NmcColumns columns, const uint32_t *list, size_t count,
                           const double *weights)
{
    if (columns.packed)
        column_combine_some((Floats *)out, columns, true, list, count, weights);
    else
        column_combine_some((Floats *)out, columns, false, list, count, weights);
}

static void column_pack(float *out, const float *column, size_t stride)
{
    const U32s *whole = (const U32s *)column;
    const size_t length = stride / 2 / FLOAT_LANES;
    for (size_t v = 0; v < length; v++)
        ((U32s *)out)[v] = ((whole[v] + 0x8000) & 0xffff0000) | (whole[length + v] + 0x8000) >> 16;
}

INLINE void column_add_row(double *to, const double *from)
{
    UNROLL
    for (size_t v = 0; v < NMC_ROW_UNIT / DOUBLE_LANES; v++)
        ((Doubles *)to)[v] += ((const Doubles *)from)[v];
}

static void column_tally(double *cells, const uint8_t *codes, const double *samples, size_t n)
{
    for (size_t s = 0; s < n; s++)
        column_add_row(cells + (size_t)codes[s] * NMC_ROW_UNIT, samples + s * NMC_ROW_UNIT);
}

static void column_spread(double *samples, const uint8_t *codes, const double *cells, size_t n)
{
    for (size_t s = 0; s < n; s++)
        column_add_row(samples + s * NMC_ROW_UNIT, cells + (size_t)codes[s] * NMC_ROW_UNIT);
}

static const NmcColumnKernels column_kernels = {
    .moments = column_moments,
    .to_doubles = column_to_doubles,
    .to_floats = column_to_floats,
    .excess = column_excess,
    .pack = column_pack,
    .dots = column_dots,
    .combine = column_combine,
    .tally = column_tally,
    .spread = column_spread,
};
