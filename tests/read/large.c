/* Tables that take many batches, and the kernels that read them. */
#include "cases.h"
#include "kernels/dispatch.h"

#define MARGIN 64

static void append_number(GString *text, GRand *random, int most_digits)
{
    const int n_digits = g_rand_int_range(random, 1, most_digits + 1);
    const int mark = g_rand_int_range(random, 0, n_digits + 3);
    if (g_rand_boolean(random))
        g_string_append_c(text, '-');
    for (int i = 0; i <= n_digits; i++) {
        if (i == mark)
            g_string_append_c(text, '.');
        if (i < n_digits)
            g_string_append_c(text, (char)('0' + g_rand_int_range(random, 0, 10)));
    }
    if (most_digits > 8 && g_rand_int_range(random, 0, 8) == 0)
        g_string_append_printf(text, "e%+03d", g_rand_int_range(random, -12, 12));
}

static gsize check_line(const NmcKernels *kernels, const GString *line)
{
    g_autofree char *padded = g_strdup_printf("%0*d%s%0*d", MARGIN, 7, line->str, MARGIN, 7);
    g_auto(GStrv) fields = g_strsplit(line->str, ",", -1);
    const gsize n = g_strv_length(fields);
    gint32 ends[256] = {-1};
    double cells[128];
    guint32 others[128];
    g_assert_cmpuint(kernels->find_fields(ends + 1, 128, padded + MARGIN, line->len, ','), ==, n);
    const gsize n_others = kernels->read_decimals(cells, others, padded + MARGIN, ends + 1, n, '.');
    for (gsize f = 0, k = 0; f < n; f++) {
        g_assert_cmpint(ends[f + 1] - ends[f] - 1, ==, strlen(fields[f]));
        if (k < n_others && others[k] == f) {
            k++;
            continue;
        }
        char *end;
        const double expected = g_ascii_strtod(fields[f], &end);
        g_assert_true(*fields[f] && !*end);
        g_assert_cmpmem(&cells[f], sizeof(double), &expected, sizeof(double));
    }
    return n - n_others;
}

/* A kernel may leave any field alone, but what it reads is the nearest double, to the bit. */
static void test_kernels(void)
{
    static const char damage[] = ".-+e ,:/x";
    for (const NmcKernels *const *kernels = nmc_kernels_list(); *kernels; kernels++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        gsize n_read = 0;
        for (int trial = 0; trial < 4000; trial++) {
            g_autoptr(GString) line =
                g_string_new(trial == 1 ? "9007199254740993,900719925474099.35," : "");
            for (int f = trial % 40; f >= 0; f--) {
                append_number(line, random, trial % 2 ? 21 : 7);
                g_string_append(line, f > 0 ? "," : "");
            }
            for (int edit = 0; edit < trial % 3; edit++)
                line->str[g_rand_int_range(random, 0, (gint32)line->len)] =
                    damage[g_rand_int_range(random, 0, sizeof damage - 1)];
            n_read += check_line(*kernels, line);
        }
        g_assert_true(*kernels == &nmc_kernels_portable || n_read > 60000);
    }
}

static double cell_value(gsize row, gsize column)
{
    return (row + column) % 97 == 0 ? NAN : (double)((row * 7919 + column * 31) % 4001) / 8 - 250;
}

/* Early rows are short, so the first estimate of their number is wrong. Some need the CSV parser.
 */
static GString *write_grid(gsize n_rows, gsize n_columns)
{
    GString *text = g_string_new("id");
    for (gsize j = 0; j < n_columns; j++)
        g_string_append_printf(text, ",c%zu", j);
    for (gsize i = 0; i < n_rows; i++) {
        g_string_append_printf(text,
                               i % 1000 == 5 ? "\n\n\"r\"\"%zu\""
                               : i % 3       ? "\nr%zu"
                                             : "\r\n\"r,%zu\"",
                               i);
        for (gsize j = 0; j < n_columns; j++)
            g_string_append_printf(text, i < n_rows / 2 ? ",%g" : ",%.9f", cell_value(i, j));
    }
    return text;
}

static void assert_grid(GBytes *taken, gsize n_rows, gsize n_columns, const char *variables_in,
                        int threads)
{
    const GType type = nmc_parse_get_type();
    g_autoptr(NmcBytes) bytes = nmc_bytes_new(taken);
    g_autoptr(NmcTable) table =
        run_operation(type, bytes, NULL, "threads", threads, "variables-in",
                      choice_value(type, "variables-in", variables_in), NULL);
    const gboolean in_rows = g_str_equal(variables_in, "rows");
    g_assert_cmpuint(nmc_table_get_n_rows(table), ==, in_rows ? n_columns : n_rows);
    g_assert_cmpuint(nmc_table_get_n_columns(table), ==, in_rows ? n_rows : n_columns);
    g_assert_cmpstr((in_rows ? nmc_table_get_names(table) : nmc_table_get_ids(table))[5], ==,
                    "r\"5");
    for (gsize i = 0; i < n_rows; i++) {
        for (gsize j = 0; j < n_columns; j++) {
            const double cell = nmc_table_get_column(table, in_rows ? i : j)[in_rows ? j : i];
            g_assert_true(cell == cell_value(i, j) || (isnan(cell) && isnan(cell_value(i, j))));
        }
    }
}

static void test_shapes(void)
{
    static const gsize shapes[][2] = {{30000, 3}, {300, 300}, {7, 12000}};
    for (gsize s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_autoptr(GString) text = write_grid(shapes[s][0], shapes[s][1]);
        assert_grid(g_bytes_new(text->str, text->len), shapes[s][0], shapes[s][1], "columns", 3);
        assert_grid(g_bytes_new(text->str, text->len), shapes[s][0], shapes[s][1], "rows", 1);
        assert_grid(gzip_of(text->str, text->len), shapes[s][0], shapes[s][1], "columns", 1);
    }
}

/* 20,000 rows lie on as many lines, 20 empty ones and the header's. */
static void test_late_error(void)
{
    g_autoptr(GString) text = write_grid(20000, 2);
    g_string_append(text, "\nlast,1.5,\"2\n\"\nr,1.5,2..5\n");
    assert_parses(g_bytes_new(text->str, text->len), NULL, NULL,
                  "!line 20024, column 3 (c1): '2..5'");
}

/* Every number here could have a thousands separator. */
static void test_three_decimals(void)
{
    g_autoptr(GString) text = g_string_new("x,y\n");
    for (int i = 0; i < 9000; i++)
        g_string_append_printf(text, "%d.%03d,%d.%03d\n", 1 + i / 1000, i % 1000, 10 + i / 1000,
                               i % 1000);
    g_autoptr(NmcTable) table = parse_table(text->str);
    g_assert_cmpfloat(nmc_table_get_column(table, 0)[1], ==, 1.001);
    g_assert_cmpfloat(nmc_table_get_column(table, 1)[8999], ==, 18.999);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/large/kernels", test_kernels);
    g_test_add_func("/large/shapes", test_shapes);
    g_test_add_func("/large/late-error", test_late_error);
    g_test_add_func("/large/three-decimals", test_three_decimals);
    return g_test_run();
}
