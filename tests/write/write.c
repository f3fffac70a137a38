#include <glib/gstdio.h>
#include <json-glib/json-glib.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/support.h"

static const char *const odd_names[] = {"=SUM(A1)", "'@x",  "a \"b\", <&>", "x\ty\nz", "µ\033\037.",
                                        "#1",       "-inf", "sample",       NULL};

static NmcResult *odd_network(void)
{
    g_autoptr(NmcTable) plain = random_table(1, 50, 8, DATA_CONTINUOUS, 1);
    g_autoptr(GBytes) cells = g_bytes_new(nmc_table_get_column(plain, 0), sizeof(double[8][50]));
    g_autoptr(NmcTable) table = nmc_table_new(cells, 50, odd_names);
    g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
    return run_operation(nmc_relevance_get_type(), basis, NULL, "edges", 10, NULL);
}

static void test_delimited_names(void)
{
    g_autoptr(NmcResult) network = odd_network();
    for (int csv = 0; csv < 2; csv++) {
        g_autofree char *text =
            format_as(nmc_result_find(network, "transformed"), csv ? "csv" : "tsv");
        g_assert_true(
            g_str_has_prefix(text, csv ? "sample,'=SUM(A1),''@x," : "sample\t'=SUM(A1)\t''@x\t"));
        g_autoptr(NmcTable) again = parse_table(text);
        g_assert_cmpstrv(nmc_table_get_names(again), odd_names);
        assert_contains(text, "'-inf");

        g_autofree char *by_name =
            format_as(nmc_result_find(network, "nodes"), csv ? "csv" : "tsv");
        g_autoptr(NmcTable) nodes = parse_table(by_name);
        g_assert_cmpstrv(nmc_table_get_ids(nodes), odd_names);
    }
}

static void test_json_names(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_autofree char *text = format_as(network, "json");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonArray *nodes = json_object_get_array_member(json_node_get_object(root), "nodes");
    JsonArray *edges = json_object_get_array_member(json_node_get_object(root), "edges");
    for (guint i = 0; odd_names[i]; i++)
        g_assert_cmpstr(
            json_object_get_string_member(json_array_get_object_element(nodes, i), "name"), ==,
            odd_names[i]);
    g_assert_cmpuint(json_array_get_length(edges), ==, 10);
    assert_near(json_object_get_double_member(json_array_get_object_element(edges, 9), "mc"),
                edge_column(network, "mc")[9], 1e-9);
    g_assert_null(strchr(text, '\037'));
    g_autofree char *samples = format_as(nmc_result_find(network, "transformed"), "json");
    assert_contains(samples, "{\"_sample\": \"1\", ");
}

static void note_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                         G_GNUC_UNUSED const char **names, const char **values, gpointer seen,
                         G_GNUC_UNUSED GError **error)
{
    if (g_str_equal(element, "node"))
        g_string_append_printf(seen, "%s|", values[0]);
    if (g_str_equal(element, "edge"))
        g_string_append_c(seen, 'e');
}

static void test_graphml_names(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_autofree char *text = format_as(network, "graphml");
    g_autoptr(GString) seen = g_string_new(NULL);
    const GMarkupParser parser = {.start_element = note_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, seen, NULL);
    g_assert_true(g_markup_parse_context_parse(context, text, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    g_assert_cmpstr(seen->str, ==,
                    "=SUM(A1)|'@x|a \"b\", <&>|x\ty\nz|µ\\x1b\\x1f.|#1|-inf|sample|eeeeeeeeee");
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void assert_holds(const char *folder, const char *expected)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    g_autofree char *found = g_strjoinv(" ", (GStrv)names->pdata);
    g_assert_cmpstr(found, ==, expected);
}

static void write_to(gpointer value, const char *path, GError **error)
{
    try_operation(error, nmc_write_get_type(), value, NULL, "location", path, NULL);
}

#define NETWORK_FILES "edges.tsv model.json network.graphml nodes.tsv summary.json transformed.tsv"

static void test_folder_is_replaced(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_autofree char *folder = scratch_path("deep/out");
    write_to(network, folder, NULL);
    assert_holds(folder, NETWORK_FILES);
    g_free(scratch_file("deep/out/mine.txt", "mine"));
    write_to(edges_of(network), folder, NULL);
    assert_holds(folder, "edges.tsv mine.txt summary.json");

    GError *error = NULL;
    g_free(scratch_file("deep/out/nodes.tsv", "mine too"));
    write_to(network, folder, &error);
    assert_error_names(&error, "nodes.tsv is not part of an earlier result");
    assert_holds(folder, "edges.tsv mine.txt nodes.tsv summary.json");
}

static void test_folder_after_a_kill(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_autofree char *folder = scratch_path("out");
    g_autofree char *staging = scratch_path("out/.nmc-staging");
    g_mkdir_with_parents(staging, 0700);
    g_autofree char *outside = scratch_file("outside.txt", "mine");
    g_free(scratch_file("out/.nmc-staging/edges.tsv", "half"));
    g_free(scratch_file("out/.nmc-journal", "edges.tsv\nold.tsv\n../outside.txt\nsummary.json\n"));
    g_free(scratch_file("out/edges.tsv", "moved in"));
    g_free(scratch_file("out/old.tsv", "stale"));
    write_to(network, folder, NULL);
    assert_holds(folder, NETWORK_FILES);
    g_assert_true(g_file_test(outside, G_FILE_TEST_EXISTS));
}

/* A limit on the size of files stands in for a full disk. */
static void test_failed_write_keeps_results(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_autoptr(NmcTable) large = random_table(1, 1000, 50, DATA_CONTINUOUS, 0);
    g_autofree char *folder = scratch_path("out");
    g_autofree char *file = scratch_path("out/edges.tsv");
    write_to(network, folder, NULL);
    g_autofree char *before = contents_of(file);

    struct rlimit usual;
    GError *errors[2] = {NULL};
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, usual.rlim_max});
    write_to(large, folder, &errors[0]);
    write_to(large, file, &errors[1]);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_error_names(&errors[0], "table.tsv");
    assert_error_names(&errors[1], "edges.tsv");
    assert_holds(folder, NETWORK_FILES);
    g_autofree char *after = contents_of(file);
    g_assert_cmpstr(before, ==, after);
}

static gpointer write_often(gpointer folder)
{
    g_autoptr(NmcResult) network = odd_network();
    for (int i = 0; i < 10; i++)
        run_operation(nmc_write_get_type(), network, NULL, "location", folder, NULL);
    return NULL;
}

static void test_two_writers(void)
{
    g_autofree char *folder = scratch_path("out");
    GThread *other = g_thread_new("other", write_often, folder);
    write_often(folder);
    g_thread_join(other);
    assert_holds(folder, NETWORK_FILES);
}

static void test_input_is_not_replaced(void)
{
    g_autofree char *path = scratch_file("in.csv", "x;y\n1.5;2\n");
    g_autofree char *alias = scratch_path("alias.csv");
    g_assert_cmpint(symlink(path, alias), ==, 0);
    g_autoptr(NmcTable) table =
        run_operation(nmc_read_get_type(), NULL, NULL, "location", path, NULL);
    GError *error = NULL;
    write_to(table, alias, &error);
    assert_error_names(&error, "is an input");

    g_autofree char *folder = scratch_path("out");
    g_autofree char *written = scratch_path("out/table.tsv");
    write_to(table, folder, NULL);
    g_autoptr(NmcTable) again =
        run_operation(nmc_read_get_type(), NULL, NULL, "location", written, NULL);
    write_to(again, folder, &error);
    assert_error_names(&error, "is an input");
}

static void test_refusals(void)
{
    g_autoptr(NmcResult) network = odd_network();
    g_free(scratch_file("file", ""));
    g_autofree char *below = scratch_path("file/out");
    g_autofree char *workbook = scratch_path("edges.xlsx");
    g_autofree char *drawing = scratch_path("table.graphml");
    GError *error = NULL;
    write_to(network, below, &error);
    assert_error_names(&error, "cannot write results into");
    write_to(network, workbook, &error);
    assert_error_names(&error, "names no format");
    write_to(nmc_result_find(network, "transformed"), drawing, &error);
    assert_error_names(&error, "a table cannot be written as graphml");
    try_operation(&error, nmc_format_get_type(), network, NULL, "part", "scores", NULL);
    assert_error_names(&error, "no part named 'scores'");
    g_autofree char *folder = scratch_path(".");
    assert_holds(folder, "file");
}

static void test_summary_facts(void)
{
    g_autoptr(NmcResult) result = nmc_result_new();
    g_autoptr(NmcBytes) page = bytes_of("<p>\r\n\xff=1");
    nmc_result_add(result, "report.html", NMC_VALUE(page));
    g_autoptr(GVariant) step = g_variant_ref_sink(g_variant_new_parsed(
        "{'operation': <'test'>, 'parameters': <@a{sv} {}>, 'notes': <@as []>, "
        "'dropped': <@aa{ss} []>, 'inputs': <@a(tt) []>, "
        "'facts': <{'ranks': <3>, 'trace': <[1.5, %d, %d]>}>}",
        NAN, -INFINITY));
    nmc_value_add_step(NMC_VALUE(result), step);
    g_autofree char *folder = scratch_path("out");
    write_to(result, folder, NULL);

    g_autofree char *written = scratch_contents("out/report.html");
    g_assert_cmpstr(written, ==, "<p>\r\n\xff=1");
    g_autofree char *text = scratch_contents("out/summary.json");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    g_autofree char *compact = json_to_string(root, FALSE);
    assert_contains(compact, "\"ranks\":3,\"trace\":[1.5,null,null]");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/write/delimited-names", test_delimited_names);
    g_test_add_func("/write/json-names", test_json_names);
    g_test_add_func("/write/graphml-names", test_graphml_names);
    g_test_add_func("/write/folder-is-replaced", test_folder_is_replaced);
    g_test_add_func("/write/folder-after-a-kill", test_folder_after_a_kill);
    g_test_add_func("/write/failed-write-keeps-results", test_failed_write_keeps_results);
    g_test_add_func("/write/two-writers", test_two_writers);
    g_test_add_func("/write/input-is-not-replaced", test_input_is_not_replaced);
    g_test_add_func("/write/refusals", test_refusals);
    g_test_add_func("/write/summary-facts", test_summary_facts);
    return g_test_run();
}
