/* Part of kernels.c; pair-kernels.h says what each function computes. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/pair-kernels.h"
#include "kernels/vector.h"

#define UNIT_VECTORS (NMC_ROW_UNIT / DOUBLE_LANES)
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

/* A running sum is left in each sample's group, so that no step waits for a store or a branch. */
INLINE void sum_unit(double *sums, NmcGroupedSamples grouped, const double *values,
                     const uint8_t *codes, size_t width)
{
    Doubles running[UNIT_VECTORS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < grouped.count; i++) {
        const Doubles *value = (const Doubles *)(values + codes[grouped.samples[i]] * width);
        Doubles *sum = (Doubles *)(sums + grouped.groups[i] * width);
        UNROLL
        for (size_t v = 0; v < UNIT_VECTORS; v++)
            sum[v] = running[v] += value[v];
    }
    Doubles before[UNIT_VECTORS] = {0};
    for (size_t g = 0; g < grouped.n_groups; g++) {
        Doubles *sum = (Doubles *)(sums + g * width);
        if (g == grouped.skipped)
            continue;
        UNROLL
        for (size_t v = 0; v < UNIT_VECTORS; v++) {
            const Doubles upto = sum[v];
            sum[v] = upto - before[v];
            before[v] = upto;
        }
    }
    UNROLL
    for (size_t v = 0; v < UNIT_VECTORS; v++)
        ((Doubles *)(sums + grouped.skipped * width))[v] = -running[v];
}

static void sum_groups(double *sums, const NmcGroupedSamples *grouped, const double *values,
                       const uint8_t *codes, size_t width)
{
    if (width == NMC_ROW_UNIT)
        sum_unit(sums, *grouped, values, codes, NMC_ROW_UNIT);
    for (size_t left = 0; width > NMC_ROW_UNIT && left < width; left += NMC_ROW_UNIT)
        sum_unit(sums + left, *grouped, values + left, codes, width);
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

static const NmcPairKernels pair_kernels = {tabulate_codes, sum_groups, dot_short_ranks};
