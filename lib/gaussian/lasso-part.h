/* The graphical lasso on one connected part of the variables. Indices are within the part. */
#pragma once

#include "gaussian/lasso.h"

/* One variable's regression on the others. */
typedef struct {
    guint32 *others;
    double *beta;
    gsize count;
    double variance; /* that it leaves */
} NmcColumn;

typedef struct NmcLassoPart {
    gsize size;
    guint32 *members; /* rising */
    gsize stride;
    double *covariance; /* W, the inverse of the precision matrix: [size][stride] */
    NmcColumn *columns;
    GArray *links; /* of NmcLink, sorted: the precision matrix off its diagonal */
    double violation;
    gsize sweeps;
} NmcLassoPart;

gboolean nmc_lasso_part_solve(NmcLassoPart *part, const NmcLassoProblem *problem, gboolean threads,
                              NmcJob *job, GError **error);
void nmc_lasso_part_clear(NmcLassoPart *part);
