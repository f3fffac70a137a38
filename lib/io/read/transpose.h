#pragma once

#include "core/job.h"

/* to[column][row] = from[row][column] */
typedef struct {
    double *to;
    gsize to_step;
    const double *from;
    gsize from_step;
    gsize n_rows;
    gsize n_columns;
} NmcTransposition;

NMC_API gboolean nmc_transpose(NmcTransposition all, NmcJob *job, GError **error);
