#include "ranks.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "core/team.h"
#include "element.h"
#include "mpi/transport.h"

#define POLL_MILLISECONDS 5
/* What rank 0 tells the others at the end. They tell it only why they failed. */
#define SUCCEEDED "succeeded"
#define FAILED "failed"

/* How launchers tell a process its place: Open MPI's, MPICH's, and Slurm's with PMIx. */
static const struct {
    const char *rank;
    const char *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
};

typedef struct {
    NmcTeam team;
    guint channel;
} Member;

static const Transport *transport; /* NULL unless this is one of several ranks */
static NmcTeam world;

static guint read_count(const char *variable)
{
    const char *text = g_getenv(variable);
    return text ? (guint)g_ascii_strtoull(text, NULL, 10) : 0;
}

/* It is on the launcher's run path. Open MPI's own plugins need its symbols to be global. */
static const Transport *load_transport(void)
{
    void *module = dlopen(TRANSPORT_FILE, RTLD_NOW | RTLD_GLOBAL);
    return module ? dlsym(module, TRANSPORT_SYMBOL) : NULL;
}

/* Ranks that cannot talk must not all write the same folder. */
static void leave_to_first(const char *reason)
{
    g_autofree char *text = g_strdup_printf(
        "%s, so rank 0 of %u works alone; if each has a job of its own, set NMC_MPI=off", reason,
        world.size);
    if (world.rank > 0)
        exit(EXIT_SUCCESS);
    console_message("", text);
}

static gboolean all_run_the_same(const Transport *found, GStrv words)
{
    g_autofree char *line = g_strjoinv("\n", words);
    g_autoptr(GBytes) own = g_bytes_new_static(line, strlen(line));
    g_autoptr(GPtrArray) all = found->exchange(0, own, NULL, NULL);
    for (guint r = 0; r < all->len; r++)
        if (!g_bytes_equal(all->pdata[r], own))
            return FALSE;
    return TRUE;
}

/* Ranks that were given different @words each run their own job. */
void ranks_start(GStrv words)
{
    for (gsize i = 0; i < G_N_ELEMENTS(launchers) && world.size == 0; i++)
        if (g_getenv(launchers[i].rank))
            world = (NmcTeam){read_count(launchers[i].rank), read_count(launchers[i].size), NULL};
    if (world.size <= 1 || g_strcmp0(g_getenv("NMC_MPI"), "off") == 0)
        return;
    const Transport *found = load_transport();
    if (!found) {
        leave_to_first("this nmc has no MPI");
        return;
    }
    guint rank;
    const gboolean joined = found->start(&rank) == world.size && rank == world.rank;
    if (joined && all_run_the_same(found, words)) {
        transport = found;
        if (world.rank > 0 && !freopen("/dev/null", "w", stdout))
            abort();
        return;
    }
    found->finish();
    if (!joined)
        leave_to_first("this mpirun is not of the MPI that nmc was built with");
}

static GPtrArray *exchange(const NmcTeam *team, GBytes *own, NmcJob *job, GError **error)
{
    return transport->exchange(((const Member *)team)->channel, own, job, error);
}

/* A rank other than 0 may still be working on what only rank 0 needs. */
G_NORETURN static void follow(const char *outcome)
{
    const gboolean succeeded = g_str_equal(outcome, SUCCEEDED);
    if (succeeded)
        transport->finish();
    _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

static gboolean poll_ranks(gpointer pipeline)
{
    g_autofree char *text = transport->receive();
    if (!text)
        return G_SOURCE_CONTINUE;
    if (world.rank > 0)
        follow(text);
    g_autoptr(GError) error = g_error_new_literal(NMC_ERROR, NMC_ERROR_DATA, text);
    gst_element_post_message(pipeline, gst_message_new_error(pipeline, error, NULL));
    return G_SOURCE_REMOVE;
}

static GstPadProbeReturn drop(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                              G_GNUC_UNUSED gpointer data)
{
    return GST_PAD_PROBE_DROP;
}

static gboolean cut_off(G_GNUC_UNUSED GstElement *sink, GstPad *pad, G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    if (peer)
        gst_pad_add_probe(peer, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, drop, NULL, NULL);
    return TRUE;
}

/* Ranks on one machine that mpirun has not bound to processors divide them. */
static void share_processors(GstElement *element)
{
    const guint neighbours = read_count("OMPI_COMM_WORLD_LOCAL_SIZE");
    int threads;
    g_object_get(element, "threads", &threads, NULL);
    if (threads == 0 && neighbours > 1 && !g_getenv("OMP_NUM_THREADS") &&
        !g_getenv("OMPI_MCA_orte_bound_at_launch"))
        g_object_set(element, "threads", (int)MAX(g_get_num_processors() / neighbours, 1), NULL);
}

void ranks_prepare(Command *command)
{
    if (!transport)
        return;
    g_autoptr(GPtrArray) elements = command_list_elements(command);
    guint channel = 0;
    for (guint i = 0; i < elements->len; i++) {
        GstElement *element = elements->pdata[i];
        if (world.rank > 0 && GST_OBJECT_FLAG_IS_SET(element, GST_ELEMENT_FLAG_SINK)) {
            gst_element_set_locked_state(element, TRUE);
            gst_element_foreach_sink_pad(element, cut_off, NULL);
        }
        /* An operation without a channel does all of its work on every rank. */
        if (!NMC_GST_IS_ELEMENT(element) || channel == TRANSPORT_CHANNELS)
            continue;
        Member *member = g_new(Member, 1);
        *member = (Member){{world.rank, world.size, exchange}, channel++};
        nmc_team_attach(nmc_gst_element_get_operation(NMC_GST_ELEMENT(element)), &member->team,
                        g_free);
        share_processors(element);
    }
    command->quiet = command->quiet || world.rank > 0;
    g_timeout_add_full(G_PRIORITY_DEFAULT, POLL_MILLISECONDS, poll_ranks,
                       gst_object_ref(command->pipeline), gst_object_unref);
}

/* Returns on rank 0 only. The others hand it their @error, and end as it does. */
void ranks_await_first(const GError *error)
{
    if (!transport || world.rank == 0)
        return;
    g_autofree char *reason =
        error ? g_strdup_printf("rank %u: %s", world.rank, error->message) : NULL;
    if (reason)
        transport->send(0, reason);
    for (;; g_usleep((gulong)POLL_MILLISECONDS * 1000)) {
        g_autofree char *outcome = transport->receive();
        if (outcome)
            follow(outcome);
    }
}

void ranks_finish(gboolean succeeded)
{
    for (guint r = 1; transport && r < world.size; r++)
        transport->send(r, succeeded ? SUCCEEDED : FAILED);
    if (transport && succeeded)
        transport->finish();
}
