/* Processes that run the same operation on the same inputs, and share its work. Every function
 * here is called by all of them, in the same order. A job without a team is a team of one. */
#pragma once

#include "operation.h"

typedef struct NmcTeam NmcTeam;

struct NmcTeam {
    guint rank;
    guint size;
    /* Returns every rank's GBytes, in order of rank. */
    GPtrArray *(*exchange)(const NmcTeam *team, GBytes *own, NmcJob *job, GError **error);
};

/* Fills in one record. */
typedef void (*NmcRecordFunc)(gpointer record, guint thread, gpointer data);

NMC_API void nmc_team_attach(NmcOperation *operation, NmcTeam *team, GDestroyNotify destroy);
const NmcTeam *nmc_team_of(const NmcJob *job);
gboolean nmc_team_gather(NmcJob *job, GArray *records, GError **error);
gboolean nmc_team_sum(NmcJob *job, guint64 *counts, gsize length, GError **error);
gboolean nmc_team_for_each(NmcJob *job, const char *stage, gsize n_tasks, NmcTaskFunc func,
                           gpointer data, GError **error);
gboolean nmc_team_fill(NmcJob *job, const char *stage, GArray *records, gsize batch,
                       NmcRecordFunc func, gpointer data, GError **error);
