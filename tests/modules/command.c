/* nmc modules from end to end, and its networks as other programs read them. */
#include <igraph.h>

#include "support/process.h"

#define N_SAMPLES 300
#define N_CURVED 8
#define N_LINEAR 12
#define N_VARIABLES 40

static double draw_cell(GRand *random, int j, double hidden, double plain)
{
    const int curve = j % 4 + 1;
    const double signal = j < N_CURVED              ? cos(G_PI * curve * hidden)
                          : j < N_CURVED + N_LINEAR ? 3 * plain
                                                    : 0;
    return signal + 0.15 * random_normal(random);
}

/* c0 to c7 follow one factor through curves that do not correlate, and that factor drives
 * survival. l8 to l19 follow another in a line. The rest is noise. */
static void write_cohort(guint32 seed, const char *name, gboolean reversed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) table = g_string_new("sample");
    g_autoptr(GString) clinical = g_string_new("sample,time,event\n");
    for (int k = 0; k < N_VARIABLES; k++) {
        const int j = reversed ? N_VARIABLES - 1 - k : k;
        g_string_append_printf(table, ",%c%d",
                               j < N_CURVED              ? 'c'
                               : j < N_CURVED + N_LINEAR ? 'l'
                                                         : 'n',
                               j);
    }
    for (int i = 0; i < N_SAMPLES; i++) {
        const double hidden = g_rand_double(random);
        const double plain = g_rand_double(random);
        double row[N_VARIABLES];
        for (int j = 0; j < N_VARIABLES; j++)
            row[j] = draw_cell(random, j, hidden, plain);
        row[N_CURVED] = i % 10 == 0 ? NAN : row[N_CURVED];
        g_string_append_printf(table, "\ns%d", i);
        for (int k = 0; k < N_VARIABLES; k++)
            g_string_append_printf(table, ",%.5f", row[reversed ? N_VARIABLES - 1 - k : k]);
        g_string_append_printf(clinical, "s%d,%.5f,%d\n", i,
                               -log(g_rand_double(random)) * exp(-3 * hidden), i % 5 != 0);
    }
    g_free(scratch_file(name, table->str));
    g_free(scratch_file("clinical.csv", clinical->str));
}

static void succeed(const char *const *words)
{
    g_auto(Outcome) outcome = process_finish(process_start(words), NULL);
    if (outcome.status != 0)
        g_error("%s failed: %s", words[1], outcome.err);
}

static NmcTable *read_part(const char *name)
{
    g_autofree char *text = scratch_contents(name);
    return parse_table(text);
}

static void test_planted(void)
{
    write_cohort(1, "first.csv", FALSE);
    g_free(scratch_file("sets.gmt", "lines\t\tl8\tl9\tl10\tl11\tl12\tl13\n"));
    succeed(WORDS("nmc", "modules", "first.csv", "--survival", "clinical.csv", "--pathways",
                  "sets.gmt", "-o", "out"));
    g_autoptr(NmcTable) members = read_part("out/modules.tsv");
    for (int j = 0; j < N_VARIABLES; j++) {
        const double level = nmc_table_get_column(members, 0)[j];
        g_assert_cmpstr(isnan(level) ? NULL : nmc_table_get_levels(members, 0)[(int)level], ==,
                        j < N_CURVED              ? "M2"
                        : j < N_CURVED + N_LINEAR ? "M1"
                                                  : NULL);
    }
    g_autofree char *overview = scratch_contents("out/overview.tsv");
    assert_contains(overview, "\t1\tFALSE\tFALSE\nM2\t8\t");
    g_assert_true(g_str_has_suffix(overview, "\t0\tTRUE\tTRUE\n"));
    g_autoptr(NmcTable) tests = read_part("out/survival.tsv");
    g_assert_cmpstr(nmc_table_get_ids(tests)[0], ==, "M2");
    g_assert_cmpfloat(nmc_table_find_column(tests, "q")[0], <, 1e-6);
    g_autofree char *enrichment = scratch_contents("out/enrichment.tsv");
    assert_contains(enrichment, "\nM1\tlines\t6\t6\t");

    succeed(WORDS("nmc", "apply", "out/model.json", "first.csv", "-o", "again"));
    g_autoptr(NmcTable) fitted = read_part("out/scores.tsv");
    g_autoptr(NmcTable) applied = read_part("again/scores.tsv");
    for (gsize i = 0; i < 2 * (gsize)N_SAMPLES; i++)
        assert_near(nmc_table_get_column(applied, 0)[i], nmc_table_get_column(fitted, 0)[i], 1e-8);

    write_cohort(2, "second.csv", TRUE);
    succeed(WORDS("nmc", "apply", "out/model.json", "second.csv", "--survival", "clinical.csv",
                  "-o", "again"));
    g_autoptr(NmcTable) validated = read_part("again/survival.tsv");
    g_assert_cmpstr(nmc_table_get_ids(validated)[0], ==, "M2");
    g_assert_cmpfloat(nmc_table_find_column(validated, "q")[0], <, 1e-6);
    g_assert_cmpfloat(log(nmc_table_find_column(validated, "hazard_ratio")[0]) *
                          log(nmc_table_find_column(tests, "hazard_ratio")[0]),
                      >, 0);
}

/* Unfolded, the score follows the factor, and so the hazard. */
static void test_folded_score(void)
{
    write_cohort(1, "in.csv", FALSE);
    succeed(WORDS("nmc", "modules", "in.csv", "--survival", "clinical.csv", "--keep-folded", "-o",
                  "kept"));
    g_autoptr(NmcTable) tests = read_part("kept/survival.tsv");
    g_assert_cmpfloat(nmc_table_find_column(tests, "q")[0], >, 1e-3);

    succeed(WORDS("nmc", "modules", "in.csv", "-o", "out"));
    succeed(WORDS("nmc", "apply", "out/model.json", "in.csv", "-o", "again"));
    g_autoptr(NmcTable) edges = read_part("again/edges.tsv");
    for (gsize e = 0; e < nmc_table_get_n_rows(edges); e++)
        if (nmc_table_find_column(edges, "n")[e] == N_SAMPLES)
            assert_near(nmc_table_find_column(edges, "correlation")[e],
                        nmc_table_find_column(edges, "fitted")[e], 1e-8);
}

static void test_order_threads_and_outcomes_change_nothing(void)
{
    write_cohort(3, "a.csv", FALSE);
    write_cohort(3, "b.csv", TRUE);
    succeed(WORDS("nmc", "modules", "a.csv", "--threads", "1", "-o", "a"));
    succeed(WORDS("nmc", "modules", "b.csv", "--threads", "3", "--survival", "clinical.csv", "-o",
                  "b"));
    g_autofree char *first = scratch_contents("a/scores.tsv");
    g_autofree char *second = scratch_contents("b/scores.tsv");
    g_assert_cmpstr(first, ==, second);
}

static void test_no_module(void)
{
    write_cohort(4, "in.csv", FALSE);
    g_free(scratch_file("sets.gmt", "set\t\tv1\tv2\tv3\tv4\tv5\tc0\n"));
    g_auto(Outcome) outcome = RUN("nmc", "modules", "in.csv", "--min-size", "30", "--survival",
                                  "clinical.csv", "--pathways", "sets.gmt", "-o", "out");
    g_assert_cmpint(outcome.status, ==, 0);
    assert_contains(outcome.err, "found no module");
    g_autofree char *tests = scratch_contents("out/survival.tsv");
    g_assert_cmpstr(
        tests, ==,
        "module\tsize\thazard_ratio\tcox_p\tlogrank_p\tq\tnonlinear\tlower\tupper\tconcordance\n");
    g_auto(Outcome) forgotten = RUN("nmc", "modules", "in.csv", "--time", "days");
    g_assert_cmpint(forgotten.status, ==, 2);
    assert_contains(forgotten.err, "--survival");
}

static const char *const odd_names[] = {"a \"b\" <&>", "node", "=µ -- x; }", "end\\", "e", NULL};

/* Five variables that all follow one another. */
static void write_odd_module(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double cells[5][60];
    for (int i = 0; i < 5 * 60; i++)
        cells[i / 60][i % 60] = i % 60 + 3 * random_normal(random);
    g_autoptr(GBytes) bytes = g_bytes_new(cells, sizeof cells);
    g_autoptr(NmcTable) table = nmc_table_new(bytes, 60, odd_names);
    g_autofree char *text = format_as(table, "csv");
    g_free(scratch_file("in.csv", text));
    succeed(WORDS("nmc", "modules", "in.csv", "-o", "out"));
}

static void test_igraph_reads_graphml(void)
{
    write_odd_module();
    g_autofree char *path = scratch_path("out/network.graphml");
    FILE *file = fopen(path, "r");
    igraph_t graph;
    igraph_set_attribute_table(&igraph_cattribute_table);
    g_assert_cmpint(igraph_read_graph_graphml(&graph, file, 0), ==, IGRAPH_SUCCESS);
    fclose(file);
    g_assert_false(igraph_is_directed(&graph));
    g_assert_cmpint(igraph_ecount(&graph), ==, 10);
    g_autoptr(NmcTable) members = read_part("out/modules.tsv");
    for (int i = 0; odd_names[i]; i++) {
        g_assert_cmpstr(VAS(&graph, "name", i), ==, odd_names[i]);
        g_assert_cmpstr(VAS(&graph, "module", i), ==, "M1");
        assert_near(VAN(&graph, "membership", i), nmc_table_find_column(members, "membership")[i],
                    1e-12);
    }
    g_assert_cmpfloat(EAN(&graph, "n", 9), ==, 60);
    igraph_destroy(&graph);
}

static void test_graphviz_reads_dot(void)
{
    g_autofree char *program = g_find_program_in_path("gvpr");
    if (!program) {
        g_test_skip("Graphviz is not installed");
        return;
    }
    write_odd_module();
    g_auto(Outcome) outcome = RUN(program,
                                  "N { printf(\"%s|%s|%s|%d\\n\", name, module, transform_shape, "
                                  "degree) } E [n != \"60\"] { print(name) }",
                                  "out/network.dot");
    g_assert_cmpstr(outcome.out, ==,
                    "a \"b\" <&>|M1|monotone|4\nnode|M1|monotone|4\n=µ -- x; }|M1|monotone|4\n"
                    "end\\\\|M1|monotone|4\ne|M1|monotone|4\n");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/modules/folded-score", test_folded_score);
    g_test_add_func("/modules/planted", test_planted);
    g_test_add_func("/modules/invariance", test_order_threads_and_outcomes_change_nothing);
    g_test_add_func("/modules/no-module", test_no_module);
    g_test_add_func("/modules/igraph-reads-graphml", test_igraph_reads_graphml);
    g_test_add_func("/modules/graphviz-reads-dot", test_graphviz_reads_dot);
    return g_test_run();
}
