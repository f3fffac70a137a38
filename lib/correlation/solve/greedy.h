/* Chooses which of a Q-matrix's edges to keep, for the largest sum of absolute correlations. */
#pragma once

#include "correlation/solve/solver.h"

typedef struct {
    double gain; /* what the edge would add to the objective */
    gsize edge;
} NmcOffer;

NmcOffer *nmc_greedy_rank(const NmcQMatrix *q);
gboolean nmc_greedy_choose(const NmcQMatrix *q, const NmcOffer *by_mc, gsize n_wanted,
                           guint8 *chosen, NmcSolution *solution, NmcJob *job, GError **error);
gboolean nmc_greedy_swap(const NmcQMatrix *q, const NmcOffer *by_mc, gsize n_wanted, guint8 *chosen,
                         NmcSolution *solution, const NmcSolverSettings *settings, NmcJob *job,
                         GError **error);
