/* The level of the test on independent variables. */
#include "support/support.h"

typedef struct {
    const char *name;
    gsize n_samples;
    double zeros;
    double gaps;
    int n_values; /* 0 is continuous */
    gboolean bins;
    double least; /* share of the pairs with p below 0.05 */
} Case;

static const Case cases[] = {
    {"/calibration/twenty-samples", 20, 0, 0, 0, FALSE, 0.036},
    {"/calibration/sixty-samples", 60, 0, 0, 0, FALSE, 0.044},
    {"/calibration/two-thirds-zeros", 100, 0.65, 0, 0, FALSE, 0.025},
    {"/calibration/mostly-zeros", 100, 0.95, 0, 0, FALSE, 0.008},
    {"/calibration/few-values", 30, 0, 0, 4, FALSE, 0.035},
    {"/calibration/gaps", 80, 0, 0.3, 0, FALSE, 0.04},
    {"/calibration/gaps-in-bins", 200, 0, 0.3, 0, TRUE, 0.035},
    {"/calibration/twenty-samples-in-bins", 20, 0, 0, 0, TRUE, 0.01},
};

static NmcResult *test_pairs(NmcTable *table, gboolean bins)
{
    g_autoptr(NmcValue) basis =
        run_operation(nmc_discretize_get_type(), table, NULL, "basis", bins, NULL);
    return run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
}

static double share_below(NmcResult *result, double level)
{
    const double *p = edge_column(result, "p");
    const gsize n_edges = count_edges(result);
    gsize count = 0;
    while (count < n_edges && p[count] < level)
        count++;
    return (double)count / (double)n_edges;
}

static void test_level(gconstpointer data)
{
    const Case *kind = data;
    const gsize n_columns = 240;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *cells = g_malloc_n(kind->n_samples * n_columns, sizeof(double));
    for (gsize i = 0; i < kind->n_samples * n_columns; i++) {
        const double u = g_rand_double(random);
        cells[i] = g_rand_double(random) < kind->gaps    ? NAN
                   : g_rand_double(random) < kind->zeros ? 0
                   : kind->n_values > 0                  ? floor(u * kind->n_values)
                                                         : u;
    }
    g_autoptr(NmcTable) table = table_of(cells, kind->n_samples, n_columns);
    g_autoptr(NmcResult) result = test_pairs(table, kind->bins);
    g_assert_cmpfloat(share_below(result, 0.05), >, kind->least);
    g_assert_cmpfloat(share_below(result, 0.05), <, 0.06);
    g_assert_cmpfloat(share_below(result, 0.01), <, 0.0125);
    g_assert_cmpfloat(share_below(result, 0.001), <, 0.0016);
}

/* One common level and 40 rare ones make a table in which nearly every cell is empty. */
static void test_many_rare_levels(void)
{
    const gsize m = 8000;
    const gsize n_columns = 40;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree double *cells = g_malloc_n(m * n_columns, sizeof(double));
    for (gsize i = 0; i < m * n_columns; i++)
        cells[i] = g_rand_double(random) < 0.9 ? 0 : g_rand_int_range(random, 1, 41);
    g_autoptr(NmcTable) table = table_of(cells, m, n_columns);
    for (gsize j = 0; j < n_columns; j++)
        nmc_table_take_levels(table, j, nmc_table_generate_names("level", 41));
    g_autoptr(NmcResult) result = test_pairs(table, FALSE);
    g_assert_cmpfloat(share_below(result, 0.05), <, 0.06);
}

/* k rare values that all coincide have the chance 1/C(m, k). */
static void test_rare_coincidences(void)
{
    double cells[2][500] = {0};
    double chance = 1;
    for (int k = 1; k <= 6; k++) {
        cells[0][k] = cells[1][k] = 1;
        chance *= k / (501.0 - k);
        g_autoptr(NmcTable) table = table_of(cells[0], 500, 2);
        g_autoptr(NmcResult) result = test_pairs(table, FALSE);
        g_assert_cmpfloat(edge_column(result, "p")[0], >, 0.99 * chance);
        g_assert_cmpfloat(edge_column(result, "p")[0], <, pow(chance, 0.75));
    }
}

/* Otherwise nothing could be significant among thousands of variables. */
static void test_twenty_samples_reach_far(void)
{
    double cells[2][20];
    for (int s = 0; s < 20; s++)
        cells[0][s] = cells[1][s] = s;
    g_autoptr(NmcTable) table = table_of(cells[0], 20, 2);
    g_autoptr(NmcResult) result = test_pairs(table, FALSE);
    g_assert_cmpfloat(edge_column(result, "p")[0], <, 1e-9);
}

/* With small samples the bound that the screen relies on is at its tightest. */
static void test_screen_keeps_small_samples(void)
{
    for (guint32 trial = 0; trial < 2 * N_DATA_KINDS; trial++) {
        g_autoptr(NmcTable) table = random_table(trial, trial % 2 ? 20 : 45, 90, trial / 2, 8);
        g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
        g_autoptr(NmcResult) all = test_pairs(table, FALSE);
        for (int digits = 1; digits <= 5; digits += 2) {
            const double fdr = pow(10, -digits);
            g_autoptr(NmcResult) kept =
                run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", fdr, NULL);
            const gsize count = count_edges(kept);
            g_assert_cmpfloat(edge_column(all, "q")[count], >, fdr);
            g_assert_true(count == 0 ||
                          edge_column(all, "q")[count - 1] == edge_column(kept, "q")[count - 1]);
        }
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], test_level);
    g_test_add_func("/calibration/many-rare-levels", test_many_rare_levels);
    g_test_add_func("/calibration/rare-coincidences", test_rare_coincidences);
    g_test_add_func("/calibration/twenty-samples-reach-far", test_twenty_samples_reach_far);
    g_test_add_func("/calibration/screen-keeps-small-samples", test_screen_keeps_small_samples);
    return g_test_run();
}
