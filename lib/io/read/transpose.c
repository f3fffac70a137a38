#include "io/read/transpose.h"

/* Rows whose cache lines stay in the first-level cache from one column to the next. */
#define STRIP 32
#define SHARES 16

static void transpose_share(gsize share, G_GNUC_UNUSED guint thread, gpointer data)
{
    const NmcTransposition work = *(const NmcTransposition *)data;
    const gsize first = share * work.n_columns / SHARES;
    const gsize end = (share + 1) * work.n_columns / SHARES;
    for (gsize top = 0; top < work.n_rows; top += STRIP)
        for (gsize column = first; column < end; column++)
            for (gsize row = top; row < MIN(top + STRIP, work.n_rows); row++)
                work.to[column * work.to_step + row] = work.from[row * work.from_step + column];
}

/* Threads matter here mostly because this is the first touch of a table's pages. */
gboolean nmc_transpose(NmcTransposition work, NmcJob *job, GError **error)
{
    return nmc_job_for_each(job, NULL, SHARES, transpose_share, &work, error);
}
