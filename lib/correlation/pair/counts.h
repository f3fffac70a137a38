/* A table that is read as a contingency table. */
#pragma once

#include "core/job.h"
#include "data/table.h"

/* Side 0 is the rows and side 1 the columns. Neither has an empty level. */
typedef struct {
    gsize sizes[2];
    GStrv labels[2];
    double *margins[2];
    double *cells; /* column after column */
    double total;
    gboolean whole; /* they are counts rather than weights */
} NmcCounts;

gboolean nmc_counts_read(NmcCounts *self, NmcTable *table, NmcJob *job, GError **error);
void nmc_counts_clear(NmcCounts *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcCounts, nmc_counts_clear)
