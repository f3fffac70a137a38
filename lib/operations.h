/* Every operation of libnmc. */
#pragma once

#include "core/operation.h"
#include "nmc-operation-list.h"

G_BEGIN_DECLS

#ifndef __GI_SCANNER__
#define NMC_DECLARE_OPERATION(name) NMC_API GType nmc_##name##_get_type(void);
NMC_FOR_EACH_OPERATION(NMC_DECLARE_OPERATION)
#endif

NMC_API GType *nmc_list_operations(guint *n_types);
NMC_API NmcOperation *nmc_operation_new(const char *name, GError **error);
NMC_API gboolean nmc_operation_set(NmcOperation *self, const char *name, const char *text,
                                   GError **error);

G_END_DECLS
