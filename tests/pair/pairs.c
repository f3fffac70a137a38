#include <lapacke.h>

#include "support/support.h"

static NmcResult *find_pairs(NmcTable *table, gboolean bins, double fdr, int top, int threads)
{
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, "basis", bins,
                                              "threads", threads, NULL);
    return run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", fdr, "top", top, "threads",
                         threads, NULL);
}

/* The definition: the second singular value of P(x, y)/√(P(x)·P(y)), on the shared rows. */
static double mc_by_definition(const double *x, const double *y, gsize m)
{
    double joint[16][16] = {0};
    double margins[2][16] = {0};
    for (gsize s = 0; s < m; s++) {
        if (isnan(x[s] + y[s]))
            continue;
        joint[(int)x[s]][(int)y[s]]++;
        margins[0][(int)x[s]]++;
        margins[1][(int)y[s]]++;
    }
    for (gsize i = 0; i < 256; i++)
        joint[i / 16][i % 16] /= sqrt(MAX(margins[0][i / 16] * margins[1][i % 16], 1));
    double values[16];
    LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', 16, 16, joint[0], 16, values, NULL, 1, NULL, 1);
    return values[1];
}

static double spearman_by_definition(const double *x, const double *y, gsize m, double *n)
{
    double sums[3] = {0};
    *n = 0;
    for (gsize s = 0; s < m; s++) {
        double a = 0;
        double b = 0;
        for (gsize t = 0; t < m && !isnan(x[s] + y[s]); t++) {
            a += isnan(y[t]) ? 0 : (x[s] > x[t]) - (x[s] < x[t]);
            b += isnan(x[t]) ? 0 : (y[s] > y[t]) - (y[s] < y[t]);
        }
        *n += !isnan(x[s] + y[s]);
        sums[0] += a * b;
        sums[1] += a * a;
        sums[2] += b * b;
    }
    return sums[0] / sqrt(sums[1] * sums[2]);
}

static void test_definitions(void)
{
    enum {
        M = 240,
        N = 9
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double cells[N][M];
    for (int s = 0; s < M; s++) {
        for (int j = 0; j < N; j++) {
            /* Gaps depend on the values, so some levels vanish from the shared rows. */
            const gboolean gap = j % 3 == 2 && cells[j - 1][s] == 0;
            cells[j][s] = gap ? NAN : (s % 5 + g_rand_int_range(random, 0, 3 + j)) % (2 + j);
        }
    }
    g_autoptr(NmcTable) table = table_of(cells[0], M, N);
    g_autoptr(NmcResult) result = find_pairs(table, TRUE, 1, 0, 0);
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(edges_of(result), &n_edges);
    g_assert_cmpuint(n_edges, ==, N * (N - 1) / 2);
    for (gsize e = 0; e < n_edges; e++) {
        const double *x = cells[edges[e].source];
        const double *y = cells[edges[e].target];
        double n;
        assert_near(edge_column(result, "mc")[e], mc_by_definition(x, y, M), 1e-9);
        assert_near(edge_column(result, "spearman")[e], spearman_by_definition(x, y, M, &n), 1e-12);
        g_assert_cmpfloat(edge_column(result, "n")[e], ==, n);
    }
}

static void test_order_and_q(void)
{
    g_autoptr(NmcTable) table = random_table(2, 300, 40, DATA_MIXED, 2);
    g_autoptr(NmcResult) result = find_pairs(table, FALSE, 1, 0, 0);
    const double *p = edge_column(result, "p");
    const double *mc = edge_column(result, "mc");
    const gsize n = count_edges(result);
    double q = 1;
    for (gsize e = n; e-- > 0;) {
        q = MIN(q, p[e] * (double)n / (double)(e + 1));
        assert_near(edge_column(result, "q")[e], q, 1e-10 * q + 1e-300);
        g_assert_true(e == 0 || p[e - 1] <= p[e]);
        g_assert_true(mc[e] >= 0 && mc[e] <= 1);
        g_assert_false(mc[e] < fabs(edge_column(result, "spearman")[e]) - 5e-3);
    }
}

static void assert_is_start_of(NmcResult *part, NmcResult *all, gsize expected)
{
    g_assert_cmpuint(count_edges(part), ==, expected);
    for (gsize e = 0; e < expected; e++) {
        g_assert_cmpfloat(edge_column(part, "p")[e], ==, edge_column(all, "p")[e]);
        g_assert_cmpfloat(edge_column(part, "q")[e], ==, edge_column(all, "q")[e]);
    }
}

static void check_screening(NmcTable *table, gboolean bins)
{
    static const double levels[] = {1e-6, 0.05, 0.6};
    g_autoptr(NmcResult) all = find_pairs(table, bins, 1, 0, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++) {
        gsize expected = 0;
        while (expected < count_edges(all) && edge_column(all, "q")[expected] <= levels[i])
            expected++;
        g_autoptr(NmcResult) kept = find_pairs(table, bins, levels[i], 0, 0);
        g_autoptr(NmcResult) top = find_pairs(table, bins, levels[i], 7, 0);
        assert_is_start_of(kept, all, expected);
        assert_is_start_of(top, all, MIN(expected, 7));
        g_assert_cmpfloat(number_fact(top, "capped"), ==, expected > 7);
    }
    g_autoptr(NmcResult) any = find_pairs(table, bins, 1, 300, 0);
    assert_is_start_of(any, all, 300);
}

static void test_screening_loses_nothing(void)
{
    for (guint32 trial = 0; trial < 2 * N_DATA_KINDS; trial++) {
        g_autoptr(NmcTable) table = random_table(trial, 250, 70, trial / 2, 1.5);
        check_screening(table, trial % 2 == 1);
    }
}

/* One factor behind every column overflows the first pass's store, which forces a second. */
static void test_second_pass(void)
{
    const gsize m = 40;
    const gsize n = 620;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree double *cells = g_malloc_n(m * n, sizeof(double));
    for (gsize i = 0; i < m * n; i++)
        cells[i] = random_normal(random) + (double)(i % m) / 8;
    g_autoptr(NmcTable) table = table_of(cells, m, n);
    g_autoptr(NmcResult) all = find_pairs(table, FALSE, 1, 0, 0);
    g_autoptr(NmcResult) kept = find_pairs(table, FALSE, 0.05, 0, 1);
    g_assert_cmpuint(count_edges(kept), >, 1 << 17);
    g_assert_cmpfloat(edge_column(all, "q")[count_edges(kept)], >, 0.05);
    assert_is_start_of(kept, all, count_edges(kept));
}

static void test_independent_data(void)
{
    for (guint32 trial = 0; trial < 2 * N_DATA_KINDS; trial++) {
        g_autoptr(NmcTable) table = random_table(trial, 300, 150, trial / 2, 0);
        g_autoptr(NmcResult) all = find_pairs(table, trial % 2 == 1, 1, 0, 0);
        const gsize n = count_edges(all);
        g_assert_cmpfloat(edge_column(all, "q")[2], >, 0.05);
        g_assert_cmpfloat(edge_column(all, "p")[n * 6 / 100], >, 0.05);
        if (trial / 2 == DATA_CONTINUOUS)
            g_assert_cmpfloat(edge_column(all, "p")[n * 4 / 100], <, 0.05);
    }
}

static void test_finds_curves(void)
{
    g_autoptr(NmcTable) table = run_operation(nmc_test_src_get_type(), NULL, NULL, "variables", 60,
                                              "pairs", 8, "noise", 0.2, "missing", 0.1, NULL);
    g_autoptr(NmcResult) result = find_pairs(table, FALSE, 0.001, 0, 0);
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(edges_of(result), &n_edges);
    g_assert_cmpuint(n_edges, ==, 8);
    for (gsize e = 0; e < n_edges; e++)
        g_assert_true(edges[e].source % 2 == 0 && edges[e].target == edges[e].source + 1);
}

static void test_no_shared_rows(void)
{
    double cells[2][40];
    for (int s = 0; s < 40; s++) {
        cells[0][s] = s < 20 ? s : NAN;
        cells[1][s] = s < 20 ? NAN : s;
    }
    g_autoptr(NmcTable) table = table_of(cells[0], 40, 2);
    g_autoptr(NmcResult) result = find_pairs(table, FALSE, 1, 0, 0);
    g_autofree char *text = format_as(result, "csv");
    g_assert_cmpstr(text, ==, "source,target,mc,spearman,n,p,q\nv1,v2,NA,NA,0,1,1\n");
}

static void test_same_on_any_threads(void)
{
    g_autoptr(NmcTable) table = random_table(4, 200, 300, DATA_MIXED, 3);
    g_autoptr(NmcResult) one = find_pairs(table, FALSE, 0.2, 0, 1);
    g_autoptr(NmcResult) five = find_pairs(table, FALSE, 0.2, 0, 5);
    g_autofree char *first = format_as(edges_of(one), "tsv");
    g_autofree char *second = format_as(edges_of(five), "tsv");
    g_assert_cmpuint(count_edges(one), >, 20);
    g_assert_cmpstr(first, ==, second);
}

static void test_given_graph(void)
{
    g_autoptr(NmcTable) table = random_table(5, 100, 6, DATA_CONTINUOUS, 3);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcGraph) graph = parse_graph("v1 v2\nv2 v1\nv3 v3\nv4 TP53\nv6 v5\n");
    g_autoptr(NmcResult) result =
        run_operation(nmc_pairs_get_type(), basis, graph, "fdr", 1.0, NULL);
    g_assert_cmpuint(count_edges(result), ==, 2);
    g_assert_cmpfloat(number_fact(result, "pairs_tested"), ==, 2);
    g_autofree char *notes = notes_of(result);
    assert_contains(notes, "'TP53': 1\nedges left out for joining a variable to itself: 1\n"
                           "repeated or reversed edges counted once: 1\n");

    GError *error = NULL;
    g_autoptr(NmcGraph) foreign = parse_graph("gene1,gene2\nTP53,MDM2\n");
    g_assert_null(try_operation(&error, nmc_pairs_get_type(), basis, foreign, NULL));
    assert_error_names(&error, "'TP53', and the table has 'v1'");
}

static void test_too_many_to_keep(void)
{
    g_autoptr(NmcTable) table = random_table(6, 3, 70000, DATA_CONTINUOUS, 0);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    GError *error = NULL;
    g_assert_null(try_operation(&error, nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL));
    g_assert_error(error, NMC_ERROR, NMC_ERROR_LIMIT);
    assert_error_names(&error, "--top");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/pairs/definitions", test_definitions);
    g_test_add_func("/pairs/order-and-q", test_order_and_q);
    g_test_add_func("/pairs/screening-loses-nothing", test_screening_loses_nothing);
    g_test_add_func("/pairs/second-pass", test_second_pass);
    g_test_add_func("/pairs/independent-data", test_independent_data);
    g_test_add_func("/pairs/finds-curves", test_finds_curves);
    g_test_add_func("/pairs/no-shared-rows", test_no_shared_rows);
    g_test_add_func("/pairs/same-on-any-threads", test_same_on_any_threads);
    g_test_add_func("/pairs/given-graph", test_given_graph);
    g_test_add_func("/pairs/too-many-to-keep", test_too_many_to_keep);
    return g_test_run();
}
