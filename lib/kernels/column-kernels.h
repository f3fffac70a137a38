/* Loops over whole columns of samples, for canonical correlation. columns.h defines them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Columns of floats are padded with zeros to a multiple of this, and aligned to 64 bytes. */
#define NMC_COLUMN_UNIT 16

static inline size_t nmc_column_stride(size_t n)
{
    return (n + NMC_COLUMN_UNIT - 1) / NMC_COLUMN_UNIT * NMC_COLUMN_UNIT;
}

/* A matrix by columns. A packed column keeps the upper 16 bits of each float, about two digits, and
 * takes half the room: a word holds one value of its first half, above one of its second. */
typedef struct {
    float *cells;
    size_t stride; /* values in a column; if packed, a multiple of twice the unit */
    bool packed;
} NmcColumns;

typedef struct {
    double count;
    double mean;
    double variance; /* exactly 0 if all are equal */
} NmcMoments;

/* Of e = scale · (|value| − threshold), over the values where it is positive. */
typedef struct {
    double sum;
    double squares;
    double slope;        /* Σ scale: how fast the sum falls with the threshold */
    double square_slope; /* Σ scale · e */
    double largest;      /* |value| */
} NmcExcess;

typedef struct NmcColumnKernels {
    /* Of the values that are not NaN. */
    NmcMoments (*moments)(const double *x, size_t n);
    /* out = (x − center) · scale, and 0 for NaN. */
    void (*to_doubles)(double *out, const double *x, size_t n, double center, double scale);
    void (*to_floats)(float *out, const double *x, size_t n, double center, double scale);
    /* @scales is NULL for ones. */
    NmcExcess (*excess)(const double *values, const double *scales, size_t n, double threshold);

    void (*pack)(float *out, const float *column, size_t stride);
    /* out[j] = column j · t, for each j in @list. Equal columns give equal sums. */
    void (*dots)(double *out, NmcColumns columns, const uint32_t *list, size_t count,
                 const float *t);
    /* out += Σ weights[j] · column j, over the j in @list. */
    void (*combine)(float *out, NmcColumns columns, const uint32_t *list, size_t count,
                    const double *weights);

    /* On rows of NMC_ROW_UNIT: cells[codes[s]] += samples[s], and samples[s] += cells[codes[s]]. */
    void (*tally)(double *cells, const uint8_t *codes, const double *samples, size_t n);
    void (*spread)(double *samples, const uint8_t *codes, const double *cells, size_t n);
} NmcColumnKernels;
