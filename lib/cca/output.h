/* Turns an analysis into the tables and the model that users get. */
#pragma once

#include "cca/analysis.h"
#include "data/result.h"

/* A column of components.tsv. It is left out if it has no values. */
typedef struct {
    const char *name;
    const double *values;
} NmcFigure;

NmcResult *nmc_cca_output(const NmcAnalysis *analysis, const NmcFigure *extra, gsize n_extra,
                          GError **error);
