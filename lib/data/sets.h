#pragma once

#include "../core/value.h"

G_BEGIN_DECLS

/**
 * NmcSets:
 *
 * Named sets of variable names, such as the pathways of a GMT file.
 */
#define NMC_TYPE_SETS (nmc_sets_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcSets, nmc_sets, NMC, SETS, NmcValue)

NMC_API NmcSets *nmc_sets_new(void);
NMC_API void nmc_sets_add(NmcSets *self, const char *name, const char *const *members);
NMC_API gsize nmc_sets_get_count(NmcSets *self);
NMC_API const char *nmc_sets_get_name(NmcSets *self, gsize index);
NMC_API const char *const *nmc_sets_get_members(NmcSets *self, gsize index);
NMC_API GPtrArray *nmc_sets_match(NmcSets *self, const char *const *names, GError **error);

G_END_DECLS
