/* Text on its way to a stream. The first failure stops the job, so writers need not check each
 * step: nmc_output_finish() reports it. */
#pragma once

#include "core/job.h"

typedef struct {
    GOutputStream *stream;
    NmcJob *job;
    GString *text; /* append here */
    int digits;    /* for nmc_number_format() */
    gsize piece;   /* the most to write at once */
} NmcOutput;

typedef void (*NmcRowFunc)(GString *text, gsize row, gconstpointer data);

void nmc_output_init(NmcOutput *output, GOutputStream *stream, int digits, NmcJob *job);
void nmc_output_send(const NmcOutput *output, const char *bytes, gsize size);
void nmc_output_rows(NmcOutput *output, gsize n_rows, gsize cells_per_row, NmcRowFunc func,
                     gconstpointer data);
gboolean nmc_output_finish(NmcOutput *output, GError **error);
