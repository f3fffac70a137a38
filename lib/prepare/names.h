/* Columns that a user names in an option. */
#pragma once

#include "data/table.h"

typedef struct {
    NmcTable *table; /* the one that was searched, or its annotations */
    guint32 column;
} NmcColumn;

GArray *nmc_columns_find(NmcTable *table, const char *list, const char *option,
                         gboolean annotations, GError **error);
guint32 *nmc_names_order(const char *const *names);
