/* Values from the caller's memory and from files, and back. */
#pragma once

#include <gio/gio.h>

#include "../data/graph.h"

G_BEGIN_DECLS

/**
 * NmcOrder:
 * @NMC_ORDER_COLUMNS: column after column, as in R, Fortran and pandas. The cells are not copied.
 * @NMC_ORDER_ROWS: row after row, as in a C array `cells[n_rows][n_columns]`. The cells are copied
 *   once, into columns.
 *
 * How a table's cells lie in memory.
 */
typedef enum {
    NMC_ORDER_COLUMNS,
    NMC_ORDER_ROWS,
} NmcOrder;

/**
 * NmcReleaseFunc:
 * @user_data: (closure): what was given with the function
 *
 * Says that nmc has done with the caller's memory. It may be called on any thread.
 */
typedef void (*NmcReleaseFunc)(gpointer user_data);

NMC_API NmcTable *nmc_table_new_from_memory(gconstpointer cells, gsize n_rows, gsize n_columns,
                                            NmcOrder order, const char *const *names,
                                            NmcReleaseFunc release, gpointer user_data,
                                            GError **error);
NMC_API gboolean nmc_table_set_ids(NmcTable *self, const char *const *ids, GError **error);
NMC_API gboolean nmc_table_set_levels(NmcTable *self, gsize column, const char *const *levels,
                                      GError **error);
NMC_API gconstpointer nmc_table_get_cells(NmcTable *self);
NMC_API gconstpointer nmc_graph_get_ends(NmcGraph *self);

NMC_API NmcValue *nmc_value_read(GType type, const char *path, GCancellable *cancellable,
                                 GError **error);
NMC_API gboolean nmc_value_write(NmcValue *self, const char *path, GCancellable *cancellable,
                                 GError **error);
NMC_API char *nmc_value_summarize(NmcValue *self);

G_END_DECLS
