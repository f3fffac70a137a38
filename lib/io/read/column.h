/* Decides whether a variable that was read from text holds numbers or categories. */
#pragma once

#include "io/read/cell.h"
#include "io/read/readers.h"

/* A cell that is out of place. */
typedef struct {
    const NmcLabel *label;
    gsize variable;
    gsize sample;
    gboolean fills_sample; /* the sample has only labels */
} NmcStray;

gssize nmc_column_settle(double *cells, gsize count, const NmcLabel *labels, gboolean categorical,
                         GStrv *levels);
gboolean nmc_columns_settle(NmcTable *table, NmcCellReader *reader, const NmcReadOptions *options,
                            GPtrArray *remarks, NmcStray *stray, GError **error);
