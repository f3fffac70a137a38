/* Columns that a user names in an option. */
#pragma once

#include "data/table.h"

typedef struct {
    NmcTable *table; /* the one that was searched, or its annotations */
    guint32 column;
} NmcColumn;

typedef enum {
    NMC_SEARCH_COLUMNS,
    NMC_SEARCH_ANNOTATIONS, /* as well */
    NMC_SEARCH_LENIENT,     /* the columns, passing over a name that is not among them */
} NmcSearch;

GArray *nmc_columns_find(NmcTable *table, const char *list, const char *option, NmcSearch search,
                         GError **error);
guint32 *nmc_names_order(const char *const *names);
