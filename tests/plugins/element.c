/* The generic element, in this process. */
#include <gst/check/gstharness.h>

#include "element.h"
#include "support/support.h"

/* Returns the message of the first error, or NULL at the end of the stream. */
static char *play(GstElement *pipeline)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr(GError) error = NULL;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        gst_message_parse_error(message, &error, NULL);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return error ? g_strdup(error->message) : NULL;
}

/* Paths in @description are in the scratch folder. */
static GstElement *build(const char *description)
{
    g_autofree char *folder = scratch_path(".");
    g_autoptr(GString) text = g_string_new(description);
    g_autoptr(GError) error = NULL;
    g_string_replace(text, "HERE", folder, 0);
    GstElement *pipeline = gst_parse_launch(text->str, &error);
    g_assert_no_error(error);
    return gst_object_ref_sink(pipeline);
}

static void assert_plays(const char *description)
{
    g_autoptr(GstElement) pipeline = build(description);
    g_autofree char *failure = play(pipeline);
    g_assert_cmpstr(failure, ==, NULL);
}

static const char *const mistakes[][2] = {
    {"nmctestsrc ! nmcdiscretize bins=-3 ! fakesink", "bins must be from 2 to 255"},
    {"nmctestsrc ! nmcdiscretize ! nmcpairs fdr=1.5 ! fakesink", "fdr must be from 0 to 1"},
    {"nmcread ! fakesink", "location is not set"},
    {"nmcread location=HERE/none.csv ! fakesink", "none.csv"},
    {"nmcread optional=true ! nmcdiscretize ! fakesink", "got nothing"},
    {"nmcread location=HERE/kept.txt type=graph ! nmcdiscretize ! fakesink", "gives a graph"},
    {"nmcread location=HERE/kept.txt ! nmcqmatrix ! fakesink", "as from nmcdiscretize"},
    {"nmctestsrc ! nmcdiscretize", "not linked to a sink"},
    {"nmctestsrc ! queue ! tee", "not linked to a sink"},
    {"queue ! nmcdiscretize ! fakesink", "not linked to a source"},
    {"nmctestsrc ! filesink location=HERE/kept.txt", "put nmcformat between"},
    {"nmctestsrc ! queue ! fdsink", "put nmcformat between"},
    {"nmctestsrc ! nmcparse ! fakesink", "put nmcformat before"},
    {"filesrc location=HERE/kept.txt ! nmcdiscretize ! fakesink", "put nmcparse before"},
    {"fakesrc num-buffers=0 ! nmcdiscretize ! fakesink", "ended without any data"},
    {"fakesrc num-buffers=0 ! nmcparse ! fakesink", "empty"},
    {"filesrc location=HERE/kept.txt ! nmcparse type=graph ! nmcwrite location=HERE/kept.txt",
     "input"},
    {"nmctestsrc ! nmcformat ! filesink location=/dev/full", "space"},
};

static void test_mistake(gconstpointer data)
{
    const char *const *mistake = data;
    g_autofree char *kept = scratch_file("kept.txt", "a,b\n");
    g_autoptr(GstElement) pipeline = build(mistake[0]);
    g_autofree char *failure = play(pipeline);
    g_assert_nonnull(failure);
    assert_contains(failure, mistake[1]);
    g_autofree char *contents = contents_of(kept);
    g_assert_cmpstr(contents, ==, "a,b\n");
}

static void test_bytes_and_values_agree(void)
{
    assert_plays("nmctestsrc ! tee name=t ! nmcwrite location=HERE/table.csv "
                 "t. ! nmcdiscretize ! nmcpairs ! nmcwrite location=HERE/direct.tsv");
    assert_plays(
        "filesrc location=HERE/table.csv blocksize=100 ! nmcparse ! queue ! nmcdiscretize ! "
        "nmcpairs ! nmcformat ! tee name=t ! filesink location=HERE/one.tsv "
        "t. ! filesink location=HERE/two.tsv");
    g_autofree char *direct = scratch_contents("direct.tsv");
    g_autofree char *one = scratch_contents("one.tsv");
    g_autofree char *two = scratch_contents("two.tsv");
    assert_contains(direct, "v3\tv4\t");
    g_assert_cmpstr(one, ==, direct);
    g_assert_cmpstr(two, ==, direct);
}

static void test_two_inputs_from_one_tee(void)
{
    assert_plays(
        "nmctestsrc pairs=1 ! nmcdiscretize ! tee name=t ! nmcqmatrix name=q ! nmcsolve ! "
        "nmcwrite location=HERE/edges.csv t. ! nmcpairs top=1 ! nmcformat ! nmcparse ! q.graph");
    g_autofree char *edges = scratch_contents("edges.csv");
    g_assert_true(
        g_regex_match_simple("^source,target,correlation\nv1,v2,0.9\\d+\n$", edges, 0, 0));
}

static void test_plays_again(void)
{
    g_autoptr(GstElement) pipeline =
        build("nmctestsrc name=source samples=2 variables=1 ! nmcwrite location=HERE/out.csv");
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
    g_assert_null(play(pipeline));
    g_object_set(source, "variables", 3, NULL);
    g_assert_null(play(pipeline));
    g_autofree char *text = scratch_contents("out.csv");
    g_assert_true(g_str_has_prefix(text, "v1,v2,v3\n"));
}

static void test_one_result_for_each_value(void)
{
    GstHarness *harness = gst_harness_new("nmcformat");
    gst_harness_set_src_caps(harness, nmc_gst_caps_new(NMC_TYPE_TABLE));
    for (guint32 seed = 0; seed < 3; seed++) {
        g_autoptr(NmcTable) table = random_table(seed, 4, 2, DATA_CONTINUOUS, 0);
        g_autoptr(GstBuffer) original = nmc_gst_buffer_new(NMC_VALUE(table));
        g_autoptr(GstBuffer) buffer =
            gst_harness_push_and_pull(harness, gst_buffer_copy_deep(original));
        g_autofree char *expected = format_as(table, "tsv");
        g_assert_cmpuint(gst_buffer_get_size(buffer), ==, strlen(expected));
        g_assert_cmpint(gst_buffer_memcmp(buffer, 0, expected, strlen(expected)), ==, 0);
    }
    gst_harness_teardown(harness);
}

/* Left alone, this scan would take hours. */
static void test_stopping_cancels(void)
{
    g_autoptr(GstElement) pipeline = build("nmctestsrc variables=8000 samples=500 ! nmcdiscretize "
                                           "basis=bins bins=90 ! nmcpairs name=slow ! fakesink");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (gboolean scanning = FALSE; !scanning;) {
        g_autoptr(GstMessage) message =
            gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT);
        scanning = gst_message_has_name(message, NMC_GST_PROGRESS) &&
                   g_str_equal(GST_MESSAGE_SRC_NAME(message), "slow");
    }
    gst_element_set_state(pipeline, GST_STATE_READY);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    g_autoptr(GError) error = NULL;
    gst_message_parse_error(message, &error, NULL);
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    start_tests(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *path = g_strdup_printf("/element/mistake/%zu", i);
        g_test_add_data_func(path, mistakes[i], test_mistake);
    }
    g_test_add_func("/element/bytes-and-values-agree", test_bytes_and_values_agree);
    g_test_add_func("/element/two-inputs-from-one-tee", test_two_inputs_from_one_tee);
    g_test_add_func("/element/plays-again", test_plays_again);
    g_test_add_func("/element/one-result-for-each-value", test_one_result_for_each_value);
    g_test_add_func("/element/stopping-cancels", test_stopping_cancels);
    return g_test_run();
}
