#include <lapacke.h>

#include "relaxation/cholesky.h"
#include "relaxation/relaxation.h"
#include "support/support.h"

/* A random block matrix, held whole. */
typedef struct {
    gsize n_nodes;
    gsize n_rows;
    guint32 dims[400];
    gsize rows[400];
    double *cells;
} Problem;

static Problem random_problem(guint32 seed, gsize n_nodes, int most_dim, double degree, double unit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Problem p = {.n_nodes = n_nodes};
    for (gsize i = 0; i < n_nodes; i++) {
        p.rows[i] = p.n_rows;
        p.n_rows += p.dims[i] = g_rand_int_range(random, 1, most_dim + 1);
    }
    p.cells = g_new0(double, p.n_rows *p.n_rows + 1);
    for (gsize i = 0; i < n_nodes; i++) {
        for (gsize j = 0; j < i; j++) {
            if (g_rand_double(random) * n_nodes > degree)
                continue;
            for (gsize r = p.rows[i]; r < p.rows[i] + p.dims[i]; r++)
                for (gsize c = p.rows[j]; c < p.rows[j] + p.dims[j]; c++)
                    p.cells[r * p.n_rows + c] = p.cells[c * p.n_rows + r] =
                        unit * random_normal(random);
        }
    }
    return p;
}

static void list_blocks(NmcBlockMatrix *matrix, gconstpointer data)
{
    const Problem *p = data;
    for (gsize i = 0; i < p->n_nodes; i++)
        for (gsize j = 0; j < i; j++)
            nmc_block_matrix_add(matrix, i, j, 1, p->cells + p->rows[i] * p->n_rows + p->rows[j],
                                 p->n_rows);
}

static double value_at(const Problem *p, const double *point)
{
    double sum = 0;
    for (gsize r = 0; r < p->n_rows; r++)
        for (gsize c = 0; c < r; c++)
            sum += point[r] * p->cells[r * p->n_rows + c] * point[c];
    return sum;
}

static void test_proof_is_sharp(void)
{
    static const double degrees[] = {0.8, 3, 8, 1000};
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 2, 0, NULL);
    for (guint32 seed = 0; seed < 16; seed++) {
        Problem p = random_problem(seed, seed < 12 ? 10 + 9 * seed : 300, seed < 12 ? 3 : 1,
                                   degrees[seed % 4], 1);
        g_autofree double *cells = p.cells;
        g_autoptr(NmcBlockMatrix) matrix =
            nmc_block_matrix_new(p.n_nodes, p.dims, list_blocks, &p, NULL);
        g_autofree double *values = g_new(double, p.n_rows);
        LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', p.n_rows, cells, p.n_rows, values);
        g_autoptr(NmcCholesky) cholesky = nmc_cholesky_new(matrix, NMC_MOST_PROOF_COST);
        double multipliers[G_N_ELEMENTS(p.dims)];
        for (int attempt = 0; attempt < 4; attempt++) {
            for (gsize i = 0; i < p.n_nodes; i++)
                multipliers[i] =
                    values[p.n_rows - 1] / matrix->unit * (attempt % 2 ? 1 + 1e-5 : 1 - 1e-12);
            g_assert_cmpint(nmc_cholesky_proves(cholesky, multipliers, job), ==, attempt % 2);
        }
        g_assert_null(nmc_cholesky_new(matrix, 100));
    }
}

static void test_bound_is_true_and_tight(void)
{
    static const double units[] = {1, 1e-200, 1e200};
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, 0, NULL);
    for (guint32 seed = 0; seed < 18; seed++) {
        Problem p = random_problem(seed, 8 + 3 * seed, seed % 2 ? 6 : 1, 2 + seed, units[seed % 3]);
        G_GNUC_UNUSED g_autofree double *cells = p.cells;
        g_autoptr(NmcBlockMatrix) matrix =
            nmc_block_matrix_new(p.n_nodes, p.dims, list_blocks, &p, NULL);
        NmcRelaxationSettings settings = {16 * (int)(seed % 4), 1e-7, 10000, 1};
        g_autoptr(NmcRelaxation) solved = nmc_relaxation_solve(matrix, NULL, &settings, job, NULL);
        NmcBound bound;
        g_assert_true(solved->converged && nmc_relaxation_bound(solved, &bound, job, NULL));
        assert_near(bound.value / solved->value, 1 + 1e-4, 1.01e-4);

        g_autofree double *point = g_new(double, p.n_rows);
        NmcRandom random = nmc_random_stream(seed, 0);
        nmc_relaxation_round(solved, &random, point);
        g_assert_cmpfloat(value_at(&p, point), >, 0);
        g_assert_cmpfloat(value_at(&p, point), <=, bound.value);

        settings.max_sweeps = 1;
        g_autoptr(NmcRelaxation) early = nmc_relaxation_solve(matrix, point, &settings, job, NULL);
        g_assert_true(!early->converged && nmc_relaxation_bound(early, &bound, job, NULL));
        g_assert_cmpfloat(bound.value / solved->value, >=, 1 - 1e-6);
    }
}

static void test_no_edges(void)
{
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, 0, NULL);
    for (gsize n = 0; n < 3; n++) {
        Problem p = random_problem(1, n, 2, 0, 1);
        G_GNUC_UNUSED g_autofree double *cells = p.cells;
        g_autoptr(NmcBlockMatrix) matrix = nmc_block_matrix_new(n, p.dims, list_blocks, &p, NULL);
        const NmcRelaxationSettings settings = {0, 1e-6, 100, 1};
        g_autoptr(NmcRelaxation) solved = nmc_relaxation_solve(matrix, NULL, &settings, job, NULL);
        NmcBound bound;
        g_assert_true(solved->converged && nmc_relaxation_bound(solved, &bound, job, NULL));
        g_assert_cmpfloat(bound.value, ==, 0);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/relaxation/proof-is-sharp", test_proof_is_sharp);
    g_test_add_func("/relaxation/bound-is-true-and-tight", test_bound_is_true_and_tight);
    g_test_add_func("/relaxation/no-edges", test_no_edges);
    return g_test_run();
}
