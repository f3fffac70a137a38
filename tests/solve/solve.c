#include "correlation/solve/blocks.h"
#include "correlation/solve/solver.h"
#include "support/support.h"

static NmcBasis *random_basis(guint32 seed, gsize n_variables, DataKind kind, gboolean bins)
{
    g_autoptr(NmcTable) table = random_table(seed, 220, n_variables, kind, 2);
    return run_operation(nmc_discretize_get_type(), table, NULL, "basis", bins, NULL);
}

static NmcResult *solve(NmcBasis *basis, const char *edges, NmcObjective objective)
{
    g_autoptr(NmcGraph) graph = edges ? parse_graph(edges) : NULL;
    g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, graph, NULL);
    return run_operation(nmc_solve_get_type(), q, NULL, "objective", objective, NULL);
}

static void test_two_variables_give_mc(void)
{
    for (guint32 seed = 0; seed < 12; seed++) {
        g_autoptr(NmcBasis) basis = random_basis(seed, 2, seed % 3, seed % 2 == 1);
        g_autoptr(NmcResult) fit = solve(basis, NULL, NMC_OBJECTIVE_SUM);
        g_autoptr(NmcResult) pairs =
            run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
        assert_near(number_fact(fit, "value"), edge_column(pairs, "mc")[0], 1e-8);
        g_assert_cmpfloat(number_fact(fit, "converged"), ==, TRUE);
    }
}

/* The correlation of two columns with 0 for a missing cell, after checking their moments. */
static double correlate(NmcTable *transformed, NmcEdge ends)
{
    const double *x = nmc_table_get_column(transformed, ends.source);
    const double *y = nmc_table_get_column(transformed, ends.target);
    double sums[5] = {0};
    for (gsize s = 0; s < nmc_table_get_n_rows(transformed); s++) {
        sums[0] += isnan(x[s] * y[s]) ? 0 : x[s] * y[s];
        sums[1] += isnan(x[s]) ? 0 : x[s];
        sums[2] += isnan(x[s]) ? 0 : x[s] * x[s];
        sums[3] += !isnan(x[s]);
        sums[4] += !isnan(y[s]);
    }
    assert_near(sums[1], 0, 1e-8);
    assert_near(sums[2], sums[3], 1e-8);
    return sums[0] / sqrt(sums[3] * sums[4]);
}

static void test_result_is_consistent(void)
{
    for (guint32 trial = 0; trial < 6; trial++) {
        g_autoptr(NmcBasis) basis = random_basis(trial, trial < 3 ? 12 : 70, DATA_MIXED, FALSE);
        g_autoptr(NmcResult) fit = solve(basis, NULL, trial % 3);
        gsize n_edges;
        const NmcEdge *edges = nmc_graph_get_edges(edges_of(fit), &n_edges);
        const double *found = edge_column(fit, "correlation");
        double value = 0;
        g_assert_cmpuint(n_edges, ==, nmc_basis_count_pairs(basis));
        for (gsize e = 0; e < n_edges; e++) {
            assert_near(found[e],
                        correlate(NMC_TABLE(nmc_result_find(fit, "transformed")), edges[e]), 1e-10);
            g_assert_true(e == 0 || fabs(found[e]) <= fabs(found[e - 1]));
            const double terms[] = {found[e], fabs(found[e]), found[e] * found[e]};
            value += terms[trial % 3];
        }
        assert_near(number_fact(fit, "value"), value, 1e-8);
    }
}

/* With two levels each, a transform is a sign, so every choice can be tried. */
static void test_brute_force(void)
{
    enum {
        N = 8
    };
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 60, N, DATA_CONTINUOUS, 1);
        g_autoptr(NmcBasis) basis =
            run_operation(nmc_discretize_get_type(), table, NULL, "basis", 1, "bins", 2, NULL);
        g_autoptr(NmcResult) fit = solve(basis, NULL, NMC_OBJECTIVE_SUM);
        gsize n_edges;
        const NmcEdge *edges = nmc_graph_get_edges(edges_of(fit), &n_edges);
        for (guint flips = 0; flips < 1 << N; flips++) {
            double value = 0;
            for (gsize e = 0; e < n_edges; e++)
                value += edge_column(fit, "correlation")[e] *
                         (((flips >> edges[e].source) ^ (flips >> edges[e].target)) & 1 ? -1 : 1);
            g_assert_cmpfloat(value, <=, number_fact(fit, "value") + 1e-9);
        }
    }
}

static GArray *weighted_ring(const NmcBasis *basis)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint32 i = 0; i + 3 < basis->n_variables; i++) {
        const NmcLink pair[] = {{{i, i + 1}, 1 + i % 3}, {{i, i + 3}, 0.5}};
        g_array_append_vals(links, pair, 2);
    }
    return links;
}

/* The objective after each of a few sweeps. */
static void trace_sweeps(NmcBasis *basis, const GArray *links, gboolean store,
                         NmcObjective objective, double lambda, double *values, gsize n_sweeps)
{
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    g_autoptr(NmcQMatrix) plain = nmc_blocks_build(basis, links, store, job, NULL);
    g_autoptr(NmcQMatrix) q =
        lambda > 0 ? nmc_blocks_regularise(plain, lambda, job, NULL) : g_object_ref(plain);
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, NULL);
    g_auto(NmcComponents) components = nmc_components_find(adjacency);
    g_autoptr(NmcSweeper) sweeper = nmc_sweeper_new(adjacency, objective, job, NULL);
    g_auto(NmcSolution) solution;
    nmc_solution_init(&solution, q->basis);
    g_assert_cmpuint(components.count, ==, 1);
    nmc_sweeper_load(sweeper, solution.coefficients, components.nodes, components.first[1]);
    for (gsize i = 0; i < n_sweeps; i++) {
        g_assert_cmpfloat(nmc_sweeper_sweep(sweeper, i % 2 ? 1.5 : 1).gain, >=, -1e-12);
        values[i] = nmc_sweeper_value(sweeper).overall;
    }
}

static void test_forms_agree_and_rise(void)
{
    for (guint32 trial = 0; trial < 24; trial++) {
        g_autoptr(NmcBasis) basis = random_basis(trial, 14, DATA_MIXED, trial % 8 >= 4);
        g_autoptr(GArray) links = trial % 4 < 2 ? weighted_ring(basis) : NULL;
        double on_blocks[12];
        double on_samples[12];
        trace_sweeps(basis, links, TRUE, trial % 3, trial % 2 * 0.3, on_blocks, 12);
        trace_sweeps(basis, links, FALSE, trial % 3, trial % 2 * 0.3, on_samples, 12);
        for (gsize i = 0; i < 12; i++) {
            assert_near(on_blocks[i], on_samples[i], 1e-8);
            g_assert_true(i == 0 || on_blocks[i] >= on_blocks[i - 1] - 1e-12);
        }
    }
}

static void test_weights_and_lone_variables(void)
{
    g_autoptr(NmcBasis) basis = random_basis(1, 5, DATA_CONTINUOUS, FALSE);
    g_autoptr(NmcResult) fit =
        solve(basis, "from,to,weight\nv2,v3,3\nv4,v5,-0.5\n", NMC_OBJECTIVE_SUM);
    const double *found = edge_column(fit, "correlation");
    g_assert_true(found[0] > 0 && found[1] < 0);
    assert_near(number_fact(fit, "value"), 3 * found[0] - 0.5 * found[1], 1e-9);

    const double *raw = nmc_table_get_column(basis->table, 0);
    const double *lone = nmc_table_get_column(NMC_TABLE(nmc_result_find(fit, "transformed")), 0);
    for (gsize s = 0; s < basis->n_samples; s++) {
        double rank = 0.5;
        for (gsize t = 0; t < basis->n_samples; t++)
            rank += raw[t] < raw[s];
        assert_near(lone[s], (rank / (double)basis->n_samples - 0.5) * sqrt(12), 0.02);
    }

    GError *error = NULL;
    g_autoptr(NmcGraph) negative = parse_graph("v1,v2,-1\n");
    g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, negative, NULL);
    g_assert_null(try_operation(&error, nmc_solve_get_type(), q, NULL, "objective", 1, NULL));
    assert_error_names(&error, "not negative");
    g_autoptr(NmcGraph) torn = parse_graph("v1,v2,1\nv2,v1,2\n");
    g_assert_null(try_operation(&error, nmc_build_qmatrix_get_type(), basis, torn, NULL));
    assert_error_names(&error, "two weights");
}

static void test_limits_are_reported(void)
{
    g_autoptr(NmcBasis) basis = random_basis(2, 300, DATA_CONTINUOUS, FALSE);
    g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, NULL, NULL);
    g_autoptr(NmcResult) all = run_operation(nmc_solve_get_type(), q, NULL, "max-sweeps", 2, NULL);
    g_autoptr(NmcResult) few =
        run_operation(nmc_solve_get_type(), q, NULL, "max-sweeps", 2, "top", 50, NULL);
    g_assert_cmpuint(count_edges(few), ==, 50);
    g_assert_cmpmem(edge_column(few, "correlation"), 400, edge_column(all, "correlation"), 400);
    g_assert_cmpfloat(number_fact(few, "converged"), ==, FALSE);
    g_autofree char *notes = notes_of(few);
    assert_contains(notes, "strongest 50 edges");
    assert_contains(notes, "did not converge");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/solve/two-variables-give-mc", test_two_variables_give_mc);
    g_test_add_func("/solve/result-is-consistent", test_result_is_consistent);
    g_test_add_func("/solve/brute-force", test_brute_force);
    g_test_add_func("/solve/forms-agree-and-rise", test_forms_agree_and_rise);
    g_test_add_func("/solve/weights-and-lone-variables", test_weights_and_lone_variables);
    g_test_add_func("/solve/limits-are-reported", test_limits_are_reported);
    return g_test_run();
}
