#include "support/process.h"

#define SAMPLES 60

/* The two files have the same names. Y runs backwards, lacks a sample, and has a gap and a label.
 */
static void write_tables(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) x = g_string_new("id,a,b,c\nextra,1,2,3\n");
    g_autoptr(GString) y = g_string_new(NULL);
    for (int s = 0; s < SAMPLES; s++) {
        int v[5];
        for (gsize i = 0; i < G_N_ELEMENTS(v); i++)
            v[i] = g_rand_int_range(random, 0, 100);
        g_string_append_printf(x, "s%d,%d,%d,%d\n", s, v[0], v[1], v[2]);
        g_autofree char *last = s == 7 ? g_strdup("NA") : g_strdup_printf("%d", v[4]);
        g_autofree char *row =
            g_strdup_printf("s%d,%d,%s,%s\n", s, v[0] + v[3], v[1] > 50 ? "high" : "low", last);
        g_string_prepend(y, row);
    }
    g_free(scratch_file("x.csv", x->str));
    g_free(scratch_file("y.csv", g_string_prepend(y, "id,a,b,c\n")->str));
}

static NmcTable *read_result(const char *name)
{
    g_autofree char *text = scratch_contents(name);
    return parse_table(text);
}

static void assert_model_gives_the_scores(void)
{
    g_auto(Outcome) outcome =
        RUN("nmc", "apply", "fit/model.json", "y.csv", "--view", "y", "-o", "new");
    g_assert_cmpint(outcome.status, ==, 0);
    g_autoptr(NmcTable) fitted = read_result("fit/y_scores.tsv");
    g_autoptr(NmcTable) applied = read_result("new/y_scores.tsv");
    g_assert_cmpuint(nmc_table_get_n_columns(applied), ==, 3);
    for (gsize k = 0; k < 3; k++)
        for (gsize s = 0; s < SAMPLES; s++)
            assert_near(nmc_table_get_column(fitted, k)[s],
                        nmc_table_get_column(applied, k)[SAMPLES - 1 - s], 1e-7);
}

static void test_apply(void)
{
    write_tables();
    g_auto(Outcome) linear = RUN("nmc", "cca", "x.csv", "y.csv", "-o", "fit");
    assert_contains(linear.err, "matched 60 samples by id; unmatched: 1 in X and 0 in Y");
    assert_model_gives_the_scores();
    g_free(scratch_file("sets.gmt", "P\t\ta\tb\nQ\t\tc\tabsent\n"));
    g_free(scratch_file("edges.tsv", "source\ttarget\na\tc\n"));
    g_auto(Outcome) fitted =
        RUN("nmc", "scca", "x.csv", "y.csv", "--transform", "nmc", "--pathways", "sets.gmt",
            "--graph-y", "edges.tsv", "--l1-y", "1", "-o", "fit");
    g_assert_cmpint(fitted.status, ==, 0);
    assert_model_gives_the_scores();
    g_autofree char *ranking = scratch_contents("fit/pathways.tsv");
    assert_contains(ranking, "component\tpathway\tsize\tshare\troughness\tenrichment\n1\tP\t2\t");
}

static void test_nothing_in_common(void)
{
    write_tables();
    g_free(scratch_file("strangers.csv", "id,a,b\nT1,1,2\nT2,2,1\nT3,5,5\n"));
    g_auto(Outcome) samples = RUN("nmc", "cca", "x.csv", "strangers.csv");
    g_assert_cmpint(samples.status, ==, 1);
    assert_contains(samples.err, "'extra'");
    assert_contains(samples.err, "'T1'");
    g_free(scratch_file("strangers.gmt", "P\t\tTP53\tMYC\n"));
    g_auto(Outcome) genes = RUN("nmc", "scca", "x.csv", "y.csv", "--pathways", "strangers.gmt");
    g_assert_cmpint(genes.status, ==, 1);
    assert_contains(genes.err, "'a'");
    assert_contains(genes.err, "'TP53'");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/cca/commands/apply", test_apply);
    g_test_add_func("/cca/commands/nothing-in-common", test_nothing_in_common);
    return g_test_run();
}
