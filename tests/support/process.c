#include "support/process.h"

GSubprocess *process_start(const char *const *words)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_autofree char *folder = scratch_path(".");
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_auto(GStrv) command = g_strdupv((GStrv)words);
    if (g_str_equal(command[0], "nmc")) {
        g_free(command[0]);
        command[0] = g_strdup(g_getenv("NMC_TEST_LAUNCHER"));
    }
    g_autoptr(GError) error = NULL;
    GSubprocess *process =
        g_subprocess_launcher_spawnv(launcher, (const char *const *)command, &error);
    g_assert_no_error(error);
    return process;
}

/* Sends @input, closes standard input and waits for the end. A hang meets the suite's time limit.
 */
Outcome process_finish(GSubprocess *taken, const char *input)
{
    g_autoptr(GSubprocess) process = taken;
    g_autoptr(GError) error = NULL;
    Outcome outcome = {0};
    g_subprocess_communicate_utf8(process, input ? input : "", NULL, &outcome.out, &outcome.err,
                                  &error);
    g_assert_no_error(error);
    outcome.status = g_subprocess_get_if_exited(process) ? g_subprocess_get_exit_status(process)
                                                         : 128 + g_subprocess_get_term_sig(process);
    return outcome;
}

/* Reads until the text so far ends with @part. */
void process_wait_for_text(GInputStream *stream, const char *part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (!g_str_has_suffix(text->str, part)) {
        char byte = 0;
        if (g_input_stream_read(stream, &byte, 1, NULL, NULL) != 1)
            g_error("the output ended without '%s': %s", part, text->str);
        g_string_append_c(text, byte);
    }
}

void outcome_clear(Outcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
}
