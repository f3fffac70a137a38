#include <json-glib/json-glib.h>

#include "support/support.h"

enum {
    M = 200,
    N = 36
};

/* Three factors, each seen through different curves, so that strong pairs disagree on transforms.
 */
static void fill_curves(double cells[N][M])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int s = 0; s < M; s++) {
        const double factors[] = {g_rand_double(random), g_rand_double(random),
                                  g_rand_double(random)};
        for (int j = 0; j < N; j++)
            cells[j][s] =
                cos(G_PI * factors[j % 3] * (1 + j % 4) + j) + 0.3 * random_normal(random);
    }
}

static NmcResult *find_network(NmcTable *table, int edges, int threads)
{
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    return run_operation(nmc_relevance_get_type(), basis, NULL, "edges", edges, "threads", threads,
                         NULL);
}

static void test_between_top_pairs_and_bound(void)
{
    double cells[N][M];
    fill_curves(cells);
    g_autoptr(NmcTable) table = table_of(cells[0], M, N);
    g_autoptr(NmcResult) network = find_network(table, 50, 0);
    g_assert_cmpuint(count_edges(network), ==, 50);
    double value = 0;
    for (gsize e = 0; e < 50; e++) {
        value += fabs(edge_column(network, "correlation")[e]);
        g_assert_cmpfloat(fabs(edge_column(network, "correlation")[e]), <=,
                          edge_column(network, "mc")[e] + 1e-12);
    }
    assert_near(number_fact(network, "value"), value, 1e-9);
    g_assert_cmpfloat(value, <, number_fact(network, "upper_bound"));

    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcResult) top = run_operation(nmc_pairs_get_type(), basis, NULL, "top", 50, NULL);
    g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, edges_of(top), NULL);
    g_autoptr(NmcResult) plain = run_operation(nmc_solve_get_type(), q, NULL, "objective", 1, NULL);
    assert_near(number_fact(network, "top_pairs_value"), number_fact(plain, "value"), 1e-6);
    g_assert_cmpfloat(value, >, number_fact(plain, "value") + 0.5);
}

static void test_order_units_and_threads(void)
{
    double cells[N][M];
    double turned[N][M];
    const char *names[N + 1] = {NULL};
    fill_curves(cells);
    g_autoptr(NmcTable) table = table_of(cells[0], M, N);
    for (int j = 0; j < N; j++) {
        names[j] = nmc_table_get_names(table)[j * 5 % N];
        for (int s = 0; s < M; s++)
            turned[j][s] = 1e-9 * exp(cells[j * 5 % N][s * 7 % M]);
    }
    g_autoptr(GBytes) bytes = g_bytes_new_static(turned, sizeof turned);
    g_autoptr(NmcTable) other = nmc_table_new(bytes, M, names);
    g_autoptr(NmcResult) first = find_network(table, 40, 1);
    g_autoptr(NmcResult) second = find_network(other, 40, 3);
    for (gsize e = 0; e < 40; e++) {
        g_autofree char *a = edge_name(first, e);
        g_autofree char *b = edge_name(second, e);
        g_assert_cmpstr(a, ==, b);
        g_assert_cmpfloat(edge_column(first, "p")[e], ==, edge_column(second, "p")[e]);
        assert_near(edge_column(first, "correlation")[e], edge_column(second, "correlation")[e],
                    1e-6);
    }
}

static void test_shapes(void)
{
    g_autoptr(NmcTable) table = run_operation(nmc_test_src_get_type(), NULL, NULL, "variables", 5,
                                              "pairs", 2, "samples", 500, NULL);
    g_autoptr(NmcResult) network = find_network(table, 0, 0);
    g_autofree char *nodes = format_as(nmc_result_find(network, "nodes"), "csv");
    g_assert_cmpstr(nodes, ==,
                    "name,degree,shape\nv1,1,monotone\nv2,1,monotone\nv3,1,non-monotone\n"
                    "v4,1,monotone\nv5,0,monotone\n");
}

static void test_noise(void)
{
    g_autoptr(NmcTable) table = random_table(1, M, 10, DATA_CONTINUOUS, 0);
    g_autoptr(NmcResult) none = find_network(table, 0, 0);
    g_autofree char *text = format_as(none, "csv");
    g_assert_cmpstr(text, ==, "source,target,correlation,mc,spearman,n,p,q\n");
    g_autoptr(NmcResult) forced = find_network(table, 6, 0);
    g_autofree char *notes = notes_of(forced);
    g_assert_cmpuint(count_edges(forced), ==, 6);
    assert_contains(notes, "added 6 pairs that are not significant");
    g_autoptr(NmcResult) all = find_network(table, 1000, 0);
    g_assert_cmpuint(count_edges(all), ==, 45);
}

/* Applies a saved transform as docs/outputs.md says to. */
static double apply(JsonObject *saved, double value, const char *const *levels)
{
    JsonArray *keys = json_object_get_array_member(saved, levels ? "levels" : "cuts");
    guint index = 0;
    while (index < json_array_get_length(keys) &&
           (levels ? !g_str_equal(json_array_get_string_element(keys, index), levels[(gsize)value])
                   : json_array_get_double_element(keys, index) < value))
        index++;
    return json_array_get_double_element(json_object_get_array_member(saved, "values"), index);
}

static void test_model_reproduces_the_fit(void)
{
    g_autoptr(NmcTable) table = random_table(3, 300, 20, DATA_MIXED, 3);
    g_autoptr(NmcResult) network = find_network(table, 10, 0);
    g_autofree char *text = format_as(nmc_result_find(network, "model"), "json");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonObject *model = json_node_get_object(root);
    g_assert_cmpint(json_object_get_int_member(model, "format_version"), ==, 1);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(model, "edges")), ==, 10);

    NmcTable *transformed = NMC_TABLE(nmc_result_find(network, "transformed"));
    g_assert_cmpuint(nmc_table_get_n_columns(transformed), ==, 20);
    for (guint j = 0; j < 20; j++) {
        JsonObject *saved =
            json_array_get_object_element(json_object_get_array_member(model, "variables"), j);
        g_assert_cmpstr(json_object_get_string_member(saved, "name"), ==,
                        nmc_table_get_names(table)[j]);
        for (gsize s = 0; s < 300; s++) {
            const double raw = nmc_table_get_column(table, j)[s];
            const double fitted = nmc_table_get_column(transformed, j)[s];
            g_assert_cmpint(!isnan(raw), ==, !isnan(fitted));
            if (!isnan(raw))
                assert_near(apply(saved, raw, nmc_table_get_levels(table, j)), fitted, 1e-8);
        }
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/relevance/between-top-pairs-and-bound", test_between_top_pairs_and_bound);
    g_test_add_func("/relevance/order-units-and-threads", test_order_units_and_threads);
    g_test_add_func("/relevance/shapes", test_shapes);
    g_test_add_func("/relevance/noise", test_noise);
    g_test_add_func("/relevance/model-reproduces-the-fit", test_model_reproduces_the_fit);
    return g_test_run();
}
