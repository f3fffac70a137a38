/* Random choices among samples must not depend on how a file happens to be sorted. So they are
 * made in an order of the rows that follows from their contents. */
#pragma once

#include "core/random.h"
#include "data/table.h"

guint32 *nmc_row_order(NmcTable *table);
void nmc_column_gather(NmcTable *table, gsize column, const guint32 *rows, gsize n_rows,
                       double *values);
void nmc_shuffle(guint32 *items, gsize count, NmcRandom *random);
