#include "data/subset.h"
#include "support/support.h"

static NmcResult *resample(NmcTable *table, GType method, const char *option, int count,
                           int threads)
{
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcResult) result =
        method == nmc_pairs_get_type()
            ? run_operation(method, basis, NULL, "fdr", 1.0, "top", 40, NULL)
            : run_operation(method, basis, NULL, "edges", 40, NULL);
    return run_operation(nmc_resample_get_type(), result, basis, option, count, "threads", threads,
                         NULL);
}

static void test_passes_through(void)
{
    g_autoptr(NmcTable) table = random_table(1, 8, 5, DATA_CONTINUOUS, 0);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcResult) result = run_operation(nmc_pairs_get_type(), basis, NULL, NULL);
    g_autoptr(NmcResult) same = run_operation(nmc_resample_get_type(), result, basis, NULL);
    g_assert_true(same == result);
    g_autoptr(NmcResult) empty =
        run_operation(nmc_resample_get_type(), result, basis, "permutations", 9, "stability", 9,
                      "subsample", 0.8, NULL);
    g_autofree char *text = format_as(empty, "csv");
    g_assert_cmpstr(text, ==, "source,target,mc,spearman,n,p,q,permutation_p,stability\n");

    GError *error = NULL;
    g_assert_null(
        try_operation(&error, nmc_resample_get_type(), result, basis, "stability", 9, NULL));
    assert_error_names(&error, "4 of the 8 samples");
    g_assert_null(
        try_operation(&error, nmc_resample_get_type(), empty, basis, "permutations", 9, NULL));
    assert_error_names(&error, "already");
}

/* On the 12 shared rows, 5 of one variable's 6 ones meet the other's 6: Fisher's test gives 74/924.
 */
static void test_permutations_give_fishers_test(void)
{
    const double cells[2][15] = {{1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, NAN},
                                 {1, 1, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0, NAN, NAN, 0}};
    g_autoptr(NmcTable) table = table_of(cells[0], 15, 2);
    g_autoptr(NmcResult) result = resample(table, nmc_pairs_get_type(), "permutations", 40000, 0);
    assert_near(edge_column(result, "permutation_p")[0], 74.0 / 924, 0.005);
}

static void test_permutations_agree_with_p(void)
{
    g_autoptr(NmcTable) table = random_table(2, 200, 12, DATA_CONTINUOUS, 2);
    g_autoptr(NmcResult) result = resample(table, nmc_pairs_get_type(), "permutations", 9999, 0);
    g_assert_cmpfloat(edge_column(result, "permutation_p")[0], ==, 1e-4);
    for (gsize e = 0; e < count_edges(result); e++) {
        const double p = edge_column(result, "p")[e];
        assert_near(edge_column(result, "permutation_p")[e], p, 2e-4 + 0.05 * sqrt(p));
    }
}

/* Ten of the 40 edges are real. */
static void test_stability_tells_real_edges(void)
{
    g_autoptr(NmcTable) table = run_operation(nmc_test_src_get_type(), NULL, NULL, "variables", 80,
                                              "samples", 300, "pairs", 10, "noise", 0.2, NULL);
    const GType methods[] = {nmc_pairs_get_type(), nmc_relevance_get_type()};
    for (gsize i = 0; i < G_N_ELEMENTS(methods); i++) {
        g_autoptr(NmcResult) result = resample(table, methods[i], "stability", 10, 0);
        const double *stability = edge_column(result, "stability");
        double sums[2] = {0};
        for (gsize e = 0; e < 40; e++)
            sums[e >= 10] += stability[e];
        g_assert_cmpfloat(sums[0] / 10, >, 0.95);
        g_assert_cmpfloat(sums[1] / 30, <, 0.3);
        g_assert_true(i == 0 || nmc_result_find(result, "network") == NMC_VALUE(edges_of(result)));
    }
}

static void test_row_order_and_threads(void)
{
    static const char *const options[][2] = {{"permutations", "permutation_p"},
                                             {"stability", "stability"}};
    g_autoptr(NmcTable) table = random_table(3, 120, 30, DATA_MIXED, 1);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 i = 0; i < 120; i++)
        g_array_append_vals(rows, &(guint32){i * 7 % 120}, 1);
    g_autoptr(NmcTable) shuffled = nmc_table_subset(table, rows, NULL, NULL);
    for (gsize i = 0; i < 2; i++) {
        const int count = i == 0 ? 300 : 8;
        g_autoptr(NmcResult) first = resample(table, nmc_pairs_get_type(), options[i][0], count, 1);
        g_autoptr(NmcResult) second =
            resample(shuffled, nmc_pairs_get_type(), options[i][0], count, 3);
        g_assert_cmpmem(edge_column(first, options[i][1]), 40 * sizeof(double),
                        edge_column(second, options[i][1]), 40 * sizeof(double));
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/resample/passes-through", test_passes_through);
    g_test_add_func("/resample/permutations-give-fishers-test",
                    test_permutations_give_fishers_test);
    g_test_add_func("/resample/permutations-agree-with-p", test_permutations_agree_with_p);
    g_test_add_func("/resample/stability-tells-real-edges", test_stability_tells_real_edges);
    g_test_add_func("/resample/row-order-and-threads", test_row_order_and_threads);
    return g_test_run();
}
