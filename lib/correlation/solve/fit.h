/* Turns a solution's coefficients into what users get. Variables are in the table's order. */
#pragma once

#include "correlation/solve/solver.h"
#include "data/model.h"
#include "data/result.h"

NmcTransform nmc_fit_save_transform(const NmcBasis *basis, const NmcVariable *variable,
                                    const double *values);
double nmc_fit_monotone_share(const NmcLookup *lookup, const double *values);
NmcTable *nmc_fit_nodes(const NmcAdjacency *adjacency, const NmcSolution *solution, GError **error);
NmcResult *nmc_fit_result(const NmcQMatrix *q, const NmcSolution *solution, NmcGraph *graph,
                          NmcJob *job, GError **error);
