/* The screen's second half: from exact sums to an upper bound on each pair's squared statistic, in
 * single precision with one pair in each lane. Part of kernels.c. */
#pragma once

#include "kernels/count.h"

#define MAX_ENTRIES (NMC_SCREEN_MAX_CELLS * NMC_SCREEN_MAX_CELLS)
#define DEFAULT_BINS 10
#define AT_ONCE (VECTOR_BYTES == 64 ? 4 : 2) /* quarters whose sums fit in registers */

/* The trace and the sum of squares of M·Mᵀ, where M[i][k] = matrix[i·i_step + k·k_step]. The
 * product itself goes to @gram, if that is given. */
INLINE void gram_of(Floats *restrict gram, Floats *trace, Floats *squares,
                    const Floats *restrict matrix, size_t size, size_t i_step, size_t depth,
                    size_t k_step)
{
    Floats diagonal = {0};
    Floats below = {0};
    *trace = floats_of(1e-18F);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++) {
            Floats sum = {0};
#pragma GCC unroll 10
            for (size_t k = 0; k < depth; k++)
                sum += matrix[i * i_step + k * k_step] * matrix[j * i_step + k * k_step];
            if (gram)
                gram[i * size + j] = gram[j * size + i] = sum;
            if (j == i)
                *trace += sum;
            *(j == i ? &diagonal : &below) += sum * sum;
        }
    }
    *squares = diagonal + 2 * below;
}

/* An upper bound on σ₁² of @matrix, which is overwritten.
 *
 * The largest of r eigenvalues is at most their mean plus √(r − 1) standard deviations (Wolkowicz
 * and Styan 1980), and two traces give both. That grows loose with r, so a large Gram matrix is
 * squared first. */
INLINE Floats largest_square(Floats *matrix, size_t height, size_t width, size_t rank)
{
    const size_t size = height < width ? height : width;
    const size_t n_squarings = rank > 20 ? 2 : rank > DEFAULT_BINS ? 1 : 0;
    Floats gram[MAX_ENTRIES];
    Floats traces[3];
    Floats squares;
    if (height <= width)
        gram_of(n_squarings ? gram : NULL, traces, &squares, matrix, size, width, width, 1);
    else
        gram_of(n_squarings ? gram : NULL, traces, &squares, matrix, size, 1, height, width);
    for (size_t step = 0; step < n_squarings; step++) {
        const Floats scale = 1 / traces[step];
        for (size_t i = 0; i < size * size; i++)
            matrix[i] = gram[i] * scale;
        gram_of(gram, &traces[step + 1], &squares, matrix, size, size, size, 1);
    }

    const Floats mean = traces[n_squarings] * (1.0F / (float)rank);
    const Floats variance = squares * (1.0F / (float)rank) - mean * mean;
    Floats largest =
        mean + floats_sqrt(floats_select(variance > 0, variance, (Floats){0}) * (float)(rank - 1));
    for (size_t step = n_squarings; step > 0; step--)
        largest = floats_sqrt(largest) * traces[step - 1];
    return largest;
}

INLINE size_t rank_of(bool row_smooth, size_t row_cells, bool smooth, size_t n_cells)
{
    const size_t row_dim = row_smooth ? NMC_TEST_DIM : row_cells - 1;
    const size_t dim = smooth ? NMC_TEST_DIM : n_cells - 1;
    return row_dim < dim ? row_dim : dim;
}

/* The margin is far wider than rounding can use. No singular value exceeds 1, so that stands in
 * where the arithmetic is unsure or gave NaN. */
INLINE void store_scores(float *scores, Floats square, Floats n, I32s unsure)
{
    const Floats wider = 1.01F * square + 1e-7F;
    const Floats safe = floats_select((wider < 1) & ~unsure, wider, floats_of(1));
    const Floats fourth = (safe * safe) * (safe * safe);
    const Floats score =
        n * safe / (1 - (float)NMC_TEST_LIGHTNESS * safe - (float)NMC_TEST_STEEPNESS * fourth);
    memcpy(scores, &score, sizeof score);
}

INLINE Floats load_sum(const I32s *sums, size_t n_features, size_t code, size_t feature)
{
    return __builtin_convertvector(sums[(code * n_features + feature) * QUARTERS], Floats);
}

static void restore_skipped(I32s *table, const Panel *panel, const NmcScreenRow *row)
{
    const size_t step = panel->n_features * QUARTERS;
    const size_t n_codes = row->n_cells + panel->gaps;
    for (size_t k = 0; k < panel->n_features; k++) {
        I32s rest[QUARTERS];
        memcpy(rest, panel->totals[k], sizeof rest);
        for (size_t code = 0; code < n_codes; code++)
            for (size_t q = 0; q < QUARTERS; q++)
                rest[q] -= table[code * step + k * QUARTERS + q];
        memcpy(table + row->skipped * step + k * QUARTERS, rest, sizeof rest);
    }
}

/* matrix[quarter][function][feature] = the sums against a smooth row's weighted functions. The
 * totals stand in for the skipped cell, with every other cell's term measured from its own. */
INLINE void project_smooth_row(Floats *restrict matrix, I32s *table, const Panel *panel,
                               const NmcScreenRow *row, size_t width, size_t n_features)
{
    float terms[NMC_TEST_CELLS][NMC_ROW_UNIT];
    const double *base = row->values + row->skipped * NMC_ROW_UNIT;
    double weights[NMC_ROW_UNIT] = {0};
    memcpy(weights, nmc_test_weights, sizeof nmc_test_weights);
    for (size_t c = 0; c < NMC_TEST_CELLS; c++)
        for (size_t r = 0; r < NMC_ROW_UNIT; r++)
            terms[c][r] = (float)((row->values[c * NMC_ROW_UNIT + r] - base[r]) * weights[r]);
    for (size_t r = 0; r < NMC_ROW_UNIT; r++)
        terms[row->skipped][r] = (float)(base[r] * weights[r]);
    memcpy(table + row->skipped * n_features * QUARTERS, panel->totals,
           n_features * sizeof panel->totals[0]);

    for (size_t first = 0; first < width * QUARTERS; first += AT_ONCE) {
        Floats sums[AT_ONCE][NMC_TEST_DIM] = {0};
#pragma GCC unroll 2
        for (size_t c = 0; c < NMC_TEST_CELLS; c++) {
            UNROLL
            for (size_t i = 0; i < AT_ONCE; i++) {
                const Floats sum = load_sum(table + first + i, n_features, c, 0);
                UNROLL
                for (size_t r = 0; r < NMC_TEST_DIM; r++)
                    sums[i][r] += sum * terms[c][r];
            }
        }
        UNROLL
        for (size_t i = 0; i < AT_ONCE; i++) {
            UNROLL
            for (size_t r = 0; r < NMC_TEST_DIM; r++)
                matrix[((first + i) % QUARTERS * NMC_TEST_DIM + r) * width + first / QUARTERS] =
                    sums[i][r];
        }
    }
}

/* Finishes the pairs of one quarter, whose row's side is already in orthonormal functions. */
INLINE void bound_quarter(float *scores, Floats *matrix, const Panel *panel, size_t q,
                          size_t height, bool smooth, size_t width, size_t rank)
{
    for (size_t r = 0; r < height && smooth; r++)
        whiten(&panel->whitening[q], matrix + r * width, 1);
    store_scores(scores + q * FLOAT_LANES, largest_square(matrix, height, width, rank),
                 floats_of((float)panel->n_samples), panel->whitening[q].unsure);
}

/* A smooth row, and pairs that use every sample. */
INLINE void bound_smooth_row(float *scores, I32s *table, const Panel *panel,
                             const NmcScreenRow *row, bool smooth, size_t n_cells)
{
    const size_t width = smooth ? NMC_TEST_DIM : n_cells;
    Floats matrices[QUARTERS * NMC_TEST_DIM * NMC_SCREEN_MAX_CELLS];
    project_smooth_row(matrices, table, panel, row, width, features_of(smooth, n_cells));
    for (size_t q = 0; q < QUARTERS; q++) {
        Floats *matrix = matrices + q * NMC_TEST_DIM * width;
        for (size_t i = 0; i < NMC_TEST_DIM * width && !smooth; i++)
            matrix[i] *= panel->scales[q][i % width];
        bound_quarter(scores, matrix, panel, q, NMC_TEST_DIM, smooth, width,
                      rank_of(true, NMC_TEST_CELLS, smooth, n_cells));
    }
}

/* A row of levels, and pairs that use every sample. */
INLINE void bound_levels_row(float *scores, I32s *table, const Panel *panel,
                             const NmcScreenRow *row, size_t row_cells, bool smooth, size_t n_cells)
{
    const size_t width = smooth ? NMC_TEST_DIM : n_cells;
    float counts[NMC_SCREEN_MAX_CELLS];
    float scales[NMC_SCREEN_MAX_CELLS];
    for (size_t c = 0; c < row_cells; c++) {
        counts[c] = (float)(int32_t)row->counts[c];
        scales[c] = 1 / sqrtf(counts[c]);
    }
    restore_skipped(table, panel, row);
    for (size_t q = 0; q < QUARTERS; q++) {
        Floats matrix[MAX_ENTRIES];
        for (size_t r = 0; r < row_cells; r++) {
            for (size_t k = 0; k < width; k++) {
                const Floats sum = load_sum(table + q, features_of(smooth, n_cells), r, k);
                matrix[r * width + k] = (sum - counts[r] * panel->means[q][k]) * scales[r];
                if (!smooth)
                    matrix[r * width + k] *= panel->scales[q][k];
            }
        }
        bound_quarter(scores, matrix, panel, q, row_cells, smooth, width,
                      rank_of(false, row_cells, smooth, n_cells));
    }
}

/* Expresses one side of a centred table of counts in that side's orthonormal functions, for the
 * rows in @counts, and transposes it: from in[line][cell] to out[function][line]. Returns the
 * number of functions. */
INLINE size_t change_basis(Floats *restrict out, const Floats *restrict in, size_t n_lines,
                           bool smooth, size_t n_cells, const Floats *counts, Floats n,
                           I32s *unsure)
{
    if (!smooth) {
        for (size_t c = 0; c < n_cells; c++) {
            const Floats scale =
                floats_select(counts[c] > 0, 1 / floats_sqrt(counts[c]), (Floats){0});
            for (size_t line = 0; line < n_lines; line++)
                out[c * n_lines + line] = in[line * n_cells + c] * scale;
        }
        return n_cells;
    }
    Whitening whitening;
    whitening_init(&whitening, counts, n);
    *unsure |= whitening.unsure;
    for (size_t line = 0; line < n_lines; line++) {
        UNROLL
        for (size_t k = 0; k < NMC_TEST_DIM; k++) {
            Floats sum = {0};
            UNROLL
            for (size_t c = 0; c < NMC_TEST_CELLS; c++)
                sum += in[line * NMC_TEST_CELLS + c] * (float)nmc_test_functions[k][c];
            out[k * n_lines + line] = sum;
        }
        whiten(&whitening, out + line, n_lines);
    }
    return NMC_TEST_DIM;
}

/* Pairs with missing cells. The table counts the rows that each pair shares. */
INLINE void bound_shared(float *scores, const I32s *table, bool row_smooth, size_t row_cells,
                         bool smooth, size_t n_cells)
{
    for (size_t q = 0; q < QUARTERS; q++) {
        Floats matrix[MAX_ENTRIES];
        Floats turned[MAX_ENTRIES];
        Floats row_counts[NMC_SCREEN_MAX_CELLS];
        Floats counts[NMC_SCREEN_MAX_CELLS];
        Floats n = {0};
        for (size_t c = 0; c < n_cells; c++)
            counts[c] = (Floats){0};
        for (size_t r = 0; r < row_cells; r++) {
            Floats total = {0};
            for (size_t c = 0; c < n_cells; c++) {
                const Floats here = load_sum(table + q, features_of(false, n_cells), r, c);
                matrix[r * n_cells + c] = here;
                counts[c] += here;
                total += here;
            }
            row_counts[r] = total;
            n += total;
        }
        const Floats share = 1 / n;
        for (size_t r = 0; r < row_cells; r++)
            for (size_t c = 0; c < n_cells; c++)
                matrix[r * n_cells + c] -= row_counts[r] * share * counts[c];

        I32s unsure = {0};
        const size_t width =
            change_basis(turned, matrix, row_cells, smooth, n_cells, counts, n, &unsure);
        const size_t height =
            change_basis(matrix, turned, width, row_smooth, row_cells, row_counts, n, &unsure);
        const size_t rank = rank_of(row_smooth, row_cells, smooth, n_cells);
        store_scores(scores + q * FLOAT_LANES, largest_square(matrix, height, width, rank), n,
                     unsure);
    }
}

/* The default shapes get code of their own, with every size known. */
static void bound(float *scores, void *table, const void *packed, const NmcScreenRow *row)
{
    const Panel *panel = packed;
    const bool both_smooth = row->smooth && panel->smooth;
    if (panel->gaps)
        restore_skipped(table, panel, row);
    if (panel->gaps && both_smooth)
        bound_shared(scores, table, true, NMC_TEST_CELLS, true, NMC_TEST_CELLS);
    else if (panel->gaps)
        bound_shared(scores, table, row->smooth, row->n_cells, panel->smooth, panel->n_cells);
    else if (both_smooth)
        bound_smooth_row(scores, table, panel, row, true, NMC_TEST_CELLS);
    else if (row->smooth)
        bound_smooth_row(scores, table, panel, row, false, panel->n_cells);
    else if (row->n_cells == DEFAULT_BINS && panel->n_cells == DEFAULT_BINS)
        bound_levels_row(scores, table, panel, row, DEFAULT_BINS, false, DEFAULT_BINS);
    else
        bound_levels_row(scores, table, panel, row, row->n_cells, panel->smooth, panel->n_cells);
}
