#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <json-glib/json-glib.h>
#include <signal.h>
#include <stdlib.h>

#include "support/process.h"

#define SLOW_SCAN                                                                                  \
    "nmctestsrc variables=8000 samples=500 ! nmcdiscretize basis=bins bins=90 ! nmcpairs ! "       \
    "nmcwrite"

static const char *penguins(void)
{
    return g_test_get_filename(G_TEST_DIST, "..", "pipelines", "penguins.csv", NULL);
}

static void test_network(void)
{
    g_auto(Outcome) outcome = RUN("nmc", "network", penguins(), "--seed", "7");
    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_true(g_str_has_prefix(outcome.err, "nmc: read 344 samples and 8 variables"));
    g_assert_null(strchr(outcome.err, '\r'));
    assert_contains(outcome.out, "Strongest edges");
    assert_contains(outcome.out, "Results are in nmc-results");
    g_autofree char *edges = scratch_contents("nmc-results/edges.tsv");
    assert_contains(edges, "\nspecies\tflipper_length_mm\t");

    g_autofree char *text = scratch_contents("nmc-results/summary.json");
    g_autoptr(JsonNode) root = json_from_string(text, NULL);
    JsonObject *summary = json_node_get_object(root);
    g_assert_cmpint(json_object_get_int_member(summary, "samples"), ==, 344);
    g_assert_cmpint(json_object_get_int_member(summary, "variables"), ==, 8);
    g_assert_true(json_object_get_boolean_member(summary, "converged"));
    assert_contains(text, "\"seed\" : 7");
}

static void test_values_are_never_pipeline_text(void)
{
    const char *name = " a ! fakesink \"b\\c ${d} \xff.csv";
    g_autofree char *table = contents_of(penguins());
    g_free(scratch_file(name, table));
    g_free(scratch_file("graph ! x", "sex\tbody_mass_g\n"));
    g_auto(Outcome) outcome = RUN("nmc", "solve", name, "--graph=graph ! x", "-q", "-o", "o ! p");
    g_assert_cmpint(outcome.status, ==, 0);
    g_assert_cmpstr(outcome.out, ==, "");
    g_assert_cmpstr(outcome.err, ==, "");
    g_autofree char *edges = scratch_contents("o ! p/edges.tsv");
    g_assert_true(g_regex_match_simple("^[^\n]+\nbody_mass_g\tsex\t0\\.\\d+\n$", edges, 0, 0));
}

static void test_standard_input(void)
{
    g_autofree char *table = contents_of(penguins());
    g_auto(Outcome) outcome =
        process_finish(process_start(WORDS("nmc", "pairs", "-", "--top", "3")), table);
    assert_contains(outcome.out, "(3 of 3)");
}

static void test_failures_keep_results(void)
{
    static const struct {
        int status;
        const char *cause;
        const char *words[5];
    } cases[] = {
        {1, "none.csv", {"pairs", "none.csv"}},
        {1, "empty.csv: the file is empty", {"pairs", "empty.csv"}},
        {1, "line 4 has 1 field", {"network", "ragged.csv"}},
        {1, "none.tsv", {"solve", "good.csv", "--graph", "none.tsv"}},
        {2, "TABLE is missing", {"pairs"}},
        {2, "unexpected argument 'more'", {"pairs", "good.csv", "more"}},
        {2, "--frobnicate", {"pairs", "good.csv", "--frobnicate"}},
        {2, "bins must be from 2 to 255", {"pairs", "good.csv", "--bins", "1"}},
        {2, "'few' is not a whole number", {"pairs", "good.csv", "--top", "few"}},
        {2, "'0,05' is not a number", {"pairs", "good.csv", "--fdr", "0,05"}},
        {2, "--seed: 'x'", {"pairs", "good.csv", "--seed", "x"}},
        {2, "sum|absolute", {"solve", "good.csv", "--objective", "best"}},
        {2, "unknown command 'netwrk'", {"netwrk"}},
        {2, "as from nmcqmatrix", {"launch", "nmctestsrc ! nmcsolve ! nmcwrite"}},
        {2, "nmcnothing", {"launch", "nmcnothing ! nmcwrite"}},
        {2, "no element named 'nothing'", {"inspect", "nothing"}},
    };
    g_free(scratch_file("good.csv", "x,y\n5,2\n7,3\n9,8\n"));
    g_free(scratch_file("empty.csv", ""));
    g_free(scratch_file("ragged.csv", "x,y\n5,2\n7,3\n9\n"));
    g_auto(Outcome) good = RUN("nmc", "network", "good.csv", "-o", "out");
    g_autofree char *before = scratch_contents("out/summary.json");
    assert_contains(good.out, "No edges");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add(builder, "nmc");
        g_strv_builder_addv(builder, (const char **)cases[i].words);
        g_strv_builder_add_many(builder, "-o", "out", NULL);
        g_auto(GStrv) words = g_strv_builder_end(builder);
        g_auto(Outcome) outcome = process_finish(process_start((const char *const *)words), NULL);
        assert_contains(outcome.err, cases[i].cause);
        g_assert_cmpint(outcome.status, ==, cases[i].status);
        g_autofree char *after = scratch_contents("out/summary.json");
        g_assert_cmpstr(after, ==, before);
    }
}

static void test_help(void)
{
    g_auto(Outcome) general = RUN("nmc", "--help");
    assert_contains(general.out, "\n  network ");
    g_auto(Outcome) version = RUN("nmc", "--version");
    g_assert_true(g_regex_match_simple("^nmc \\d+\\.\\d+\\.\\d+\n$", version.out, 0, 0));
    g_auto(Outcome) command = RUN("nmc", "pairs", "--help");
    assert_contains(command.out, "--basis smooth|bins");
    assert_contains(command.out, "(default 0.05)");
    g_auto(Outcome) list = RUN("nmc", "inspect");
    assert_contains(list.out, "nmctestsrc");
    g_auto(Outcome) element = RUN("nmc", "inspect", "nmcqmatrix");
    assert_contains(element.out, "takes a graph (optional)");
}

static void test_launch(void)
{
    g_auto(Outcome) outcome = RUN("nmc", "launch", "nmctestsrc", "samples=1", "variables=2", "!",
                                  "nmcwrite", "location=a b.csv", "--threads", "1");
    g_assert_cmpstr(outcome.out, ==, "Wrote a b.csv\n");
    g_autofree char *text = scratch_contents("a b.csv");
    g_assert_true(g_str_has_prefix(text, "v1,v2\n"));
}

static void test_format_version_1(void)
{
    const char *path = g_test_get_filename(G_TEST_DIST, "tools", "version-1.pipeline", NULL);
    g_auto(Outcome) help = RUN("nmc", "run", path, "--help");
    assert_contains(help.out, "Rows of both tables (default 200)");
    g_auto(Outcome) outcome = RUN("nmc", "run", path, "first.csv", "--rows", "2", "--lenient");
    g_assert_cmpint(outcome.status, ==, 0);
    g_autofree char *first = scratch_contents("first.csv");
    g_autofree char *second = scratch_contents("second.csv");
    g_assert_true(g_regex_match_simple("^v1,v2\n.+\n.+\n$", first, 0, 0));
    g_assert_true(g_regex_match_simple("^v1,v2,v3\n.+\n.+\n$", second, 0, 0));
}

#define DESCRIBED "[Pipeline]\nDescription=nmctestsrc name=a ! fakesink\n"

static void test_bad_pipeline_files(void)
{
    static const char *const cases[][2] = {
        {"", "no Description"},
        {"x,y\n", "x,y"},
        {DESCRIBED "Version=2\n", "Version 2"},
        {DESCRIBED "[Option]\n", "'Option' is not one of the groups"},
        {DESCRIBED "[Options]\nn=samples\n", "element.property"},
        {DESCRIBED "[Options]\nn=b.samples\n", "no element named 'b'"},
        {DESCRIBED "[Options]\nn=a.rows\n", "no property 'rows'"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = scratch_file("own.pipeline", cases[i][0]);
        g_auto(Outcome) outcome = RUN("nmc", "run", path);
        assert_contains(outcome.err, cases[i][1]);
        g_assert_cmpint(outcome.status, ==, 2);
    }
}

static void test_progress_and_interrupt(void)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    g_assert_true(terminal >= 0 && unlockpt(terminal) == 0);
    g_autoptr(GInputStream) screen = g_unix_input_stream_new(terminal, TRUE);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_stderr_fd(launcher, open(ptsname(terminal), O_WRONLY | O_NOCTTY));
    g_autofree char *folder = scratch_path("out");
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawn(
        launcher, NULL, g_getenv("NMC_TEST_LAUNCHER"), "launch", SLOW_SCAN, "-o", folder, NULL);
    process_wait_for_text(screen, "scanning pairs");
    process_wait_for_text(screen, " left");
    g_subprocess_send_signal(process, SIGINT);
    process_wait_for_text(screen, "nmc: interrupted");
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_cmpint(g_subprocess_get_exit_status(process), ==, 130);
    g_assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/launcher/network", test_network);
    g_test_add_func("/launcher/values-are-never-pipeline-text",
                    test_values_are_never_pipeline_text);
    g_test_add_func("/launcher/standard-input", test_standard_input);
    g_test_add_func("/launcher/failures-keep-results", test_failures_keep_results);
    g_test_add_func("/launcher/help", test_help);
    g_test_add_func("/launcher/launch", test_launch);
    g_test_add_func("/launcher/format-version-1", test_format_version_1);
    g_test_add_func("/launcher/bad-pipeline-files", test_bad_pipeline_files);
    g_test_add_func("/launcher/progress-and-interrupt", test_progress_and_interrupt);
    return g_test_run();
}
