/* The Matrix Market exchange format, as a table or as a graph. */
#pragma once

#include "io/read/readers.h"

#define NMC_MATRIX_MARKET_MAGIC "%%MatrixMarket"

typedef struct {
    gboolean sparse;
    gboolean pattern; /* entries have no value, and are 1 */
    int mirror;       /* the factor for the entries across the diagonal, if those are left out */
    guint64 n_rows;
    guint64 n_columns;
    guint64 n_entries;
    gsize line; /* the last of the heading */
} NmcMarketHeading;

/* @row and @column count from 0, and are in range. */
typedef gboolean (*NmcEntryFunc)(gsize row, gsize column, double value, gpointer data,
                                 GError **error);

gboolean nmc_market_read_heading(NmcSource *source, NmcMarketHeading *heading, GError **error);
gboolean nmc_market_read_entries(NmcSource *source, const NmcMarketHeading *heading,
                                 NmcEntryFunc func, gpointer data, GError **error);
NmcGraph *nmc_read_market_graph(NmcSource *source, GError **error);
NmcTable *nmc_read_market_table(NmcSource *source, const NmcReadOptions *options,
                                GPtrArray *remarks, GError **error);
char *nmc_market_find_in_folder(const char *folder, GError **error);
