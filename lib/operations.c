#include "operations.h"

/**
 * nmc_list_operations:
 * @n_types: (out): their number
 *
 * Returns: (transfer full) (array length=n_types): the library's subclasses of [class@Operation]
 */
GType *nmc_list_operations(guint *n_types)
{
    const GType types[] = {
        nmc_read_get_type(),       nmc_parse_get_type(),         nmc_test_src_get_type(),
        nmc_discretize_get_type(), nmc_build_qmatrix_get_type(), nmc_pairs_get_type(),
        nmc_solve_get_type(),      nmc_relevance_get_type(),     nmc_format_get_type(),
        nmc_write_get_type(),
    };
    *n_types = G_N_ELEMENTS(types);
    return g_memdup2(types, sizeof types);
}
