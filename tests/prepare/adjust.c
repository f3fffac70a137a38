#include "data/subset.h"
#include "support/support.h"

enum {
    M = 400,
    N = 42 /* the batch, the covariate, and 40 variables */
};

typedef enum {
    EFFECT_SHIFT_AND_SCALE,
    EFFECT_COUNTS,
    EFFECT_DROPOUT,
    EFFECT_GAPS,
    N_EFFECTS,
} Effect;

static double draw_cell(GRand *random, Effect effect, double level, double noise)
{
    switch (effect) {
    case EFFECT_SHIFT_AND_SCALE:
        return 2 * level + exp(level / 2) * noise;
    case EFFECT_COUNTS:
        return floor(exp(level + noise - 1));
    case EFFECT_DROPOUT:
        return level + noise + random_normal(random) / 2 < 0 ? 0 : exp(noise);
    default:
        return level + random_normal(random) < -1 ? NAN : 3 * level + noise;
    }
}

/* v1 is a batch and v2 a number. Of the others only v3 and v4 depend on each other beyond those. */
static NmcTable *confounded(Effect effect, double by_batch, double by_number)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(effect + 1);
    g_autofree double *cells = g_malloc_n((gsize)M * N, sizeof(double));
    for (gsize s = 0; s < M; s++) {
        cells[s] = g_rand_int_range(random, 0, 3);
        cells[M + s] = exp(random_normal(random));
        const double shared = random_normal(random);
        for (gsize j = 2; j < N; j++) {
            const double level =
                by_batch * sin((double)j + 2 * cells[s]) + by_number * log(cells[M + s]);
            const double noise =
                j < 4 ? shared + 0.3 * random_normal(random) : random_normal(random);
            cells[j * M + s] = draw_cell(random, effect, level, noise);
        }
    }
    return table_of(cells, M, N);
}

static NmcTable *adjust(NmcTable *table, const char *names, int threads)
{
    return run_operation(nmc_adjust_get_type(), table, NULL, "adjust", names, "threads", threads,
                         NULL);
}

static NmcResult *all_pairs(NmcTable *table)
{
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    return run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, NULL);
}

static void test_only_the_true_edge_is_left(void)
{
    static const char *const names[] = {"v1", "v2", "v2,v1"};
    for (int trial = 0; trial < 3 * N_EFFECTS; trial++) {
        g_autoptr(NmcTable) table = confounded(trial / 3, trial % 3 != 1, trial % 3 != 0);
        g_autoptr(NmcResult) before = all_pairs(table);
        g_assert_cmpfloat(edge_column(before, "q")[100], <, 0.05);
        g_autoptr(NmcTable) adjusted = adjust(table, names[trial % 3], 0);
        g_autoptr(NmcResult) after = all_pairs(adjusted);
        gsize n_edges;
        const NmcEdge best = nmc_graph_get_edges(edges_of(after), &n_edges)[0];
        g_assert_cmpstr(nmc_table_get_names(adjusted)[best.source], ==, "v3");
        g_assert_cmpstr(nmc_table_get_names(adjusted)[best.target], ==, "v4");
        g_assert_cmpfloat(edge_column(after, "q")[0], <, 1e-3);
        g_assert_cmpfloat(edge_column(after, "q")[3], >, 0.05);
        g_assert_cmpfloat(edge_column(after, "p")[n_edges * 8 / 100], >, 0.05);
    }
}

/* Each of the 200 strata of two samples costs 0.72 degrees of freedom. */
static void test_paired_samples(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *cells = g_malloc_n((gsize)M * N, sizeof(double));
    for (gsize i = 0; i < (gsize)M * N; i += 2) {
        const double patient = 3 * random_normal(random);
        for (gsize k = i; k < i + 2; k++)
            cells[k] = i < M ? (double)i / 2 : patient + random_normal(random);
    }
    g_autoptr(NmcTable) table = table_of(cells, M, N);
    nmc_table_take_levels(table, 0, nmc_table_generate_names("patient", M / 2));
    g_autoptr(NmcTable) adjusted = adjust(table, "v1", 0);
    g_assert_cmpfloat(number_fact(adjusted, "adjusted_degrees"), ==, 143);
    g_autoptr(NmcResult) result = all_pairs(adjusted);
    g_assert_cmpfloat(edge_column(result, "p")[count_edges(result) * 6 / 100], >, 0.05);
}

static void test_counts_and_gaps_are_kept(void)
{
    for (Effect effect = EFFECT_COUNTS; effect < N_EFFECTS; effect++) {
        g_autoptr(NmcTable) table = confounded(effect, 1, 1);
        g_autoptr(NmcTable) adjusted = adjust(table, "v1,v2", 0);
        const double *before = nmc_table_find_column(table, "v9");
        const double *after = nmc_table_find_column(adjusted, "v9");
        double change = 0;
        int zeros = 0;
        for (gsize s = 0; s < M; s++) {
            g_assert_true(!isnan(before[s]) == !isnan(after[s]));
            change += isnan(before[s]) ? 0 : after[s] - before[s];
            zeros += (after[s] == 0) - (before[s] == 0);
        }
        assert_near(change, 0, 1e-9);
        g_assert_cmpint(zeros, ==, 0);
    }
}

static GArray *backwards(guint32 count)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(guint32));
    while (count-- > 0)
        g_array_append_val(indices, count);
    return indices;
}

static void test_order_and_threads(void)
{
    g_autoptr(GArray) rows = backwards(M);
    g_autoptr(GArray) columns = backwards(N);
    for (Effect effect = 0; effect < N_EFFECTS; effect++) {
        g_autoptr(NmcTable) table = confounded(effect, 1, 1);
        g_autoptr(NmcTable) turned = nmc_table_subset(table, rows, columns, NULL);
        g_autoptr(NmcTable) first = adjust(table, "v1,v2", 1);
        g_autoptr(NmcTable) second = adjust(turned, "v2,v1", 3);
        for (gsize j = 0; j < N - 2; j++)
            for (gsize s = 0; s < M; s++)
                g_assert_cmpmem(&nmc_table_get_column(first, j)[s], sizeof(double),
                                &nmc_table_get_column(second, N - 3 - j)[M - 1 - s],
                                sizeof(double));
    }
}

static void test_annotations_and_lost_rows(void)
{
    g_autoptr(NmcTable) table =
        parse_table("id,x,copy,kind,same\n"
                    "a,1,0,u,7\nb,5,0,v,7\nc,2,0,u,7\nd,8,0,v,7\ne,9,1,v,7\n"
                    "f,3,1,u,7\ng,4,1,u,7\nh,7,1,v,7\ni,6,2,u,7\nj,0,2,v,7\n");
    nmc_table_take_annotations(
        table, parse_table("site,z\nn,1\nn,3\nn,2\nn,1\ns,1\ns,1\ns,5\ns,1\nw,1\nNA,1\n"));
    g_autoptr(NmcTable) same = adjust(table, "", 0);
    g_assert_true(same == table);
    g_autoptr(NmcTable) adjusted = adjust(table, "site", 0);
    g_autofree char *names = g_strjoinv(",", (GStrv)nmc_table_get_names(adjusted));
    g_autofree char *ids = g_strjoinv("", (GStrv)nmc_table_get_ids(adjusted));
    g_assert_cmpstr(names, ==, "x,kind,same");
    g_assert_cmpstr(ids, ==, "abcdefgh");
    g_assert_nonnull(nmc_table_get_levels(adjusted, 1));
    g_autofree char *notes = notes_of(adjusted);
    assert_contains(notes, "'site' is missing: 1\nsamples left out as alone in their 'site': 1\n"
                           "adjusting for site (2 groups)\n"
                           "left out as determined by the covariates: copy");
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(adjusted), "adjusted");
    g_autofree char *text = g_variant_print(fact, FALSE);
    g_assert_cmpstr(text, ==, "['site']");

    GError *error = NULL;
    g_assert_null(
        try_operation(&error, nmc_adjust_get_type(), table, NULL, "adjust", "plate", NULL));
    assert_error_names(&error, "the annotations are site, z");
    g_assert_null(
        try_operation(&error, nmc_adjust_get_type(), table, NULL, "adjust", "site,x,z,copy", NULL));
    assert_error_names(&error, "degrees of freedom");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/adjust/only-the-true-edge-is-left", test_only_the_true_edge_is_left);
    g_test_add_func("/adjust/paired-samples", test_paired_samples);
    g_test_add_func("/adjust/counts-and-gaps-are-kept", test_counts_and_gaps_are_kept);
    g_test_add_func("/adjust/order-and-threads", test_order_and_threads);
    g_test_add_func("/adjust/annotations-and-lost-rows", test_annotations_and_lost_rows);
    return g_test_run();
}
