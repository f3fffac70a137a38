/* Network Maximal Correlation: the best of several starts, for each connected component. */
#pragma once

#include "core/param.h"
#include "correlation/solve/sweep.h"

typedef struct {
    int starts;
    int seed;
    double tolerance;
    int max_sweeps;
} NmcSolverSettings;

/* The parameters of an operation whose `Settings` has an NmcSolverSettings named `solver`. */
// clang-format off
#define NMC_SOLVER_PARAMS \
    NMC_PARAM_INT("starts", solver.starts, 0, 100000, 0, \
                  "Starts of the solver, of which the best is kept; 0 chooses by size"), \
    NMC_PARAM_INT("seed", solver.seed, 0, G_MAXINT, 1, "Seed of the random starts"), \
    NMC_PARAM_DOUBLE("tolerance", solver.tolerance, 1e-12, 0.1, 1e-7, \
                     "Stop when no transform is farther than this from its best"), \
    NMC_PARAM_INT("max-sweeps", solver.max_sweeps, 1, G_MAXINT, 10000, \
                  "Stop after this many sweeps, converged or not")
// clang-format on

typedef struct {
    double *coefficients; /* aligned; a variable's are at its offset, and have length 1 */
    double value;
    gboolean converged;
    /* Doubles, for the largest component: what each start reached, and each final sweep left. */
    GArray *start_values;
    GArray *residuals;
} NmcSolution;

void nmc_solution_init(NmcSolution *solution, const NmcBasis *basis);
void nmc_solution_clear(NmcSolution *solution);

gboolean nmc_solver_refine(NmcSolution *solution, const NmcAdjacency *adjacency,
                           NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                           GError **error);
gboolean nmc_solver_solve(NmcSolution *solution, const NmcAdjacency *adjacency,
                          NmcObjective objective, const NmcSolverSettings *settings, NmcJob *job,
                          GError **error);
gboolean nmc_solver_explore(NmcSolution *solution, const NmcAdjacency *adjacency,
                            const guint8 *wanted, NmcObjective objective,
                            const NmcSolverSettings *settings, NmcJob *job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcSolution, nmc_solution_clear)
