/* The launcher. A command is a pipeline file; nothing here knows any one method. */
#include <cblas.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "address-space.h"
#include "config.h"
#include "console.h"
#include "element.h"
#include "inspect.h"
#include "nmc.h"
#include "plugins.h"
#include "ranks.h"
#include "runner.h"

#define EXIT_USAGE 2

static void print_help(void)
{
    g_auto(GStrv) names = nmc_recipe_list();
    printf("Usage: nmc COMMAND [ARGUMENT...] [OPTION...]\n\n"
           "Find nonlinear association networks in a table of measurements.\n\nCommands:\n");
    for (gsize i = 0; names[i]; i++) {
        g_autofree char *path = nmc_recipe_find(names[i]);
        g_autoptr(NmcRecipe) recipe = nmc_recipe_load(path, NULL);
        console_entry(names[i], recipe && recipe->summary ? recipe->summary : "");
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
    if (command->wants_help) {
        command_print_help(command);
        return TRUE;
    }
    ranks_prepare(command);
    return runner_run(command, error);
}

static gboolean run_file(GStrv words, GError **error)
{
    if (!words[1] || *words[1] == '-')
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "nmc run needs a pipeline file as its first argument");
    g_autofree char *usage = g_strconcat("run ", words[1], NULL);
    return execute(command_load(usage, words[1], error), words + 1, error);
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
    return execute(command_new("launch DESCRIPTION", nmc_recipe_new(description->str), error),
                   (GStrv)options->pdata, error);
}

static gboolean inspect(GStrv words, GError **error)
{
    nmc_gst_load_plugins(NULL);
    if (!words[1])
        inspect_list();
    for (gsize i = 1; words[i]; i++)
        if (!plugins_load(words[i], error) || !inspect_element(words[i], error))
            return FALSE;
    return TRUE;
}

static gboolean run_shipped(GStrv words, GError **error)
{
    g_autofree char *path = nmc_recipe_find(words[0]);
    if (path)
        return execute(command_load(words[0], path, error), words, error);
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
    return address_space_prepare(error) && plugins_start(handler != run_shipped, error) &&
           handler(words, error);
}

/* Not in every build of OpenBLAS. */
int blas_thread_shutdown_(void) __attribute__((weak));

/* OpenBLAS starts a thread for each processor as it loads. nmc never uses them, and each would spin
 * for a tenth of a second before it slept. */
static void stop_blas_threads(void)
{
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

/* A standard stream that was closed would become whichever file is opened next. Writing to this
 * one fails, as it should. */
static void hold_closed_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    hold_closed_streams();
    stop_blas_threads();
    /* A closed pipe or a file size limit is then an error like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    ranks_start(argv + 1);
    const gboolean succeeded = dispatch(argv + 1, &error);
    ranks_await_first(error);
    if (!succeeded)
        console_message("error: ", error->message);
    ranks_finish(succeeded);
    if (succeeded)
        return EXIT_SUCCESS;
    return g_error_matches(error, NMC_ERROR, NMC_ERROR_USAGE) || error->domain == G_KEY_FILE_ERROR
               ? EXIT_USAGE
               : EXIT_FAILURE;
}
