#include "data/basis.h"
#include "support/support.h"

static const char TABLE[] = "id,small,\"a,b\",large,kind,equal2,equal1\n"
                            "r,1,0,100,x,0,10\n"
                            "s,2,5,NA,y,10,0\n"
                            "t,1,9,300,x,0,10\n"
                            "u,3,1,-50,y,10,0\n";

static void assert_names(NmcTable *taken, const char *expected)
{
    g_autoptr(NmcTable) table = taken;
    g_autofree char *names = g_strjoinv("|", (GStrv)nmc_table_get_names(table));
    g_assert_cmpstr(names, ==, expected);
    g_assert_cmpstr(nmc_table_get_ids(table)[3], ==, "u");
}

#define select_from(table, ...) run_operation(nmc_select_get_type(), table, NULL, __VA_ARGS__)

static void test_choices(void)
{
    g_autoptr(NmcTable) table = parse_table(TABLE);
    g_autoptr(NmcTable) same = select_from(table, NULL);
    g_assert_true(same == table);
    assert_names(select_from(table, "most-variable", 2, NULL), "large|equal1");
    assert_names(select_from(table, "most-variable", 99, NULL), "small|a,b|large|equal2|equal1");
    assert_names(
        select_from(table, "most-variable", 1, "keep", "kind", "adjust", "small,elsewhere", NULL),
        "small|large|kind");
    assert_names(select_from(table, "columns", "kind, a,b ,small,", NULL), "small|a,b|kind");
    assert_names(select_from(table, "exclude", "large,equal1", "most-variable", 2, NULL),
                 "a,b|equal2");
}

static void test_unknown_names(void)
{
    g_autoptr(NmcTable) table = parse_table(TABLE);
    GError *error = NULL;
    g_assert_null(
        try_operation(&error, nmc_select_get_type(), table, NULL, "columns", "small,LARGE", NULL));
    assert_error_names(&error, "no column 'LARGE'; the columns include 'large'");
    g_assert_null(try_operation(&error, nmc_select_get_type(), table, NULL, "keep", "id", NULL));
    assert_error_names(&error, "sample ids");
}

static void test_regulators(void)
{
    g_autoptr(NmcTable) table = random_table(1, 150, 30, DATA_MIXED, 2);
    g_autoptr(NmcSets) sets = nmc_sets_new();
    nmc_sets_add(sets, "list", (const char *[]){"v2", "v17", "v30", "TP53", NULL});
    g_autoptr(NmcTable) marked = run_operation(nmc_select_get_type(), table, sets, NULL);
    g_autoptr(NmcBasis) basis = run_operation(nmc_discretize_get_type(), marked, NULL, NULL);
    g_assert_cmpuint(basis->n_regulators, ==, 3);
    g_autoptr(NmcResult) all = run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
    const gsize n_pairs = 3 + 3 * (basis->n_variables - 3);
    g_assert_cmpuint(count_edges(all), ==, n_pairs);
    g_assert_cmpfloat(number_fact(all, "pairs_tested"), ==, n_pairs);
    gsize n_significant = 0;
    while (edge_column(all, "q")[n_significant] <= 0.05)
        n_significant++;
    g_autoptr(NmcResult) kept = run_operation(nmc_pairs_get_type(), basis, NULL, NULL);
    g_assert_cmpuint(n_significant, >, 0);
    g_assert_cmpuint(count_edges(kept), ==, n_significant);

    GError *error = NULL;
    g_autoptr(NmcSets) foreign = nmc_sets_new();
    nmc_sets_add(foreign, "list", (const char *[]){"TP53", NULL});
    g_assert_null(try_operation(&error, nmc_select_get_type(), table, foreign, NULL));
    assert_error_names(&error, "'TP53', and the table has 'v1'");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/select/choices", test_choices);
    g_test_add_func("/select/unknown-names", test_unknown_names);
    g_test_add_func("/select/regulators", test_regulators);
    return g_test_run();
}
