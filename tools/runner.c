/* Plays a pipeline to its end, and shows what its elements say. */
#include "runner.h"

#include <glib-unix.h>
#include <stdio.h>
#include <unistd.h>

#include "console.h"
#include "element.h"

/* A writer that is blocked on a full pipe, or a dead disk, gets this long to stop. */
#define STUCK_WRITER_SECONDS 5

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct {
    const Command *command;
    GstBus *bus;
    gboolean ended;
    gboolean reported;
    GError *error;
} Run;

typedef struct {
    Run *run;
    int number;
} Handler;

static void show_element_message(Run *run, const GstStructure *fields)
{
    double fraction;
    if (gst_structure_has_name(fields, NMC_GST_PROGRESS) && !run->command->quiet &&
        gst_structure_get_double(fields, "fraction", &fraction))
        console_progress(gst_structure_get_string(fields, "stage"), fraction);
    if (gst_structure_has_name(fields, NMC_GST_REPORT)) {
        console_clear_progress();
        fputs(run->command->quiet ? "" : gst_structure_get_string(fields, "text"), stdout);
        fflush(stdout);
        run->reported = TRUE;
    }
}

static gboolean on_message(G_GNUC_UNUSED GstBus *bus, GstMessage *message, gpointer data)
{
    Run *run = data;
    const GstMessageType type = GST_MESSAGE_TYPE(message);
    g_autoptr(GError) note = NULL;
    if (type == GST_MESSAGE_INFO)
        gst_message_parse_info(message, &note, NULL);
    else if (type == GST_MESSAGE_WARNING)
        gst_message_parse_warning(message, &note, NULL);
    else if (type == GST_MESSAGE_ELEMENT)
        show_element_message(run, gst_message_get_structure(message));
    if (note && !run->command->quiet)
        console_message("", note->message);

    if (type == GST_MESSAGE_ERROR && !run->error) {
        gst_message_parse_error(message, &run->error, NULL);
        if (!NMC_GST_IS_ELEMENT(GST_MESSAGE_SRC(message)) &&
            !GST_IS_PIPELINE(GST_MESSAGE_SRC(message)))
            g_prefix_error(&run->error, "%s: ", GST_MESSAGE_SRC_NAME(message));
    }
    run->ended = run->ended || type == GST_MESSAGE_ERROR || type == GST_MESSAGE_EOS;
    return G_SOURCE_CONTINUE;
}

static void drain(Run *run)
{
    for (GstMessage *message; (message = gst_bus_pop(run->bus)); gst_message_unref(message))
        on_message(run->bus, message, run);
}

static volatile sig_atomic_t interrupted_status;

static void on_alarm(G_GNUC_UNUSED int number)
{
    _exit(interrupted_status);
}

/* Only a writer has anything to put right, so the process ends as soon as those have stopped. One
 * that was already committing its results finishes, and then the run has succeeded. */
static gboolean on_signal(gpointer data)
{
    const Handler *handler = data;
    g_autoptr(GPtrArray) elements = command_list_elements(handler->run->command);
    guint n_sinks = 0;
    interrupted_status = 128 + handler->number;
    signal(SIGALRM, on_alarm);
    alarm(STUCK_WRITER_SECONDS);
    for (guint i = 0; i < elements->len; i++) {
        GstElement *element = elements->pdata[i];
        n_sinks += GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK);
        if (NMC_GST_IS_ELEMENT(element) && GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK))
            gst_element_set_state(element, GST_STATE_NULL);
    }
    drain(handler->run);
    if (n_sinks == 1 && handler->run->reported && !handler->run->error)
        _exit(0);
    console_message("", "interrupted");
    _exit(interrupted_status);
}

/* Bad settings and links show up here, before a stock sink has opened, and so emptied, its file. */
static gboolean check_elements(const Command *command, GError **error)
{
    g_autoptr(GPtrArray) elements = command_list_elements(command);
    for (guint i = 0; i < elements->len; i++)
        if (NMC_GST_IS_ELEMENT(elements->pdata[i]) &&
            !nmc_gst_element_check(elements->pdata[i], error))
            return FALSE;
    return TRUE;
}

/* An interrupt does not return: the process exits with 128 plus the signal's number. */
gboolean runner_run(const Command *command, GError **error)
{
    if (!check_elements(command, error))
        return FALSE;
    g_autoptr(GstBus) bus = gst_element_get_bus(command->pipeline);
    Run run = {.command = command, .bus = bus};
    Handler handlers[G_N_ELEMENTS(stop_signals)];
    guint sources[G_N_ELEMENTS(stop_signals)] = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        /* Under nohup, a hang-up stays ignored. */
        handlers[i] = (Handler){&run, stop_signals[i]};
        if (stop_signals[i] != SIGHUP || signal(SIGHUP, SIG_IGN) != SIG_IGN)
            sources[i] = g_unix_signal_add(stop_signals[i], on_signal, &handlers[i]);
    }
    gst_bus_add_watch(bus, on_message, &run);

    const gboolean started =
        gst_element_set_state(command->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
    while (started && !run.ended)
        g_main_context_iteration(NULL, TRUE);
    drain(&run);
    console_clear_progress();
    gst_bus_remove_watch(bus);
    gst_element_set_state(command->pipeline, GST_STATE_NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        g_clear_handle_id(&sources[i], g_source_remove);

    if (!run.error)
        return started || nmc_fail(error, NMC_ERROR_DATA, "the pipeline did not start");
    g_propagate_error(error, run.error);
    return FALSE;
}
