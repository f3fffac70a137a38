#include "core/job.h"

#include <omp.h>

#include "core/text.h"

#define PROGRESS_INTERVAL_US 50000

struct NmcJob {
    GObject *operation; /* emits the signals; may be NULL */
    GCancellable *cancellable;
    guint threads;
    GType wanted;
    GError *failure; /* atomic */
    gint64 last_progress;
    GVariantBuilder facts;
    GVariantBuilder notes;
    GVariantBuilder dropped;
    GVariantBuilder inputs;
};

NmcJob *nmc_job_new(GObject *operation, guint threads, GType wanted, GCancellable *cancellable)
{
    NmcJob *job = g_new0(NmcJob, 1);
    job->operation = operation;
    job->cancellable = cancellable;
    job->threads = threads > 0 ? threads : (guint)omp_get_max_threads();
    job->wanted = wanted;
    job->last_progress = g_get_monotonic_time();
    g_variant_builder_init(&job->facts, G_VARIANT_TYPE_VARDICT);
    g_variant_builder_init(&job->notes, G_VARIANT_TYPE_STRING_ARRAY);
    g_variant_builder_init(&job->dropped, G_VARIANT_TYPE("aa{ss}"));
    g_variant_builder_init(&job->inputs, G_VARIANT_TYPE("a(tt)"));
    return job;
}

/* The job's step of provenance, as nmc_value_get_steps() describes it. */
GVariant *nmc_job_end(NmcJob *job, const char *name, GVariant *parameters, GVariant *sources)
{
    static gsize n_steps;
    GVariantDict step;
    g_variant_dict_init(&step, NULL);
    g_variant_dict_insert(&step, "operation", "s", name);
    g_variant_dict_insert_value(&step, "parameters", parameters);
    g_variant_dict_insert(&step, "id", "t", (guint64)g_atomic_pointer_add(&n_steps, 1));
    g_variant_dict_insert_value(&step, "sources", sources);
    g_variant_dict_insert(&step, "facts", "a{sv}", &job->facts);
    g_variant_dict_insert(&step, "notes", "as", &job->notes);
    g_variant_dict_insert(&step, "dropped", "aa{ss}", &job->dropped);
    g_variant_dict_insert(&step, "inputs", "a(tt)", &job->inputs);
    return g_variant_ref_sink(g_variant_dict_end(&step));
}

/* NULL for a job that no operation started. */
GObject *nmc_job_get_operation(const NmcJob *job)
{
    return job->operation;
}

void nmc_job_free(NmcJob *job)
{
    g_variant_builder_clear(&job->facts);
    g_variant_builder_clear(&job->notes);
    g_variant_builder_clear(&job->dropped);
    g_variant_builder_clear(&job->inputs);
    g_clear_error(&job->failure);
    g_free(job);
}

/**
 * nmc_job_get_threads:
 * @job: a job
 *
 * Returns: how many tasks may run at once, at least 1
 */
guint nmc_job_get_threads(const NmcJob *job)
{
    return job->threads;
}

/**
 * nmc_job_get_wanted_type:
 * @job: a job
 *
 * Returns: which of the operation's output types the caller wants
 */
GType nmc_job_get_wanted_type(const NmcJob *job)
{
    return job->wanted;
}

/**
 * nmc_job_get_cancellable:
 * @job: a job
 *
 * Returns: (transfer none) (nullable): the cancellable to pass to blocking calls
 */
GCancellable *nmc_job_get_cancellable(const NmcJob *job)
{
    return job->cancellable;
}

/**
 * nmc_job_get_state: (skip)
 * @job: a job of an operation that takes a stream
 * @size: the size of its state
 * @destroy: frees the state, with g_free() last
 *
 * Returns: (transfer none): memory that starts as zeros, and lasts until the stream is reset
 */
gpointer nmc_job_get_state(NmcJob *job, gsize size, GDestroyNotify destroy)
{
    if (!g_object_get_data(job->operation, NMC_JOB_STATE_KEY))
        g_object_set_data_full(job->operation, NMC_JOB_STATE_KEY, g_malloc0(size), destroy);
    return g_object_get_data(job->operation, NMC_JOB_STATE_KEY);
}

/**
 * nmc_job_for_each:
 * @job: a job
 * @stage: (nullable): what to call the work in progress reports, or %NULL for none
 * @n_tasks: the number of tasks
 * @func: (scope call): does one task
 * @data: (closure func): for @func
 * @error: return location for an error
 *
 * Runs tasks on the job's threads, in no fixed order. A task that can take longer than a tenth of
 * a second polls nmc_job_is_stopped().
 *
 * Returns: %FALSE if the job was cancelled or a task called nmc_job_fail()
 */
gboolean nmc_job_for_each(NmcJob *job, const char *stage, gsize n_tasks, NmcTaskFunc func,
                          gpointer data, GError **error)
{
    gsize next = 0;
#pragma omp parallel num_threads(CLAMP(n_tasks, 1, job->threads))
    {
        const guint thread = (guint)omp_get_thread_num();
        while (!nmc_job_is_stopped(job)) {
            const gsize task = (gsize)g_atomic_pointer_add(&next, 1);
            if (task >= n_tasks)
                break;
            if (stage)
                nmc_job_progress(job, stage, (double)task / (double)n_tasks);
            func(task, thread, data);
        }
    }
    return nmc_job_check(job, error);
}

/**
 * nmc_job_fail:
 * @job: a job
 * @error: (transfer full): what went wrong
 *
 * Stops the job from inside a task. The first error is the one reported.
 */
void nmc_job_fail(NmcJob *job, GError *error)
{
    if (!g_atomic_pointer_compare_and_exchange(&job->failure, NULL, error))
        g_error_free(error);
}

/**
 * nmc_job_is_stopped:
 * @job: a job
 *
 * Returns: whether it was cancelled or has failed. Safe on any thread.
 */
gboolean nmc_job_is_stopped(const NmcJob *job)
{
    return g_atomic_pointer_get(&job->failure) || g_cancellable_is_cancelled(job->cancellable);
}

/**
 * nmc_job_check:
 * @job: a job
 * @error: return location for the reason to stop
 *
 * Returns: whether the job should go on
 */
gboolean nmc_job_check(NmcJob *job, GError **error)
{
    if (job->failure) {
        g_propagate_error(error, g_error_copy(job->failure));
        return FALSE;
    }
    return !g_cancellable_set_error_if_cancelled(job->cancellable, error);
}

/**
 * nmc_job_progress:
 * @job: a job
 * @stage: what is being done
 * @fraction: how much of that is done, from 0 to 1
 *
 * Cheap to call from any task. Only the thread that started the job emits the signal.
 */
void nmc_job_progress(NmcJob *job, const char *stage, double fraction)
{
    if (!job->operation || omp_get_thread_num() != 0)
        return;
    const gint64 now = g_get_monotonic_time();
    if (now - job->last_progress >= PROGRESS_INTERVAL_US) {
        job->last_progress = now;
        g_signal_emit_by_name(job->operation, "progress", stage, fraction);
    }
}

/**
 * nmc_job_note:
 * @job: a job
 * @format: a printf() format
 * @...: its arguments
 *
 * Tells the user something now, and keeps it in the provenance. Not for use inside a task.
 */
void nmc_job_note(NmcJob *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = nmc_text_printable(raw);
    g_variant_builder_add(&job->notes, "s", text);
    if (job->operation)
        g_signal_emit_by_name(job->operation, "note", text);
}

/**
 * nmc_job_report:
 * @job: a job
 * @text: lines that sum up the findings, for a terminal
 */
void nmc_job_report(NmcJob *job, const char *text)
{
    if (job->operation)
        g_signal_emit_by_name(job->operation, "report", text);
}

/**
 * nmc_job_record:
 * @job: a job
 * @key: a key of summary.json. A later step's fact replaces an earlier one's.
 * @fact: (transfer floating): its value
 */
void nmc_job_record(NmcJob *job, const char *key, GVariant *fact)
{
    g_variant_builder_add(&job->facts, "{sv}", key, fact);
}

/**
 * nmc_job_record_dropped:
 * @job: a job
 * @name: a variable that is left out
 * @reason: why
 */
void nmc_job_record_dropped(NmcJob *job, const char *name, const char *reason)
{
    g_variant_builder_add_parsed(&job->dropped, "{'name': %s, 'reason': %s}", name, reason);
}

/**
 * nmc_job_record_input:
 * @job: a job
 * @device: the device of a file that was read
 * @inode: its inode
 *
 * No result that comes from this job will replace that file.
 */
void nmc_job_record_input(NmcJob *job, guint64 device, guint64 inode)
{
    g_variant_builder_add(&job->inputs, "(tt)", device, inode);
}
