#include <lapacke.h>

#include "gaussian/lasso.h"
#include "gaussian/samples.h"
#include "relaxation/dense.h"
#include "support/support.h"

/* Chains with a shared factor of some strength. With an odd seed, the last variable is a copy. */
static double *random_correlations(guint32 seed, gsize n, gsize m, double factor, NmcJob *job)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *rows = g_new(double, n *m);
    for (gsize c = 0; c < n * m; c++)
        rows[c] = random_normal(random) + (c / m % 7 ? 0.6 * rows[c - m] : 0) +
                  (c >= m ? factor * rows[c % m] : 0);
    for (gsize s = 0; seed % 2 && s < m; s++)
        rows[(n - 1) * m + s] = -rows[s];
    for (gsize i = 0; i < n; i++)
        nmc_standardise(rows + i * m, rows + i * m, m);
    double *correlations = g_new(double, n *n);
    g_assert_true(nmc_correlate_rows(correlations, rows, n, m, NULL, job, NULL));
    return correlations;
}

/* By inverting the precision matrix, which must be positive definite. */
static double find_violation(const NmcLassoProblem *problem, const NmcPrecision *precision)
{
    const gsize n = problem->n;
    g_autofree double *theta = g_new0(double, n *n);
    for (gsize i = 0; i < n; i++)
        theta[i * n + i] = precision->diagonal[i];
    for (guint e = 0; e < precision->links->len; e++) {
        const NmcLink *link = &g_array_index(precision->links, NmcLink, e);
        theta[link->ends.target * n + link->ends.source] = link->value;
    }
    g_autofree double *inverse = g_memdup2(theta, n * n * sizeof(double));
    g_assert_cmpint(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', n, inverse, n), ==, 0);
    g_assert_cmpint(LAPACKE_dpotri(LAPACK_COL_MAJOR, 'U', n, inverse, n), ==, 0);
    double worst = 0;
    for (guint32 i = 0; i < n; i++) {
        worst = MAX(worst, fabs(inverse[i * n + i] - 1));
        for (guint32 j = 0; j < i; j++) {
            const double gradient = inverse[i * n + j] - problem->correlations[i * n + j];
            const double entry = theta[i * n + j];
            if (problem->support && !nmc_links_find(problem->support, (NmcEdge){j, i}))
                g_assert_cmpfloat(entry, ==, 0);
            else
                worst = MAX(worst, entry != 0 ? fabs(gradient - copysign(problem->penalty, entry))
                                              : fabs(gradient) - problem->penalty);
        }
    }
    return worst;
}

static NmcPrecision *solve_checked(const NmcLassoProblem *problem, const NmcPrecision *start,
                                   NmcJob *job)
{
    NmcPrecision *precision = nmc_lasso_solve(problem, start, job, NULL);
    g_assert_true(precision && precision->converged);
    g_assert_cmpfloat(precision->violation, <=, problem->tolerance);
    g_assert_cmpfloat(find_violation(problem, precision), <=, precision->violation + 1e-11);
    return precision;
}

static void test_optimality(void)
{
    static const double penalties[] = {1.5, 0.5, 0.2, 0.03};
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 2, 0, NULL);
    for (guint32 seed = 0; seed < 12; seed++) {
        const gsize n = 2 + 6 * seed;
        g_autofree double *r =
            random_correlations(seed, n, seed % 3 ? 20 : 200, seed % 4 >= 2, job);
        g_autoptr(NmcPrecision) warm = NULL;
        for (gsize k = 0; k < G_N_ELEMENTS(penalties); k++) {
            const NmcLassoProblem problem = {n,   r, penalties[k], NULL, seed % 4 ? 1e-5 : 1e-9,
                                             5000};
            g_autoptr(NmcPrecision) cold = solve_checked(&problem, NULL, job);
            g_autoptr(NmcPrecision) before = g_steal_pointer(&warm);
            warm = solve_checked(&problem, before, job);
            g_assert_true(k > 0 || (cold->links->len == 0 && cold->n_parts == n));
            if (k == 1) {
                const NmcLassoProblem refit = {n, r, 1e-3, cold->links, 1e-5, 5000};
                nmc_precision_free(solve_checked(&refit, NULL, job));
            }
        }
    }
}

static void test_early_stop_is_reported(void)
{
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, 0, NULL);
    g_autofree double *r = random_correlations(0, 60, 100, 0.3, job);
    const NmcLassoProblem problem = {60, r, 0.1, NULL, 1e-8, 3};
    g_autoptr(NmcPrecision) precision = nmc_lasso_solve(&problem, NULL, job, NULL);
    g_assert_false(precision->converged);
    g_assert_cmpfloat(find_violation(&problem, precision), <=, precision->violation);
}

/* Large enough for several panels and strips. */
static void test_tiles(void)
{
    const gsize n = 1300;
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 2, 0, NULL);
    g_autofree double *r = random_correlations(1, n, 8, 0, job);
    assert_near(r[n - 1], -1, 1e-12);
    for (gsize i = 0; i < n; i++)
        r[i * n + i] += 0.5;
    g_autofree double *factor = g_memdup2(r, n * n * sizeof(double));
    g_assert_true(nmc_dense_cholesky(factor, n, job));
    for (gsize i = 0; i < n; i += 59) {
        for (gsize j = i; j < n; j += 3) {
            double sum = 0;
            for (gsize k = 0; k <= i; k++)
                sum += factor[i * n + k] * factor[j * n + k];
            assert_near(sum, r[i * n + j], 1e-12);
        }
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/lasso/optimality", test_optimality);
    g_test_add_func("/lasso/early-stop-is-reported", test_early_stop_is_reported);
    g_test_add_func("/lasso/tiles", test_tiles);
    return g_test_run();
}
