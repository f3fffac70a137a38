/* The passes over the samples that one pair of variables needs. pair.h has the code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    /* table[rows[s] · width + columns[s]]++ for each of @n samples. @width is at most 256. */
    void (*tabulate)(uint32_t *table, const uint8_t *rows, const uint8_t *columns, size_t width,
                     size_t n);
    /* Keeps a running sum of values[from[samples[i]]][…], for rows of @width, and leaves it in
     * sums[to[i]][…]. With the samples grouped by @to, no step waits for a store. */
    void (*accumulate)(double *sums, const uint8_t *to, const uint16_t *samples,
                       const double *values, const uint8_t *from, size_t n, size_t width);
    /* Exact, for values that are smaller in size than @n. */
    double (*dot_short_ranks)(const int16_t *x, const int16_t *y, size_t n);
} NmcPairKernels;
