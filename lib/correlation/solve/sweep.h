/* Gauss-Seidel sweeps: each variable in turn takes the best transform for its neighbours' current
 * ones. It uses the Q-matrix's blocks if they are stored, and otherwise the samples, which is
 * network ACE. Both forms make the same updates. */
#pragma once

#include "core/job.h"
#include "correlation/solve/adjacency.h"

typedef enum {
    NMC_OBJECTIVE_SUM,
    NMC_OBJECTIVE_ABSOLUTE,
} NmcObjective;

/* One thread's work on one connected component at a time. */
typedef struct NmcSweeper NmcSweeper;

typedef struct {
    double gain;     /* in the objective; never negative */
    double residual; /* the farthest that a variable was from its best transform */
} NmcSweep;

NmcSweeper *nmc_sweeper_new(const NmcAdjacency *adjacency, NmcObjective objective,
                            const NmcJob *job, GError **error);
void nmc_sweeper_load(NmcSweeper *sweeper, double *coefficients, const guint32 *nodes,
                      gsize n_nodes);
NmcSweep nmc_sweeper_sweep(NmcSweeper *sweeper, double relaxation);
double nmc_sweeper_value(NmcSweeper *sweeper);
void nmc_sweeper_free(NmcSweeper *sweeper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSweeper, nmc_sweeper_free)
