#include "support/support.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const double cells[] = {0, 1, NAN, 4, 5, 6.5};

static void count(gpointer counter)
{
    ++*(int *)counter;
}

static void test_columns_are_not_copied(void)
{
    int releases = 0;
    NmcTable *table =
        nmc_table_new_from_memory(cells, 3, 2, NMC_ORDER_COLUMNS, NULL, count, &releases, NULL);
    g_assert_true(nmc_table_find_column(table, "v2") == cells + 3);
    g_assert_cmpint(releases, ==, 0);
    g_object_unref(table);
    g_assert_cmpint(releases, ==, 1);
}

static void test_rows_ids_and_levels(void)
{
    int releases = 0;
    g_autoptr(NmcTable) table = nmc_table_new_from_memory(
        cells, 2, 3, NMC_ORDER_ROWS, NAMES("a", "b", "c"), count, &releases, NULL);
    g_assert_cmpint(releases, ==, 1);
    g_assert_true(nmc_table_set_ids(table, NAMES("one", "two"), NULL));
    g_assert_true(nmc_table_set_levels(table, 0, NAMES("p", "q", "r", "s", "t"), NULL));
    g_autofree char *text = format_as(table, "csv");
    g_assert_cmpstr(text, ==, "sample,a,b,c\none,p,1,NA\ntwo,t,5,6.5\n");
}

static void test_bad_tables(void)
{
    const struct {
        gsize n_rows;
        const char *const *names;
        const char *cause;
    } cases[] = {
        {3, NAMES("a"), "needs 2 names"},     {3, NAMES("a", "a"), "'a' occurs twice"},
        {3, NAMES("a", "\xff"), "not UTF-8"}, {0, NULL, "empty"},
        {G_MAXSIZE / 2, NULL, "too large"},
    };
    g_autoptr(GError) error = NULL;
    int releases = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_null(nmc_table_new_from_memory(cells, cases[i].n_rows, 2, NMC_ORDER_COLUMNS,
                                                cases[i].names, count, &releases, &error));
        assert_error_names(&error, cases[i].cause);
    }
    g_assert_cmpint(releases, ==, G_N_ELEMENTS(cases));

    g_autoptr(NmcTable) table =
        nmc_table_new_from_memory(cells, 3, 2, NMC_ORDER_COLUMNS, NULL, NULL, NULL, NULL);
    g_assert_false(nmc_table_set_ids(table, NAMES("a"), &error));
    assert_error_names(&error, "needs 3 ids");
    g_assert_false(nmc_table_set_levels(table, 0, NAMES("only"), &error));
    assert_error_names(&error, "row 2 of v1");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/values/columns-are-not-copied", test_columns_are_not_copied);
    g_test_add_func("/values/rows-ids-and-levels", test_rows_ids_and_levels);
    g_test_add_func("/values/bad-tables", test_bad_tables);
    return g_test_run();
}
