#include "support/support.h"

static const double *part_column(NmcResult *result, const char *part, const char *name)
{
    return nmc_table_find_column(NMC_TABLE(nmc_result_find(result, part)), name);
}

static NmcGraph *random_graph(guint32 seed, int n, double density, double unit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new("source,target,weight\n");
    for (int i = 1; i < n; i++)
        for (int j = 0; j < i; j++)
            if (j == i - 1 || g_rand_double(random) < density)
                g_string_append_printf(text, "n%d,n%d,%.17g\n", j, i,
                                       unit * (random_normal(random) + seed % 2));
    return parse_graph(text->str);
}

static double weigh(NmcGraph *graph, const double *sides)
{
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    const double *weights = nmc_table_find_column(nmc_graph_get_attributes(graph), "weight");
    double cut = 0;
    for (gsize e = 0; e < n_edges; e++)
        cut += sides[edges[e].source] != sides[edges[e].target] ? weights[e] : 0;
    return cut;
}

static void test_small_graphs_are_solved(void)
{
    static const double units[] = {1, 1e-150, 1e150};
    for (guint32 seed = 0; seed < 24; seed++) {
        const int n = 2 + (int)seed / 2;
        const double unit = units[seed % 3];
        g_autoptr(NmcGraph) graph = random_graph(seed, n, 0.2 * (seed % 5), unit);
        double best = 0;
        for (int mask = 0; mask < 1 << (n - 1); mask++) {
            double sides[16];
            for (int i = 0; i < n; i++)
                sides[i] = mask >> i & 1;
            best = MAX(best, weigh(graph, sides));
        }
        g_autoptr(NmcResult) result = run_operation(nmc_max_cut_get_type(), graph, NULL, NULL);
        assert_near(weigh(graph, part_column(result, "nodes", "side")) / unit, best / unit, 1e-6);
        assert_near(number_fact(result, "cut") / unit, best / unit, 1e-6);
        g_assert_cmpfloat(number_fact(result, "upper_bound"), >=, best);
    }
}

/* An odd cycle's relaxation puts its nodes round a circle, each nearly opposite the last. */
static void test_five_cycle(void)
{
    g_autoptr(NmcGraph) graph = parse_graph("source,target\na,b\nb,c\nc,d\nd,e\ne,a\na,e\nc,c\n");
    g_autoptr(NmcResult) result =
        run_operation(nmc_max_cut_get_type(), graph, NULL, "vectors", TRUE, NULL);
    const double optimum = 2.5 * (1 + cos(G_PI / 5));
    g_assert_cmpfloat(number_fact(result, "cut"), ==, 4);
    assert_near(number_fact(result, "upper_bound"), optimum + 5e-5, 5e-5);
    NmcTable *vectors = NMC_TABLE(nmc_result_find(result, "vectors"));
    double own = 0;
    double next = 0;
    for (gsize k = 0; k < nmc_table_get_n_columns(vectors); k++) {
        const double *column = nmc_table_get_column(vectors, k);
        own += column[0] * column[0];
        next += column[0] * column[1];
    }
    assert_near(own, 1, 1e-12);
    assert_near(next, -cos(G_PI / 5), 1e-2);
}

static void test_effort_and_threads(void)
{
    g_autoptr(NmcGraph) graph = random_graph(2, 250, 0.02, 1);
    GType type = nmc_max_cut_get_type();
    g_autoptr(NmcResult) quick = run_operation(type, graph, NULL, "effort", 0.0, NULL);
    g_autoptr(NmcResult) one = run_operation(type, graph, NULL, "effort", 0.2, "threads", 1, NULL);
    g_autoptr(NmcResult) two = run_operation(type, graph, NULL, "effort", 0.2, "threads", 3, NULL);
    g_assert_cmpfloat(number_fact(quick, "cut"), <, number_fact(one, "cut"));
    g_assert_cmpmem(part_column(one, "nodes", "side"), 250 * sizeof(double),
                    part_column(two, "nodes", "side"), 250 * sizeof(double));
    g_assert_cmpfloat(number_fact(one, "upper_bound"), ==, number_fact(two, "upper_bound"));

    g_autoptr(NmcResult) early =
        run_operation(type, graph, NULL, "effort", 0.0, "max-sweeps", 2, NULL);
    g_autofree char *notes = notes_of(early);
    assert_contains(notes, "did not converge");
    g_assert_cmpfloat(number_fact(early, "upper_bound"), >, number_fact(one, "upper_bound"));
    g_autoptr(NmcResult) unproved =
        run_operation(type, graph, NULL, "effort", 0.0, "no-proof", TRUE, NULL);
    g_assert_cmpfloat(number_fact(unproved, "upper_bound"), >, number_fact(one, "upper_bound"));
}

static void test_refusals(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcGraph) twice = parse_graph("source,target,weight\na,b,1\nb,a,2\n");
    g_assert_null(try_operation(&error, nmc_max_cut_get_type(), twice, NULL, NULL));
    assert_error_names(&error, "two weights");
    g_autoptr(NmcGraph) huge = parse_graph("source,target,weight\na,b,1e308\nb,c,1e308\n");
    g_assert_null(try_operation(&error, nmc_max_cut_get_type(), huge, NULL, NULL));
    assert_error_names(&error, "larger than");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/maxcut/small-graphs-are-solved", test_small_graphs_are_solved);
    g_test_add_func("/maxcut/five-cycle", test_five_cycle);
    g_test_add_func("/maxcut/effort-and-threads", test_effort_and_threads);
    g_test_add_func("/maxcut/refusals", test_refusals);
    return g_test_run();
}
