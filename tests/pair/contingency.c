#include "support/support.h"

static NmcResult *analyse(const char *text, GError **error)
{
    g_autoptr(NmcTable) table = parse_table(text);
    return try_operation(error, nmc_contingency_get_type(), table, NULL, NULL);
}

static const double *column_of(NmcResult *result, const char *part, gsize column)
{
    return nmc_table_get_column(NMC_TABLE(nmc_result_find(result, part)), column);
}

/* For two by two it is the size of φ, from counts or probabilities, with or without totals. */
static void test_phi(void)
{
    static const char *const texts[] = {
        "x,a,b\nu,10,30\nv,40,20\n",
        "x,a,none,b,Total\nu,10,0,30,40\nw,0,0,0,0\nv,40,0,20,60\nGrand total,50,0,50,100\n",
        "x,a,b\nu,0.1,0.3\nv,0.4,0.2\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(NmcResult) result = analyse(texts[i], NULL);
        assert_near(number_fact(result, "mc"), 1000 / sqrt(40.0 * 60 * 50 * 50), 1e-14);
        g_autoptr(GVariant) p = nmc_value_lookup_fact(NMC_VALUE(result), "p");
        g_assert_true((p == NULL) == (i == 2));
        if (p)
            assert_near(number_fact(result, "chi_square"), 50 / 3.0, 1e-12);
    }
}

/* P(x, y) = P(x)·P(y)·(1 + Σ ρₖ·fₖ(x)·gₖ(y)), and the cases give the same mc and p. */
static void test_reconstruction_and_cases(void)
{
    enum {
        M = 600,
        ROWS = 6,
        COLUMNS = 4
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double cases[2][M];
    double counts[COLUMNS][ROWS] = {0};
    double margins[2][ROWS] = {0};
    for (int s = 0; s < M; s++) {
        const int x = g_rand_int_range(random, 0, ROWS);
        const int y = (x + g_rand_int_range(random, 0, 7)) % COLUMNS;
        cases[0][s] = x;
        cases[1][s] = y;
        counts[y][x]++;
        margins[0][x]++;
        margins[1][y]++;
    }
    g_autoptr(NmcTable) table = table_of(counts[0], ROWS, COLUMNS);
    g_autoptr(NmcResult) result = run_operation(nmc_contingency_get_type(), table, NULL, NULL);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const int x = i / COLUMNS;
        const int y = i % COLUMNS;
        double ratio = 1;
        for (gsize k = 0; k < COLUMNS - 1; k++)
            ratio += column_of(result, "components", 0)[k] * column_of(result, "row_scores", k)[x] *
                     column_of(result, "column_scores", k)[y];
        assert_near(margins[0][x] * margins[1][y] / M * ratio, counts[y][x], 1e-10);
    }

    g_autoptr(NmcTable) listed = table_of(cases[0], M, 2);
    g_autoptr(NmcValue) basis =
        run_operation(nmc_discretize_get_type(), listed, NULL, "basis", 1, NULL);
    g_autoptr(NmcResult) pairs = run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
    assert_near(number_fact(result, "mc"), edge_column(pairs, "mc")[0], 1e-12);
    assert_near(log(number_fact(result, "p")), log(edge_column(pairs, "p")[0]), 1e-6);
}

/* Scores stay centred where a correlation equals that of the constants, or is 0. */
static void test_extremes(void)
{
    g_autoptr(NmcResult) result = analyse("x,a,b,c\nu,8,0,0\nv,0,2,2\nw,0,2,2\n", NULL);
    assert_near(column_of(result, "components", 0)[0], 1, 1e-14);
    g_assert_cmpfloat(column_of(result, "components", 0)[1], ==, 0);
    for (gsize k = 0; k < 2; k++) {
        const double *scores = column_of(result, "row_scores", k);
        assert_near(2 * scores[0] + scores[1] + scores[2], 0, 1e-12);
        g_assert_cmpfloat(scores[k], >, 0);
    }
}

static void test_bad_tables(void)
{
    static const char *const bad[][2] = {
        {"x,a,b\nu,1,-2\nv,3,4\n", "row 'u' and column 'b' is negative"},
        {"x,a,b\nu,1,2\nv,NA,4\n", "row 'v' and column 'a' is missing"},
        {"x,a,b\nu,1,0\nv,3,0\n", "needs 2 columns"},
        {"x,y\nu,a\nu,b\nv,a\nv,a\n", "use nmc pairs"},
        {"x,a,b\nu,1e308,1e308\nv,1e308,4\n", "too large"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        g_assert_null(analyse(bad[i][0], &error));
        assert_error_names(&error, bad[i][1]);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/contingency/phi", test_phi);
    g_test_add_func("/contingency/reconstruction-and-cases", test_reconstruction_and_cases);
    g_test_add_func("/contingency/extremes", test_extremes);
    g_test_add_func("/contingency/bad-tables", test_bad_tables);
    return g_test_run();
}
