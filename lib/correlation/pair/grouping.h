/* A variable's samples, listed cell by cell. Sums over its cells then need no scattered updates,
 * and its largest cell need not be visited. */
#pragma once

#include "data/basis.h"

#define NMC_GROUPING_MAX_SAMPLES 65536

/* The lists of the few variables that were used last, for one thread. */
typedef struct NmcGroupings NmcGroupings;

NmcGroupings *nmc_groupings_new(const NmcBasis *basis);
void nmc_groupings_free(NmcGroupings *self);
void nmc_groupings_sum(NmcGroupings *self, gsize variable, const NmcCoding *other,
                       gboolean centred_on_present, double *sums);
