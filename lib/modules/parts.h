/* What the steps that make or extend a result of modules share. */
#pragma once

#include "data/result.h"
#include "data/table.h"

/* A table that grows row by row. Each row starts with the name of a module. */
typedef struct {
    const char *const *names;
    GPtrArray *ids;
    GArray *cells;
} NmcRows;

NmcRows nmc_rows_new(const char *const *names);
void nmc_rows_add(NmcRows *rows, const char *module, const double *cells);
NmcTable *nmc_rows_to_table(const NmcRows *rows, GError **error);
void nmc_rows_clear(NmcRows *rows);

GStrv nmc_parts_truth_levels(void);
NmcTable *nmc_parts_find_table(NmcValue *value, const char *name);
NmcResult *nmc_parts_copy(NmcValue *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcRows, nmc_rows_clear)
