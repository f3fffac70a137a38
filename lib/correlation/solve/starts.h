/* Where the solver's starts begin, how many there are, and how each is followed uphill. */
#pragma once

#include "correlation/solve/sweep.h"

/* For one connected component. */
typedef struct {
    gsize n_starts;
    gsize n_annealed; /* starts 1 to this are cooled slowly */
    gsize cooling_sweeps;
    double least_gain; /* a start ends at a sweep that adds less than this share */
} NmcPlan;

NmcPlan *nmc_starts_plan(const NmcAdjacency *adjacency, const NmcComponents *components,
                         NmcObjective objective, gsize n_starts);
void nmc_starts_draw(const NmcBasis *basis, const guint32 *nodes, gsize n_nodes, guint64 seed,
                     gsize start, double *coefficients);
double nmc_starts_follow(NmcSweeper *sweeper, const NmcPlan *plan, guint64 seed, gsize start,
                         int max_sweeps, const NmcJob *job);
