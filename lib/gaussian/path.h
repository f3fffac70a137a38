#pragma once

#include "data/result.h"
#include "gaussian/estimate.h"

gboolean nmc_path_add(NmcResult *result, NmcEstimate *estimate, gsize n_steps, NmcTable *nodes,
                      NmcJob *job, GError **error);
