/* Kaplan-Meier curves, and the log-rank test of two. */
#pragma once

#include "core/job.h"

/* The normal quantile of a 95% interval. */
#define NMC_Z_95 1.959963984540054

/* Arrays of these are sorted by rising time, and at each time the events come first. */
typedef struct {
    double time;
    gboolean event;
    gboolean high; /* its group */
} NmcFate;

typedef struct {
    double time;
    double at_risk;
    double events;
    double censored;
    double survival;
    double lower;
    double upper;
} NmcCurvePoint;

GArray *nmc_kaplan_meier(const NmcFate *fates, gsize count, gboolean high);
double nmc_log_rank(const NmcFate *fates, gsize count);
