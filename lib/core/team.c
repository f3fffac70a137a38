#include "core/team.h"

#define TEAM_KEY "nmc-team"

/* Each operation needs a @team of its own, so that their messages cannot mix. */
void nmc_team_attach(NmcOperation *operation, NmcTeam *team, GDestroyNotify destroy)
{
    g_object_set_data_full(G_OBJECT(operation), TEAM_KEY, team, destroy);
}

const NmcTeam *nmc_team_of(const NmcJob *job)
{
    static const NmcTeam alone = {0, 1, NULL};
    GObject *operation = nmc_job_get_operation(job);
    const NmcTeam *team = operation ? g_object_get_data(operation, TEAM_KEY) : NULL;
    return team ? team : &alone;
}

static GPtrArray *exchange(NmcJob *job, gconstpointer data, gsize size, GError **error)
{
    const NmcTeam *team = nmc_team_of(job);
    g_autoptr(GBytes) own = g_bytes_new_static(data, size);
    g_return_val_if_fail(team->exchange, NULL);
    GPtrArray *all = team->exchange(team, own, job, error);
    if (all)
        nmc_job_record(job, "ranks", g_variant_new_uint64(team->size));
    return all;
}

/* Replaces @records with those of all ranks, in order of rank. */
gboolean nmc_team_gather(NmcJob *job, GArray *records, GError **error)
{
    if (nmc_team_of(job)->size == 1)
        return TRUE;
    const gsize size = g_array_get_element_size(records);
    const gsize length = records->len * size;
    g_autofree gpointer own = g_array_steal(records, NULL);
    g_autoptr(GPtrArray) all = exchange(job, own, length, error);
    for (guint r = 0; all && r < all->len; r++)
        g_array_append_vals(records, g_bytes_get_data(all->pdata[r], NULL),
                            (guint)(g_bytes_get_size(all->pdata[r]) / size));
    return all != NULL;
}

/* Replaces @counts with their sums over the ranks. */
gboolean nmc_team_sum(NmcJob *job, guint64 *counts, gsize length, GError **error)
{
    const NmcTeam *team = nmc_team_of(job);
    if (team->size == 1)
        return TRUE;
    g_autoptr(GPtrArray) all = exchange(job, counts, length * sizeof *counts, error);
    for (guint r = 0; all && r < all->len; r++) {
        const guint64 *theirs = g_bytes_get_region(all->pdata[r], sizeof *counts, 0, length);
        if (!theirs && length > 0)
            return nmc_fail(error, NMC_ERROR_DATA, "rank %u is not running the same job", r);
        for (gsize i = 0; r != team->rank && i < length; i++)
            counts[i] += theirs[i];
    }
    return all != NULL;
}

typedef struct {
    const NmcTeam *team;
    NmcTaskFunc func;
    gpointer data;
} Sharing;

static void run_own_task(gsize index, guint thread, gpointer data)
{
    const Sharing *sharing = data;
    sharing->func(index * sharing->team->size + sharing->team->rank, thread, sharing->data);
}

/* As nmc_job_for_each(), but each task runs on one rank only. */
gboolean nmc_team_for_each(NmcJob *job, const char *stage, gsize n_tasks, NmcTaskFunc func,
                           gpointer data, GError **error)
{
    Sharing sharing = {nmc_team_of(job), func, data};
    const gsize n_own =
        (n_tasks + sharing.team->size - 1 - sharing.team->rank) / sharing.team->size;
    return nmc_job_for_each(job, stage, n_own, run_own_task, &sharing, error);
}

typedef struct {
    GArray *records;
    gsize batch;
    NmcRecordFunc func;
    gpointer data;
} Filling;

static void fill_batch(gsize task, guint thread, gpointer data)
{
    const Filling *filling = data;
    const gsize size = g_array_get_element_size(filling->records);
    const gsize end = MIN((task + 1) * filling->batch, filling->records->len);
    for (gsize i = task * filling->batch; i < end; i++)
        filling->func(filling->records->data + i * size, thread, filling->data);
}

/* Calls @func on each of @records, @batch to a task. All ranks start with the same records, do a
 * share each, and end with them all. */
gboolean nmc_team_fill(NmcJob *job, const char *stage, GArray *records, gsize batch,
                       NmcRecordFunc func, gpointer data, GError **error)
{
    const NmcTeam *team = nmc_team_of(job);
    const guint64 count = records->len;
    if (team->size > 1 && count > 0) {
        g_array_set_size(records, (guint)(count * (team->rank + 1) / team->size));
        g_array_remove_range(records, 0, (guint)(count * team->rank / team->size));
    }
    Filling filling = {records, batch, func, data};
    return nmc_job_for_each(job, stage, (records->len + batch - 1) / batch, fill_batch, &filling,
                            error) &&
           nmc_team_gather(job, records, error);
}
