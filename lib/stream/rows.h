/* Rows of several tables that have the same columns, as one table. */
#pragma once

#include "data/table.h"

gboolean nmc_rows_check(NmcTable *earlier, NmcTable *later, GError **error);
NmcTable *nmc_rows_gather(const GList *tables, gsize first, gsize n_rows, GError **error);
