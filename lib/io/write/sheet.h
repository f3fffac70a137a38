/* A table, or a graph's edges, as rows of cells for a writer. Its text is escaped once. */
#pragma once

#include "data/graph.h"

typedef char *(*NmcEscapeFunc)(const char *text);

typedef struct {
    char *name;
    const double *numbers; /* or indices into @labels; NULL for ids and edges' ends */
    GStrv labels;
    const guint32 *ends; /* every second one */
} NmcSheetColumn;

typedef struct {
    gsize n_rows;
    gsize n_keys; /* the leading columns that hold ids or ends */
    gsize n_columns;
    int digits;
    const char *infinity;
    NmcSheetColumn columns[];
} NmcSheet;

NmcSheet *nmc_sheet_new(NmcValue *value, NmcEscapeFunc escape, int digits, const char *infinity);
gboolean nmc_sheet_is_missing(const NmcSheet *sheet, gsize row, gsize column);
void nmc_sheet_append(const NmcSheet *sheet, GString *text, gsize row, gsize column,
                      const char *missing);
void nmc_sheet_free(NmcSheet *sheet);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSheet, nmc_sheet_free)
