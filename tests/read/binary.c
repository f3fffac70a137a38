/* .npy and gzip. */
#include "cases.h"

static void assert_reads_as(const GString *bytes, gboolean in_rows, const char *expected)
{
    assert_parses(g_bytes_new(bytes->str, bytes->len), "variables-in", in_rows ? "rows" : "auto",
                  expected);
}

static void assert_refused(GString *taken, const char *cause)
{
    g_autofree char *expected = g_strconcat("!", cause, NULL);
    assert_parses(g_string_free_to_bytes(taken), NULL, NULL, expected);
}

static GString *npy(int version, const char *type, const char *order, const char *shape,
                    gconstpointer data, gsize size)
{
    g_autofree char *header = g_strdup_printf(
        "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type, order, shape);
    const char start[] = {(char)version, 0, (char)strlen(header), 0, 0, 0};
    GString *bytes = g_string_append_len(g_string_new("\x93NUMPY"), start, version == 1 ? 4 : 6);
    return g_string_append_len(g_string_append(bytes, header), data, (gssize)size);
}

static void test_npy_types(void)
{
    static const struct {
        const char *type;
        const char *data;
        const char *expected;
    } cases[] = {
        {"<f4", "\0\0\xc0\x3f\0\0\xc0\x7f", "V1,V2\n1.5,NA\n"},
        {">f4", "\x3f\xc0\0\0\xff\x80\0\0", "V1,V2\n1.5,-Inf\n"},
        {"<f2", "\0\x3e\0\xc0", "V1,V2\n1.5,-2\n"},
        {">i2", "\x01\0\xff\xfe", "V1,V2\n256,-2\n"},
        {"<i4", "\x07\0\0\0\xff\xff\xff\xff", "V1,V2\n7,-1\n"},
        {"<i8", "\x07\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff", "V1,V2\n7,-1\n"},
        {"<u2", "\x07\0\xff\xff", "V1,V2\n7,65535\n"},
        {"|i1", "\x07\xff", "V1,V2\n7,-1\n"},
        {"|b1", "\x01\0", "V1,V2\n1,0\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) bytes = npy(1 + (int)i % 3, cases[i].type, "False", "(1, 2)",
                                       cases[i].data, 2 * (gsize)(cases[i].type[2] - '0'));
        assert_reads_as(bytes, FALSE, cases[i].expected);
    }
}

static void test_npy_orders(void)
{
    g_autoptr(GString) by_rows = npy(1, "|u1", "False", "(2, 3)", "\1\2\3\4\5\6", 6);
    g_autoptr(GString) by_columns = npy(1, "|u1", "True", "(2, 3)", "\1\4\2\5\3\6", 6);
    assert_reads_as(by_rows, FALSE, "V1,V2,V3\n1,2,3\n4,5,6\n");
    assert_reads_as(by_columns, FALSE, "V1,V2,V3\n1,2,3\n4,5,6\n");
    assert_reads_as(by_rows, TRUE, "V1,V2\n1,4\n2,5\n3,6\n");
    assert_reads_as(by_columns, TRUE, "V1,V2\n1,4\n2,5\n3,6\n");
    assert_parses(g_bytes_new(by_rows->str, by_rows->len), "missing", "5",
                  "V1,V2,V3\n1,2,3\n4,NA,6\n");
    assert_parses(g_string_free_to_bytes(npy(1, "|i1", "False", "(2, 2)", "\0\xff\xff\0", 4)),
                  "type", "graph", "source,target,weight\n1,2,-1\n");
}

static void test_npy_in_several_blocks(void)
{
    const gsize total = (gsize)1401 * 777;
    g_autofree double *cells = g_new(double, total);
    for (gsize i = 0; i < total; i++)
        cells[i] = (double)i;
    g_autoptr(GString) bytes = npy(1, "=f8", "False", "(1401, 777)", cells, total * sizeof *cells);
    g_autoptr(NmcBytes) input = nmc_bytes_new(g_bytes_new(bytes->str, bytes->len));
    g_autoptr(NmcTable) table = parse_with(input, NULL, NULL, NULL);
    for (gsize i = 0; i < total; i++)
        g_assert_cmpfloat(nmc_table_get_column(table, i % 777)[i / 777], ==, i);
}

static void test_npy_refusals(void)
{
    assert_refused(npy(1, "<f8", "False", "(2, 3)", "short", 5), "cut short");
    assert_refused(npy(1, "<f8", "False", "(6,)", "", 0), "two dimensions");
    assert_refused(npy(1, "|O", "False", "(2, 3)", "", 0), "floats, integers or booleans");
    assert_refused(npy(1, "<f8", "False", "(0, 3)", "", 0), "empty");
    assert_refused(npy(9, "<f8", "False", "(2, 3)", "", 0), "version 9");
    assert_refused(npy(1, "<f8", "False", "(4294967296, 99999999999999999999)", "", 0), "memory");
}

static void append_member(GString *bytes, const char *text)
{
    g_autoptr(GBytes) member = gzip_of(text, strlen(text));
    g_string_append_len(bytes, g_bytes_get_data(member, NULL), (gssize)g_bytes_get_size(member));
}

static void test_gzip_members(void)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    append_member(bytes, "x,y\n1.5,");
    append_member(bytes, "");
    append_member(bytes, "2\n3,4\n");
    const gsize whole = bytes->len;
    append_member(bytes, "");
    assert_reads_as(bytes, FALSE, "x,y\n1.5,2\n3,4\n");
    for (gsize cut = 1; cut < 20; cut++)
        assert_refused(g_string_new_len(bytes->str, (gssize)(whole - cut)), "cut short or damaged");
    bytes->str[whole - 6] ^= 1;
    assert_refused(g_steal_pointer(&bytes), "cut short or damaged");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/npy/types", test_npy_types);
    g_test_add_func("/npy/orders", test_npy_orders);
    g_test_add_func("/npy/in-several-blocks", test_npy_in_several_blocks);
    g_test_add_func("/npy/refusals", test_npy_refusals);
    g_test_add_func("/gzip/members", test_gzip_members);
    return g_test_run();
}
