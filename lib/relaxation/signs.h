/* Max-Cut's search: signs that make the sum over edges of wᵢⱼsᵢsⱼ large. */
#pragma once

#include "relaxation/relaxation.h"

gboolean nmc_signs_search(const NmcBlockMatrix *matrix, const NmcRelaxation *relaxation,
                          double effort, int seed, gint8 *signs, NmcJob *job, GError **error);
