/* Rows of cells, gathered in place in the layout of the table that they become, so that reading
 * takes hardly more memory than the table does. */
#pragma once

#include "core/job.h"

typedef struct {
    gsize width;
    gboolean turned; /* each column is contiguous, with a stride of @room */
    gsize n_rows;
    gsize room;
    double *cells;
    gsize mapped; /* bytes */
    gboolean estimated;
} NmcStore;

gboolean nmc_store_append(NmcStore *store, const double *rows, gsize n_rows, double n_to_come,
                          NmcJob *job, GError **error);
GBytes *nmc_store_finish(NmcStore *store, gsize first_row, gsize n_rows, const GArray *columns);
void nmc_store_clear(NmcStore *store);

static inline double *nmc_store_cell(const NmcStore *store, gsize row, gsize column)
{
    return store->cells +
           (store->turned ? column * store->room + row : row * store->width + column);
}
