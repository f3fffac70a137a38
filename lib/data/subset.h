/* Parts of tables, and the join of two on their sample ids. */
#pragma once

#include "core/job.h"
#include "data/table.h"

NMC_API NmcTable *nmc_table_subset(NmcTable *table, const GArray *rows, const GArray *columns,
                                   GError **error);
void nmc_table_name_samples(NmcTable *table, NmcTable *source);
NMC_API gboolean nmc_table_join(NmcTable *const tables[2], const char *const labels[2],
                                GArray *rows[2], NmcJob *job, GError **error);
