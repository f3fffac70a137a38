/* The time and the event in a clinical table, as people name and spell them. */
#pragma once

#include "core/job.h"
#include "data/table.h"

typedef struct {
    const char *time;
    const char *event;
    const char *event_value;
    const char *covariates;
    const char *id;
} NmcSurvivalSettings;

#define NMC_SURVIVAL_LABEL "the survival file"

gssize nmc_survival_find_column(NmcTable *table, const char *name, const char *option,
                                GError **error);
gboolean nmc_survival_is_unknown(const char *label);
char *nmc_survival_get_text(NmcTable *table, gsize column, gsize row);
gboolean nmc_survival_read_numbers(NmcTable *table, gsize column, double *numbers, GError **error);
gboolean nmc_survival_read_outcomes(NmcTable *table, const NmcSurvivalSettings *settings,
                                    double *times, double *events, NmcJob *job, GError **error);
