#include "support/support.h"

#define TRIANGLE ",a,b,c\na,1,-.45,-.45\nb,-.45,1,-.45\nc,-.45,-.45,1\n"

static NmcResult *solve_text(const char *text, NmcGraph *graph, int degree)
{
    g_autoptr(NmcTable) table = parse_table(text);
    return run_operation(nmc_gaussian_get_type(), table, graph, "degree", degree, NULL);
}

static gboolean is_linear(NmcResult *result)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(result), "linear_is_optimal");
    return g_variant_get_boolean(fact);
}

/* No single flip improves all +1, at 2.55, but flipping a whole group gives 3.45. */
static void test_two_groups(void)
{
    double cells[36];
    for (int k = 0; k < 36; k++)
        cells[k] = k / 6 == k % 6 ? 1 : k / 18 == k % 6 / 3 ? 0.5 : -0.05;
    g_autoptr(NmcTable) table = table_of(cells, 6, 6);
    g_autoptr(NmcResult) result = run_operation(nmc_gaussian_get_type(), table, NULL, NULL);
    assert_near(number_fact(result, "value"), 3.45, 1e-12);
    assert_near(number_fact(result, "upper_bound"), 3.45, 1e-9);
    g_assert_true(is_linear(result));

    /* One edge against the rest leaves the signs optimal, which now takes a factorisation. */
    cells[5] = cells[30] = 0.02;
    g_autoptr(NmcTable) frustrated = table_of(cells, 6, 6);
    g_autoptr(NmcResult) proved = run_operation(nmc_gaussian_get_type(), frustrated, NULL, NULL);
    assert_near(number_fact(proved, "value"), 3.38, 1e-12);
    g_assert_true(is_linear(proved));
}

static void test_frustrated_triangle(void)
{
    g_autoptr(NmcResult) result = solve_text(TRIANGLE, NULL, 4);
    assert_near(number_fact(result, "linear_value"), 0.45, 1e-12);
    g_assert_cmpfloat(number_fact(result, "value"), >, 0.6075);
    g_assert_false(is_linear(result));
    g_autoptr(NmcResult) linear = solve_text(TRIANGLE, NULL, 1);
    assert_near(number_fact(linear, "value"), 0.45, 1e-12);

    g_autoptr(NmcGraph) path = parse_graph("source,target,weight\na,b,2\nb,c,1\n");
    g_autoptr(NmcResult) tree = solve_text(TRIANGLE, path, 2);
    assert_near(number_fact(tree, "value"), 1.35, 1e-12);
    g_assert_true(is_linear(tree));
}

static void test_forms_agree(void)
{
    static const char *const forms[] = {
        ",a,b,c\na,4e-200,-.9,-.9e-100\nb,-.9,1e200,-.45e100\nc,-.9e-100,-.45e100,1\n",
        ",a,b,c\nc,-.45,-.45,1\na,1,-.45,-.45\nb,-.45,1,-.45\n",
        ",a,b,c\na,1,,\nb,-.45,1,\nc,-.45,-.45,1\n",
    };
    g_autoptr(NmcResult) plain = solve_text(TRIANGLE, NULL, 2);
    for (gsize k = 0; k < G_N_ELEMENTS(forms); k++) {
        g_autoptr(NmcResult) result = solve_text(forms[k], NULL, 2);
        assert_near(number_fact(result, "value"), number_fact(plain, "value"), 1e-9);
    }
}

static double value_of(const double *r, const double *const *h, gsize n, gsize degree)
{
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        for (gsize j = 0; j < i; j++)
            for (gsize k = 0; k < degree; k++)
                sum += h[k][i] * h[k][j] * pow(r[i * n + j], (double)k + 1);
    return sum;
}

/* Plain sweeps over five degrees, from a random start. */
static double climb(const double *r, gsize n, GRand *random)
{
    double h[5][8] = {{0}};
    for (gsize k = 0; k < 5 * n; k++)
        h[k % 5][k / 5] = random_normal(random);
    for (gsize step = 0; step < 60 * n; step++) {
        const gsize i = step % n;
        double field[5] = {0};
        double squares = 0;
        for (gsize k = 0; k < 5; k++) {
            for (gsize j = 0; j < n; j++)
                field[k] += j == i ? 0 : pow(r[i * n + j], (double)k + 1) * h[k][j];
            squares += field[k] * field[k];
        }
        for (gsize k = 0; k < 5; k++)
            h[k][i] = field[k] / sqrt(squares);
    }
    return value_of(r, (const double *[]){h[0], h[1], h[2], h[3], h[4]}, n, 5);
}

static void test_random_matrices(void)
{
    int n_linear = 0;
    for (guint32 seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const gsize n = 3 + seed % 6;
        double x[8][4];
        double r[64] = {0};
        for (gsize i = 0; i < n; i++) {
            for (gsize k = 0; k < 4; k++)
                x[i][k] = random_normal(random);
            const double length = hypot(hypot(x[i][0], x[i][1]), hypot(x[i][2], x[i][3]));
            for (gsize k = 0; k < 4; k++)
                x[i][k] /= length;
        }
        for (gsize c = 0; c < 4 * n * n; c++)
            r[c / 4] += x[c / 4 / n][c % 4] * x[c / 4 % n][c % 4];
        g_autoptr(NmcTable) table = table_of(r, n, n);
        g_autoptr(NmcResult) result = run_operation(nmc_gaussian_get_type(), table, NULL, NULL);
        NmcTable *nodes = NMC_TABLE(nmc_result_find(result, "nodes"));
        const double *h[] = {nmc_table_get_column(nodes, 1), nmc_table_get_column(nodes, 2)};
        const double *signs = nmc_table_get_column(nodes, 0);
        const double value = number_fact(result, "value");
        assert_near(value_of(r, h, n, 2), value, 1e-9);
        assert_near(value_of(r, &signs, n, 1), number_fact(result, "linear_value"), 1e-9);
        assert_near(hypot(h[0][1], h[1][1]), 1, 1e-12);
        g_assert_cmpfloat(climb(r, n, random), <=, value + 1e-8);
        g_assert_cmpfloat(value, <=, number_fact(result, "upper_bound"));
        n_linear += is_linear(result);
    }
    g_assert_true(n_linear > 3 && n_linear < 27);
}

static void test_samples(void)
{
    g_autoptr(NmcTable) table = parse_table(
        "id,a,b,flat\nr,1e200,-2,0\ns,2e200,-4,0\nt,4e200,-8,0\nu,NA,5,0\nv,9e200,NA,0\n");
    g_autoptr(NmcResult) result =
        run_operation(nmc_gaussian_get_type(), table, NULL, "samples", TRUE, NULL);
    assert_near(number_fact(result, "value"), 1, 1e-9);
    g_assert_cmpfloat(number_fact(result, "variables"), ==, 2);
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {",a,b\na,1,.5\nb,.4,1\n", "not symmetric"},
        {",a,b\na,1,1.5\nb,1.5,1\n", "not positive semidefinite"},
        {",a,b,c\na,1,-.6,-.6\nb,-.6,1,-.6\nc,-.6,-.6,1\n", "not positive semidefinite"},
        {",a,b\na,1,0\nb,0,0\n", "'b' a variance of 0"},
        {",a,b\na,1,NA\nb,NA,1\n", "no value for 'a' and 'b'"},
        {",a,b\nr,1,2\ns,3,1\nt,0,5\nu,2,2\n", "--samples"},
        {"a,b,c\n1,2,3\n2,8,1\n3,1,30\n", "--id none"},
    };
    g_autoptr(GError) error = NULL;
    for (gsize k = 0; k < G_N_ELEMENTS(cases); k++) {
        g_autoptr(NmcTable) table = parse_table(cases[k][0]);
        g_assert_null(try_operation(&error, nmc_gaussian_get_type(), table, NULL, NULL));
        assert_error_names(&error, cases[k][1]);
    }
    g_autoptr(NmcTable) table = parse_table(TRIANGLE);
    g_autoptr(NmcGraph) graph = parse_graph("source,target,weight\na,b,-1\n");
    g_assert_null(try_operation(&error, nmc_gaussian_get_type(), table, graph, NULL));
    assert_error_names(&error, "not negative");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/gaussian/two-groups", test_two_groups);
    g_test_add_func("/gaussian/frustrated-triangle", test_frustrated_triangle);
    g_test_add_func("/gaussian/forms-agree", test_forms_agree);
    g_test_add_func("/gaussian/random-matrices", test_random_matrices);
    g_test_add_func("/gaussian/samples", test_samples);
    g_test_add_func("/gaussian/refusals", test_refusals);
    return g_test_run();
}
