#include "data/qmatrix.h"
#include "support/support.h"

#define SIDE 24
#define N_NODES ((gsize)SIDE * SIDE)
#define N_SAMPLES 80

/* Points on a grid, or scattered, joined if they are near. Each edge adds noise of its own to both
 * its ends, with a sign for each node, so that the parts' signs have to be aligned. */
static NmcQMatrix *planar_problem(gboolean grid)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double x[N_NODES];
    double y[N_NODES];
    for (gsize i = 0; i < N_NODES; i++) {
        const gsize row = i / SIDE;
        x[i] = grid ? (double)(i % SIDE) : g_rand_double_range(random, 0, SIDE);
        y[i] = grid ? (double)row : g_rand_double_range(random, 0, SIDE);
    }
    g_autofree double *cells = g_new0(double, N_NODES *N_SAMPLES);
    g_autoptr(GString) edges = g_string_new(NULL);
    for (gsize pair = 0; pair < N_NODES * N_NODES; pair++) {
        const gsize i = pair / N_NODES;
        const gsize j = pair % N_NODES;
        if (i >= j || hypot(x[i] - x[j], y[i] - y[j]) > 1.4)
            continue;
        g_string_append_printf(edges, "v%zu,v%zu\n", i + 1, j + 1);
        for (gsize s = 0; s < N_SAMPLES; s++) {
            const double noise = random_normal(random);
            cells[i * N_SAMPLES + s] += i % 3 ? noise : -noise;
            cells[j * N_SAMPLES + s] += j % 3 ? noise : -noise;
        }
    }
    g_autoptr(NmcTable) table = table_of(cells, N_SAMPLES, N_NODES);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcGraph) graph = parse_graph(edges->str);
    return run_operation(nmc_build_qmatrix_get_type(), basis, graph, NULL);
}

static NmcQMatrix *partition(NmcQMatrix *q, double epsilon, int seed)
{
    return run_operation(nmc_partition_get_type(), q, NULL, "partition", epsilon, "seed", seed,
                         NULL);
}

static void test_cut_probability(gconstpointer grid)
{
    enum {
        TRIALS = 400
    };
    g_autoptr(NmcQMatrix) q = planar_problem(grid != NULL);
    for (int tenths = 1; tenths <= 3; tenths += 2) {
        const double epsilon = tenths / 10.0;
        g_autofree guint *cuts = g_new0(guint, q->n_edges);
        double mean = 0;
        for (int seed = 0; seed < TRIALS; seed++) {
            g_autoptr(NmcQMatrix) parted = partition(q, epsilon, seed);
            gsize n_cut = 0;
            for (gsize e = 0; e < q->n_edges; e++) {
                const gboolean cut =
                    parted->parts[q->edges[e].source] != parted->parts[q->edges[e].target];
                cuts[e] += cut;
                n_cut += cut;
            }
            assert_near(number_fact(parted, "cut_share"), (double)n_cut / (double)q->n_edges,
                        1e-12);
            mean += number_fact(parted, "cut_share") / TRIALS;
        }
        g_assert_cmpfloat(mean, <=, 1.08 * epsilon);
        g_assert_cmpfloat(mean, >=, 0.3 * epsilon);
        for (gsize e = 0; e < q->n_edges; e++)
            g_assert_cmpfloat(cuts[e], <=, TRIALS * epsilon + 5 * sqrt(TRIALS * epsilon));
    }
}

static void test_value_is_kept(gconstpointer grid)
{
    g_autoptr(NmcQMatrix) q = planar_problem(grid != NULL);
    for (int objective = 0; objective < 2; objective++) {
        g_autoptr(NmcResult) whole =
            run_operation(nmc_solve_get_type(), q, NULL, "objective", objective, "starts", 2, NULL);
        g_autoptr(NmcQMatrix) parted = partition(q, 0.2, objective);
        g_autoptr(NmcResult) fit = run_operation(nmc_solve_get_type(), parted, NULL, "objective",
                                                 objective, "starts", 2, NULL);
        const double best = number_fact(whole, "value");
        const double cut = number_fact(fit, "cut_share");
        g_assert_cmpfloat(cut, >, 0);
        g_assert_cmpfloat(number_fact(fit, "parts_value"), >=, (1 - cut - 0.02) * best);
        g_assert_cmpfloat(number_fact(fit, "unpolished_value"), >, number_fact(fit, "parts_value"));
        g_assert_cmpfloat(number_fact(fit, "value"), >, number_fact(fit, "unpolished_value"));
        g_assert_cmpfloat(number_fact(fit, "value"), >=, 0.98 * best);
    }
}

static void test_complete_graph_stays_whole(void)
{
    g_autoptr(NmcTable) table = random_table(1, 50, 6, DATA_CONTINUOUS, 1);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_autoptr(NmcQMatrix) q = run_operation(nmc_build_qmatrix_get_type(), basis, NULL, NULL);
    g_autoptr(NmcQMatrix) parted = partition(q, 0.5, 1);
    g_autoptr(NmcResult) fit = run_operation(nmc_solve_get_type(), parted, NULL, NULL);
    g_assert_cmpfloat(number_fact(fit, "cut_share"), ==, 0);
    g_assert_cmpuint(count_edges(fit), ==, 15);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_data_func("/partition/grid/cut-probability", "grid", test_cut_probability);
    g_test_add_data_func("/partition/grid/value-is-kept", "grid", test_value_is_kept);
    g_test_add_data_func("/partition/geometric/cut-probability", NULL, test_cut_probability);
    g_test_add_data_func("/partition/geometric/value-is-kept", NULL, test_value_is_kept);
    g_test_add_func("/partition/complete-graph-stays-whole", test_complete_graph_stays_whole);
    return g_test_run();
}
