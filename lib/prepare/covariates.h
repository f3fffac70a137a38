/* What the variables are adjusted for, as strata and as the terms of a regression. */
#pragma once

#include "core/job.h"
#include "prepare/names.h"

typedef struct {
    gsize n_rows;
    guint32 *rows; /* those of the table that can be adjusted, in the order of nmc_row_order() */
    gsize n_strata;
    guint32 *strata;    /* for each of those rows */
    GPtrArray *numbers; /* each numeric covariate's normal scores, as doubles for each row */
    GPtrArray *terms;   /* functions of the covariates, likewise; the plainest come first */
    gsize n_plain;      /* how many of them every variable is fitted on */
    double *scores;     /* the normal quantiles of (i + ½)/n_rows */
} NmcCovariates;

NmcCovariates *nmc_covariates_new(NmcTable *table, const GArray *columns, NmcJob *job,
                                  GError **error);
void nmc_covariates_free(NmcCovariates *self);
double nmc_covariates_quantile(const NmcCovariates *self, double share);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcCovariates, nmc_covariates_free)
