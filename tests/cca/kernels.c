#include "cca/study.h"
#include "core/memory.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define STRIDE 64
#define COLUMNS 21

static void test_moments(gconstpointer data)
{
    const NmcColumnKernels *kernels = data;
    for (gsize n = 3; n < 70; n += 11) {
        double values[70];
        double doubles[70];
        float floats[70];
        for (gsize i = 0; i < n; i++)
            values[i] = i == 0 ? NAN : 1e9 + (double)i;
        const NmcMoments moments = kernels->moments(values, n);
        assert_near(moments.count, n - 1, 1e-12);
        assert_near(moments.mean, 1e9 + n / 2.0, 1e-6);
        assert_near(moments.variance, n * (n - 2) / 12.0, 1e-9);
        kernels->to_doubles(doubles, values, n, 1e9, 2);
        kernels->to_floats(floats, values, n, 1e9, 2);
        for (gsize i = 0; i < n; i++)
            g_assert_true(doubles[i] == 2.0 * i && floats[i] == doubles[i]);
        const NmcExcess excess = kernels->excess(doubles, NULL, n, 2.0 * n - 5);
        g_assert_true(excess.sum == 4 && excess.squares == 10 && excess.slope == 2);
        g_assert_cmpfloat(excess.largest, ==, 2.0 * n - 2);
        g_assert_cmpfloat(kernels->excess(doubles, doubles, n, 2.0 * n - 3).square_slope, ==,
                          pow(2.0 * n - 2, 2));
    }
}

static void check_products(const NmcColumnKernels *kernels, const Study *study, NmcColumns columns,
                           double tolerance)
{
    static const guint32 list[] = {20, 0, 3, 4, 5, 7, 8, 11, 13, 17, 19};
    g_autofree float *t = nmc_memory_aligned(STRIDE, sizeof(float));
    g_autofree float *sum = nmc_memory_aligned(STRIDE, sizeof(float));
    kernels->to_floats(t, study->cells[1], STRIDE, 0, 0.1);
    double products[COLUMNS] = {0};
    kernels->dots(products, columns, list, G_N_ELEMENTS(list), t);
    kernels->combine(sum, columns, list, G_N_ELEMENTS(list), products);
    for (gsize i = 0; i < G_N_ELEMENTS(list); i++)
        assert_near(products[list[i]],
                    0.1 * dot(study->cells[0] + (gsize)list[i] * STRIDE, study->cells[1], STRIDE),
                    tolerance);
    for (gsize s = 0; s < STRIDE; s++) {
        double wanted = 0;
        for (gsize j = 0; j < COLUMNS; j++)
            wanted += products[j] * study->cells[0][j * STRIDE + s];
        assert_near(sum[s], wanted, 3 * tolerance);
    }
}

static void test_products(gconstpointer data)
{
    const NmcColumnKernels *kernels = data;
    g_auto(Study) study = study_new(1, STRIDE, COLUMNS, 1, 0, 0);
    g_autofree float *cells = nmc_memory_aligned(COLUMNS, STRIDE * sizeof(float));
    g_autofree float *packed = nmc_memory_aligned(COLUMNS, STRIDE / 2 * sizeof(float));
    for (gsize j = 0; j < COLUMNS; j++) {
        kernels->to_floats(cells + j * STRIDE, study.cells[0] + j * STRIDE, STRIDE, 0, 1);
        kernels->pack(packed + j * STRIDE / 2, cells + j * STRIDE, STRIDE);
    }
    check_products(kernels, &study, (NmcColumns){cells, STRIDE, false}, 1e-6);
    check_products(kernels, &study, (NmcColumns){packed, STRIDE, true}, 1e-2);
}

static void test_cells(gconstpointer data)
{
    const NmcColumnKernels *kernels = data;
    static const guint8 codes[] = {1, 0, 1};
    g_autofree double *samples = nmc_memory_aligned(3, NMC_ROW_UNIT * sizeof(double));
    g_autofree double *cells = nmc_memory_aligned(2, NMC_ROW_UNIT * sizeof(double));
    for (int i = 0; i < 3 * NMC_ROW_UNIT; i++)
        samples[i] = i;
    kernels->tally(cells, codes, samples, 3);
    kernels->spread(samples, codes, cells, 3);
    for (int lane = 0; lane < NMC_ROW_UNIT; lane++) {
        g_assert_cmpfloat(samples[lane], ==, 3 * lane + 2 * NMC_ROW_UNIT);
        g_assert_cmpfloat(samples[NMC_ROW_UNIT + lane], ==, 2 * (lane + NMC_ROW_UNIT));
    }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"moments", "products", "cells"};
    static const GTestDataFunc tests[] = {test_moments, test_products, test_cells};
    start_tests(&argc, &argv);
    for (const NmcKernels *const *level = nmc_kernels_list(); *level; level++) {
        for (gsize i = 0; i < G_N_ELEMENTS(tests); i++) {
            g_autofree char *path = g_strdup_printf("/columns/%s/%s", (*level)->name, names[i]);
            g_test_add_data_func(path, (*level)->columns, tests[i]);
        }
    }
    return g_test_run();
}
