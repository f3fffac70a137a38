/* A scan in shards, for schedulers. Each shard is the screen's first pass over some of the tiles.
 * The merge adds them up and goes on as a whole scan would, so its result is that of a whole scan.
 */
#pragma once

#include "correlation/scan/screen.h"
#include "data/result.h"

#define NMC_SHARD_FILE "shard.nmc"

/* What nmcshard asks of the scans of a basis. */
typedef struct {
    NmcPortion portion; /* to screen, if there is nothing to merge */
    NmcSieve *merged;   /* every shard's first pass */
} NmcSharding;

const NmcSharding *nmc_sharding_of(const NmcBasis *basis);
NmcResult *nmc_shard_pack(const NmcBasis *basis, NmcPortion portion, const NmcSieve *sieve,
                          NmcJob *job);

static inline gboolean nmc_is_shard(const NmcBasis *basis)
{
    return nmc_sharding_of(basis) && !nmc_sharding_of(basis)->merged;
}
