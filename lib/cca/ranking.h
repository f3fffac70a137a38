/* pathways.tsv: each component's pathways, best first. */
#pragma once

#include "cca/pathways.h"

NmcTable *nmc_pathways_rank(const NmcPathways *pathways, const double *weights,
                            const double *shares, gsize n_components, GError **error);
