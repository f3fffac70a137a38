#pragma once

#include "../core/value.h"

G_BEGIN_DECLS

/**
 * NmcTable:
 *
 * Named columns of doubles, with NaN for a missing cell. A categorical column holds indices into
 * its levels. Rows may have ids.
 */
#define NMC_TYPE_TABLE (nmc_table_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcTable, nmc_table, NMC, TABLE, NmcValue)

NMC_API NmcTable *nmc_table_new(GBytes *cells, gsize n_rows, const char *const *names);
NMC_API NmcTable *nmc_table_allocate(gsize n_rows, const char *const *names, double **cells,
                                     GError **error);
NMC_API void nmc_table_take_ids(NmcTable *self, const char *heading, GStrv ids);
NMC_API void nmc_table_take_levels(NmcTable *self, gsize column, GStrv levels);
NMC_API void nmc_table_take_annotations(NmcTable *self, NmcTable *annotations);
NMC_API GStrv nmc_table_generate_names(const char *prefix, gsize count);

NMC_API gsize nmc_table_get_n_rows(NmcTable *self);
NMC_API gsize nmc_table_get_n_columns(NmcTable *self);
NMC_API const char *const *nmc_table_get_names(NmcTable *self);
NMC_API const char *nmc_table_get_id_heading(NmcTable *self);
NMC_API const char *const *nmc_table_get_ids(NmcTable *self);
NMC_API const char *const *nmc_table_get_levels(NmcTable *self, gsize column);
NMC_API NmcTable *nmc_table_get_annotations(NmcTable *self);
NMC_API const double *nmc_table_get_column(NmcTable *self, gsize column);
NMC_API const double *nmc_table_find_column(NmcTable *self, const char *name);

G_END_DECLS
