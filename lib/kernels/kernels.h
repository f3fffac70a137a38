/* The hot loops, behind one table. kernels.c and the files that it includes are compiled once for
 * each instruction set. They use nothing but the C library, so they build for any target. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/pair-kernels.h"

/* Matrices of doubles are stored by rows, each padded with zeros to a multiple of this and
 * aligned to 64 bytes. */
#define NMC_ROW_UNIT 8

static inline size_t nmc_padded(size_t width)
{
    return (width + NMC_ROW_UNIT - 1) / NMC_ROW_UNIT * NMC_ROW_UNIT;
}

/* The test of a smooth variable uses these functions of the sixteenth that its mid-rank u is in:
 * u itself, then cos(kπu) for k = 2 to 5, each scaled to 0–15 and rounded. The statistic is
 * defined on these integers, so byte arithmetic computes it without error. */
#define NMC_TEST_CELLS 16
#define NMC_TEST_DIM 5
static const uint8_t nmc_test_functions[NMC_TEST_DIM][NMC_TEST_CELLS] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {0, 1, 3, 6, 9, 12, 14, 15, 15, 14, 12, 9, 6, 3, 1, 0},
    {0, 3, 7, 11, 14, 15, 13, 10, 5, 2, 0, 1, 4, 8, 12, 15},
    {0, 4, 11, 15, 15, 11, 4, 0, 0, 4, 11, 15, 15, 11, 4, 0},
    {1, 7, 13, 15, 10, 3, 0, 4, 11, 15, 12, 5, 0, 2, 8, 14},
};
/* (1 + (k/3)²)^−½, over its value at k = 1. */
static const double nmc_test_weights[NMC_TEST_DIM] = {1, 0.8770580193070292, 0.7453559924999299,
                                                      0.6324555320336759, 0.5423261445466404};

/* With n rows, and y the squared singular value, the squared statistic is at most
 * n·y/(1 − lightness·y − steepness·y⁴). */
#define NMC_TEST_LIGHTNESS 0.4
#define NMC_TEST_STEEPNESS 0.25

#define NMC_SCREEN_MAX_LANES 64
#define NMC_SCREEN_MAX_CELLS 32
#define NMC_SCREEN_CHUNK 4096 /* samples; their sum of 4-bit values fits in 16 bits */
#define NMC_SCREEN_SCALE 8    /* sample indices are stored times this, to suit x86 addressing */

/* Variables of one shape, which the screen holds side by side, one to a lane. */
typedef struct {
    size_t n_samples;
    size_t n_cells;
    bool smooth;
    bool gaps; /* they, or a row that they meet, may have missing cells */
    size_t n_lanes;
    const uint8_t *codes[NMC_SCREEN_MAX_LANES];
    const uint32_t *counts[NMC_SCREEN_MAX_LANES];
} NmcScreenColumns;

/* The variable that meets them. Its samples are grouped by chunk, then by code. */
typedef struct {
    size_t n_cells;
    bool smooth;
    size_t skipped; /* the commonest code. It is not listed: its sums follow from the totals. */
    const uint32_t *counts;
    const double *values;   /* if smooth, its orthonormal functions: [n_cells][NMC_ROW_UNIT] */
    const uint32_t *starts; /* of each group in @samples: [chunk][n_cells + 1], and the end */
    const uint16_t *samples;
} NmcScreenRow;

/* What an edge's correlation adds to the objective. */
typedef enum {
    NMC_OBJECTIVE_SUM,
    NMC_OBJECTIVE_ABSOLUTE,
    NMC_OBJECTIVE_SQUARED,
} NmcObjective;

/* What multiplies an edge's term in the field. Each objective is the correlation times this. */
static inline double nmc_objective_slope(NmcObjective objective, double correlation)
{
    return objective == NMC_OBJECTIVE_SUM       ? 1
           : objective == NMC_OBJECTIVE_SQUARED ? correlation
                                                : __builtin_copysign(1, correlation);
}

/* One of a variable's edges, as the solver's sweep needs it. */
typedef struct {
    const double *block; /* [dim][the variable's stride] */
    size_t offset;       /* of the neighbour's coefficients */
    double weight;
    uint32_t dim;
    uint32_t node;
} NmcNeighbour;

typedef struct {
    const char *name;

    /* c[r][…] = Σₖ a[r·a_row + k·a_step] · b[k][…], for rows of @width. */
    void (*multiply)(double *c, const double *a, size_t a_row, size_t a_step, const double *b,
                     size_t rows, size_t depth, size_t width);
    double (*dot)(const double *x, const double *y, size_t n);
    double (*dot_ranks)(const int32_t *x, const int32_t *y, size_t n);
    void (*add_scaled)(double *y, double scale, const double *x, size_t n);
    /* Squares the positive semidefinite @matrix until it has rank one, using @spare of the same
     * size. Returns a row that is then its leading eigenvector, of any length; NULL for zero. */
    const double *(*leading_vector)(double *matrix, double *spare, size_t dim);
    /* field = Σ weight · slope · blockᵀ · the neighbour's coefficients, where the slope is that of
     * @objective at the edge's correlation with @own. @field has room for 2 * @stride. */
    void (*pull)(double *field, size_t stride, const NmcNeighbour *neighbours, size_t degree,
                 const double *coefficients, NmcObjective objective, const double *own);

    /* values[r] = table[r][…] · coefficients[…], for rows of @stride. */
    void (*evaluate)(double *values, const double *table, const double *coefficients, size_t rows,
                     size_t stride);
    /* samples[s] += values[codes[s]]. */
    void (*add_coded)(double *samples, const double *values, size_t n_values, const uint8_t *codes,
                      size_t n);
    /* field[…] = Σₛ samples[s] · table[codes[s]][…]. The code @rows adds nothing. */
    void (*project)(double *field, const double *table, size_t rows, size_t stride,
                    const double *samples, const uint8_t *codes, size_t n);

    /* The offset of each separator, then @length; returns their number. It gives up past @most,
     * and @ends has room for 72 more. */
    size_t (*find_fields)(int32_t *ends, size_t most, const char *text, size_t length,
                          char separator);
    /* Reads @n fields, given ends[-1] too. Returns how many it left, and lists those in @others. */
    size_t (*read_decimals)(double *cells, uint32_t *others, const char *text, const int32_t *ends,
                            size_t n, char decimal);

    const NmcPairKernels *pairs;
    const struct NmcColumnKernels *columns; /* column-kernels.h */

    /* The screen. A panel is up to @lanes columns, packed; a table is one row's sums over it. */
    size_t lanes;
    size_t (*panel_size)(const NmcScreenColumns *columns);
    size_t (*table_size)(const NmcScreenColumns *columns, size_t row_cells);
    void (*pack)(void *panel, const NmcScreenColumns *columns);
    /* Chunk 0 starts @table, and the others add to it. */
    void (*count)(void *table, const void *panel, const NmcScreenRow *row, size_t chunk);
    /* For each lane, a number that the pair's squared test statistic does not exceed. */
    void (*bound)(float *scores, void *table, const void *panel, const NmcScreenRow *row);
} NmcKernels;

extern const NmcKernels nmc_kernels_portable;
extern const NmcKernels nmc_kernels_avx2;
extern const NmcKernels nmc_kernels_avx512;
