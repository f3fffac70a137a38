/* From a network to its modules. */
#pragma once

#include "modules/score.h"

typedef struct NmcPartitionSettings NmcPartitionSettings;

/* Gives each of @n_nodes a label below @n_nodes, from @ties, of which there is at least one. A node
 * with no tie gets a label of its own. */
typedef gboolean (*NmcCommunityFunc)(const GArray *ties, gsize n_nodes,
                                     const NmcPartitionSettings *settings, guint32 *labels,
                                     NmcJob *job, GError **error);

struct NmcPartitionSettings {
    double resolution;
    int min_size;
    double min_membership;
    double merge;
    int seed;
};

typedef struct {
    GPtrArray *modules; /* of NmcModule, scored, the largest first */
    double *labels;     /* each node's module, or NaN */
    double modularity;  /* at resolution 1; a node in no module is on its own */
} NmcPartition;

gboolean nmc_partition_find(NmcPartition *partition, const NmcNetwork *network,
                            NmcCommunityFunc communities, const NmcPartitionSettings *settings,
                            NmcJob *job, GError **error);
void nmc_partition_clear(NmcPartition *partition);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcPartition, nmc_partition_clear)
