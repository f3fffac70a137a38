#include "core/sort.h"
#include "support/support.h"

static double draw(GRand *random, int kind)
{
    static const double specials[] = {0.0, -0.0, INFINITY, -INFINITY, 1e-310, -1e308};
    switch (kind) {
    case 0:
        return random_normal(random);
    case 1:
        return g_rand_int_range(random, -2, 3);
    case 2: /* differences in the last bits only, beside outliers */
        return g_rand_int_range(random, 0, 50) ? 1 + g_rand_int_range(random, 0, 999) * 0x1p-52
                                               : specials[g_rand_int_range(random, 0, 6)];
    default:
        return ldexp(random_normal(random), g_rand_int_range(random, -1000, 1000));
    }
}

static void test_sorted_and_stable(void)
{
    static const gsize sizes[] = {0, 1, 2, 24, 25, 1000, 4096, 4097, 20000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize trial = 0; trial < 4 * G_N_ELEMENTS(sizes); trial++) {
        const gsize n = sizes[trial / 4];
        g_autofree double *values = g_new(double, n + 1);
        g_autofree guint64 *keys = g_new(guint64, n + 1);
        g_autofree guint64 *scratch = g_new(guint64, 2 * n);
        g_autofree guint32 *order = g_new(guint32, n + 1);
        for (gsize i = 0; i < n; i++) {
            values[i] = draw(random, (int)trial % 4);
            keys[i] = nmc_sort_key(values[i]);
            order[i] = i;
        }
        nmc_sort_indices(order, n, keys, scratch);
        for (gsize i = 1; i < n; i++)
            g_assert_true(values[order[i - 1]] < values[order[i]] ||
                          (values[order[i - 1]] == values[order[i]] && order[i - 1] < order[i]));
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/sort/sorted-and-stable", test_sorted_and_stable);
    return g_test_run();
}
