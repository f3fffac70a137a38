/* A joint fit's parts, and their copies in which folded modules have new transforms. */
#pragma once

#include "data/basis.h"
#include "data/model.h"
#include "modules/partition.h"

typedef struct {
    NmcGraph *graph;
    NmcTable *transformed;
    NmcModel *model;
} NmcFitted;

gboolean nmc_refit_folded(NmcFitted *fitted, NmcNetwork *network, const NmcPartition *partition,
                          const NmcBasis *basis, guint8 *unfolded, NmcJob *job, GError **error);
void nmc_fitted_clear(NmcFitted *fitted);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcFitted, nmc_fitted_clear)
