/* Makes the smooth test functions orthonormal on a set of rows, for one pair in each lane.
 * Part of kernels.c. */
#pragma once

#include "kernels/kernels.h"
#include "kernels/vector.h"

typedef struct {
    Floats means[NMC_TEST_DIM];
    Floats lower[NMC_TEST_DIM][NMC_TEST_DIM]; /* the Cholesky factor, with its diagonal inverted */
    I32s unsure; /* lanes whose functions are too nearly dependent for single precision */
} Whitening;

/* @counts: the rows in each test cell. */
static void whitening_init(Whitening *restrict w, const Floats *restrict counts, Floats total)
{
    const Floats share = 1 / total;
    UNROLL
    for (size_t k = 0; k < NMC_TEST_DIM; k++) {
        Floats sum = {0};
        UNROLL
        for (size_t c = 0; c < NMC_TEST_CELLS; c++)
            sum += counts[c] * (float)nmc_test_functions[k][c];
        w->means[k] = sum * share;
    }

    Floats moments[NMC_TEST_DIM][NMC_TEST_DIM] = {0};
    UNROLL
    for (size_t c = 0; c < NMC_TEST_CELLS; c++) {
        Floats centred[NMC_TEST_DIM];
        UNROLL
        for (size_t k = 0; k < NMC_TEST_DIM; k++) {
            centred[k] = (float)nmc_test_functions[k][c] - w->means[k];
            const Floats weighted = centred[k] * counts[c];
            UNROLL
            for (size_t l = 0; l <= k; l++)
                moments[k][l] += weighted * centred[l];
        }
    }

    w->unsure = (I32s){0};
    UNROLL
    for (size_t k = 0; k < NMC_TEST_DIM; k++) {
        UNROLL
        for (size_t l = 0; l <= k; l++) {
            Floats rest = moments[k][l];
            UNROLL
            for (size_t j = 0; j < l; j++)
                rest -= w->lower[k][j] * w->lower[l][j];
            if (l == k)
                w->unsure |= ~(rest > 0.01F * moments[k][k] + 1e-3F);
            w->lower[k][l] = l == k ? 1 / floats_sqrt(rest) : rest * w->lower[l][l];
        }
    }
}

/* Turns sums of the raw functions into sums of the orthonormal ones, times their weights. */
INLINE void whiten(const Whitening *w, Floats *sums, size_t step)
{
    Floats white[NMC_TEST_DIM];
    UNROLL
    for (size_t k = 0; k < NMC_TEST_DIM; k++) {
        Floats rest = sums[k * step];
        UNROLL
        for (size_t l = 0; l < k; l++)
            rest -= w->lower[k][l] * white[l];
        white[k] = rest * w->lower[k][k];
        sums[k * step] = white[k] * (float)nmc_test_weights[k];
    }
}
