#include "cca/study.h"

/* The weights are the field, soft-thresholded and scaled, on both constraints. */
static void assert_best_response(const double *weights, const double *field, gsize p, double bound)
{
    double sum = 0;
    for (gsize j = 0; j < p; j++)
        sum += fabs(weights[j]);
    assert_near(dot(weights, weights, p), 1, 1e-9);
    assert_near(sum, bound, 1e-8);
    double count = 0;
    double total = 0;
    for (gsize j = 0; j < p; j++) {
        count += weights[j] != 0;
        total += weights[j] != 0 ? fabs(field[j]) : 0;
    }
    const double slope = (count * dot(weights, field, p) - bound * total) / (count - bound * bound);
    const double threshold = (total - slope * bound) / count;
    for (gsize j = 0; j < p; j++)
        assert_near(slope * weights[j], copysign(fmax(fabs(field[j]) - threshold, 0), field[j]),
                    5e-5);
}

static void test_optimality(void)
{
    static const gsize shapes[][3] = {{30, 90, 40}, {31, 25, 120}, {200, 30, 20}, {150, 20, 70}};
    static const char *const weights[] = {"x_weights", "y_weights"};
    for (guint32 seed = 0; seed < 12; seed++) {
        const gsize *shape = shapes[seed % G_N_ELEMENTS(shapes)];
        g_auto(Study) study = study_new(seed, shape[0], shape[1], shape[2], 6, seed % 3 * 0.5);
        g_autoptr(NmcResult) result = analyse("scca", &study,
                                              seed < 8 ? "l1-x=0.4 l1-y=0.4 folds=0"
                                                       : "l1-x=0.4 l1-y=0.4 folds=0 start=best");
        for (gsize step = 0; step < 6; step++) {
            const gsize k = step / 2;
            const gsize side = step % 2;
            const gsize p = study.widths[side];
            g_autofree double *field = covariances(
                &study, side, component(result, side == 0 ? "y_scores" : "x_scores", k));
            for (gsize l = 0; l < k; l++) {
                const double gone =
                    figures(result, "objective")[l] * dot(component(result, weights[1 - side], l),
                                                          component(result, weights[1 - side], k),
                                                          study.widths[1 - side]);
                for (gsize j = 0; j < p; j++)
                    field[j] -= gone * component(result, weights[side], l)[j];
            }
            assert_best_response(component(result, weights[side], k), field, p, 0.4 * sqrt(p));
            assert_near(figures(result, "objective")[k],
                        dot(component(result, weights[side], k), field, p), 1e-5);
        }
    }
}

static void test_extreme_bounds(void)
{
    g_auto(Study) study = study_new(1, 40, 30, 20, 3, 1);
    g_autoptr(NmcResult) result = analyse("scca", &study, "l1-x=0 l1-y=1 folds=0");
    g_assert_cmpfloat(figures(result, "x_variables")[0], ==, 1);
    g_assert_cmpfloat(figures(result, "y_variables")[0], ==, 20);
}

static void test_equal_variables_share(void)
{
    g_auto(Study) study = study_new(2, 50, 25, 10, 9, 2);
    for (gsize j = 1; j < 9; j++)
        memcpy(study.cells[0] + j * 50, study.cells[0], 50 * sizeof(double));
    g_autoptr(NmcResult) result = analyse("scca", &study, "l1-x=0.4 l1-y=0.7 components=1");
    for (gsize j = 0; j < 25; j++)
        assert_near(component(result, "x_weights", 0)[j], j < 9 ? 2.0 / 9 : 0, 1e-9);
}

static void test_finds_a_few_among_many(void)
{
    g_auto(Study) study = study_new(3, 80, 400, 300, 2, 2);
    g_autoptr(NmcResult) result = analyse("scca", &study, "components=1 folds=0");
    g_assert_cmpfloat(dot(component(result, "x_weights", 0), component(result, "x_weights", 0), 2),
                      >, 0.9);
    NmcTable *path = NMC_TABLE(nmc_result_find(result, "path"));
    const gsize n = nmc_table_get_n_rows(path);
    const double *chosen = nmc_table_find_column(path, "chosen");
    assert_near(dot(chosen, nmc_table_find_column(path, "l1_x"), n), number_fact(result, "l1_x"),
                1e-12);
    for (gsize row = 0; row < n; row++)
        g_assert_cmpfloat(nmc_table_find_column(path, "held_out")[row], <=,
                          dot(chosen, nmc_table_find_column(path, "held_out"), n));
}

/* Large enough for products in several tasks, and for packed folds. */
static void test_threads(void)
{
    g_auto(Study) study = study_new(4, 210, 3000, 100, 40, 0.6);
    g_autoptr(NmcResult) one = analyse("scca", &study, "l1-x=0.1 l1-y=0.5 components=1");
    g_autoptr(NmcResult) three =
        analyse("scca", &study, "l1-x=0.1 l1-y=0.5 components=1 threads=3");
    g_assert_cmpmem(component(one, "x_weights", 0), 3000 * sizeof(double),
                    component(three, "x_weights", 0), 3000 * sizeof(double));
    g_assert_cmpfloat(figures(one, "p")[0], ==, figures(three, "p")[0]);
    assert_near(figures(one, "held_out")[0], figures(one, "correlation")[0], 0.06);
}

/* Sparse, tied, gappy and categorical columns, down to a handful of samples. */
static void test_never_nan(void)
{
    static const char *const runs[][2] = {{"scca", "components=9"},
                                          {"scca", "transform=nmc covariance=both l1-x=0.5"},
                                          {"scca", "transform=rank basis=bins bins=3"},
                                          {"cca", "ridge=auto components=9"},
                                          {"cca", "ridge=0.1 transform=nmc"}};
    for (guint32 seed = 0; seed < 30; seed++) {
        const gsize n = 12 + seed * 7 % 25;
        const char *const *run = runs[seed / 6];
        g_autoptr(NmcTable) x = random_table(seed, n, 8 + seed % 9, seed % N_DATA_KINDS, 2);
        g_autoptr(NmcTable) y = random_table(seed + 99, n, 4 + seed % 3, DATA_MIXED, 2);
        g_autoptr(GError) error = NULL;
        g_autoptr(NmcResult) result =
            try_inputs(&error, run[0], (NmcValue *[]){NMC_VALUE(x), NMC_VALUE(y)}, 2, run[1]);
        g_assert_no_error(error);
        assert_all_finite(result);
    }
    g_auto(Study) tiny = study_new(1, 4, 6, 5, 0, 0);
    g_autoptr(NmcResult) result = analyse("scca", &tiny, "l1-x=0.6 l1-y=0.6 components=9");
    assert_all_finite(result);
    g_assert_cmpfloat(number_fact(result, "components"), ==, 3);
    g_autoptr(GError) error = NULL;
    g_assert_null(try_study(&error, "scca", &tiny, ""));
    assert_error_names(&error, "too few to choose");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/scca/optimality", test_optimality);
    g_test_add_func("/scca/extreme-bounds", test_extreme_bounds);
    g_test_add_func("/scca/equal-variables-share", test_equal_variables_share);
    g_test_add_func("/scca/finds-a-few-among-many", test_finds_a_few_among_many);
    g_test_add_func("/scca/threads", test_threads);
    g_test_add_func("/scca/never-nan", test_never_nan);
    return g_test_run();
}
