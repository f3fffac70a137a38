/* Builds the orthonormal functions of a variable's cells from the cells' counts. */
#pragma once

#include "data/basis.h"

#define NMC_MAX_SMOOTH_DIM 32

typedef enum {
    NMC_LOOKUP_LEVELS, /* every function of the cells */
    NMC_LOOKUP_SMOOTH, /* the mid-rank, and cosines of it */
    NMC_LOOKUP_TEST,   /* nmc_test_functions, on cells that may be empty */
} NmcLookupKind;

/* Shares lookups between variables with the same counts. Safe on several threads. */
typedef struct NmcLookupCache NmcLookupCache;

NmcLookupCache *nmc_lookup_cache_new(GPtrArray *storage, gsize smooth_dim);
void nmc_lookup_cache_free(NmcLookupCache *cache);
const NmcLookup *nmc_lookup_cache_get(NmcLookupCache *cache, NmcLookupKind kind,
                                      const guint32 *counts, gsize n_cells);

gsize nmc_lookup_smooth_dim(gsize n_samples);
gsize nmc_lookup_scratch(gsize n_cells, gsize dim);
void nmc_lookup_orthonormalise(NmcLookup *out, const NmcLookup *raw, gsize dim, double tolerance,
                               double *scratch);
void nmc_lookup_evaluate(const NmcLookup *lookup, const double *coefficients, double *values);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcLookupCache, nmc_lookup_cache_free)
