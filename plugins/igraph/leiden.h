#pragma once

#include "modules/partition.h"

gboolean nmc_leiden(const GArray *ties, gsize n_nodes, const NmcPartitionSettings *settings,
                    guint32 *labels, NmcJob *job, GError **error);
