/* The leading eigenvectors of a positive semidefinite matrix that is known only by its products. */
#pragma once

#include "core/job.h"

typedef struct {
    gsize dim;
    void (*apply)(gpointer data, const double *vector, double *product);
    gpointer data;
} NmcOperator;

gsize nmc_lanczos(NmcOperator matrix, gsize wanted, double tolerance, double *vectors,
                  const NmcJob *job);
