/* The steps around Leiden, which need no igraph. */
#include "modules/linear.h"
#include "modules/partition.h"
#include "support/support.h"

static double correlate(const NmcNetwork *network, gsize a, gsize b)
{
    const gsize m = network->n_samples;
    g_autofree double *values = g_new(double, 2 * m);
    nmc_network_standardise(network, a, values);
    nmc_network_standardise(network, b, values + m);
    double sums[3] = {0};
    for (gsize s = 0; s < m; s++) {
        sums[0] += values[s] * values[m + s];
        sums[1] += values[s] * values[s];
        sums[2] += values[m + s] * values[m + s];
    }
    return sums[0] / sqrt(sums[1] * sums[2]);
}

/* Across tiles, with gaps, on any number of threads: the strongest pairs, and no others. */
static void test_linear_network(void)
{
    g_autoptr(NmcTable) table = random_table(1, 12, 530, DATA_GAPS, 1);
    for (guint threads = 1; threads <= 2; threads++) {
        g_autoptr(NmcJob) job = nmc_job_new(NULL, threads, G_TYPE_NONE, NULL);
        g_autoptr(NmcNetwork) network =
            nmc_linear_network(table, table, (NmcLinearSettings){threads == 2, 300, 0}, job, NULL);
        const NmcTie *ties = (NmcTie *)network->ties->data;
        g_assert_cmpuint(network->ties->len, ==, 300);
        for (gsize e = 0; e < 300; e++)
            assert_near(ties[e].weight,
                        fabs(correlate(network, ties[e].ends.source, ties[e].ends.target)), 1e-5);
        gsize stronger = 0;
        for (gsize a = 0; a < network->n_nodes; a++)
            for (gsize b = 0; b < a; b++)
                stronger += fabs(correlate(network, a, b)) > ties[299].weight + 1e-5;
        g_assert_cmpuint(stronger, <, 300);
    }
}

static void test_spearman(void)
{
    g_autoptr(NmcTable) table = parse_table("x,y\n1.5,1e9\n2,30\n2,30\n7,2\n900,-1\n");
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    g_autoptr(NmcNetwork) network =
        nmc_linear_network(table, table, (NmcLinearSettings){TRUE, 1, 10}, job, NULL);
    assert_near(g_array_index(network->ties, NmcTie, 0).weight, 1, 1e-6);
}

static void test_firm_ties(void)
{
    static const NmcTie ties[] = {{{3, 4}, 1, 0.01}, {{1, 2}, 1, 0.01}, {{0, 2}, 1, 0.01},
                                  {{2, 3}, 1, 0.01}, {{0, 1}, 1, 0.01}, {{4, 5}, 1, 1e-9}};
    g_autoptr(NmcTable) table = random_table(1, 5, 6, DATA_CONTINUOUS, 0);
    g_autoptr(NmcNetwork) network = nmc_network_new(table);
    g_array_append_vals(network->ties, ties, G_N_ELEMENTS(ties));
    g_autoptr(GArray) firm = nmc_network_firm_ties(network);
    g_autoptr(GString) seen = g_string_new(NULL);
    for (const NmcTie *tie = (NmcTie *)firm->data; tie < (NmcTie *)firm->data + firm->len; tie++)
        g_string_append_printf(seen, "%u%u ", tie->ends.source, tie->ends.target);
    g_assert_cmpstr(seen->str, ==, "01 02 12 45 ");
}

/* The weights are an eigenvector, and no member alone explains more. Noise has no clear component,
 * and so takes the other path. */
static void test_score_is_first_component(void)
{
    for (guint32 seed = 0; seed < 12; seed++) {
        const gsize m = seed % 2 ? 20 : 90;
        g_autoptr(NmcTable) table =
            random_table(seed, m, seed < 4 ? 3 : 40, DATA_CONTINUOUS, seed % 3);
        g_autoptr(NmcNetwork) network = nmc_network_new(table);
        NmcModule *module = nmc_module_new();
        for (guint32 i = 0; i < network->n_nodes; i++)
            g_array_append_val(module->members, i);
        g_assert_true(nmc_module_score(module, network, NULL, NULL));
        const double eigenvalue = module->explained * (double)network->n_nodes;
        double squares = 0;
        for (gsize s = 0; s < m; s++)
            squares += module->score[s] * module->score[s];
        assert_near(squares, m, 1e-9);
        for (gsize a = 0; a < network->n_nodes; a++) {
            double product = 0;
            double explained = 0;
            for (gsize b = 0; b < network->n_nodes; b++) {
                product += correlate(network, a, b) * module->weights[b];
                explained += pow(correlate(network, a, b), 2);
            }
            assert_near(product, eigenvalue * module->weights[a], 1e-9);
            assert_near(product, module->memberships[a], 1e-9);
            g_assert_cmpfloat(explained, <=, eigenvalue + 1e-9);
        }
        nmc_module_free(module);
    }
}

/* All that have a tie are one community. */
static gboolean join_all(const GArray *ties, gsize n_nodes,
                         G_GNUC_UNUSED const NmcPartitionSettings *settings, guint32 *labels,
                         G_GNUC_UNUSED NmcJob *job, G_GNUC_UNUSED GError **error)
{
    for (gsize i = 0; i < n_nodes; i++)
        labels[i] = (guint32)i;
    const NmcTie *all = (NmcTie *)ties->data;
    for (guint e = 0; e < ties->len; e++)
        labels[all[e].ends.source] = labels[all[e].ends.target] = all[0].ends.source;
    return TRUE;
}

/* v1 to v6 follow one factor, and v7 to v9 another. */
static void test_leftovers(void)
{
    double cells[9][200];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 9 * 200; i++)
        cells[i / 200][i % 200] =
            0.2 * random_normal(random) + sin(i % 200 * (i < 6 * 200 ? 1 : 2));
    g_autoptr(NmcTable) table = table_of(cells[0], 200, 9);
    g_autoptr(NmcNetwork) network = nmc_network_new(table);
    for (guint32 i = 0; i < 8; i++)
        g_array_append_vals(network->ties, &(NmcTie){{i, i + 1}, 1, 0}, 1);
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    g_auto(NmcPartition) partition = {0};
    g_assert_true(nmc_partition_find(&partition, network, join_all,
                                     &(NmcPartitionSettings){1, 3, 0.3, 0.85, 1}, job, NULL));
    for (gsize i = 0; i < 9; i++)
        g_assert_cmpfloat(partition.labels[i], ==, i >= 6);
}

static gboolean split_in_three(G_GNUC_UNUSED const GArray *ties, gsize n_nodes,
                               G_GNUC_UNUSED const NmcPartitionSettings *settings, guint32 *labels,
                               G_GNUC_UNUSED NmcJob *job, G_GNUC_UNUSED GError **error)
{
    for (gsize i = 0; i < n_nodes; i++)
        labels[i] = (guint32)i % 3;
    return TRUE;
}

/* v7 to v9 are noise, and the others follow one factor. */
static void test_prune_and_merge(void)
{
    enum {
        M = 400,
        N = 9
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *cells = g_new(double, (gsize)M *N);
    for (gsize i = 0; i < (gsize)M * N; i++)
        cells[i] = 0.2 * random_normal(random) + (i / M < 6 ? sin((double)(i % M)) : 0);
    g_autoptr(NmcTable) table = table_of(cells, M, N);
    g_autoptr(NmcNetwork) network = nmc_network_new(table);
    g_array_append_vals(network->ties, &(NmcTie){{0, 1}, 1, 0}, 1);
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 2, G_TYPE_NONE, NULL);
    for (int merging = 0; merging < 2; merging++) {
        g_auto(NmcPartition) partition = {0};
        const NmcPartitionSettings settings = {1, 2, 0.3, merging ? 0.85 : 1, 1};
        g_assert_true(
            nmc_partition_find(&partition, network, split_in_three, &settings, job, NULL));
        g_assert_cmpuint(partition.modules->len, ==, merging ? 1 : 3);
        for (gsize i = 0; i < N; i++)
            g_assert_cmpint(!isnan(partition.labels[i]), ==, i < 6);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/search/linear-network", test_linear_network);
    g_test_add_func("/search/spearman", test_spearman);
    g_test_add_func("/search/firm-ties", test_firm_ties);
    g_test_add_func("/search/score-is-first-component", test_score_is_first_component);
    g_test_add_func("/search/prune-and-merge", test_prune_and_merge);
    g_test_add_func("/search/leftovers", test_leftovers);
    return g_test_run();
}
