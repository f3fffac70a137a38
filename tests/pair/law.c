#include <lapacke.h>

#include "core/memory.h"
#include "correlation/pair/law.h"
#include "correlation/pair/singular.h"
#include "kernels/kernels.h"
#include "support/support.h"

static void test_chi_square_laws(void)
{
    for (int step = 1; step < 150; step++) {
        const double square = 0.05 * step * step;
        assert_near(nmc_law_log_p(nmc_law_get(1, 1), square), log(erfc(sqrt(square / 2))), 0.01);
        assert_near(nmc_law_log_p(nmc_law_get(2, 1), square), -square / 2, 0.01);
        assert_near(nmc_law_log_p(nmc_law_get(1, 4), square), log1p(square / 2) - square / 2, 0.02);
    }
}

/* For 2 × 2, P(σ₁ > s) = exp(−s²) + s·√(π/2)·exp(−s²/2)·erf(s/√2). */
static void test_two_by_two(void)
{
    for (int step = 1; step < 50; step++) {
        const double s = 0.5 * step;
        const double scaled = exp(-s * s / 2) + s * sqrt(G_PI / 2) * erf(s / G_SQRT2);
        assert_near(nmc_law_log_p(nmc_law_get(2, 2), s * s), log(scaled) - s * s / 2, 0.04);
    }
}

/* Σwₖ²gₖ² has the tail of its first term, times Π(1 − wₖ²)^−½ over the others. */
static void test_weighted_far_tail(void)
{
    double log_factor = 0;
    for (gsize k = 1; k < NMC_TEST_DIM; k++)
        log_factor -= log(1 - nmc_test_weights[k] * nmc_test_weights[k]) / 2;
    for (int s = 10; s <= 20; s += 5)
        assert_near(nmc_law_log_p(nmc_law_get(NMC_SHAPE_SMOOTH, 1), s * s),
                    log(erfc(s / G_SQRT2)) + log_factor, 0.25);
}

static double weight(gsize shape, gsize k)
{
    return shape == NMC_SHAPE_SMOOTH ? nmc_test_weights[k] : 1;
}

static void test_against_simulation(void)
{
    static const gsize shapes[][2] = {{0, 0}, {0, 2}, {0, 11}, {3, 4}, {9, 9}, {20, 6}};
    const int n_draws = 8000;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        const gsize rows = shapes[i][0] ? shapes[i][0] : NMC_TEST_DIM;
        const gsize columns = shapes[i][1] ? shapes[i][1] : NMC_TEST_DIM;
        double below_half = 0;
        double below_twentieth = 0;
        for (int draw = 0; draw < n_draws; draw++) {
            double matrix[200];
            double values[20];
            for (gsize e = 0; e < rows * columns; e++)
                matrix[e] = random_normal(random) * weight(shapes[i][0], e % rows) *
                            weight(shapes[i][1], e / rows);
            LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', (int)rows, (int)columns, matrix, (int)rows,
                           values, NULL, 1, NULL, 1);
            const double log_p =
                nmc_law_log_p(nmc_law_get(shapes[i][0], shapes[i][1]), values[0] * values[0]);
            below_half += log_p < log(0.5);
            below_twentieth += log_p < log(0.05);
        }
        assert_near(below_half / n_draws, 0.5, 0.025);
        assert_near(below_twentieth / n_draws, 0.05, 0.009);
    }
}

/* The screen's bound on the statistic is a bound on p only if this holds. */
static void test_never_rises(void)
{
    static const gsize shapes[][2] = {{0, 0}, {0, 1}, {0, 254}, {1, 254}, {31, 31}, {200, 254}};
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        double previous = 0;
        for (int step = 0; step < 3000; step++) {
            const double log_p =
                nmc_law_log_p(nmc_law_get(shapes[i][0], shapes[i][1]), expm1(step / 150.0));
            g_assert_true(isfinite(log_p) && log_p <= previous);
            previous = log_p;
        }
        g_assert_cmpfloat(previous, <, -1e8);
    }
}

static void test_singular_value_matches_lapack(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (gsize columns = 1; columns < 70; columns += 1 + columns / 8) {
        const gsize rows = columns + columns % 3;
        const gsize stride = nmc_padded(columns);
        g_autofree double *matrix = nmc_memory_aligned(rows * stride, sizeof(double));
        g_autofree double *scratch =
            nmc_memory_aligned(nmc_singular_scratch(columns), sizeof(double));
        for (gsize e = 0; e < rows * columns; e++)
            matrix[e / columns * stride + e % columns] = random_normal(random);
        double left[80];
        double right[80];
        double values[80];
        const double found = nmc_singular_top(matrix, rows, columns, left, right, scratch);
        LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', (int)columns, (int)rows, matrix, (int)stride, values,
                       NULL, 1, NULL, 1);
        assert_near(found, values[0], 1e-12);
    }
}

/* Groups of levels that match exactly give many singular values of 1. */
static void test_repeated_singular_values(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 300; trial++) {
        const int dim = 5 + trial % 80;
        const int stride = (int)nmc_padded(dim);
        g_autofree double *matrix = nmc_memory_aligned((gsize)dim * stride, sizeof(double));
        g_autofree double *scratch = nmc_memory_aligned(nmc_singular_scratch(dim), sizeof(double));
        double left[90];
        double right[90];
        for (int e = 0; e < dim * dim; e++)
            matrix[e / dim * stride + e % dim] = random_normal(random);
        LAPACKE_dgeqrf(LAPACK_COL_MAJOR, dim, dim, matrix, stride, left);
        LAPACKE_dorgqr(LAPACK_COL_MAJOR, dim, dim, dim, matrix, stride, left);
        for (int e = (2 + trial % dim) * stride; e < dim * stride; e++)
            matrix[e] *= 0.5;
        assert_near(nmc_singular_top(matrix, dim, dim, left, right, scratch), 1, 1e-12);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/law/chi-square-laws", test_chi_square_laws);
    g_test_add_func("/law/two-by-two", test_two_by_two);
    g_test_add_func("/law/weighted-far-tail", test_weighted_far_tail);
    g_test_add_func("/law/against-simulation", test_against_simulation);
    g_test_add_func("/law/never-rises", test_never_rises);
    g_test_add_func("/singular/matches-lapack", test_singular_value_matches_lapack);
    g_test_add_func("/singular/repeated-values", test_repeated_singular_values);
    return g_test_run();
}
