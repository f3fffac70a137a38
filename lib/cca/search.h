/* Chooses the penalties that were not given, by the first component's held-out correlation. */
#pragma once

#include "cca/method.h"

typedef struct {
    guint8 rungs[NMC_MAX_PENALTIES];
    double held_out; /* the mean over the folds */
    double error;    /* its standard error */
    gboolean chosen;
} NmcPathPoint;

gboolean nmc_search_is_needed(const NmcCcaMethod *method);
gboolean nmc_search_run(NmcCcaMethod *method, NmcRows rows, double *penalties, GArray *path,
                        GError **error);
