/* Regularised NMC draws each transform towards the variable itself, so that has to be among its
 * functions. What the basis lacks of it becomes one more function, the residual. */
#pragma once

#include "core/job.h"
#include "data/qmatrix.h"

NmcBasis *nmc_lines_extend(const NmcQMatrix *q, const NmcLine **lines, NmcJob *job, GError **error);
