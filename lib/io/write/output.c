#include "io/write/output.h"

#include <gio/gfiledescriptorbased.h>
#include <limits.h>
#include <sys/stat.h>

#define FILE_PIECE (1 << 22)
#define CELLS_PER_TASK 16384
#define TASKS_PER_THREAD 8

typedef struct {
    NmcRowFunc func;
    gconstpointer data;
    gsize first;
    gsize n_rows;
    gsize rows_per_task;
    GPtrArray *texts;
} Round;

/* GIO waits, in a way that can be cancelled, until a pipe has room. That promises room for PIPE_BUF
 * bytes only: a longer write would block until the reader moved. */
void nmc_output_init(NmcOutput *output, GOutputStream *stream, int digits, NmcJob *job)
{
    struct stat status;
    const gboolean may_block =
        G_IS_FILE_DESCRIPTOR_BASED(stream) &&
        fstat(g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(stream)), &status) == 0 &&
        !S_ISREG(status.st_mode);
    *output =
        (NmcOutput){stream, job, g_string_new(NULL), digits, may_block ? PIPE_BUF : FILE_PIECE};
}

/* Writes past the text that is waiting. */
void nmc_output_send(const NmcOutput *output, const char *bytes, gsize size)
{
    for (gsize at = 0; at < size && !nmc_job_is_stopped(output->job); at += output->piece) {
        GError *error = NULL;
        if (!g_output_stream_write_all(output->stream, bytes + at, MIN(output->piece, size - at),
                                       NULL, nmc_job_get_cancellable(output->job), &error))
            nmc_job_fail(output->job, error);
    }
}

static void send_text(const NmcOutput *output, GString *text)
{
    nmc_output_send(output, text->str, text->len);
    g_string_truncate(text, 0);
}

static void format_rows(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Round *round = data;
    const gsize first = round->first + task * round->rows_per_task;
    /* Threads would fight over the cache line that neighbouring GStrings share. */
    GString text = *(GString *)round->texts->pdata[task];
    for (gsize row = first; row < MIN(first + round->rows_per_task, round->n_rows); row++)
        round->func(&text, row, round->data);
    *(GString *)round->texts->pdata[task] = text;
}

static void free_text(gpointer text)
{
    g_string_free(text, TRUE);
}

/* Formats rows on the job's threads, a bounded number at a time, and writes them in order. */
void nmc_output_rows(NmcOutput *output, gsize n_rows, gsize cells_per_row, NmcRowFunc func,
                     gconstpointer data)
{
    const gsize max_tasks = (gsize)TASKS_PER_THREAD * nmc_job_get_threads(output->job);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    Round round = {func, data, 0, n_rows, MAX(CELLS_PER_TASK / MAX(cells_per_row, 1), 1), texts};
    send_text(output, output->text);
    while (round.first < n_rows && !nmc_job_is_stopped(output->job)) {
        const gsize n_tasks = MIN(max_tasks, (n_rows - round.first - 1) / round.rows_per_task + 1);
        while (texts->len < n_tasks)
            g_ptr_array_add(texts, g_string_new(NULL));
        nmc_job_for_each(output->job, NULL, n_tasks, format_rows, &round, NULL);
        for (gsize task = 0; task < n_tasks; task++)
            send_text(output, texts->pdata[task]);
        nmc_job_progress(output->job, "writing", (double)round.first / (double)n_rows);
        round.first += n_tasks * round.rows_per_task;
    }
}

/* Writes what is left, and releases @output. */
gboolean nmc_output_finish(NmcOutput *output, GError **error)
{
    send_text(output, output->text);
    g_string_free(g_steal_pointer(&output->text), TRUE);
    return nmc_job_check(output->job, error);
}
