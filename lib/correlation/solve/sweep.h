/* Gauss-Seidel sweeps: each variable in turn takes the best transform for its neighbours' current
 * ones. It uses the Q-matrix's blocks if they are stored, and otherwise the samples, which is
 * network ACE. Both forms make the same updates. */
#pragma once

#include "core/job.h"
#include "core/random.h"
#include "correlation/solve/adjacency.h"

/* One thread's work on one connected component at a time. */
typedef struct NmcSweeper NmcSweeper;

typedef struct {
    double gain;     /* the objective rose by at least this, which is never negative */
    double residual; /* the farthest that a variable was from its best transform */
    double strength; /* the mean length of the variables' fields */
} NmcSweep;

typedef struct {
    double edges;   /* the objective's sum over the edges */
    double overall; /* what the sweeps raise: that, mixed with the term of lambda */
} NmcWorth;

NmcSweeper *nmc_sweeper_new(const NmcAdjacency *adjacency, NmcObjective objective,
                            const NmcJob *job, GError **error);
void nmc_sweeper_load(NmcSweeper *sweeper, double *coefficients, const guint32 *nodes,
                      gsize n_nodes);
NmcSweep nmc_sweeper_sweep(NmcSweeper *sweeper, double relaxation);
NmcSweep nmc_sweeper_shake(NmcSweeper *sweeper, double temperature, NmcRandom *random);
NmcWorth nmc_sweeper_value(NmcSweeper *sweeper);
void nmc_sweeper_free(NmcSweeper *sweeper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSweeper, nmc_sweeper_free)
