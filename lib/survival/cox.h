/* Cox's proportional hazards, with Efron's handling of ties. */
#pragma once

#include "survival/curves.h"

typedef struct {
    double coefficient; /* of the last term; NaN if the others determine it, or nothing does */
    double error;       /* its standard error */
    double concordance; /* Harrell's, of the whole model */
    gboolean converged; /* FALSE if the likelihood rises without end along that coefficient */
} NmcCox;

NmcCox nmc_cox_fit(const NmcFate *fates, gsize count, double *terms, gsize n_terms,
                   const NmcJob *job);
