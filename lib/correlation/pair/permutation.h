/* Permutation p-values of edges. */
#pragma once

#include "correlation/pair/pair.h"

gboolean nmc_permutation_test(const NmcBasis *basis, const NmcEdge *edges, gsize n_edges,
                              gsize n_permutations, guint64 seed, double *p, NmcJob *job,
                              GError **error);
