/* Takes the covariates out of one variable. */
#pragma once

#include "core/random.h"
#include "prepare/covariates.h"

/* Working space for one thread. */
typedef struct NmcResidual NmcResidual;

NmcResidual *nmc_residual_new(const NmcCovariates *covariates);
void nmc_residual_free(NmcResidual *self);
gboolean nmc_residual_adjust(NmcResidual *self, double *values, gboolean categorical,
                             NmcRandom random);
gsize nmc_residual_degrees(const NmcCovariates *covariates);
