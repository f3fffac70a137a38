/* A value that no choice of transforms exceeds. */
#pragma once

#include "correlation/solve/solver.h"

gboolean nmc_certificate_record(const NmcQMatrix *q, NmcObjective objective,
                                const NmcSolution *solution, int seed, NmcJob *job, GError **error);
