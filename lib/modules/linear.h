/* The network that Pearson's or Spearman's correlation would give. */
#pragma once

#include "core/job.h"
#include "modules/network.h"

typedef struct {
    gboolean ranks;
    gsize n_edges;
    gsize neighbours; /* as for the relevance graph */
} NmcLinearSettings;

NmcNetwork *nmc_linear_network(NmcTable *table, NmcTable *transformed, NmcLinearSettings settings,
                               NmcJob *job, GError **error);
