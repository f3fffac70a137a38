/* Turns a solution's coefficients into what users get. Variables are in the table's order. */
#pragma once

#include "correlation/solve/solver.h"
#include "data/model.h"
#include "data/result.h"

/* A transform is monotone if a monotone function explains this share of its variance. */
#define NMC_MONOTONE_SHARE 0.95

/* The codes in the column `shape`. */
typedef enum {
    NMC_SHAPE_MONOTONE,
    NMC_SHAPE_NON_MONOTONE,
    NMC_SHAPE_CATEGORICAL,
} NmcShape;

GStrv nmc_fit_shape_levels(void);
NmcShape nmc_fit_find_shape(const NmcVariable *variable, const double *values);
NmcTransform nmc_fit_save_transform(const NmcBasis *basis, const NmcVariable *variable,
                                    const double *values);
double nmc_fit_monotone_share(const NmcLookup *lookup, const double *values);
NmcTable *nmc_fit_nodes(const NmcAdjacency *adjacency, const NmcSolution *solution, GError **error);
NmcResult *nmc_fit_result(const NmcQMatrix *q, const NmcSolution *solution, NmcGraph *graph,
                          NmcJob *job, GError **error);
