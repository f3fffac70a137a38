#include "models.h"
#include "simulate/linked.h"

/* With many samples, the inverse of the correlations has the graph's zeros and signs. */
static void test_samples_follow_the_graph(void)
{
    const GType source = nmc_test_src_get_type();
    g_autoptr(NmcTable) table = run_operation(
        source, NULL, NULL, "model", choice_value(source, "model", "gaussian"), "links",
        choice_value(source, "links", "none"), "samples", 20000, "variables", 12, NULL);
    g_autoptr(NmcResult) result =
        run_operation(nmc_graphical_get_type(), table, NULL, "penalty", 0.0, NULL);
    g_autoptr(GArray) links = nmc_linked_draw_graph(&(NmcLinkedModel){12, 3, 0, 0, 1}, NULL);
    g_assert_cmpuint(links->len, ==, 18);
    double weights[12][12] = {{0}};
    for (guint e = 0; e < links->len; e++) {
        const NmcLink *link = &g_array_index(links, NmcLink, e);
        weights[link->ends.source][link->ends.target] = link->value;
    }
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(edges_of(result), &n_edges);
    const double *partials = edge_column(result, "partial");
    const double ratio = partials[0] / weights[edges[0].source][edges[0].target];
    g_assert_cmpfloat(ratio, <, -0.9);
    for (gsize e = 0; e < n_edges; e++)
        assert_near(partials[e], ratio * weights[edges[e].source][edges[e].target], 0.03);
}

static void test_sizes(void)
{
    for (int n = 1; n < 5; n++) {
        g_autoptr(NmcTable) table = linked_model("table", n, n, 0.5, 0);
        g_autoptr(NmcGraph) graph = linked_model("graph", n, n, 0.5, 0);
        g_assert_true(isfinite(nmc_table_get_column(table, n - 1)[n - 1]));
        g_assert_cmpint(nmc_table_get_n_rows(nmc_graph_get_attributes(graph)), ==, n * (n - 1) / 2);
    }
    const GType source = nmc_test_src_get_type();
    g_autoptr(NmcGraph) pairs = run_operation(
        source, NULL, NULL, "type", choice_value(source, "type", "graph"), "pairs", 2, NULL);
    g_autoptr(NmcGraph) expected = parse_graph("source,target\nv1,v2\nv4,v3\n");
    g_assert_cmpfloat(score_of(pairs, expected, "f1"), ==, 1);
}

static void test_score(void)
{
    g_autoptr(NmcGraph) truth = parse_graph("source,target\nb,a\nb,c\nc,b\nc,d\nx,y\n");
    g_autoptr(NmcGraph) found = parse_graph(
        "source,target,weight\nb,c,0.2\na,b,-0.9\na,c,0.5\na,d,0.2\nb,a,0.1\nd,e,0.1\n");
    assert_near(score_of(found, truth, "precision"), 0.4, 1e-12);
    assert_near(score_of(found, truth, "recall"), 0.5, 1e-12);
    assert_near(score_of(found, truth, "f1"), 4.0 / 9, 1e-12);
    assert_near(score_of(found, truth, "average_precision"), (1 + 2.0 / 4) / 4, 1e-12);
    g_autoptr(GError) error = NULL;
    g_assert_null(try_operation(&error, nmc_scorer_get_type(), found, truth, "by", "size", NULL));
    assert_error_names(&error, "'size'");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/simulate/samples-follow-the-graph", test_samples_follow_the_graph);
    g_test_add_func("/simulate/sizes", test_sizes);
    g_test_add_func("/simulate/score", test_score);
    return g_test_run();
}
