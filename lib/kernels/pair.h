/* Part of kernels.c; pair-kernels.h says what each function computes. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/pair-kernels.h"
#include "kernels/vector.h"

#define TABULATE_CHUNK 1024
#define SHORTEST_RANK_RUN 128

static void tabulate_codes(uint32_t *table, const uint8_t *rows, const uint8_t *columns,
                           size_t width, size_t n)
{
    uint16_t places[TABULATE_CHUNK];
    for (size_t first = 0; first < n; first += TABULATE_CHUNK) {
        const size_t length = n - first < TABULATE_CHUNK ? n - first : TABULATE_CHUNK;
        for (size_t s = 0; s < length; s++)
            places[s] = (uint16_t)(rows[first + s] * (uint16_t)width + columns[first + s]);
#pragma GCC unroll 8
        for (size_t s = 0; s < length; s++)
            table[places[s]]++;
    }
}

INLINE void accumulate_unit(double *sums, const uint8_t *to, const uint16_t *samples,
                            const double *values, const uint8_t *from, size_t n, size_t width)
{
    Doubles running[NMC_ROW_UNIT / DOUBLE_LANES] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        const Doubles *value = (const Doubles *)(values + from[samples[i]] * width);
        Doubles *sum = (Doubles *)(sums + to[i] * width);
        UNROLL
        for (size_t v = 0; v < NMC_ROW_UNIT / DOUBLE_LANES; v++)
            sum[v] = running[v] += value[v];
    }
}

static void accumulate_grouped(double *sums, const uint8_t *to, const uint16_t *samples,
                               const double *values, const uint8_t *from, size_t n, size_t width)
{
    if (width == NMC_ROW_UNIT)
        accumulate_unit(sums, to, samples, values, from, n, NMC_ROW_UNIT);
    for (size_t left = 0; width > NMC_ROW_UNIT && left < width; left += NMC_ROW_UNIT)
        accumulate_unit(sums + left, to, samples, values + left, from, n, width);
}

/* Runs whose sum fits in 32 bits multiply and add in one instruction. */
static double dot_short_ranks(const int16_t *x, const int16_t *y, size_t n)
{
    const size_t run = (INT32_MAX / (n * n + 1)) & ~(size_t)(SHORTEST_RANK_RUN - 1);
    int64_t total = 0;
    for (size_t i = 0; run == 0 && i < n; i++)
        total += (int32_t)(x[i] * y[i]);
    for (size_t first = 0; run > 0 && first < n; first += run) {
        const size_t end = n - first < run ? n : first + run;
        int32_t sum = 0;
        for (size_t i = first; i < end; i++)
            sum += x[i] * y[i];
        total += sum;
    }
    return (double)total;
}

static const NmcPairKernels pair_kernels = {tabulate_codes, accumulate_grouped, dot_short_ranks};
