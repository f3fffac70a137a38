#include <lapacke.h>

#include "data/basis.h"
#include "support/support.h"

static NmcResult *all_pairs(NmcTable *table, int threads)
{
    g_autoptr(NmcValue) basis =
        run_operation(nmc_discretize_get_type(), table, NULL, "threads", threads, NULL);
    return run_operation(nmc_pairs_get_type(), basis, NULL, "fdr", 1.0, "threads", threads, NULL);
}

static double first_of(NmcTable *table, const char *column)
{
    g_autoptr(NmcResult) result = all_pairs(table, 1);
    return edge_column(result, column)[0];
}

/* Lancaster's theorem. The sizes cover both widths of rank, and both ways to sum a block. */
static void test_gaussian_mc_tends_to_rho(void)
{
    static const gsize sizes[] = {900, 4000, 20000, 60000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize trial = 0; trial < 2 * G_N_ELEMENTS(sizes); trial++) {
        const gsize m = sizes[trial / 2];
        const double rho = trial % 2 ? -0.8 : 0.4;
        g_autofree double *cells = g_new(double, 2 * m);
        for (gsize s = 0; s < m; s++) {
            cells[s] = random_normal(random);
            cells[m + s] = rho * cells[s] + sqrt(1 - rho * rho) * random_normal(random);
        }
        g_autoptr(NmcTable) table = table_of(cells, m, 2);
        assert_near(first_of(table, "mc"), fabs(rho), 0.008 + 3 / sqrt((double)m));
        assert_near(first_of(table, "spearman"), 6 / G_PI * asin(rho / 2), 3 / sqrt((double)m));
    }
}

/* The largest singular value of the block, from the functions' values at each sample. */
static double mc_from_samples(const NmcBasis *basis)
{
    const NmcCoding a = basis->variables[0].full;
    const NmcCoding b = basis->variables[1].full;
    double block[8][8] = {0};
    for (gsize s = 0; s < basis->n_samples; s++)
        for (gsize k = 0; k < 64; k++)
            block[k / 8][k % 8] += a.lookup->values[a.codes[s] * a.lookup->stride + k / 8] *
                                   b.lookup->values[b.codes[s] * b.lookup->stride + k % 8];
    double values[8];
    LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', 8, 8, block[0], 8, values, NULL, 1, NULL, 1);
    return values[0];
}

static void test_smooth_mc_is_its_definition(void)
{
    for (DataKind kind = DATA_CONTINUOUS; kind <= DATA_COUNTS; kind++) {
        g_autoptr(NmcTable) table = random_table(kind, 700, 2, kind, 1);
        g_autoptr(NmcBasis) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
        assert_near(first_of(table, "mc"), mc_from_samples(basis), 1e-12);
    }
}

/* The second singular value of P(x, y)/√(P(x)·P(y)), on the shared rows. */
static double mc_from_counts(const double *x, const double *y, gsize m, int size)
{
    g_autofree double *joint = g_new0(double, (gsize)(size + 3) * size);
    double *margins = joint + (gsize)size * size;
    double *values = margins + 2 * (gsize)size;
    for (gsize s = 0; s < m; s++) {
        if (!isnan(x[s] + y[s])) {
            joint[(int)x[s] * size + (int)y[s]]++;
            margins[(int)x[s]]++;
            margins[size + (int)y[s]]++;
        }
    }
    for (int i = 0; i < size * size; i++)
        joint[i] /= sqrt(MAX(margins[i / size] * margins[size + i % size], 1));
    LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', size, size, joint, size, values, NULL, 1, NULL, 1);
    return values[1];
}

static void test_ace_equals_svd(void)
{
    enum {
        M = 9000,
        LEVELS = 300
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree double *cells = g_malloc_n(M, 2 * sizeof(double));
    for (int trial = 0; trial < 4; trial++) {
        const int n_other = trial < 2 ? 280 : 7;
        for (int s = 0; s < M; s++) {
            const int x = s % LEVELS;
            const gboolean follows = trial % 2 == 1 && g_rand_double(random) < 0.4;
            cells[s] = g_rand_double(random) < 0.1 ? NAN : (double)x;
            cells[M + s] = follows ? x % n_other : g_rand_int_range(random, 0, n_other);
            cells[M + s] += g_rand_double(random) < 0.1 ? NAN : 0;
        }
        g_autoptr(NmcTable) table = table_of(cells, M, 2);
        nmc_table_take_levels(table, 0, nmc_table_generate_names("x", LEVELS));
        nmc_table_take_levels(table, 1, nmc_table_generate_names("y", n_other));
        assert_near(first_of(table, "mc"), mc_from_counts(cells, cells + M, M, LEVELS), 1e-9);
    }
}

/* A number that the level decides, where the levels that have cells hold a quarter of the samples.
 */
static void test_large_alphabet_against_a_number(void)
{
    const gsize m = 6000;
    g_autofree double *cells = g_new(double, 2 * m);
    for (gsize s = 0; s < m; s++) {
        cells[s] = sin((double)(s % 1000));
        cells[m + s] = (double)(s % 1000);
    }
    g_autoptr(NmcTable) table = table_of(cells, m, 2);
    nmc_table_take_levels(table, 1, nmc_table_generate_names("level", 1000));
    assert_near(first_of(table, "mc"), 1, 1e-9);
}

/* Changing a share of the samples moves mc by no more than a multiple of that share. */
static void test_continuity(void)
{
    const gsize m = 4000;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree double *cells = g_new(double, 2 * m);
    for (gsize s = 0; s < m; s++) {
        cells[s] = random_normal(random);
        cells[m + s] = fabs(cells[s]) + 0.5 * random_normal(random);
    }
    g_autoptr(NmcTable) original = table_of(cells, m, 2);
    const double mc = first_of(original, "mc");
    for (gsize changed = 1; changed <= 256; changed *= 4) {
        for (gsize s = 0; s < changed; s++)
            cells[m + s] = 100 * random_normal(random);
        g_autoptr(NmcTable) table = table_of(cells, m, 2);
        assert_near(first_of(table, "mc"), mc, 8.0 * (double)changed / (double)m);
    }
}

/* Rows and columns reversed, in other units. */
static NmcTable *disguise(NmcTable *table)
{
    const gsize m = nmc_table_get_n_rows(table);
    const gsize n = nmc_table_get_n_columns(table);
    g_autofree const char **names = g_new0(const char *, n + 1);
    for (gsize j = 0; j < n; j++)
        names[j] = nmc_table_get_names(table)[n - 1 - j];
    double *cells;
    NmcTable *other = nmc_table_allocate(m, names, &cells, NULL);
    for (gsize j = 0; j < n; j++) {
        const char *const *levels = nmc_table_get_levels(table, n - 1 - j);
        for (gsize s = 0; s < m; s++) {
            const double cell = nmc_table_get_column(table, n - 1 - j)[m - 1 - s];
            cells[j * m + s] = levels ? cell : j % 2 ? cell * 1e-90 : cell * 1e6 - 273;
        }
        nmc_table_take_levels(other, j, g_strdupv((GStrv)levels));
    }
    return other;
}

static void test_order_units_and_threads(void)
{
    g_autoptr(NmcTable) table = random_table(4, 300, 40, DATA_MIXED, 1);
    g_autoptr(NmcTable) other = disguise(table);
    g_autoptr(NmcResult) first = all_pairs(table, 1);
    g_autoptr(NmcResult) second = all_pairs(other, 3);
    g_assert_cmpuint(count_edges(first), ==, count_edges(second));
    for (gsize e = 0; e < count_edges(first); e++) {
        g_assert_cmpfloat(edge_column(first, "p")[e], ==, edge_column(second, "p")[e]);
        assert_near(edge_column(first, "mc")[e], edge_column(second, "mc")[e], 1e-12);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/properties/gaussian-mc-tends-to-rho", test_gaussian_mc_tends_to_rho);
    g_test_add_func("/properties/smooth-mc-is-its-definition", test_smooth_mc_is_its_definition);
    g_test_add_func("/properties/ace-equals-svd", test_ace_equals_svd);
    g_test_add_func("/properties/large-alphabet-against-a-number",
                    test_large_alphabet_against_a_number);
    g_test_add_func("/properties/continuity", test_continuity);
    g_test_add_func("/properties/order-units-and-threads", test_order_units_and_threads);
    return g_test_run();
}
