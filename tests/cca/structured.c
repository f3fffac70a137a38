#include "cca/study.h"

enum {
    GRAPH,
    GRAPH_Y,
    GROUPS,
    GROUPS_Y,
    PATHWAYS
};

/* v1 - v2 - … in a chain. */
static NmcGraph *chain(gsize count)
{
    g_autoptr(GString) text = g_string_new("source,target\n");
    for (gsize j = 1; j < count; j++)
        g_string_append_printf(text, "v%zu,v%zu\n", j, j + 1);
    return parse_graph(text->str);
}

/* The variables from @first, counted from 0, and one name that no table has. */
static void add_set(NmcSets *sets, const char *name, gsize first, gsize count)
{
    g_auto(GStrv) all = nmc_table_generate_names("v", first + count + 1);
    all[first + count][0] = '?';
    nmc_sets_add(sets, name, (const char *const *)all + first);
}

static NmcSets *blocks(gsize count, gsize size, gsize step)
{
    NmcSets *sets = nmc_sets_new();
    g_auto(GStrv) names = nmc_table_generate_names("P", count);
    for (gsize k = 0; k < count; k++)
        add_set(sets, names[k], k * step, size);
    return sets;
}

static double chain_product(const double *u, gsize p, gsize j)
{
    return (j > 0 ? u[j] - u[j - 1] : 0) + (j + 1 < p ? u[j] - u[j + 1] : 0);
}

/* @rest, which is the field less the penalty's gradient, is μu + τ·sign(u) where u is not 0, and
 * within τ elsewhere. */
static void assert_stationary(const double *rest, const double *u, gsize p, gboolean bounded)
{
    double sums[3] = {0, 0, 0};
    for (gsize j = 0; j < p; j++) {
        sums[0] += u[j] != 0;
        sums[1] += fabs(u[j]);
        sums[2] += u[j] != 0 ? copysign(1, u[j]) * rest[j] : 0;
    }
    const double tau =
        bounded ? (sums[2] - sums[1] * dot(rest, u, p)) / (sums[0] - sums[1] * sums[1]) : 0;
    const double mu = dot(rest, u, p) - tau * sums[1];
    g_assert_cmpfloat(mu, >, 0);
    assert_near(dot(u, u, p), 1, 1e-9);
    for (gsize j = 0; j < p; j++)
        assert_near(mu * u[j], copysign(fmax(fabs(rest[j]) - tau, 0), rest[j]), 1e-4);
}

static void test_graph_in_each_view(void)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        g_auto(Study) study = study_new(seed, 50, 40, 30, 8, 0.7);
        study.others[GRAPH] = chain(40);
        study.others[GRAPH_Y] = chain(30);
        g_autoptr(NmcResult) result =
            analyse("scca", &study, "l1-x=1 l1-y=0.5 smooth-x=10 smooth-y=2 folds=0");
        for (gsize side = 0; side < 2; side++) {
            const gsize p = study.widths[side];
            const double *u = component(result, side == 0 ? "x_weights" : "y_weights", 0);
            const double c = figures(result, side == 0 ? "x_penalty" : "y_penalty")[0];
            g_autofree double *rest = covariances(
                &study, side, component(result, side == 0 ? "y_scores" : "x_scores", 0));
            for (gsize j = 0; j < p; j++)
                rest[j] -= 2 * c * chain_product(u, p, j);
            g_assert_cmpfloat(c, >, 0.01);
            assert_stationary(rest, u, p, side == 1);
        }
    }
}

static void test_groups_are_quadratic_pathways(void)
{
    g_auto(Study) study = study_new(5, 50, 30, 10, 10, 0.6);
    study.others[GROUPS] = blocks(3, 10, 10);
    const char *options = "l1-x=1 l1-y=1 smooth-x=3 penalty=quadratic folds=0";
    g_autoptr(NmcResult) grouped = analyse("scca", &study, options);
    study.others[PATHWAYS] = g_steal_pointer(&study.others[GROUPS]);
    g_autoptr(NmcResult) result = analyse("scca", &study, options);
    const double *u = component(result, "x_weights", 0);
    g_autofree double *rest = covariances(&study, 0, component(result, "y_scores", 0));
    for (gsize j = 0; j < 30; j++) {
        assert_near(u[j], component(grouped, "x_weights", 0)[j], 1e-9);
        for (gsize i = j / 10 * 10; i < j / 10 * 10 + 10; i++)
            rest[j] -= 2 * figures(result, "x_penalty")[0] * (u[j] - u[i]) / 10;
    }
    assert_stationary(rest, u, 30, FALSE);
}

/* On a selected pathway, a − μu = Cω·Mu/√(uᵀMu) for one μ. */
static void test_group_optimality(void)
{
    g_auto(Study) study = study_new(6, 80, 48, 10, 8, 0.6);
    study.others[PATHWAYS] = blocks(6, 8, 8);
    study.others[GRAPH] = chain(48);
    g_autoptr(NmcResult) result =
        analyse("scca", &study, "l1-y=1 smooth-x=3.5 selection=0.7 folds=0");
    const double *u = component(result, "x_weights", 0);
    g_assert_cmpfloat(figures(result, "x_variables")[0], ==, 8);
    double stiff[8];
    double trace = 0;
    for (gsize j = 0; j < 8; j++) {
        stiff[j] = u[j] + 2 * chain_product(u, 8, j); /* the mean degree is 1.75 */
        trace += 1 / (1 + 2 * (2 - 2 * cos(G_PI * j / 8)));
    }
    const double level = figures(result, "x_penalty")[0] * (sqrt(trace) + sqrt(2 * log(6)));
    g_autofree double *rest = covariances(&study, 0, component(result, "y_scores", 0));
    for (gsize j = 0; j < 8; j++)
        rest[j] -= level * stiff[j] / sqrt(dot(u, stiff, 8));
    assert_stationary(rest, u, 8, FALSE);
    assert_near(
        nmc_table_find_column(NMC_TABLE(nmc_result_find(result, "pathways")), "roughness")[0],
        (dot(u, stiff, 8) - 1) / 2, 1e-9);
}

/* They overlap, nest, repeat, hold one gene or none, and leave genes out. */
static void test_untidy_pathways(void)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        g_auto(Study) study = study_new(seed, 80, 150, 20, 12, 0.5);
        NmcSets *sets = study.others[PATHWAYS] = nmc_sets_new();
        add_set(sets, "everything", 0, 120);
        add_set(sets, "overlapping", 8, 20);
        add_set(sets, "one", 40, 1);
        add_set(sets, "none", 0, 0);
        add_set(sets, "other", 50, 30);
        add_set(sets, "other again", 50, 30);
        add_set(sets, "planted", 0, 12);
        study.others[GRAPH] = seed % 2 ? chain(100) : NULL;
        g_autoptr(NmcResult) result =
            analyse("scca", &study,
                    seed < 2 ? "components=1 folds=0" : "components=1 folds=0 penalty=quadratic");
        NmcTable *ranking = NMC_TABLE(nmc_result_find(result, "pathways"));
        g_assert_cmpuint(nmc_table_get_n_rows(ranking), ==, 6);
        g_assert_cmpstr(
            nmc_table_get_levels(ranking, 1)[(gsize)nmc_table_get_column(ranking, 1)[0]], ==,
            "planted");
        g_assert_cmpfloat(nmc_table_find_column(ranking, "size")[0], ==, 12);
        assert_near(nmc_table_find_column(ranking, "share")[0], 0.85, 0.1501);
    }
}

/* A variable that falls as its neighbours rise is smoothed towards the opposite weight. */
static void test_covariance_graph_has_signs(void)
{
    g_auto(Study) study = study_new(7, 100, 20, 6, 6, 1.5);
    for (gsize s = 0; s < 100; s++)
        study.cells[0][s] *= -1;
    g_autoptr(NmcResult) result =
        analyse("scca", &study, "covariance=x neighbours=3 smooth-x=30 l1-x=0.55 l1-y=1 folds=0");
    const double *u = component(result, "x_weights", 0);
    for (gsize j = 1; j < 6; j++)
        assert_near(u[j], -u[0], 0.1);
    g_assert_cmpfloat(fabs(u[0]), >, 0.3);
}

static void test_later_components_are_new(void)
{
    g_auto(Study) study = study_new(9, 100, 40, 20, 10, 1.5);
    for (gsize s = 0; s < 100; s++)
        for (gsize j = 10; j < 20; j++)
            study.cells[0][j * 100 + s] += 0.8 * study.cells[1][1500 + s];
    study.others[PATHWAYS] = blocks(4, 10, 10);
    g_autoptr(NmcResult) result =
        analyse("scca", &study, "l1-y=0.4 smooth-x=1 selection=0.4 folds=0");
    assert_near(dot(component(result, "x_weights", 0), component(result, "x_weights", 1), 40), 0,
                0.2);
    g_assert_cmpfloat(component(result, "y_weights", 1)[15], >, 0.9);
}

static void test_refusals(void)
{
    g_autoptr(GError) error = NULL;
    g_auto(Study) study = study_new(8, 30, 10, 10, 0, 0);
    g_assert_null(try_study(&error, "scca", &study, "smooth-y=1"));
    assert_error_names(&error, "--graph-y");
    g_assert_null(try_study(&error, "scca", &study, "selection=0.5"));
    assert_error_names(&error, "--pathways");
    study.others[PATHWAYS] = blocks(2, 5, 0);
    study.others[GROUPS] = blocks(2, 5, 0);
    g_assert_null(try_study(&error, "scca", &study, ""));
    assert_error_names(&error, "not both");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/scca/graph-in-each-view", test_graph_in_each_view);
    g_test_add_func("/scca/groups-are-quadratic-pathways", test_groups_are_quadratic_pathways);
    g_test_add_func("/scca/group-optimality", test_group_optimality);
    g_test_add_func("/scca/untidy-pathways", test_untidy_pathways);
    g_test_add_func("/scca/covariance-graph-has-signs", test_covariance_graph_has_signs);
    g_test_add_func("/scca/later-components-are-new", test_later_components_are_new);
    g_test_add_func("/scca/refusals", test_refusals);
    return g_test_run();
}
