/* Streams of several values: appsrc and appsink, flushes, seeks and windows. */
#include <gst/check/gstharness.h>

#include "element.h"
#include "support/process.h"

static GstElement *play(const char *description)
{
    g_autoptr(GError) error = NULL;
    GstElement *pipeline = gst_parse_launch(description, &error);
    g_assert_no_error(error);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    return gst_object_ref_sink(pipeline);
}

/* Waits for the end of the stream, or for an error that names @cause. */
static void await(GstElement *pipeline, const char *cause)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr(GError) error = NULL;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        gst_message_parse_error(message, &error, NULL);
    if (cause)
        assert_error_names(&error, cause);
    g_assert_no_error(error);
}

/* Into the appsrc named "in". NULL ends the stream. */
static void push(GstElement *pipeline, GstBuffer *taken)
{
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "in");
    g_autoptr(GstBuffer) buffer = taken;
    GstFlowReturn flow;
    if (buffer)
        g_signal_emit_by_name(source, "push-buffer", buffer, &flow);
    else
        g_signal_emit_by_name(source, "end-of-stream", &flow);
}

static GstBuffer *text_buffer(const char *text)
{
    return gst_buffer_new_memdup(text, strlen(text));
}

static GstBuffer *table_buffer(const char *text)
{
    g_autoptr(NmcTable) table = parse_table(text);
    return nmc_gst_buffer_new(NMC_VALUE(table));
}

static char *format_buffer(GstBuffer *buffer)
{
    NmcValue *value;
    g_assert_true(nmc_gst_buffer_get_value(buffer, &value));
    return format_as(value, "csv");
}

/* From the appsink named "out", as CSV. NULL at the end. */
static char *pull(GstElement *pipeline)
{
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "out");
    g_autoptr(GstSample) sample = NULL;
    g_signal_emit_by_name(sink, "pull-sample", &sample);
    return sample ? format_buffer(gst_sample_get_buffer(sample)) : NULL;
}

static void assert_next(GstElement *pipeline, const char *expected)
{
    g_autofree char *text = pull(pipeline);
    g_assert_cmpstr(text, ==, expected);
}

static void stop(GstElement *pipeline)
{
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
}

static void test_a_result_for_each_table(void)
{
    GstElement *pipeline = play("appsrc name=in ! nmcformat ! nmcparse ! nmcdiscretize ! nmcpairs "
                                "name=p ! appsink name=out  nmcread optional=true ! p.graph");
    for (int round = 0; round < 2; round++) {
        for (guint32 seed = 0; seed < 5; seed++) {
            g_autoptr(NmcTable) table = random_table(seed, 60, 6, DATA_CONTINUOUS, 3);
            g_autoptr(NmcValue) basis = run_operation(nmc_discretize_get_type(), table, NULL, NULL);
            g_autoptr(NmcValue) result = run_operation(nmc_pairs_get_type(), basis, NULL, NULL);
            g_autofree char *expected = format_as(result, "csv");
            push(pipeline, nmc_gst_buffer_new(NMC_VALUE(table)));
            assert_next(pipeline, expected);
        }
        push(pipeline, NULL);
        await(pipeline, NULL);
        gst_element_set_state(pipeline, GST_STATE_NULL);
        gst_element_set_state(pipeline, GST_STATE_PLAYING);
    }
    stop(pipeline);
}

static void test_framed_files(void)
{
    GstElement *pipeline =
        play("appsrc name=in caps=text/csv,framed=true ! nmcparse ! appsink name=out");
    push(pipeline, text_buffer("a,b\n5,2\n"));
    push(pipeline, text_buffer("c,d\n7,3\n"));
    push(pipeline, NULL);
    assert_next(pipeline, "a,b\n5,2\n");
    assert_next(pipeline, "c,d\n7,3\n");
    assert_next(pipeline, NULL);
    stop(pipeline);
}

static void flush(GstHarness *harness)
{
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_start()));
    g_assert_true(gst_harness_push_event(harness, gst_event_new_flush_stop(TRUE)));
    gst_harness_push_event(harness, gst_event_new_segment(&segment));
}

static void test_flush_forgets_bytes(void)
{
    static const char *const elements[] = {"nmcparse", "nmcwindow size=4"};
    for (gsize i = 0; i < G_N_ELEMENTS(elements); i++) {
        GstHarness *harness = gst_harness_new_parse(elements[i]);
        gst_harness_set_src_caps_str(harness, "text/plain");
        for (int round = 0; round < 3; round++) {
            const char *text = "x,y\n9,2\n7,3\n5,5\n8,1\n";
            gst_harness_push(harness, text_buffer("old,stuff,here\n1,2"));
            flush(harness);
            gst_harness_push(harness, text_buffer(text));
            gst_harness_push_event(harness, gst_event_new_eos());
            g_autoptr(GstBuffer) buffer = gst_harness_pull(harness);
            g_autofree char *found = format_buffer(buffer);
            g_assert_cmpstr(found, ==, text);
            flush(harness);
        }
        gst_harness_teardown(harness);
    }
}

static gboolean rewind_pipeline(GstElement *pipeline)
{
    return gst_element_seek_simple(pipeline, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH, 0);
}

/* The first scan would take hours. */
static void test_seek_cancels_and_runs_again(void)
{
    GstElement *pipeline =
        play("nmctestsrc name=source variables=4000 samples=500 ! nmcdiscretize basis=bins bins=90 "
             "! nmcpairs name=slow fdr=1 top=100 ! appsink name=out");
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    for (gboolean scanning = FALSE; !scanning;) {
        g_autoptr(GstMessage) message =
            gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT);
        scanning = g_str_equal(GST_MESSAGE_SRC_NAME(message), "slow");
    }
    g_object_set(source, "variables", 2, NULL);
    for (int round = 0; round < 3; round++) {
        g_assert_true(rewind_pipeline(pipeline));
        g_autofree char *text = pull(pipeline);
        g_assert_true(g_regex_match_simple("^source.*\nv1,v2,.*\n$", text, 0, 0));
        await(pipeline, NULL);
    }
    stop(pipeline);
}

static void test_seeks_at_any_moment(void)
{
    g_autofree char *path = scratch_file("graph.csv", "source,target\nv1,v2\n");
    g_autofree char *description = g_strdup_printf(
        "nmctestsrc variables=4 samples=40 ! tee name=t ! nmcdiscretize ! nmcpairs name=p ! "
        "nmcreport name=r no-report=true ! "
        "appsink name=out  t. ! queue ! r.table  filesrc location=%s ! nmcparse ! p.graph",
        path);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GstElement *pipeline = play(description);
    g_autofree char *expected = pull(pipeline);
    assert_contains(expected, "\nv1,v2,");
    for (int round = 0; round < 40; round++) {
        for (int seeks = g_rand_int_range(random, 1, 4); seeks > 0; seeks--) {
            g_usleep(g_rand_int_range(random, 0, 1000));
            g_assert_true(rewind_pipeline(pipeline));
        }
        assert_next(pipeline, expected);
        assert_next(pipeline, NULL);
    }
    stop(pipeline);
}

static void test_check_changes_nothing(void)
{
    g_autoptr(GstElement) pipeline =
        gst_object_ref_sink(gst_parse_launch("nmctestsrc name=a ! fakesink name=b", NULL));
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "a");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "b");
    gboolean async = FALSE;
    g_assert_true(nmc_gst_element_check(NMC_GST_ELEMENT(source), NULL));
    g_object_get(sink, "async", &async, NULL);
    g_assert_true(async);
}

#define HEADER "sample,kind,x\n"

static char *make_rows(int first, int end, const char *header, const char *line_end)
{
    GString *text = g_string_new(header);
    for (int row = first; row < end; row++)
        g_string_append_printf(text, "s%d,%s,%d%s", row, row % 3 ? "plain" : "\"two\nlines\"",
                               row * row, line_end);
    return g_string_free(text, FALSE);
}

/* However the stream is cut into buffers, as text or as tables, the windows are the same. */
static void test_windows(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 24; trial++) {
        const int size = g_rand_int_range(random, 4, 12);
        const int step = g_rand_int_range(random, 1, 15);
        const int n_rows = g_rand_int_range(random, 2, 50);
        g_autofree char *description = g_strdup_printf(
            "appsrc name=in ! nmcwindow size=%d step=%d ! appsink name=out", size, step);
        GstElement *pipeline = play(description);
        g_autofree char *text = make_rows(0, n_rows, trial % 4 ? HEADER : "# A title\n" HEADER,
                                          trial % 3 ? "\n" : "\r\n,,\r\n");
        const int length = trial % 2 ? n_rows : (int)strlen(g_strchomp(text));
        for (int at = 0, count; at < length; at += count) {
            const int wanted = g_rand_int_range(random, 1, 20);
            count = MIN(wanted, length - at);
            g_autofree char *rows = make_rows(at, at + count, HEADER, "\n");
            push(pipeline,
                 trial % 2 ? table_buffer(rows) : gst_buffer_new_memdup(text + at, count));
        }
        push(pipeline, NULL);
        for (int end = MIN(size, n_rows); end <= n_rows; end += step) {
            g_autofree char *expected = make_rows(MAX(0, end - size), end, HEADER, "\n");
            assert_next(pipeline, expected);
        }
        assert_next(pipeline, NULL);
        stop(pipeline);
    }
}

static void test_window_is_live_and_lets_go(void)
{
    GstElement *pipeline = play("appsrc name=in ! nmcwindow size=4 step=4 ! appsink name=out");
    g_autofree char *rows = make_rows(0, 4, HEADER, "\n");
    g_autoptr(NmcTable) first = parse_table(rows);
    for (int i = 0; i < 4; i++) {
        push(pipeline, i == 0 ? nmc_gst_buffer_new(NMC_VALUE(first)) : table_buffer(rows));
        assert_next(pipeline, rows);
    }
    g_assert_cmpuint(G_OBJECT(first)->ref_count, ==, 1);
    push(pipeline, table_buffer("other,columns\n4,2\n"));
    await(pipeline, "other columns");
    stop(pipeline);
}

static void test_watch(void)
{
    g_autoptr(NmcTable) table = random_table(1, 130, 6, DATA_CONTINUOUS, 3);
    g_autofree char *text = format_as(table, "tsv");
    g_auto(Outcome) outcome =
        process_finish(process_start(WORDS("nmc", "watch", "--size", "60", "--step", "30")), text);
    g_autofree char *summary = scratch_contents("nmc-results/summary.json");
    g_assert_cmpint(outcome.status, ==, 0);
    assert_contains(outcome.err, "rows 31 to 90");
    assert_contains(outcome.err, "the last 10 rows");
    assert_contains(summary, "\"last_row\" : 120");

    static const char *const bad[][2] = {
        {"", "empty"}, {"a,b\n", "no "}, {"a,b\n5,2\n4,3\n1,4\n7,7\n8\n", "ends at row 5"}};
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_auto(Outcome) failed =
            process_finish(process_start(WORDS("nmc", "watch", "--size", "4")), bad[i][0]);
        g_assert_cmpint(failed.status, ==, 1);
        assert_contains(failed.err, bad[i][1]);
    }
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    start_tests(&argc, &argv);
    g_test_add_func("/stream/a-result-for-each-table", test_a_result_for_each_table);
    g_test_add_func("/stream/framed-files", test_framed_files);
    g_test_add_func("/stream/flush-forgets-bytes", test_flush_forgets_bytes);
    g_test_add_func("/stream/seek-cancels-and-runs-again", test_seek_cancels_and_runs_again);
    g_test_add_func("/stream/seeks-at-any-moment", test_seeks_at_any_moment);
    g_test_add_func("/stream/check-changes-nothing", test_check_changes_nothing);
    g_test_add_func("/stream/windows", test_windows);
    g_test_add_func("/stream/window-is-live-and-lets-go", test_window_is_live_and_lets_go);
    g_test_add_func("/stream/watch", test_watch);
    return g_test_run();
}
