/* Least squares on the strata and terms of some covariates, over the rows that a variable has. */
#pragma once

#include "prepare/covariates.h"

typedef struct {
    const NmcCovariates *covariates;
    gsize n;         /* rows */
    guint32 *strata; /* of each */
    guint32 *sizes;  /* of the strata */
    double *means;   /* working space, for each stratum */
    gsize n_terms;
    double *terms; /* [n_terms][n]: orthonormal, and centred in each stratum */
} NmcRegression;

void nmc_regression_init(NmcRegression *self, const NmcCovariates *covariates);
void nmc_regression_set_rows(NmcRegression *self, const guint32 *rows, gsize n);
void nmc_regression_fit(const NmcRegression *self, const double *y, gsize n_terms, double *fit);
void nmc_regression_clear(NmcRegression *self);
