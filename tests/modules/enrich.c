#include "data/sets.h"
#include "support/support.h"

#define N_GENES 200

/* g0 to g19 are M1, g20 to g149 are M2, and the rest are in no module. */
static NmcResult *two_modules(void)
{
    g_autoptr(GString) text = g_string_new("name,module\n");
    for (int j = 0; j < N_GENES; j++)
        g_string_append_printf(text, "g%d,%s\n", j, j < 20 ? "M1" : j < 150 ? "M2" : "NA");
    g_autoptr(NmcTable) members = parse_table(text->str);
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "modules.tsv", NMC_VALUE(members));
    return result;
}

static void add_range(NmcSets *sets, const char *name, int first, int end)
{
    g_auto(GStrv) members = g_new0(char *, end - first + 1);
    for (int j = first; j < end; j++)
        members[j - first] = g_strdup_printf("g%d", j);
    nmc_sets_add(sets, name, (const char *const *)members);
}

static double choose(int n, int k)
{
    double ways = 1;
    for (int i = 0; i < k; i++)
        ways *= (double)(n - i) / (i + 1);
    return ways;
}

static void test_p_values(void)
{
    g_autoptr(NmcResult) modules = two_modules();
    g_autoptr(NmcSets) sets = nmc_sets_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int k = 0; k < 100; k++) {
        const int first = g_rand_int_range(random, 0, 150) * (k % 3) / 2;
        add_range(sets, "set", first, g_rand_int_range(random, first + 5, N_GENES + 1));
    }
    g_autoptr(NmcResult) result =
        run_operation(nmc_enrich_get_type(), modules, sets, "pathway-fdr", 1.0, NULL);
    NmcTable *table = NMC_TABLE(nmc_result_find(result, "enrichment"));
    g_assert_cmpuint(nmc_table_get_n_rows(table), >, 100);
    for (gsize i = 0; i < nmc_table_get_n_rows(table); i++) {
        const int drawn = g_str_equal(nmc_table_get_ids(table)[i], "M1") ? 20 : 130;
        const int size = (int)nmc_table_find_column(table, "size")[i];
        double tail = 0;
        for (int k = (int)nmc_table_find_column(table, "overlap")[i]; k <= drawn; k++)
            tail += choose(size, k) * choose(N_GENES - size, drawn - k) / choose(N_GENES, drawn);
        assert_near(nmc_table_find_column(table, "p")[i] / tail, 1, 1e-9);
    }
}

/* The q counts both modules for each of the two sets that are large enough. */
static void test_listing(void)
{
    g_autoptr(NmcResult) modules = two_modules();
    g_autoptr(NmcSets) sets = nmc_sets_new();
    add_range(sets, "tiny", 0, 4);
    add_range(sets, "partly absent", 190, 230);
    add_range(sets, "first", 15, 21);
    g_autoptr(NmcResult) result = run_operation(nmc_enrich_get_type(), modules, sets, NULL);
    NmcTable *table = NMC_TABLE(nmc_result_find(result, "enrichment"));
    g_autofree char *text = format_as(table, "tsv");
    assert_contains(text, "\nM1\tfirst\t6\t5\t0.6\t");
    g_assert_true(g_str_has_suffix(text, "\tg15, g16, g17, g18, g19\n"));
    assert_near(nmc_table_find_column(table, "q")[0] / nmc_table_find_column(table, "p")[0], 4,
                1e-12);

    g_autoptr(NmcSets) foreign = nmc_sets_new();
    add_range(foreign, "absent", 300, 310);
    GError *error = NULL;
    try_operation(&error, nmc_enrich_get_type(), modules, foreign, NULL);
    assert_error_names(&error, "no variable is in any of the sets");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/enrich/p-values", test_p_values);
    g_test_add_func("/enrich/listing", test_listing);
    return g_test_run();
}
