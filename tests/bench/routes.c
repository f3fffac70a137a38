/* routes CELLS ROWS COLUMNS REPEATS call|pipeline: prints the seconds from a table in memory to its
 * significant pairs, and their number. */
#include <nmc/nmc-gst.h>
#include <stdio.h>

static NmcValue *by_call(NmcValue *table)
{
    g_autoptr(NmcMethod) method = nmc_method_new("pairs", NULL);
    nmc_method_set_input(method, "table", table, NULL);
    nmc_method_set(method, "threads", "1", NULL);
    return NMC_VALUE(nmc_method_run(method, NULL, NULL));
}

static NmcValue *by_pipeline(NmcValue *table)
{
    g_autoptr(GstElement) pipeline = gst_parse_launch(
        "appsrc name=in ! nmcselect threads=1 ! nmcadjust threads=1 ! nmcdiscretize threads=1 ! "
        "nmcpairs threads=1 ! appsink name=out",
        NULL);
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "in");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
    g_autoptr(GstBuffer) buffer = nmc_gst_buffer_new(table);
    g_autoptr(GstSample) sample = NULL;
    GstFlowReturn flow;
    NmcValue *result;
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_signal_emit_by_name(source, "push-buffer", buffer, &flow);
    g_signal_emit_by_name(sink, "try-pull-sample", 60 * GST_SECOND, &sample);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    nmc_gst_buffer_get_value(gst_sample_get_buffer(sample), &result);
    return g_object_ref(result);
}

int main(int argc, char **argv)
{
    g_autofree char *cells = NULL;
    gst_init(NULL, NULL);
    if (argc != 6 || !g_file_get_contents(argv[1], &cells, NULL, NULL) ||
        !nmc_gst_load_plugins(NULL))
        return 1;
    for (guint64 repeats = g_ascii_strtoull(argv[4], NULL, 10); repeats > 0; repeats--) {
        const gint64 start = g_get_monotonic_time();
        g_autoptr(NmcValue) table = NMC_VALUE(nmc_table_new_from_memory(
            cells, g_ascii_strtoull(argv[2], NULL, 10), g_ascii_strtoull(argv[3], NULL, 10),
            NMC_ORDER_COLUMNS, NULL, NULL, NULL, NULL));
        g_autoptr(NmcValue) result =
            g_str_equal(argv[5], "call") ? by_call(table) : by_pipeline(table);
        gsize n_edges;
        nmc_graph_get_edges(NMC_GRAPH(nmc_result_find(NMC_RESULT(result), "edges")), &n_edges);
        printf("%.6f %zu\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, n_edges);
    }
    return 0;
}
