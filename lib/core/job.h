#pragma once

#include <gio/gio.h>

#include "api.h"

G_BEGIN_DECLS

/**
 * NmcJob:
 *
 * One run of an operation, as its code sees it: threads, cancellation, progress, and the record
 * that becomes a step of the output's provenance.
 */
typedef struct NmcJob NmcJob;

/**
 * NmcTaskFunc:
 * @task: which task to do
 * @thread: a number below nmc_job_get_threads() that no other running task has
 * @data: (closure): shared by all tasks
 */
typedef void (*NmcTaskFunc)(gsize task, guint thread, gpointer data);

#ifndef __GI_SCANNER__
#define NMC_JOB_STATE_KEY "nmc-state"
NmcJob *nmc_job_new(GObject *operation, guint threads, GType wanted, GCancellable *cancellable);
GVariant *nmc_job_end(NmcJob *job, const char *name, GVariant *parameters, GVariant *sources);
GObject *nmc_job_get_operation(const NmcJob *job);
void nmc_job_free(NmcJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcJob, nmc_job_free)
#endif

NMC_API guint nmc_job_get_threads(const NmcJob *job);
NMC_API GType nmc_job_get_wanted_type(const NmcJob *job);
NMC_API GCancellable *nmc_job_get_cancellable(const NmcJob *job);
NMC_API gpointer nmc_job_get_state(NmcJob *job, gsize size, GDestroyNotify destroy);

NMC_API gboolean nmc_job_for_each(NmcJob *job, const char *stage, gsize n_tasks, NmcTaskFunc func,
                                  gpointer data, GError **error);
NMC_API void nmc_job_fail(NmcJob *job, GError *error);
NMC_API gboolean nmc_job_is_stopped(const NmcJob *job);
NMC_API gboolean nmc_job_check(NmcJob *job, GError **error);
NMC_API void nmc_job_progress(NmcJob *job, const char *stage, double fraction);

NMC_API void nmc_job_note(NmcJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
NMC_API void nmc_job_report(NmcJob *job, const char *text);
NMC_API void nmc_job_record(NmcJob *job, const char *key, GVariant *fact);
NMC_API void nmc_job_record_dropped(NmcJob *job, const char *name, const char *reason);
NMC_API void nmc_job_record_input(NmcJob *job, guint64 device, guint64 inode);

G_END_DECLS
