/* Every operation of libnmc. */
#pragma once

#include "core/operation.h"

G_BEGIN_DECLS

NMC_API GType nmc_read_get_type(void);
NMC_API GType nmc_parse_get_type(void);
NMC_API GType nmc_test_src_get_type(void);
NMC_API GType nmc_discretize_get_type(void);
NMC_API GType nmc_build_qmatrix_get_type(void);
NMC_API GType nmc_pairs_get_type(void);
NMC_API GType nmc_solve_get_type(void);
NMC_API GType nmc_relevance_get_type(void);
NMC_API GType nmc_format_get_type(void);
NMC_API GType nmc_write_get_type(void);

NMC_API GType *nmc_list_operations(guint *n_types);

G_END_DECLS
