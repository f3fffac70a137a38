/* Shards and ranks exchange indices of variables, which only mean the same if their bases do. */
#pragma once

#include "core/job.h"
#include "data/basis.h"

char *nmc_fingerprint_of(const NmcBasis *basis);
gboolean nmc_fingerprint_agree(const NmcBasis *basis, gconstpointer more, gsize size, NmcJob *job,
                               GError **error);
