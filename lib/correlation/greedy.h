/* Chooses which of a Q-matrix's edges to keep, for the largest sum of absolute correlations. */
#pragma once

#include "correlation/solver.h"

gboolean nmc_greedy_choose(const NmcQMatrix *q, gsize n_wanted, guint8 *chosen,
                           NmcSolution *solution, NmcJob *job, GError **error);
gboolean nmc_greedy_swap(const NmcQMatrix *q, gsize n_wanted, guint8 *chosen, NmcSolution *solution,
                         const NmcSolverSettings *settings, NmcJob *job, GError **error);
double nmc_greedy_bound(const NmcQMatrix *q, gsize n_wanted);
