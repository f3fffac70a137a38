/* The plugin under gst-launch-1.0 and gst-inspect-1.0. */
#include <signal.h>

#include "support/process.h"

static GSubprocess *launch(const char *description)
{
    g_autofree char *line = g_strconcat("gst-launch-1.0 ", description, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    return process_start((const char *const *)words);
}

static void test_inspect(void)
{
    g_auto(Outcome) plugin = RUN("gst-inspect-1.0", "nmc");
    assert_contains(plugin.out, "nmcrelevance");
    g_auto(Outcome) element = RUN("gst-inspect-1.0", "nmcdiscretize");
    assert_contains(element.out, "Range: 2 - 255 Default: 10");
    assert_contains(element.out, "application/x-nmc-basis");
}

static void test_filter(void)
{
    g_auto(Outcome) outcome =
        process_finish(launch("-q fdsrc ! nmcparse ! nmcdiscretize ! nmcqmatrix ! nmcsolve ! "
                              "nmcformat format=csv ! fdsink"),
                       "x,y\n5,50\n6,60\n8,90\n");
    g_assert_cmpstr(outcome.out, ==, "source,target,correlation\nx,y,1\n");
    g_assert_cmpint(outcome.status, ==, 0);
}

/* An error that comes too early hangs gst-launch in only some runs. */
static void test_errors_always_end(void)
{
    static const char *const descriptions[] = {
        "nmcread location=none.csv ! nmcwrite location=out.tsv",
        "fakesrc num-buffers=1 ! nmcdiscretize ! fakesink",
        "nmctestsrc samples=0 ! fakesink",
        "nmcformat name=loop ! nmcparse ! loop.",
    };
    for (gsize trial = 0; trial < 60; trial++) {
        g_auto(Outcome) outcome = process_finish(launch(descriptions[trial % 4]), NULL);
        g_assert_cmpint(outcome.status, !=, 0);
        assert_contains(outcome.err, "ERROR: from element");
    }
}

static void test_interrupt_is_a_failure(void)
{
    GSubprocess *process =
        launch("nmctestsrc variables=8000 samples=500 ! nmcdiscretize basis=bins "
               "bins=90 ! nmcpairs ! nmcwrite location=out.tsv");
    process_wait_for_text(g_subprocess_get_stdout_pipe(process), "New clock");
    g_subprocess_send_signal(process, SIGINT);
    g_auto(Outcome) outcome = process_finish(process, NULL);
    g_assert_cmpint(outcome.status, ==, 1);
    assert_contains(outcome.err, "interrupted");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/stock/inspect", test_inspect);
    g_test_add_func("/stock/filter", test_filter);
    g_test_add_func("/stock/errors-always-end", test_errors_always_end);
    g_test_add_func("/stock/interrupt-is-a-failure", test_interrupt_is_a_failure);
    return g_test_run();
}
