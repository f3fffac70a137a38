/* The public calls, through the shared library. */
#include <cblas.h>
#include <locale.h>
#include <signal.h>

#include "support/process.h"

static NmcMethod *prepare(const char *name, gpointer table)
{
    g_autoptr(GError) error = NULL;
    NmcMethod *method = nmc_method_new(name, &error);
    g_assert_no_error(error);
    g_assert_true(nmc_method_set_input(method, "table", table, NULL));
    return method;
}

static char *run_to_text(NmcMethod *method)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcResult) result = nmc_method_run(method, NULL, &error);
    g_assert_no_error(error);
    return format_as(result, "tsv");
}

/* Left alone, its scan would take hours. */
static NmcMethod *prepare_slow(void)
{
    g_autoptr(NmcTable) table = random_table(1, 500, 4000, DATA_CONTINUOUS, 0);
    NmcMethod *method = prepare("pairs", table);
    g_assert_true(nmc_method_set(method, "basis", "bins", NULL));
    g_assert_true(nmc_method_set_number(method, "bins", 90, NULL));
    return method;
}

static void test_gives_what_the_command_gives(void)
{
    g_autoptr(NmcTable) table = random_table(3, 120, 12, DATA_GAPS, 1);
    g_autofree char *path = scratch_path("table.csv");
    g_assert_true(nmc_value_write(NMC_VALUE(table), path, NULL, NULL));
    g_auto(Outcome) outcome = RUN("nmc", "network", path, "--most-variable", "9", "-o", "command");
    g_assert_cmpint(outcome.status, ==, 0);
    g_autofree char *expected = scratch_contents("command/edges.tsv");
    assert_contains(expected, "\nv");

    g_autoptr(NmcMethod) method = prepare("network", table);
    g_assert_true(nmc_method_set_number(method, "most_variable", 9, NULL));
    g_autofree char *from_memory = run_to_text(method);
    g_assert_cmpstr(from_memory, ==, expected);

    g_autofree char *folder = scratch_path("call");
    g_assert_true(nmc_method_set(method, "TABLE", path, NULL));
    g_assert_true(nmc_method_set(method, "output", folder, NULL));
    g_autofree char *from_file = run_to_text(method);
    g_autofree char *written = scratch_contents("call/edges.tsv");
    g_autofree char *report = scratch_contents("call/report.html");
    g_assert_cmpstr(from_file, ==, expected);
    g_assert_cmpstr(written, ==, expected);
    assert_contains(report, "<svg");
}

static void test_mistakes(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(nmc_method_new("../pipelines/pairs", &error));
    assert_error_names(&error, "network");
    g_assert_null(nmc_method_new("watch", &error));
    assert_error_names(&error, "GStreamer");

    g_autoptr(NmcTable) table = random_table(1, 30, 3, DATA_CONTINUOUS, 0);
    g_autoptr(NmcMethod) method = nmc_method_new("pairs", NULL);
    g_assert_null(nmc_method_run(method, NULL, &error));
    assert_error_names(&error, "TABLE of pairs is missing");
    g_assert_false(nmc_method_set(method, "fdrr", "1", &error));
    assert_error_names(&error, "no argument or option 'fdrr'");
    g_assert_false(nmc_method_set_number(method, "fdr", NAN, &error));
    assert_error_names(&error, "from 0 to 1");
    g_assert_false(nmc_method_set_number(method, "top", 2.5, &error));
    assert_error_names(&error, "whole number");
    g_assert_false(nmc_method_set_input(method, "graph", NMC_VALUE(table), &error));
    assert_error_names(&error, "needs a graph, and got a table");
    g_assert_false(nmc_method_set_input(method, "fdr", NMC_VALUE(table), &error));
    assert_error_names(&error, "not an input");
    g_assert_true(nmc_method_set_input(method, "table", NMC_VALUE(table), NULL));
    g_assert_true(nmc_method_set(method, "variables-in", "rows", NULL));
    g_assert_null(nmc_method_run(method, NULL, &error));
    assert_error_names(&error, "variables-in is for reading a file");
}

typedef struct {
    GThread *thread;
    GCancellable *cancellable;
    gboolean ended;
    guint n_notes;
    NmcResult *result;
    GError *error;
} Wait;

static void on_note(Wait *wait)
{
    g_assert_true(wait->thread == g_thread_self() && !wait->ended);
    wait->n_notes++;
}

static void on_progress(Wait *wait, const char *stage, double fraction)
{
    g_assert_true(wait->thread == g_thread_self() && *stage && fraction >= 0 && fraction <= 1);
    g_cancellable_cancel(wait->cancellable);
}

static void on_end(GObject *method, GAsyncResult *result, gpointer data)
{
    Wait *wait = data;
    wait->result = nmc_method_run_finish(NMC_METHOD(method), result, &wait->error);
    wait->ended = TRUE;
}

static void test_async(void)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_push_thread_default(context);
    g_autoptr(NmcTable) table = random_table(2, 100, 9, DATA_CONTINUOUS, 2);
    NmcMethod *method = prepare("pairs", table);
    Wait wait = {.thread = g_thread_self()};
    g_signal_connect_swapped(method, "note", G_CALLBACK(on_note), &wait);
    nmc_method_run_async(method, NULL, on_end, &wait);
    g_object_unref(method);
    while (!wait.ended)
        g_main_context_iteration(context, TRUE);
    g_main_context_pop_thread_default(context);
    g_autoptr(NmcResult) result = wait.result;
    g_assert_cmpuint(wait.n_notes, >, 0);
    g_assert_cmpuint(count_edges(result), >=, 3);
}

static void test_cancel(void)
{
    g_autoptr(NmcMethod) method = prepare_slow();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    Wait wait = {.thread = g_thread_self(), .cancellable = cancellable};
    g_signal_connect_swapped(method, "progress", G_CALLBACK(on_progress), &wait);
    g_assert_null(nmc_method_run(method, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_clear_error(&error);

    g_cancellable_reset(cancellable);
    nmc_method_run_async(method, cancellable, on_end, &wait);
    g_assert_false(nmc_method_set(method, "top", "1", &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_PENDING);
    while (!wait.ended)
        g_main_context_iteration(NULL, TRUE);
    g_assert_error(wait.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_error_free(wait.error);
}

static gpointer run_some(gpointer table)
{
    static const char *const names[] = {"network", "pairs", "solve", "modules"};
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(NmcMethod) method = prepare(names[i], table);
        g_assert_true(nmc_method_set(method, "threads", "2", NULL));
        g_autofree char *part = run_to_text(method);
        g_string_append(text, part);
    }
    return g_string_free(text, FALSE);
}

static void test_threads_leave_the_host_alone(void)
{
    struct sigaction before[SIGSYS] = {0};
    for (int number = 1; number < SIGSYS; number++)
        sigaction(number, NULL, &before[number]);
    g_autofree char *locale = g_strdup(setlocale(LC_ALL, NULL));
    openblas_set_num_threads(2);
    const int blas_threads = openblas_get_num_threads();

    g_autoptr(NmcTable) table = random_table(5, 80, 9, DATA_CONTINUOUS, 1);
    GThread *threads[4];
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("caller", run_some, table);
    g_auto(GStrv) texts = g_new0(char *, G_N_ELEMENTS(threads) + 1);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        texts[i] = g_thread_join(threads[i]);
    g_autofree char *alone = run_some(table);
    for (gsize i = 0; texts[i]; i++)
        g_assert_cmpstr(texts[i], ==, alone);

    g_assert_cmpint(openblas_get_num_threads(), ==, blas_threads);
    g_assert_cmpstr(setlocale(LC_ALL, NULL), ==, locale);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        g_assert_true(after.sa_handler == before[number].sa_handler);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    /* First, so that the threads also race to register the types. */
    g_test_add_func("/method/threads-leave-the-host-alone", test_threads_leave_the_host_alone);
    g_test_add_func("/method/gives-what-the-command-gives", test_gives_what_the_command_gives);
    g_test_add_func("/method/mistakes", test_mistakes);
    g_test_add_func("/method/async", test_async);
    g_test_add_func("/method/cancel", test_cancel);
    return g_test_run();
}
