/* How much of each module another network's modules recover. */
#pragma once

#include "modules/partition.h"

gboolean nmc_overlap_measure(const NmcPartition *own, const NmcPartition *other,
                             const NmcNetwork *other_network, double *overlaps, NmcJob *job,
                             GError **error);
