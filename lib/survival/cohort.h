/* The samples that have an outcome and every covariate, in the order of their times. */
#pragma once

#include "survival/columns.h"
#include "survival/curves.h"

typedef struct {
    gsize count;
    gsize n_events;
    NmcFate *fates;
    guint32 *samples; /* their rows in the table of scores */
    gsize n_terms;
    double *terms; /* [count][n_terms]: a number as it is, and a category as indicators */
} NmcCohort;

gboolean nmc_cohort_build(NmcCohort *cohort, NmcTable *scores, gboolean numbered,
                          NmcTable *clinical, const NmcSurvivalSettings *settings, NmcJob *job,
                          GError **error);
void nmc_cohort_clear(NmcCohort *cohort);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcCohort, nmc_cohort_clear)
