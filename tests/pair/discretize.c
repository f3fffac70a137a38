#include "data/basis.h"
#include "support/support.h"

enum {
    SMOOTH,
    BINS
};

static void assert_orthonormal(NmcCoding coding, gsize n_samples)
{
    const NmcLookup *lookup = coding.lookup;
    g_assert_cmpuint(lookup->dim, >=, 1);
    for (gsize k = 0; k < lookup->stride; k++) {
        for (gsize l = 0; l <= k; l++) {
            double sum = 0;
            double product = 0;
            for (gsize s = 0; s < n_samples; s++) {
                const double *row = lookup->values + coding.codes[s] * lookup->stride;
                sum += row[k];
                product += row[k] * row[l];
            }
            assert_near(sum, 0, 1e-9);
            assert_near(product, k == l && k < lookup->dim, 1e-10);
        }
    }
}

static void test_orthonormal(void)
{
    for (guint32 trial = 0; trial < 12; trial++) {
        const gsize m = trial % 3 == 0 ? 23 : trial % 3 == 1 ? 150 : 900;
        g_autoptr(NmcTable) table = random_table(trial, m, 15, DATA_MIXED, 1);
        g_autoptr(NmcBasis) basis =
            run_operation(nmc_discretize_get_type(), table, NULL, "basis", trial % 2, "binning",
                          trial / 6, "functions", trial >= 6 ? 20 : 0, NULL);
        for (gsize i = 0; i < basis->n_variables; i++) {
            assert_orthonormal(basis->variables[i].full, m);
            assert_orthonormal(basis->variables[i].test, m);
        }
    }
}

static void test_cuts_give_the_codes(void)
{
    for (guint32 trial = 0; trial < 8; trial++) {
        g_autoptr(NmcTable) table = random_table(trial, 401, 6, trial / 2, 1);
        g_autoptr(NmcBasis) basis =
            run_operation(nmc_discretize_get_type(), table, NULL, "basis", trial % 2, NULL);
        for (const NmcVariable *v = basis->variables; v < basis->variables + basis->n_variables;
             v++) {
            const double *values = nmc_table_get_column(table, v->column);
            for (gsize s = 0; s < 401; s++) {
                gsize cell = 0;
                for (gsize c = 1; c < v->full.lookup->n_cells; c++)
                    cell += v->cuts[c] < values[s];
                g_assert_cmpuint(v->full.codes[s], ==,
                                 isnan(values[s]) ? v->full.lookup->n_cells : cell);
            }
        }
    }
}

static void assert_counts(const NmcBasis *basis, const char *name, const char *expected)
{
    const NmcLookup *lookup = basis->variables[nmc_basis_find(basis, name)].full.lookup;
    g_autoptr(GString) counts = g_string_new(NULL);
    for (gsize c = 0; c < lookup->n_cells; c++)
        g_string_append_printf(counts, "%s%u", c > 0 ? " " : "", lookup->counts[c]);
    g_assert_cmpstr(counts->str, ==, expected);
}

static void test_bins(void)
{
    double cells[4][42];
    for (int s = 0; s < 42; s++) {
        cells[0][s] = s * s;
        cells[1][s] = MAX(s, 24);
        cells[2][s] = s < 30 ? 0 : s < 36 ? 1 : 2;
        cells[3][s] = s < 30 ? 0 : s < 40 ? 1 : INFINITY;
    }
    g_autoptr(NmcTable) table = table_of(cells[0], 42, 4);
    g_autoptr(NmcBasis) by_count =
        run_operation(nmc_discretize_get_type(), table, NULL, "basis", BINS, "bins", 4, NULL);
    assert_counts(by_count, "v1", "11 10 11 10");
    assert_counts(by_count, "v2", "25 7 10");
    assert_counts(by_count, "v3", "30 6 6");
    assert_counts(by_count, "v4", "30 12");
    g_autoptr(NmcBasis) by_width =
        run_operation(nmc_discretize_get_type(), table, NULL, "basis", BINS, "bins", 4, "binning",
                      1, "min-count", 1, NULL);
    assert_counts(by_width, "v1", "21 8 7 6");
    assert_counts(by_width, "v4", "30 10 2");
}

static void test_pooled_and_dropped(void)
{
    g_autoptr(GString) text = g_string_new("x,flat,blank,code,kind,few\n");
    for (int s = 0; s < 40; s++)
        g_string_append_printf(text, "%d.5,7,,c%d,%c,%c\n", s * 7 % 40, s,
                               s < 20   ? 'a'
                               : s < 34 ? 'b'
                                        : 'c' + s % 3,
                               s < 20   ? 'a'
                               : s < 39 ? 'b'
                                        : 'c');
    g_autoptr(NmcTable) table = parse_table(text->str);
    g_autoptr(NmcBasis) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    g_assert_cmpfloat(number_fact(basis, "variables"), ==, 3);
    assert_counts(basis, "kind", "20 14 6");
    assert_counts(basis, "few", "20 20");
    g_autofree char *notes = notes_of(basis);
    assert_contains(notes, "pooled the rarest levels of: kind, few\nleft out as empty: blank\n"
                           "left out as constant: flat\nleft out as id-like: code\n");
}

static void test_too_little(void)
{
    GError *error = NULL;
    g_autoptr(NmcTable) short_table = parse_table("a,b\n1.5,2\n3,4\n");
    g_assert_null(try_operation(&error, nmc_discretize_get_type(), short_table, NULL, NULL));
    assert_error_names(&error, "at least 3 samples");
    g_autoptr(NmcTable) flat_table = parse_table("a,b\n1.5,2\n3,2\n4,2\n");
    g_assert_null(try_operation(&error, nmc_discretize_get_type(), flat_table, NULL, NULL));
    assert_error_names(&error, "at least 2 variables");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/discretize/orthonormal", test_orthonormal);
    g_test_add_func("/discretize/cuts-give-the-codes", test_cuts_give_the_codes);
    g_test_add_func("/discretize/bins", test_bins);
    g_test_add_func("/discretize/pooled-and-dropped", test_pooled_and_dropped);
    g_test_add_func("/discretize/too-little", test_too_little);
    return g_test_run();
}
