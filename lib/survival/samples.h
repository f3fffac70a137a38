/* Finds each sample's row in a clinical table. */
#pragma once

#include "survival/columns.h"

typedef struct {
    NmcTable *scores;
    gboolean numbered; /* its ids only count its rows */
    NmcTable *clinical;
    const double *times; /* of the clinical rows, as are the events */
    const double *events;
} NmcSamples;

gboolean nmc_samples_join(const NmcSamples *samples, const char *id, GArray *rows[2], NmcJob *job,
                          GError **error);
