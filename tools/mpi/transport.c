/* MPI's own failures end the job, with its message. Every call here holds one lock and none blocks
 * for long, so any thread may exchange, and a wait can be cancelled. */
#include "transport.h"

#include <mpi.h>
#include <string.h>

/* MPI counts in ints, so data goes in units of this many bytes. */
#define UNIT 256
#define MAX_TEXT 1024
#define BUSY_POLLS 1000
#define POLL_MICROSECONDS 100

static GMutex lock;
static MPI_Comm channels[TRANSPORT_CHANNELS];
static MPI_Datatype unit;
static int own_rank;
static int n_ranks;
static int n_exchanging;

static guint start(guint *rank)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    MPI_Type_contiguous(UNIT, MPI_BYTE, &unit);
    MPI_Type_commit(&unit);
    for (gsize c = 0; c < TRANSPORT_CHANNELS; c++)
        MPI_Comm_dup(MPI_COMM_WORLD, &channels[c]);
    *rank = (guint)own_rank;
    return (guint)n_ranks;
}

/* Called with the lock held. */
static gboolean complete(MPI_Request *request, NmcJob *job, GError **error)
{
    for (guint polls = 0;; polls++) {
        int done;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done)
            return TRUE;
        if (job && !nmc_job_check(job, error))
            return FALSE;
        g_mutex_unlock(&lock);
        if (polls > BUSY_POLLS)
            g_usleep(POLL_MICROSECONDS);
        g_mutex_lock(&lock);
    }
}

/* A collective call cannot be withdrawn, so one that is given up keeps its buffers for good.
 * The analyser knows only MPI_Wait() as the end of a request. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker,clang-analyzer-unix.Malloc)
static GPtrArray *gather(MPI_Comm channel, GBytes *own, NmcJob *job, GError **error)
{
    const gsize n = (gsize)n_ranks;
    guint64 *sizes = g_new0(guint64, n);
    sizes[own_rank] = g_bytes_get_size(own);
    MPI_Request request;
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, sizes, 1, MPI_UINT64_T, channel, &request);
    if (!complete(&request, job, error))
        return NULL;

    int *counts = g_new0(int, 2 * n + 1);
    int *firsts = counts + n;
    for (gsize r = 0; r < n; r++) {
        counts[r] = (int)((sizes[r] + UNIT - 1) / UNIT);
        firsts[r + 1] = firsts[r] + counts[r];
    }
    guint8 *data = g_malloc0_n((gsize)firsts[n] + 1, UNIT);
    if (sizes[own_rank] > 0)
        memcpy(data + (gsize)firsts[own_rank] * UNIT, g_bytes_get_data(own, NULL), sizes[own_rank]);
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, counts, firsts, unit, channel,
                    &request);
    if (!complete(&request, job, error))
        return NULL;

    g_autoptr(GBytes) whole = g_bytes_new_take(data, ((gsize)firsts[n] + 1) * UNIT);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (gsize r = 0; r < n; r++)
        g_ptr_array_add(all, g_bytes_new_from_bytes(whole, (gsize)firsts[r] * UNIT, sizes[r]));
    g_free(sizes);
    g_free(counts);
    return all;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker,clang-analyzer-unix.Malloc)

static GPtrArray *exchange(guint channel, GBytes *own, NmcJob *job, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    n_exchanging++;
    GPtrArray *all = gather(channels[channel], own, job, error);
    n_exchanging--;
    return all;
}

/* A message this short leaves at once, whether or not it is being waited for. */
static void send_text(guint rank, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    MPI_Send(text, (int)strnlen(text, MAX_TEXT), MPI_CHAR, (int)rank, 0, MPI_COMM_WORLD);
}

static char *receive_text(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    int there;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &there, &status);
    char text[MAX_TEXT + 1] = {0};
    if (there)
        MPI_Recv(text, MAX_TEXT, MPI_CHAR, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return there ? g_utf8_make_valid(text, -1) : NULL;
}

static void finish(void)
{
    g_mutex_lock(&lock);
    while (n_exchanging > 0) {
        g_mutex_unlock(&lock);
        g_usleep(POLL_MICROSECONDS);
        g_mutex_lock(&lock);
    }
    MPI_Finalize();
}

__attribute__((visibility("default"))) extern const Transport nmc_transport;
const Transport nmc_transport = {start, exchange, send_text, receive_text, finish};
