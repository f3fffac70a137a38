/* What the operations that solve a Max-Cut problem share. */
#pragma once

#include "core/param.h"
#include "relaxation/signs.h"

typedef struct {
    double effort;
    NmcRelaxationSettings relaxation;
} NmcCutSettings;

#define NMC_CUT_TOLERANCE 1e-6
#define NMC_CUT_MAX_SWEEPS 20000

/* The parameters of an operation whose `Settings` has an NmcCutSettings named `cut`. */
// clang-format off
#define NMC_CUT_PARAMS \
    NMC_PARAM_DOUBLE("effort", cut.effort, 0, 100000, 1, \
                     "How long to search for signs; 0 only rounds and descends"), \
    NMC_PARAM_INT("rank", cut.relaxation.rank, 0, 1024, 0, \
                  "Length of the relaxation's vectors, rounded up to 16s; 0 is 16 or 32, by size"), \
    NMC_PARAM_DOUBLE("tolerance", cut.relaxation.tolerance, 1e-9, 0.1, NMC_CUT_TOLERANCE, \
                     "Stop the relaxation when at most this share of its value is left to gain"), \
    NMC_PARAM_INT("max-sweeps", cut.relaxation.max_sweeps, 1, G_MAXINT, NMC_CUT_MAX_SWEEPS, \
                  "Stop the relaxation after this many sweeps, converged or not"), \
    NMC_PARAM_INT("seed", cut.relaxation.seed, 0, G_MAXINT, 1, "Seed of the random numbers")
// clang-format on

NmcRelaxation *nmc_cut_solve(const NmcBlockMatrix *matrix, const NmcCutSettings *settings,
                             gint8 *signs, NmcJob *job, GError **error);
void nmc_cut_record(const NmcRelaxation *relaxation, NmcJob *job);
gboolean nmc_cut_bound(const NmcRelaxation *relaxation, double *value, NmcJob *job, GError **error);
