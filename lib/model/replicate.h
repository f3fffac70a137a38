/* A model's edges in a new cohort. */
#pragma once

#include "core/job.h"
#include "data/graph.h"

NmcGraph *nmc_replicate_edges(NmcGraph *fitted, NmcTable *transformed, const gssize *columns,
                              NmcJob *job, GError **error);
