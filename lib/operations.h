/* Every operation of libnmc. */
#pragma once

#include "core/operation.h"
#include "operation-list.h"

G_BEGIN_DECLS

#define NMC_DECLARE_OPERATION(name) NMC_API GType nmc_##name##_get_type(void);
NMC_FOR_EACH_OPERATION(NMC_DECLARE_OPERATION)

NMC_API GType *nmc_list_operations(guint *n_types);

G_END_DECLS
