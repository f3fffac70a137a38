/* Partitioned NMC: the parts on their own, then their signs, then the whole. */
#pragma once

#include "correlation/solve/solver.h"

gboolean nmc_parts_solve(NmcSolution *solution, const NmcAdjacency *whole, NmcObjective objective,
                         const NmcSolverSettings *settings, NmcJob *job, GError **error);
