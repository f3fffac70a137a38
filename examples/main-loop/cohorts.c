/* A GLib main loop around a pipeline: tables go in through appsrc, and a result for each comes out
 * of appsink.
 *
 *     cc cohorts.c $(pkg-config --cflags --libs nmcgst-1.0) && ./a.out one.csv two.csv
 */
#include <nmc/nmc-gst.h>
#include <stdio.h>

typedef struct {
    GMainLoop *loop;
    GError *error;
} App;

/* On a streaming thread. */
static GstFlowReturn on_sample(GstElement *sink)
{
    g_autoptr(GstSample) sample = NULL;
    NmcValue *result;
    gsize n_edges;
    g_signal_emit_by_name(sink, "pull-sample", &sample);
    if (!sample || !nmc_gst_buffer_get_value(gst_sample_get_buffer(sample), &result))
        return GST_FLOW_ERROR;
    nmc_graph_get_edges(NMC_GRAPH(nmc_result_find(NMC_RESULT(result), "edges")), &n_edges);
    printf("%zu edges\n", n_edges);
    return GST_FLOW_OK;
}

static gboolean on_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, gpointer data)
{
    App *app = data;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR && !app->error)
        gst_message_parse_error(message, &app->error, NULL);
    if (app->error || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
        g_main_loop_quit(app->loop);
    return G_SOURCE_CONTINUE;
}

static gboolean feed(GstElement *source, char **paths, GError **error)
{
    GstFlowReturn flow;
    for (; *paths; paths++) {
        g_autoptr(NmcValue) table = nmc_value_read(NMC_TYPE_TABLE, *paths, NULL, error);
        if (!table)
            return FALSE;
        g_autoptr(GstBuffer) buffer = nmc_gst_buffer_new(table);
        g_signal_emit_by_name(source, "push-buffer", buffer, &flow);
    }
    g_signal_emit_by_name(source, "end-of-stream", &flow);
    return TRUE;
}

static void play(App *app, GstElement *pipeline, char **paths)
{
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "in");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    g_signal_connect(sink, "new-sample", G_CALLBACK(on_sample), NULL);
    gst_bus_add_watch(bus, on_message, app);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    if (feed(source, paths, &app->error))
        g_main_loop_run(app->loop);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_bus_remove_watch(bus);
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    App app = {loop, NULL};
    g_autoptr(GstElement) pipeline = NULL;
    if (nmc_gst_load_plugins(&app.error))
        pipeline = gst_parse_launch("appsrc name=in ! nmcdiscretize ! nmcrelevance ! "
                                    "appsink name=out emit-signals=true",
                                    &app.error);
    if (!app.error)
        play(&app, gst_object_ref_sink(pipeline), argv + 1);
    g_autoptr(GError) error = app.error;
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error ? 1 : 0;
}
