/* The correlations of named variables, from a user's matrix or from samples. */
#pragma once

#include "core/job.h"
#include "data/table.h"

typedef struct {
    gsize n;
    GStrv names;
    double *cells; /* [n][n], symmetric, with 1 on the diagonal */
} NmcCorrelationMatrix;

gboolean nmc_correlation_matrix_read(NmcCorrelationMatrix *self, NmcTable *table, NmcJob *job,
                                     GError **error);
gboolean nmc_correlation_matrix_estimate(NmcCorrelationMatrix *self, NmcTable *table, NmcJob *job,
                                         GError **error);
void nmc_correlation_matrix_clear(NmcCorrelationMatrix *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcCorrelationMatrix, nmc_correlation_matrix_clear)
