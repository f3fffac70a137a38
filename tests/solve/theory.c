/* The paper's statements about the joint fit, lambda, and the certificate. */
#include "data/basis.h"
#include "support/support.h"

enum {
    SUM,
    ABSOLUTE,
    SQUARED,
};

static NmcValue *qmatrix_of(NmcTable *table, const char *edges, const char *form)
{
    const GType type = nmc_build_qmatrix_get_type();
    g_autoptr(NmcBasis) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcGraph) graph = edges ? parse_graph(edges) : NULL;
    return run_operation(type, basis, graph, "form", choice_value(type, "form", form), NULL);
}

static NmcResult *solve(NmcTable *table, const char *edges, int objective, double lambda)
{
    g_autoptr(NmcValue) q = qmatrix_of(table, edges, "auto");
    return run_operation(nmc_solve_get_type(), q, NULL, "objective", objective, "lambda", lambda,
                         "certify", TRUE, NULL);
}

static char *random_edges(guint32 seed, int n_nodes, int n_edges)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *text = g_string_new("source,target,weight\n");
    for (int e = 0; e < n_edges; e++) {
        const int a = g_rand_int_range(random, 1, n_nodes + 1);
        const int b = g_rand_int_range(random, 1, n_nodes + 1);
        g_string_append_printf(text, "v%d,v%d,%d\n", a, b, 1 + (a + b) % 3);
    }
    return g_string_free(text, FALSE);
}

static void test_edges_stay_below_mc(void)
{
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 200, 9, seed % 3, 2);
        g_autoptr(NmcBasis) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
        g_autoptr(NmcResult) pairs =
            run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
        g_autoptr(NmcResult) fit = solve(table, NULL, (int)seed / 2, 0);
        gsize n_compared = 0;
        for (gsize i = 0; i < count_edges(fit) * count_edges(pairs); i++) {
            g_autofree char *joint = edge_name(fit, i / count_edges(pairs));
            g_autofree char *alone = edge_name(pairs, i % count_edges(pairs));
            if (!g_str_equal(joint, alone))
                continue;
            g_assert_cmpfloat(fabs(edge_column(fit, "correlation")[i / count_edges(pairs)]), <=,
                              edge_column(pairs, "mc")[i % count_edges(pairs)] + 1e-9);
            n_compared++;
        }
        g_assert_cmpuint(n_compared, ==, count_edges(fit));
    }
}

/* Four normal variables with correlation 0.5, of which @n_changed samples are drawn again. */
static double gaussian_value(guint32 seed, gsize m, gsize n_changed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *cells = g_new(double, 4 * m);
    for (gsize s = 0; s < m; s++) {
        const double shared = random_normal(random);
        for (gsize j = 0; j < 4; j++)
            cells[j * m + s] = exp((s < n_changed ? 0 : shared) + random_normal(random));
    }
    g_autoptr(NmcTable) table = table_of(cells, m, 4);
    g_autoptr(NmcResult) fit = solve(table, NULL, SUM, 0);
    return number_fact(fit, "value");
}

static void test_sample_nmc_converges(void)
{
    double errors[2] = {0, 0};
    for (guint32 seed = 0; seed < 5; seed++) {
        errors[0] += fabs(gaussian_value(seed, 100, 0) - 3) / 5;
        errors[1] += fabs(gaussian_value(seed, 20000, 0) - 3) / 5;
    }
    g_assert_cmpfloat(errors[1], <, 0.06);
    g_assert_cmpfloat(errors[1], <, errors[0] / 2);
}

static void test_continuity(void)
{
    const double whole = gaussian_value(1, 4000, 0);
    for (gsize n_changed = 4; n_changed <= 400; n_changed *= 10)
        assert_near(gaussian_value(1, 4000, n_changed), whole,
                    0.01 + 6.0 * (double)n_changed / 4000);
}

static void test_forms_give_one_result(void)
{
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 150, 12, DATA_MIXED, 2);
        g_autofree char *edges = seed < 3 ? random_edges(seed, 12, 20) : NULL;
        double values[2];
        for (gsize i = 0; i < 2; i++) {
            const char *form = i == 0 ? "blocks" : "samples";
            g_autoptr(NmcValue) q = qmatrix_of(table, edges, form);
            g_autoptr(NmcResult) fit = run_operation(nmc_solve_get_type(), q, NULL, "objective",
                                                     seed % 3, "starts", 3, NULL);
            g_autoptr(GVariant) used = find_fact(fit, "form");
            g_assert_cmpstr(g_variant_get_string(used, NULL), ==, form);
            values[i] = number_fact(fit, "value");
        }
        assert_near(values[0], values[1], 1e-7);
    }
}

static void assert_standardised(const double *found, const double *raw, gsize m)
{
    double sums[3] = {0};
    for (gsize s = 0; s < m; s++) {
        sums[0] += !isnan(raw[s]);
        sums[1] += isnan(raw[s]) ? 0 : raw[s];
        sums[2] += isnan(raw[s]) ? 0 : raw[s] * raw[s];
    }
    const double mean = sums[1] / sums[0];
    for (gsize s = 0; s < m; s++)
        if (!isnan(raw[s]))
            assert_near(found[s], (raw[s] - mean) / sqrt(sums[2] / sums[0] - mean * mean), 1e-6);
}

static void test_lambda_leads_to_the_variables(void)
{
    for (guint32 seed = 0; seed < 12; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 700, 7, seed % 4, 2);
        const char *edges = seed % 2 ? "v1,v2\nv2,v3\nv3,v5\nv5,v6\n" : NULL;
        double last = INFINITY;
        for (int step = 0; step <= 2; step++) {
            g_autoptr(NmcResult) fit = solve(table, edges, (int)seed % 3, MAX(step / 2.0, 1e-4));
            g_assert_cmpfloat(number_fact(fit, "value"), <=, last + 1e-9);
            g_assert_cmpfloat(number_fact(fit, "converged"), ==, TRUE);
            last = number_fact(fit, "value");
            g_assert_cmpfloat(last, <=, number_fact(fit, "upper_bound"));
            NmcTable *transformed = NMC_TABLE(nmc_result_find(fit, "transformed"));
            for (gsize j = 0; step == 2 && j < nmc_table_get_n_columns(transformed); j++)
                assert_standardised(
                    nmc_table_get_column(transformed, j),
                    nmc_table_find_column(table, nmc_table_get_names(transformed)[j]), 700);
        }
    }
    GError *error = NULL;
    g_autoptr(NmcTable) endless = table_of((const double[]){1, 5, 2, INFINITY, 4, 2, 7, 1}, 4, 2);
    g_autoptr(NmcValue) q = qmatrix_of(endless, NULL, "auto");
    g_assert_null(try_operation(&error, nmc_solve_get_type(), q, NULL, "lambda", 0.5, NULL));
    assert_error_names(&error, "'v1' has an infinite value");
}

/* The bound of a run that has hardly begun must still be above the best value. */
static void test_bound_is_true(void)
{
    for (guint32 seed = 0; seed < 12; seed++) {
        const int n = seed < 9 ? 20 : 450;
        g_autoptr(NmcTable) table = random_table(seed, 130, (gsize)n, seed % 2 ? DATA_GAPS : 0, 2);
        g_autofree char *edges = seed < 6 ? random_edges(seed, n, 35) : NULL;
        const int objective = seed < 9 ? (int)seed % 3 : SUM;
        g_autoptr(NmcResult) best = solve(table, edges, objective, 0);
        g_autoptr(NmcValue) q = qmatrix_of(table, edges, "auto");
        g_autoptr(NmcResult) poor =
            run_operation(nmc_solve_get_type(), q, NULL, "objective", objective, "starts", 1,
                          "max-sweeps", 1, "certify", TRUE, NULL);
        g_assert_cmpfloat(number_fact(poor, "value"), <, number_fact(best, "value"));
        g_assert_cmpfloat(number_fact(poor, "upper_bound"), >=, number_fact(best, "value"));
        g_assert_cmpfloat(number_fact(best, "upper_bound"), >=, number_fact(best, "value"));
        if (objective == SUM)
            g_assert_cmpfloat(number_fact(best, "gap"), <, 0.15);
    }
}

/* On a single edge, every bound is exact. */
static void test_bound_is_tight(void)
{
    g_autoptr(NmcTable) table = random_table(1, 300, 3, DATA_CONTINUOUS, 2);
    for (int objective = SUM; objective <= SQUARED; objective++) {
        g_autoptr(NmcResult) fit = solve(table, "v2,v3,2\n", objective, 0);
        assert_near(number_fact(fit, "upper_bound"), number_fact(fit, "value"), 1e-7);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/theory/edges-stay-below-mc", test_edges_stay_below_mc);
    g_test_add_func("/theory/sample-nmc-converges", test_sample_nmc_converges);
    g_test_add_func("/theory/continuity", test_continuity);
    g_test_add_func("/theory/forms-give-one-result", test_forms_give_one_result);
    g_test_add_func("/theory/lambda-leads-to-the-variables", test_lambda_leads_to_the_variables);
    g_test_add_func("/theory/bound-is-true", test_bound_is_true);
    g_test_add_func("/theory/bound-is-tight", test_bound_is_tight);
    return g_test_run();
}
