/* The launcher, writing into pipes and devices that go wrong. */
#include <signal.h>
#include <sys/stat.h>

#include "support/process.h"

#define CONVERT "nmcread location=in.csv ! nmcwrite location="

/* Several times what a pipe holds. */
static void write_input(void)
{
    g_autoptr(NmcTable) table = random_table(1, 1000, 20, DATA_CONTINUOUS, 0);
    g_autofree char *text = format_as(table, "csv");
    g_free(scratch_file("in.csv", text));
}

/* Waits without reading, so that a blocked writer stays blocked. */
static void assert_stops(GSubprocess *process, int number)
{
    g_subprocess_send_signal(process, number);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_true(g_subprocess_get_if_exited(process));
    g_assert_cmpint(g_subprocess_get_exit_status(process), ==, 128 + number);
}

static void test_full_pipe(void)
{
    write_input();
    g_autoptr(GSubprocess) process = process_start(WORDS("nmc", "launch", CONVERT "-"));
    process_wait_for_text(g_subprocess_get_stdout_pipe(process), "v20\n");
    /* The rows have begun, and cannot end. */
    process_wait_for_text(g_subprocess_get_stdout_pipe(process), "\n");
    assert_stops(process, SIGINT);
}

static void test_pipe_without_a_reader(void)
{
    write_input();
    g_autofree char *path = scratch_path("pipe");
    g_assert_cmpint(mkfifo(path, 0600), ==, 0);
    g_autoptr(GSubprocess) process = process_start(WORDS("nmc", "launch", CONVERT "pipe"));
    process_wait_for_text(g_subprocess_get_stderr_pipe(process), "waiting for a reader");
    assert_stops(process, SIGTERM);
}

static void test_failures_are_named(void)
{
    static const char *const cases[][2] = {
        {"| head -c 1", "standard output: "},
        {"> /dev/full", "No space left"},
        {">> in.csv", "standard output is an input"},
    };
    write_input();
    g_autofree char *before = scratch_contents("in.csv");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strconcat("\"$NMC_TEST_LAUNCHER\" launch '" CONVERT "-' ", cases[i][0], NULL);
        g_auto(Outcome) outcome = RUN("bash", "-o", "pipefail", "-c", script);
        g_assert_cmpint(outcome.status, ==, 1);
        assert_contains(outcome.err, cases[i][1]);
    }
    g_autofree char *after = scratch_contents("in.csv");
    g_assert_true(g_str_equal(before, after));
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/pipes/full", test_full_pipe);
    g_test_add_func("/pipes/without-a-reader", test_pipe_without_a_reader);
    g_test_add_func("/pipes/failures-are-named", test_failures_are_named);
    return g_test_run();
}
