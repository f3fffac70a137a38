/* The launcher. A command is a pipeline file; nothing here knows any one method. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "console.h"
#include "inspect.h"
#include "nmc.h"
#include "paths.h"
#include "pipeline-file.h"
#include "runner.h"

#define EXIT_USAGE 2

static char *name_command(const char *path)
{
    char *name = g_path_get_basename(path);
    *strrchr(name, '.') = '\0';
    return name;
}

static void print_help(void)
{
    g_autoptr(GPtrArray) paths = paths_list_pipelines();
    printf("Usage: nmc COMMAND [ARGUMENT...] [OPTION...]\n\n"
           "Find nonlinear association networks in a table of measurements.\n\nCommands:\n");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = name_command(paths->pdata[i]);
        g_autofree char *summary = pipeline_file_read_summary(paths->pdata[i]);
        console_entry(name, summary ? summary : "");
    }
    console_entry("run FILE", "Run your own pipeline file, with its arguments and options.");
    console_entry("launch DESCRIPTION", "Run a pipeline that is written as for gst-launch-1.0.");
    console_entry("inspect [ELEMENT]", "List the elements, or show one's pads and properties.");
    printf("\nnmc COMMAND --help shows a command's options, and nmc --version the version.\n");
}

static gboolean asks_for_help(const char *word)
{
    return word && (g_str_equal(word, "--help") || g_str_equal(word, "-h"));
}

/* @words starts with one that is ignored, as a program's name is. */
static gboolean execute(Command *taken, GStrv words, GError **error)
{
    g_autoptr(Command) command = taken;
    if (!command || !command_parse(command, words, error))
        return FALSE;
    if (command->wants_help)
        command_print_help(command);
    return command->wants_help || runner_run(command, error);
}

static gboolean run_file(GStrv words, GError **error)
{
    if (!words[1] || *words[1] == '-')
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "nmc run needs a pipeline file as its first argument");
    g_autofree char *usage = g_strconcat("run ", words[1], NULL);
    return execute(pipeline_file_load(words[1], usage, error), words + 1, error);
}

static gboolean takes_value(const char *option)
{
    static const char *const options[] = {"-o", "--output", "--threads", "--seed", NULL};
    return g_strv_contains(options, option);
}

/* The description is one word, or many as for gst-launch-1.0. In one of many, a space belongs to a
 * value. */
static gboolean launch(GStrv words, GError **error)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(options, words[0]);
    for (gsize i = 1; words[i]; i++)
        g_ptr_array_add(*words[i] == '-' || takes_value(words[i - 1]) ? options : parts, words[i]);
    g_ptr_array_add(options, NULL);
    if (parts->len == 0)
        return nmc_fail(
            error, NMC_ERROR_USAGE,
            "nmc launch needs a description, such as \"nmctestsrc ! nmcwrite location=-\"");
    g_autoptr(GString) description = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GString) part = g_string_new(parts->pdata[i]);
        if (parts->len > 1 && !strchr(part->str, '"'))
            g_string_replace(part, " ", "\\ ", 0);
        g_string_append_printf(description, "%s ", part->str);
    }
    return execute(command_new("launch DESCRIPTION", description->str, error),
                   (GStrv)options->pdata, error);
}

static gboolean inspect(GStrv words, GError **error)
{
    if (!words[1])
        inspect_list();
    for (gsize i = 1; words[i]; i++)
        if (!inspect_element(words[i], error))
            return FALSE;
    return TRUE;
}

static gboolean run_shipped(GStrv words, GError **error)
{
    g_autoptr(GPtrArray) paths = paths_list_pipelines();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = name_command(paths->pdata[i]);
        if (g_str_equal(name, words[0]))
            return execute(pipeline_file_load(paths->pdata[i], name, error), words, error);
    }
    return nmc_fail(error, NMC_ERROR_USAGE, "unknown %s '%s'; see nmc --help",
                    *words[0] == '-' ? "option" : "command", words[0]);
}

/* @words starts with the command's name. */
static gboolean dispatch(GStrv words, GError **error)
{
    if (!words[0])
        return nmc_fail(error, NMC_ERROR_USAGE, "a command is missing; see nmc --help");
    gboolean (*const handler)(GStrv, GError **) = g_str_equal(words[0], "run")       ? run_file
                                                  : g_str_equal(words[0], "launch")  ? launch
                                                  : g_str_equal(words[0], "inspect") ? inspect
                                                                                     : run_shipped;
    if (asks_for_help(words[0]) || g_str_equal(words[0], "help") ||
        (handler != run_shipped && asks_for_help(words[1]))) {
        print_help();
        return TRUE;
    }
    if (g_str_equal(words[0], "--version")) {
        printf("nmc %s\n", NMC_VERSION);
        return TRUE;
    }
    return gst_init_check(NULL, NULL, error) && paths_load_plugins(error) && handler(words, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    /* A closed pipe or a file size limit is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (dispatch(argv + 1, &error))
        return EXIT_SUCCESS;
    console_message("error: ", error->message);
    return g_error_matches(error, NMC_ERROR, NMC_ERROR_USAGE) || error->domain == G_KEY_FILE_ERROR
               ? EXIT_USAGE
               : EXIT_FAILURE;
}
