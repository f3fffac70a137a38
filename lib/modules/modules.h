/* All of nmcmodules but the search for communities, which igraph does in a plugin of its own. */
#pragma once

#include "data/basis.h"
#include "data/result.h"
#include "modules/partition.h"

typedef struct {
    NmcPartitionSettings partition;
    int hubs;
    gboolean keep_folded;
    enum {
        NMC_LINEAR_PEARSON,
        NMC_LINEAR_SPEARMAN
    } linear;
} NmcModulesSettings;

NMC_API NmcResult *nmc_modules_find(NmcResult *fit, NmcTable *table, const NmcBasis *basis,
                                    NmcCommunityFunc communities,
                                    const NmcModulesSettings *settings, NmcJob *job,
                                    GError **error);
