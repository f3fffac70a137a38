#include "models.h"

#define SAMPLES ((gsize)500)
#define VARIABLES ((gsize)40)

static NmcResult *transform(NmcTable *table, const char *how, int threads)
{
    const GType type = nmc_transformer_get_type();
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    return run_operation(type, basis, NULL, "transform", choice_value(type, "transform", how),
                         "threads", threads, NULL);
}

static NmcResult *infer(NmcTable *table, const char *how, int threads)
{
    g_autoptr(NmcResult) fit = transform(table, how, threads);
    return run_operation(nmc_graphical_get_type(), fit, NULL, "threads", threads, NULL);
}

static void assert_same_part(NmcResult *a, NmcResult *b, const char *name)
{
    g_autofree char *x = format_as(nmc_result_find(a, name), "tsv");
    g_autofree char *y = format_as(nmc_result_find(b, name), "tsv");
    g_assert_cmpstr(x, ==, y);
}

static void test_recovery(void)
{
    g_autoptr(NmcGraph) truth = linked_model("graph", SAMPLES, VARIABLES, 0, 0);
    g_autoptr(NmcTable) bent = linked_model("table", SAMPLES, VARIABLES, 1, 0);
    g_autoptr(NmcResult) fitted = infer(bent, "nmc", 1);
    g_autoptr(NmcResult) ranked = infer(bent, "rank", 1);
    g_autoptr(NmcResult) threaded = infer(bent, "nmc", 3);
    g_assert_cmpfloat(score_of(fitted, truth, "f1"), >, 0.9);
    g_assert_cmpfloat(score_of(ranked, truth, "f1"), <, 0.4);
    assert_same_part(fitted, threaded, "edges");

    g_autoptr(NmcTable) gaps = linked_model("table", SAMPLES, VARIABLES, 0.5, 0.2);
    g_autoptr(NmcResult) filled = infer(gaps, "nmc", 2);
    g_assert_cmpfloat(score_of(filled, truth, "f1"), >, 0.85);
}

static void test_monotone_links_keep_normal_scores(void)
{
    g_autoptr(NmcTable) table = linked_model("table", SAMPLES, VARIABLES, 0, 0);
    g_autoptr(NmcResult) fitted = transform(table, "nmc", 1);
    g_autoptr(NmcResult) ranked = transform(table, "rank", 1);
    assert_same_part(fitted, ranked, "transformed");
}

static void test_model_reproduces_the_transforms(void)
{
    static const char *const hows[] = {"nmc", "rank", "none"};
    g_autoptr(NmcTable) table = random_table(3, 300, 14, DATA_MIXED, 1);
    const GType type = nmc_graphical_get_type();
    for (gsize k = 0; k < G_N_ELEMENTS(hows); k++) {
        g_autoptr(NmcResult) fit = transform(table, hows[k], 1);
        g_autoptr(NmcResult) result =
            run_operation(type, fit, NULL, "signs", choice_value(type, "signs", "maxcut"), NULL);
        g_autoptr(NmcResult) applied =
            run_operation(nmc_apply_get_type(), table, nmc_result_find(result, "model"), NULL);
        NmcTable *ours = NMC_TABLE(nmc_result_find(result, "transformed"));
        for (gsize j = 0; j < nmc_table_get_n_columns(ours); j++) {
            const double *x = nmc_table_get_column(ours, j);
            const double *y = nmc_table_find_column(
                NMC_TABLE(nmc_result_find(applied, "transformed")), nmc_table_get_names(ours)[j]);
            double sums[3] = {0};
            for (gsize s = 0; s < 300; s++) {
                g_assert_true(isnan(x[s]) ? isnan(y[s]) : fabs(x[s] - y[s]) < 1e-9);
                for (int power = 0; power < 3 && !isnan(x[s]); power++)
                    sums[power] += pow(x[s], power);
            }
            assert_near(sums[1], 0, 1e-8);
            assert_near(sums[2], sums[0], 1e-8);
        }
    }
}

/* A copy is joined to its original alone, and costs it no edge. Units change nothing. */
static void test_copies_and_units(void)
{
    g_autoptr(NmcTable) plain = linked_model("table", SAMPLES, VARIABLES, 0.5, 0);
    g_autofree double *cells = g_new(double, SAMPLES *(VARIABLES + 2));
    for (gsize c = 0; c < SAMPLES * (VARIABLES + 2); c++)
        cells[c] = nmc_table_get_column(plain, c / SAMPLES % VARIABLES)[c % SAMPLES] *
                   (c / SAMPLES % 3 ? 1e-250 : 1e250);
    g_autoptr(NmcTable) table = table_of(cells, SAMPLES, VARIABLES + 2);
    static const char *const hows[] = {"nmc", "none"};
    for (gsize k = 0; k < G_N_ELEMENTS(hows); k++) {
        g_autoptr(NmcResult) before = infer(plain, hows[k], 1);
        g_autoptr(NmcResult) after = infer(table, hows[k], 1);
        g_assert_cmpfloat(score_of(after, edges_of(before), "recall"), >, 0.95);
        const double *degrees = nmc_table_get_column(NMC_TABLE(nmc_result_find(after, "nodes")), 0);
        g_assert_true(degrees[VARIABLES] == 1 && degrees[VARIABLES + 1] == 1);
    }
    g_autoptr(GError) error = NULL;
    g_assert_null(
        try_operation(&error, nmc_graphical_get_type(), table, NULL, "penalty", 0.0, NULL));
    assert_error_names(&error, "'v41' is a copy");
}

static void test_independent_variables_have_few_edges(void)
{
    gsize n_edges = 0;
    for (DataKind kind = 0; kind < N_DATA_KINDS; kind++) {
        g_autoptr(NmcTable) table = random_table(kind, 120, 150, kind, 0);
        g_autoptr(NmcResult) result = infer(table, "nmc", 2);
        n_edges += count_edges(result);
    }
    g_autoptr(NmcTable) few = random_table(1, 5, 150, DATA_CONTINUOUS, 0);
    g_autoptr(NmcResult) result = infer(few, "nmc", 1);
    g_assert_cmpuint(n_edges + count_edges(result), <=, 3);
    g_autoptr(GError) error = NULL;
    g_assert_null(try_operation(&error, nmc_graphical_get_type(), few, NULL, "penalty", 0.0, NULL));
    assert_error_names(&error, "more samples than variables");
}

static void test_stability_and_path(void)
{
    const GType type = nmc_graphical_get_type();
    g_autoptr(NmcGraph) truth = linked_model("graph", SAMPLES, VARIABLES, 0, 0);
    g_autoptr(NmcTable) table = linked_model("table", SAMPLES, VARIABLES, 0, 0);
    g_autoptr(NmcResult) fit = transform(table, "rank", 1);
    g_autoptr(NmcResult) one = run_operation(type, fit, NULL, "subsamples", 20, "threads", 1, NULL);
    g_autoptr(NmcResult) two = run_operation(type, fit, NULL, "subsamples", 20, "threads", 3, NULL);
    g_assert_cmpfloat(score_of(one, truth, "f1"), >, 0.85);
    g_assert_cmpfloat(edge_column(one, "stability")[0], ==, 1);
    assert_same_part(one, two, "edges");

    g_autoptr(NmcResult) result = run_operation(type, fit, NULL, "penalty", 0.2, "path", 5, NULL);
    NmcTable *path = NMC_TABLE(nmc_result_find(result, "path"));
    g_assert_cmpfloat(nmc_table_find_column(path, "edges")[0], ==, 0);
    g_assert_cmpfloat(nmc_table_find_column(path, "penalty")[4], ==, 0.2);
    g_assert_cmpfloat(nmc_table_find_column(path, "edges")[4], ==, count_edges(result));

    g_autoptr(NmcResult) early = run_operation(type, fit, NULL, "lasso-sweeps", 1, NULL);
    g_autofree char *notes = notes_of(early);
    assert_contains(notes, "did not converge");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/graphical/recovery", test_recovery);
    g_test_add_func("/graphical/monotone-links", test_monotone_links_keep_normal_scores);
    g_test_add_func("/graphical/model", test_model_reproduces_the_transforms);
    g_test_add_func("/graphical/copies-and-units", test_copies_and_units);
    g_test_add_func("/graphical/independent", test_independent_variables_have_few_edges);
    g_test_add_func("/graphical/stability-and-path", test_stability_and_path);
    return g_test_run();
}
