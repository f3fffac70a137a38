#include "io/read/transpose.h"

/* Rows whose cache lines stay in the first-level cache from one column to the next. */
#define STRIP 64
#define MOST_SHARES 16
#define SHARE_CELLS (1 << 15)
#define AHEAD 8 /* columns */

typedef struct {
    NmcTransposition all;
    gsize n_shares;
} Work;

static void transpose_part(NmcTransposition part)
{
    for (gsize top = 0; top < part.n_rows; top += STRIP) {
        const gsize height = MIN(STRIP, part.n_rows - top);
        for (gsize column = 0; column < part.n_columns; column++) {
            double *to = part.to + column * part.to_step + top;
            const double *from = part.from + top * part.from_step + column;
            /* The processor does not foresee short runs that are pages apart. */
            for (gsize row = 0; row < height && column + AHEAD < part.n_columns; row += 8)
                __builtin_prefetch(to + AHEAD * part.to_step + row, 1);
            for (gsize row = 0; row < height; row++)
                to[row] = from[row * part.from_step];
        }
    }
}

static void transpose_share(gsize share, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Work *work = data;
    NmcTransposition part = work->all;
    const gboolean by_rows = part.n_columns < work->n_shares * 8;
    gsize *count = by_rows ? &part.n_rows : &part.n_columns;
    const gsize first = share * *count / work->n_shares;
    *count = (share + 1) * *count / work->n_shares - first;
    part.to += by_rows ? first : first * part.to_step;
    part.from += by_rows ? first * part.from_step : first;
    transpose_part(part);
}

/* Threads matter here mostly because this is the first touch of a table's pages. */
gboolean nmc_transpose(NmcTransposition all, NmcJob *job, GError **error)
{
    Work work = {all, MIN(all.n_rows * all.n_columns / SHARE_CELLS + 1, MOST_SHARES)};
    return nmc_job_for_each(job, NULL, work.n_shares, transpose_share, &work, error);
}
