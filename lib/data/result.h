#pragma once

#include "../core/value.h"

G_BEGIN_DECLS

/**
 * NmcResult:
 *
 * What an analysis gives: parts, each named as its file in a result folder is. The first part is
 * the main one. Single figures, such as the objective's value, are facts of the provenance.
 */
#define NMC_TYPE_RESULT (nmc_result_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcResult, nmc_result, NMC, RESULT, NmcValue)

NMC_API NmcResult *nmc_result_new(void);
NMC_API void nmc_result_add(NmcResult *self, const char *file_name, NmcValue *part);
NMC_API gsize nmc_result_get_n_parts(NmcResult *self);
NMC_API const char *nmc_result_get_file_name(NmcResult *self, gsize index);
NMC_API NmcValue *nmc_result_get_part(NmcResult *self, gsize index);
NMC_API NmcValue *nmc_result_find(NmcResult *self, const char *name);

G_END_DECLS
