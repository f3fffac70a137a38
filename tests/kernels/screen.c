/* Each screen kernel is held to the portable one, and to the exact test, at sizes around every
 * boundary: lanes, bursts, chunks, passes and tasks. */
#include "correlation/scan/screen.h"
#include "correlation/pair/pair.h"
#include "kernels/dispatch.h"
#include "support/support.h"

typedef struct {
    gsize n_samples;
    gsize n_variables;
    DataKind kind;
    int bins; /* 0 for the smooth basis */
} Case;

static const Case cases[] = {
    {3, 17, DATA_CONTINUOUS, 0},    {15, 33, DATA_CONTINUOUS, 0},  {257, 65, DATA_CONTINUOUS, 0},
    {272, 130, DATA_CONTINUOUS, 0}, {4096, 5, DATA_CONTINUOUS, 0}, {8193, 18, DATA_CONTINUOUS, 0},
    {151, 67, DATA_CONTINUOUS, 10}, {160, 31, DATA_CONTINUOUS, 2}, {333, 20, DATA_CONTINUOUS, 3},
    {333, 20, DATA_CONTINUOUS, 7},  {333, 20, DATA_GAPS, 11},      {500, 19, DATA_CONTINUOUS, 21},
    {4097, 9, DATA_CONTINUOUS, 32}, {700, 7, DATA_CONTINUOUS, 33}, {301, 70, DATA_SPARSE, 0},
    {301, 70, DATA_COUNTS, 0},      {12, 40, DATA_GAPS, 0},        {201, 66, DATA_GAPS, 0},
    {599, 90, DATA_MIXED, 0},       {4500, 25, DATA_MIXED, 0},     {255, 45, DATA_MIXED, 10},
    {70001, 6, DATA_SPARSE, 0},
};

static void keep_all(G_GNUC_UNUSED NmcSieve *sieve, G_GNUC_UNUSED guint thread,
                     G_GNUC_UNUSED gpointer data)
{
}

/* [source][target], with every pair seen exactly once. */
static guint *screen_grades(const NmcBasis *basis, const NmcKernels *kernels, NmcJob *job)
{
    g_autoptr(NmcScreen) screen = nmc_screen_new(basis, kernels, job, NULL);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(NmcCandidate));
    NmcSieve sieve = {.candidates = candidates};
    g_assert_true(nmc_screen_run(screen, NMC_ALL_PAIRS, &sieve, keep_all, NULL, job, NULL));
    g_assert_cmpuint(candidates->len, ==, nmc_basis_count_pairs(basis));

    guint *grades = g_new0(guint, basis->n_variables * basis->n_variables);
    for (guint c = 0; c < candidates->len; c++) {
        const NmcCandidate *candidate = &g_array_index(candidates, NmcCandidate, c);
        const NmcEdge ends = candidate->ends;
        g_assert_cmpuint(ends.source, <, ends.target);
        g_assert_cmpuint(grades[ends.target * basis->n_variables + ends.source]++, ==, 0);
        grades[ends.source * basis->n_variables + ends.target] = candidate->grade;
    }
    return grades;
}

static void test_case(gconstpointer data)
{
    const Case *shape = data;
    g_autoptr(NmcTable) table =
        random_table(shape->n_samples, shape->n_samples, shape->n_variables, shape->kind, 3);
    g_autoptr(NmcBasis) basis =
        run_operation(nmc_discretize_get_type(), table, NULL, "basis", shape->bins > 0, "bins",
                      shape->bins ? shape->bins : 10, NULL);
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(basis, job);
    g_autofree guint *portable = screen_grades(basis, &nmc_kernels_portable, job);
    const gsize n = basis->n_variables;

    for (const NmcKernels *const *kernels = nmc_kernels_list(); *kernels; kernels++) {
        g_autofree guint *grades = screen_grades(basis, *kernels, job);
        for (gsize i = 0; i < n * n; i++) {
            const NmcEdge ends = {i / n, i % n};
            if (ends.source >= ends.target)
                continue;
            const double log_p = nmc_pair_test(nmc_pair_pool_get(pool, 0), ends);
            g_assert_cmpuint(grades[i], >=, nmc_grade_of(log_p));
            /* Rounding may move a score to the next bin, and no further. */
            const double bound = nmc_grade_log_p(portable[i]);
            assert_near(nmc_grade_log_p(grades[i]), bound, 0.3 - 0.03 * bound);
        }
    }
}

/* A bound that passed everything would be safe, and useless. */
static void test_bound_is_tight(void)
{
    for (int trial = 0; trial < 3; trial++) {
        g_autoptr(NmcTable) table =
            random_table(1, 600, 150, trial == 2 ? DATA_GAPS : DATA_CONTINUOUS, 0);
        g_autoptr(NmcBasis) basis =
            run_operation(nmc_discretize_get_type(), table, NULL, "basis", trial == 1, NULL);
        g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
        g_autofree guint *grades = screen_grades(basis, nmc_kernels(), job);
        gsize passed = 0;
        for (gsize i = 0; i < basis->n_variables * basis->n_variables; i++)
            passed += grades[i] >= nmc_grade_of(log(0.001));
        g_assert_cmpfloat((double)passed / (double)nmc_basis_count_pairs(basis), <, 0.015);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    for (const Case *shape = cases; shape < cases + G_N_ELEMENTS(cases); shape++) {
        g_autofree char *path = g_strdup_printf("/screen/%zux%zu-kind%d-bins%d", shape->n_samples,
                                                shape->n_variables, shape->kind, shape->bins);
        g_test_add_data_func(path, shape, test_case);
    }
    g_test_add_func("/screen/bound-is-tight", test_bound_is_tight);
    return g_test_run();
}
