/* The passes over the samples that one pair of variables needs. pair.h has the code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Samples in the order of their groups, none of which is empty. One group is not listed. */
typedef struct {
    const uint16_t *samples;
    const uint8_t *groups;
    size_t count;
    size_t n_groups;
    size_t skipped;
} NmcGroupedSamples;

typedef struct {
    /* table[rows[s] · width + columns[s]]++ for each of @n samples. @width is at most 256. */
    void (*tabulate)(uint32_t *table, const uint8_t *rows, const uint8_t *columns, size_t width,
                     size_t n);
    /* sums[g][…] = Σ values[codes[s]][…] over the samples s of group g, for rows of @width. The
     * sum over all groups must be 0, which gives that of the skipped one. */
    void (*sum_groups)(double *sums, const NmcGroupedSamples *grouped, const double *values,
                       const uint8_t *codes, size_t width);
    /* Exact, for values that are smaller in size than @n. */
    double (*dot_short_ranks)(const int16_t *x, const int16_t *y, size_t n);
} NmcPairKernels;
