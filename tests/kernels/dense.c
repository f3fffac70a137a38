/* Each table of kernels that this processor can run is held to plain loops. */
#include "core/memory.h"
#include "kernels/dispatch.h"
#include "support/support.h"

static const gsize sizes[] = {1, 2, 3, 7, 8, 9, 15, 17, 33, 65};

static double *random_matrix(GRand *random, gsize rows, gsize columns)
{
    double *matrix = nmc_memory_aligned(rows * nmc_padded(columns), sizeof(double));
    for (gsize i = 0; i < rows * columns; i++)
        matrix[i / columns * nmc_padded(columns) + i % columns] = random_normal(random);
    return matrix;
}

static void test_multiply(gconstpointer data)
{
    const NmcKernels *kernels = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize trial = 0; trial < 100; trial++) {
        const gsize rows = sizes[trial % 10];
        const gsize depth = sizes[trial / 10];
        const gsize width = nmc_padded(sizes[trial * 7 % 10]);
        g_autofree double *a = random_matrix(random, depth, rows);
        g_autofree double *b = random_matrix(random, depth, width);
        g_autofree double *c = random_matrix(random, rows, width);
        kernels->multiply(c, a, 1, nmc_padded(rows), b, rows, depth, width);
        for (gsize i = 0; i < rows * width; i++) {
            double sum = 0;
            for (gsize k = 0; k < depth; k++)
                sum += a[k * nmc_padded(rows) + i / width] * b[k * width + i % width];
            assert_near(c[i], sum, 1e-12);
        }
    }
}

static void test_vectors(gconstpointer data)
{
    const NmcKernels *kernels = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (gsize n = 1; n < 100; n++) {
        g_autofree double *x = random_matrix(random, 1, n + 1);
        g_autofree double *y = random_matrix(random, 1, n + 1);
        g_autofree double *z = g_memdup2(y, (n + 1) * sizeof *y);
        g_autofree gint32 *ranks = g_new(gint32, n + 1);
        double dot = 0;
        double rank_dot = 0;
        ranks[0] = -7;
        kernels->add_scaled(z + 1, -2, x + 1, n);
        for (gsize i = 1; i <= n; i++) {
            ranks[i] = g_rand_int_range(random, -300000, 300000);
            dot += x[i] * y[i];
            rank_dot += (double)ranks[i - 1] * ranks[i];
            assert_near(z[i], y[i] - 2 * x[i], 1e-14);
        }
        assert_near(kernels->dot(x + 1, y + 1, n), dot, 1e-12);
        g_assert_cmpfloat(kernels->dot_ranks(ranks, ranks + 1, n), ==, rank_dot);
    }
}

static void test_pull(gconstpointer data)
{
    const NmcKernels *kernels = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (gsize trial = 0; trial < 300; trial++) {
        const gsize dim = sizes[trial % 10];
        const gsize other = sizes[trial / 10 % 10];
        const gsize stride = nmc_padded(dim);
        g_autofree double *blocks = random_matrix(random, 2 * other, dim);
        g_autofree double *coefficients = random_matrix(random, 1, 2 * other);
        g_autofree double *own = random_matrix(random, 1, dim);
        g_autofree double *field = random_matrix(random, 2, stride);
        const NmcNeighbour neighbours[] = {{blocks, 0, 0.5, other, 0},
                                           {blocks + other * stride, other, 2, other, 1}};
        kernels->pull(field, stride, neighbours, 2, coefficients, (NmcObjective)(trial / 100), own);
        for (const NmcNeighbour *next = neighbours; next < neighbours + 2; next++) {
            double term[72] = {0};
            double agreement = 0;
            for (gsize i = 0; i < other * stride; i++)
                term[i % stride] += coefficients[next->offset + i / stride] * next->block[i];
            for (gsize k = 0; k < stride; k++)
                agreement += own[k] * term[k];
            const double slopes[] = {1, agreement < 0 ? -1 : 1, agreement};
            for (gsize k = 0; k < stride; k++)
                field[k] -= slopes[trial / 100] * next->weight * term[k];
        }
        for (gsize k = 0; k < stride; k++)
            assert_near(field[k], 0, 1e-9);
    }
}

static void test_cells(gconstpointer data)
{
    const NmcKernels *kernels = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (gsize trial = 0; trial < 255; trial++) {
        const gsize rows = trial + 1;
        const gsize dim = sizes[trial % 10];
        const gsize stride = nmc_padded(dim);
        const gsize n = 1 + trial * 7 % 101;
        g_autofree double *table = random_matrix(random, rows, dim);
        g_autofree double *coefficients = random_matrix(random, 1, dim);
        g_autofree double *before = random_matrix(random, 1, n);
        g_autofree double *samples = g_memdup2(before, n * sizeof(double));
        g_autofree double *values = g_new0(double, rows + 1);
        guint8 codes[101];
        double field[72];
        for (gsize s = 0; s < n; s++)
            codes[s] = g_rand_int_range(random, 0, (int)rows + 1);
        kernels->project(field, table, rows, stride, samples, codes, n);
        kernels->evaluate(values, table, coefficients, rows, stride);
        kernels->add_coded(samples, values, rows + 1, codes, n);
        for (gsize s = 0; s < n; s++) {
            for (gsize k = 0; k < dim && codes[s] < rows; k++) {
                field[k] -= before[s] * table[codes[s] * stride + k];
                samples[s] -= coefficients[k] * table[codes[s] * stride + k];
            }
            assert_near(samples[s], before[s], 1e-10);
        }
        for (gsize k = 0; k < stride; k++)
            assert_near(field[k], 0, 1e-10);
    }
}

/* I + 3vvᵀ has v as its leading eigenvector. */
static void test_leading_vector(gconstpointer data)
{
    const NmcKernels *kernels = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (gsize trial = 0; trial < G_N_ELEMENTS(sizes); trial++) {
        const gsize dim = sizes[trial];
        g_autofree double *v = random_matrix(random, 1, dim);
        g_autofree double *matrix = nmc_memory_aligned(dim * nmc_padded(dim), sizeof(double));
        g_autofree double *spare = random_matrix(random, dim, dim);
        g_assert_null(kernels->leading_vector(matrix, spare, dim));
        for (gsize i = 0; i < dim * dim; i++)
            matrix[i / dim * nmc_padded(dim) + i % dim] =
                (i / dim == i % dim) + 3 * v[i / dim] * v[i % dim];
        const double *found = kernels->leading_vector(matrix, spare, dim);
        assert_near(fabs(kernels->dot(found, v, dim)),
                    sqrt(kernels->dot(found, found, dim) * kernels->dot(v, v, dim)), 1e-12);
    }
}

static void test_mask(void)
{
    if (g_test_subprocess()) {
        g_setenv("NMC_SIMD", "portable", TRUE);
        g_assert_true(nmc_kernels() == &nmc_kernels_portable);
        g_setenv("NMC_SIMD", "sse9", TRUE);
        GError *error = NULL;
        g_assert_false(nmc_kernels_check(&error));
        assert_error_names(&error, "sse9");
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_passed();
}

static void add(const NmcKernels *kernels, const char *name, GTestDataFunc test)
{
    g_autofree char *path = g_strdup_printf("/dense/%s/%s", kernels->name, name);
    g_test_add_data_func(path, kernels, test);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const NmcKernels *const *kernels = nmc_kernels_list(); *kernels; kernels++) {
        add(*kernels, "multiply", test_multiply);
        add(*kernels, "vectors", test_vectors);
        add(*kernels, "pull", test_pull);
        add(*kernels, "cells", test_cells);
        add(*kernels, "leading-vector", test_leading_vector);
    }
    g_test_add_func("/dense/mask", test_mask);
    return g_test_run();
}
