/* From a pair's test statistic to its p-value. */
#pragma once

#include "correlation/pair/law.h"

/* What the test found on one side. */
typedef struct {
    const NmcLookup *lookup; /* on the pair's rows */
    const double *vector;    /* the singular vector of the weighted block */
} NmcFinding;

typedef struct {
    const NmcLaw *law;
    NmcFinding sides[2];
    gsize n;
    double free_share;    /* of the degrees of freedom */
    double value;         /* the largest singular value of the weighted block */
    const guint32 *table; /* the counts: a row for each cell of the first side, and one column more
                           * than the second has cells */
} NmcEvidence;

double nmc_significance_log_p(const NmcEvidence *evidence);
