/* A table's numeric variables, standardised. */
#pragma once

#include "core/job.h"
#include "data/table.h"

typedef struct {
    gsize n_variables;
    gsize n_samples;
    GStrv names;
    guint32 *columns;   /* in the table */
    const double **raw; /* each variable's column in the table, which must outlive this */
    gsize *n_present;
    gboolean gaps;
    double
        *values; /* [variable][sample]: mean 0 and mean square 1 where present, and 0 elsewhere */
} NmcSamples;

typedef struct {
    gsize count;
    double center;
    double scale; /* 0 if the values are all equal, and NaN if one is infinite */
} NmcSpread;

NmcSpread nmc_standardise(double *out, const double *x, gsize n);
gboolean nmc_levels_are_ordered(NmcTable *table, gsize column);

NmcSamples *nmc_samples_new(NmcTable *table, NmcJob *job, GError **error);
gsize nmc_samples_count_shared(const NmcSamples *self, gsize a, gsize b);
void nmc_samples_free(NmcSamples *self);
gboolean nmc_correlate_rows(double *correlations, const double *rows, gsize n, gsize length,
                            const double *extra, NmcJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSamples, nmc_samples_free)
