/* Reports of results that are made by hand: large, odd or unknown ones. */
#include <gst/gst.h>

#include "support/support.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static GType report_type;

static char *page_of(NmcResult *result)
{
    g_autoptr(NmcResult) reported = run_operation(report_type, result, NULL, NULL);
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++)
        g_assert_true(nmc_result_get_part(reported, i) == nmc_result_get_part(result, i));
    gsize size;
    const char *text = g_bytes_get_data(
        nmc_bytes_get_contents(NMC_BYTES(nmc_result_find(reported, "report.html"))), &size);
    g_assert_true(g_utf8_validate_len(text, size, NULL));
    return g_strndup(text, size);
}

static void take_part(NmcResult *result, const char *name, gpointer part)
{
    nmc_result_add(result, name, part);
    g_object_unref(part);
}

/* Cells from 0 to 1, but for a share of @oddness that are missing or extreme. */
static NmcTable *fill(GRand *random, gsize n_rows, const char *const *names, const char *prefix,
                      double oddness)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0, 1, 1, -1, 1e300, -1e300, 1e-310};
    double *cells;
    NmcTable *table = nmc_table_allocate(n_rows, names, &cells, NULL);
    for (gsize i = 0; i < n_rows * g_strv_length((GStrv)names); i++)
        cells[i] = g_rand_double(random) < oddness
                       ? odd[g_rand_int_range(random, 0, G_N_ELEMENTS(odd))]
                       : g_rand_double(random);
    nmc_table_take_ids(table, "name", nmc_table_generate_names(prefix, n_rows));
    return table;
}

/* Edges join nodes of the same group of @group_size. */
static NmcGraph *make_graph(GRand *random, NmcTable *taken_nodes, gsize n_edges, gsize group_size,
                            double oddness)
{
    g_autoptr(NmcTable) nodes = taken_nodes;
    g_autoptr(NmcTable) attributes =
        fill(random, n_edges, NAMES("correlation", "mc", "spearman", "q"), "", oddness);
    NmcEdge *edges = g_new(NmcEdge, n_edges);
    for (gsize e = 0; e < n_edges; e++) {
        const guint32 source = g_rand_int(random) % nmc_table_get_n_rows(nodes);
        const guint32 step = 1 + g_rand_int(random) % (group_size - 1);
        edges[e] = (NmcEdge){source, source - source % group_size + (source + step) % group_size};
    }
    return nmc_graph_new(nodes, edges, attributes);
}

static void test_unknown_result(void)
{
    g_autoptr(NmcResult) result = nmc_result_new();
    g_autofree char *empty = page_of(result);
    assert_contains(empty, "0 files");
    take_part(result, "prices.tsv", parse_table("fruit,price\napple,1234567.5\npear,-0.00012\n"));
    take_part(result, "extra.bin", bytes_of("abc"));
    g_autofree char *page = page_of(result);
    assert_contains(page, "<details open><summary>prices.tsv");
    assert_contains(page, "apple<td>1,234,568");
    assert_contains(page, "pear<td>−1.2×10⁻⁴");
    assert_contains(page, "extra.bin");

    g_autoptr(NmcResult) off = run_operation(report_type, result, NULL, "no-report", TRUE, NULL);
    g_assert_true(off == result);
    g_autofree char *libraries = contents_of("/proc/self/maps");
    g_assert_null(strstr(libraries, "nmc-figures"));
}

static void test_large_result(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *prefix = g_strnfill(200, '"');
    g_autoptr(NmcResult) result = nmc_result_new();
    take_part(
        result, "edges.tsv",
        make_graph(random, fill(random, 20000, NAMES("degree"), prefix, 0), 400000, 20000, 0));
    g_autofree char *page = page_of(result);
    g_assert_cmpuint(strlen(page), <, 10000000);
    assert_contains(page, "of the 400,000 edges");
}

static void read_positions(const char *page, double (*positions)[2], gsize n_nodes)
{
    const char *line = strchr(strstr(page, "id=\"nodes\""), '>') + 1;
    for (gsize i = 0; i < n_nodes; i++, line = strchr(line, '\n') + 1) {
        g_autofree char *text = g_strndup(line, strcspn(line, "\n"));
        g_auto(GStrv) fields = g_strsplit(text, "\t", -1);
        g_assert_cmpuint(g_strv_length(fields), ==, 6);
        for (gsize k = 0; k < 2; k++)
            positions[g_ascii_strtoull(fields[0], NULL, 10) - 1][k] =
                g_ascii_strtod(fields[3 + k], NULL);
    }
}

/* Groups in a ring, each with one edge to the next: a node's nearest is of its own group, and does
 * not hide it. */
static void test_layout_shows_groups(void)
{
    enum {
        N_NODES = 300,
        GROUP = 30
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    NmcGraph *graph =
        make_graph(random, fill(random, N_NODES, NAMES("degree"), "", 0), 1500, GROUP, 0);
    gsize n_edges;
    NmcEdge *edges = (NmcEdge *)nmc_graph_get_edges(graph, &n_edges);
    for (guint32 g = 0; g < N_NODES / GROUP; g++)
        edges[g] = (NmcEdge){g * GROUP + 1, (g + 1) * GROUP % N_NODES};
    g_autoptr(NmcResult) result = nmc_result_new();
    take_part(result, "edges.tsv", graph);
    g_autofree char *page = page_of(result);
    double at[N_NODES][2] = {{0}};
    read_positions(page, at, N_NODES);
    gsize n_at_home = 0;
    for (gsize i = 0; i < N_NODES; i++) {
        double least = INFINITY;
        gsize nearest = 0;
        for (gsize j = 0; j < N_NODES; j++) {
            const double distance =
                i == j ? INFINITY : hypot(at[i][0] - at[j][0], at[i][1] - at[j][1]);
            nearest = distance < least ? j : nearest;
            least = MIN(least, distance);
        }
        g_assert_cmpfloat(least, >, 6);
        n_at_home += nearest / GROUP == i / GROUP;
    }
    g_assert_cmpuint(n_at_home, >, 0.95 * N_NODES);
}

/* Parts with the names that sections look for, and any numbers at all. */
static void test_odd_numbers(void)
{
    const struct {
        const char *name;
        const char *const *columns;
    } parts[] = {
        {"overview.tsv", NAMES("size", "hubs", "nonlinear")},
        {"enrichment.tsv", NAMES("pathway", "size", "overlap", "q")},
        {"survival.tsv", NAMES("hazard_ratio", "lower", "upper", "logrank_p", "q", "nonlinear")},
        {"kaplan_meier.tsv",
         NAMES("group", "time", "at_risk", "censored", "survival", "lower", "upper")},
        {"components.tsv", NAMES("correlation", "p", "held_out")},
        {"x_scores.tsv", NAMES("component1", "component2")},
        {"y_scores.tsv", NAMES("component1")},
        {"x_weights.tsv", NAMES("component1", "component2")},
        {"y_weights.tsv", NAMES("component2")},
        {"pathways.tsv", NAMES("component", "pathway", "share")},
        {"path.tsv", NAMES("ridge", "held_out", "chosen")},
        {"nodes.tsv", NAMES("h1", "h2")},
        {"row_scores.tsv", NAMES("component_1")},
        {"column_scores.tsv", NAMES("component_1")},
    };
    for (guint32 seed = 0; seed < 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(NmcResult) result = nmc_result_new();
        const double oddness = seed % 4 / 3.0;
        const gsize n_nodes = 2 + seed;
        take_part(result, "edges.tsv",
                  make_graph(random, fill(random, n_nodes, NAMES("side"), "v", oddness),
                             g_rand_int_range(random, 0, 200), n_nodes, oddness));
        for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
            if (g_rand_double(random) < 0.85)
                take_part(
                    result, parts[i].name,
                    fill(random, g_rand_int_range(random, 0, 30), parts[i].columns, "M", oddness));
        g_autofree char *page = page_of(result);
        g_assert_false(g_regex_match_simple("[\" M]-?(nan|inf)\\b", page, G_REGEX_RAW, 0));
        g_assert_cmpuint(strlen(page), <, 500000);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    gst_init(NULL, NULL);
    gst_object_unref(gst_object_ref_sink(gst_element_factory_make("nmcreport", NULL)));
    report_type = g_type_from_name("NmcReport");
    g_test_add_func("/report/unknown-result", test_unknown_result);
    g_test_add_func("/report/large-result", test_large_result);
    g_test_add_func("/report/layout-shows-groups", test_layout_shows_groups);
    g_test_add_func("/report/odd-numbers", test_odd_numbers);
    return g_test_run();
}
