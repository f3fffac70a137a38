/* Everything about one pair of variables, in double precision. */
#pragma once

#include "core/job.h"
#include "data/basis.h"
#include "data/graph.h"

/* A pair and its figures. Its ends are indices into the basis, the smaller first. */
typedef struct {
    NmcEdge ends;
    double log_p;
    double p;
    double q;
    double n;
    double mc;
    double spearman;
    double correlation;
} NmcPair;

/* Working space for one thread. */
typedef struct NmcPairWork NmcPairWork;

/* Working space for each of a job's threads, made when it is first used. */
typedef struct NmcPairPool NmcPairPool;

NmcPairPool *nmc_pair_pool_new(const NmcBasis *basis, const NmcJob *job);
NmcPairWork *nmc_pair_pool_get(NmcPairPool *pool, guint thread);
void nmc_pair_pool_free(NmcPairPool *pool);
gsize nmc_pair_batch_size(const NmcBasis *basis);

double nmc_pair_test(NmcPairWork *work, NmcEdge ends);
double nmc_pair_test_codes(NmcPairWork *work, NmcEdge ends, const NmcCode *source,
                           const NmcCode *target);
void nmc_pair_describe(NmcPairWork *work, NmcPair *pair);
void nmc_pair_block(NmcPairWork *work, NmcEdge ends, double *block, double *transposed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcPairPool, nmc_pair_pool_free)
