#include "operations.h"

#define GET_TYPE(name) nmc_##name##_get_type(),

/**
 * nmc_list_operations:
 * @n_types: (out): their number
 *
 * Returns: (transfer full) (array length=n_types): the library's subclasses of [class@Operation]
 */
GType *nmc_list_operations(guint *n_types)
{
    const GType types[] = {NMC_FOR_EACH_OPERATION(GET_TYPE)};
    *n_types = G_N_ELEMENTS(types);
    return g_memdup2(types, sizeof types);
}
