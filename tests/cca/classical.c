#include "cca/folds.h"
#include "cca/parts.h"
#include "cca/study.h"
#include "core/distribution.h"

/* Cxy v is a multiple of (Cxx + rI) u, and the other way round. */
static void assert_stationary(const Study *study, NmcResult *result, gsize k, double ridge)
{
    static const char *const scores[] = {"x_scores", "y_scores"};
    for (gsize side = 0; side < 2; side++) {
        const gsize p = study->widths[side];
        const double *weights = component(result, side == 0 ? "x_weights" : "y_weights", k);
        g_autofree double *across =
            covariances(study, side, component(result, scores[1 - side], k));
        g_autofree double *within = covariances(study, side, component(result, scores[side], k));
        assert_near(dot(weights, within, p), 1, 1e-9);
        const double multiple = dot(weights, across, p) / (1 + ridge * dot(weights, weights, p));
        for (gsize j = 0; j < p; j++) {
            assert_near(across[j], multiple * (within[j] + ridge * weights[j]), 1e-9);
            assert_near(component(result, side == 0 ? "x_loadings" : "y_loadings", k)[j], within[j],
                        1e-9);
        }
    }
}

static void test_definition(void)
{
    for (guint32 seed = 1; seed <= 5; seed++) {
        g_auto(Study) study = study_new(seed, 60, 3 + seed, 9 - seed, 2, 1);
        g_autoptr(NmcResult) result = analyse("cca", &study, "components=4");
        for (gsize k = 0; k < 4; k++) {
            assert_stationary(&study, result, k, 0);
            for (gsize l = 0; l < k; l++) {
                assert_near(
                    pearson(component(result, "x_scores", k), component(result, "x_scores", l), 60),
                    0, 1e-9);
                g_assert_cmpfloat(figures(result, "correlation")[k], <,
                                  figures(result, "correlation")[l]);
            }
        }
    }
}

static void test_ridge(void)
{
    static const gsize shapes[][2] = {{6, 5}, {70, 5}, {5, 70}, {70, 40}};
    for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_auto(Study) study = study_new(i, 30, shapes[i][0], shapes[i][1], 4, 1);
        g_autoptr(NmcResult) result = analyse("cca", &study, "ridge=0.5 folds=0");
        for (gsize k = 0; k < 3; k++)
            assert_stationary(&study, result, k, 0.5);
    }
}

static void test_one_pair_is_pearson(void)
{
    g_auto(Study) study = study_new(1, 25, 1, 1, 1, 0.7);
    g_autoptr(NmcResult) result = analyse("cca", &study, "components=5");
    const double r = pearson(study.cells[0], study.cells[1], 25);
    assert_near(figures(result, "correlation")[0], fabs(r), 1e-12);
    assert_near(figures(result, "p")[0], nmc_correlation_p(r, 23), 1e-10);
    g_assert_cmpfloat(number_fact(result, "components"), ==, 1);
}

static void test_collinear(void)
{
    g_auto(Study) study = study_new(2, 40, 5, 6, 2, 1);
    for (gsize s = 0; s < 40; s++) {
        study.cells[0][120 + s] = 1e6 * (study.cells[0][s] - 2 * study.cells[0][40 + s]);
        study.cells[0][160 + s] = 0.1;
    }
    g_autoptr(NmcResult) padded = analyse("cca", &study, "components=5");
    g_autoptr(NmcResult) ridged = analyse("cca", &study, "components=5 ridge=0.1");
    study.widths[0] = 3;
    g_autoptr(NmcResult) plain = analyse("cca", &study, "components=5");
    g_assert_cmpfloat(number_fact(padded, "components"), ==, 3);
    g_assert_cmpfloat(number_fact(ridged, "components"), ==, 3);
    for (gsize k = 0; k < 3; k++) {
        assert_near(figures(padded, "correlation")[k], figures(plain, "correlation")[k], 1e-10);
        assert_near(figures(padded, "p")[k], figures(plain, "p")[k], 1e-9);
        assert_near(figures(padded, "held_out")[k], figures(plain, "held_out")[k], 1e-3);
    }
}

static void test_folds_follow_from_the_whole(void)
{
    g_auto(Study) study = study_new(3, 50, 4, 3, 2, 1);
    for (gsize s = 0; s < 50; s++)
        study.cells[0][s] = s == 45; /* constant without one fold */
    g_autoptr(NmcTable) x = table_of(study.cells[0], 50, 4);
    g_autoptr(NmcTable) y = table_of(study.cells[1], 50, 3);
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    const NmcCcaSettings settings = {0};
    g_autoptr(NmcViews) views = nmc_views_new(x, y, &settings, job, NULL);
    g_autoptr(NmcTraining) all = nmc_training_new(views, nmc_rows_all(views));
    g_autoptr(NmcCorrelations) whole = nmc_correlations_by_folds(all, 5, NULL);
    for (gsize fold = 0; fold < 5; fold++) {
        g_auto(NmcSplit) split = nmc_split_new(views, all->rows, 5, fold, FALSE);
        g_autoptr(NmcTraining) afresh = nmc_training_new(views, split.training);
        g_autoptr(NmcTraining) derived = nmc_training_new(views, split.training);
        g_autoptr(NmcCorrelations) wanted = nmc_correlations_new(afresh, NULL);
        g_autoptr(NmcCorrelations) found = nmc_correlations_leave_out(whole, fold, derived);
        for (gsize i = 0; i < 12; i++)
            assert_near(found->between[i], wanted->between[i], 1e-12);
        for (gsize j = 0; j < 4; j++) {
            assert_near(derived->scales[0][j], afresh->scales[0][j], 1e-12);
            assert_near(derived->centers[0][j], afresh->centers[0][j], 1e-12);
            assert_near(found->sides[0].within[j * 4 + 3], wanted->sides[0].within[j * 4 + 3],
                        1e-12);
        }
    }
}

static void test_partial(void)
{
    g_auto(Study) study = study_new(4, 30, 2, 1, 2, 1);
    for (gsize s = 30; s < 60; s++)
        study.cells[0][s] = study.cells[0][s] > 0;
    g_autoptr(NmcResult) result = analyse("cca", &study, "adjust=v2");
    const double xy = pearson(study.cells[0], study.cells[1], 30);
    const double xz = pearson(study.cells[0], study.cells[0] + 30, 30);
    const double yz = pearson(study.cells[1], study.cells[0] + 30, 30);

    assert_near(figures(result, "correlation")[0],
                fabs(xy - xz * yz) / sqrt((1 - xz * xz) * (1 - yz * yz)), 1e-10);
    assert_near(figures(result, "p")[0], nmc_correlation_p(figures(result, "correlation")[0], 27),
                1e-10);
}

static void test_refusals(void)
{
    g_autoptr(GError) error = NULL;
    g_auto(Study) study = study_new(5, 10, 6, 4, 0, 0);
    g_assert_null(try_study(&error, "cca", &study, ""));
    assert_error_names(&error, "--ridge");
    g_assert_null(try_study(&error, "cca", &study, "ridge=-0.5"));
    assert_error_names(&error, "negative");
    g_assert_null(try_study(&error, "cca", &study, "folds=1"));
    assert_error_names(&error, "--folds");
    study.cells[1][13] = INFINITY;
    g_assert_null(try_study(&error, "cca", &study, "ridge=1"));
    assert_error_names(&error, "'v2'");
    memset(study.cells[1], 0, 40 * sizeof(double));
    g_assert_null(try_study(&error, "cca", &study, ""));
    assert_error_names(&error, "Y has no variable");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/cca/definition", test_definition);
    g_test_add_func("/cca/ridge", test_ridge);
    g_test_add_func("/cca/one-pair-is-pearson", test_one_pair_is_pearson);
    g_test_add_func("/cca/collinear", test_collinear);
    g_test_add_func("/cca/folds-follow-from-the-whole", test_folds_follow_from_the_whole);
    g_test_add_func("/cca/partial", test_partial);
    g_test_add_func("/cca/refusals", test_refusals);
    return g_test_run();
}
