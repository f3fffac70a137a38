/* One whole run of a method: its penalties, its fit to all samples, and its held-out figures. */
#pragma once

#include "cca/method.h"

typedef struct {
    NmcLearner learner; /* on all samples */
    double penalties[NMC_MAX_PENALTIES];
    GArray *path;     /* NmcPathPoint */
    double *held_out; /* for each component, or NULL without cross-validation */
    double *p;        /* likewise, unless the method sets it from a test of its own */
} NmcAnalysis;

gboolean nmc_analysis_check(const NmcCcaSettings *settings, GError **error);
gboolean nmc_analysis_run(NmcAnalysis *self, NmcCcaMethod *method, GError **error);
void nmc_analysis_clear(NmcAnalysis *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcAnalysis, nmc_analysis_clear)
