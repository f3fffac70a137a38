#include "api/values.h"

#include <math.h>

#include "io/read/transpose.h"
#include "io/write/summary.h"
#include "operations.h"

static gboolean check_labels(const char *const *labels, const char *what, gboolean unique,
                             GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; labels[i]; i++) {
        if (!g_utf8_validate(labels[i], -1, NULL))
            return nmc_fail(error, NMC_ERROR_DATA, "%s %zu is not UTF-8", what, i + 1);
        if (unique && !g_hash_table_add(seen, (gpointer)labels[i]))
            return nmc_fail(error, NMC_ERROR_DATA, "the %s '%s' occurs twice", what, labels[i]);
    }
    return TRUE;
}

static gboolean check_count(const char *const *labels, const char *what, gsize wanted,
                            GError **error)
{
    const gsize count = g_strv_length((GStrv)labels);
    return count == wanted || nmc_fail(error, NMC_ERROR_USAGE,
                                       "the table needs %zu %s, and got %zu", wanted, what, count);
}

static NmcTable *copy_rows(const double *rows, gsize n_rows, const char *const *names,
                           GError **error)
{
    const gsize n_columns = g_strv_length((GStrv)names);
    double *cells;
    g_autoptr(NmcTable) table = nmc_table_allocate(n_rows, names, &cells, error);
    const NmcTransposition work = {cells, n_rows, rows, n_columns, n_rows, n_columns};
    /* One thread: a pool would outlive the call, and a child of fork() cannot use it. */
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, G_TYPE_NONE, NULL);
    return table && nmc_transpose(work, job, error) ? g_steal_pointer(&table) : NULL;
}

/**
 * nmc_table_new_from_memory:
 * @cells: @n_rows × @n_columns doubles, with NaN for a missing one. They must stay as they are
 *   until @release is called, or without one for as long as the table or any result of it lives.
 * @n_rows: the number of samples
 * @n_columns: the number of variables
 * @order: how the cells lie
 * @names: (array zero-terminated=1) (nullable): a different name for each variable, then %NULL.
 *   By default they are v1, v2 and so on.
 * @release: (scope async) (closure user_data) (nullable): called once, also after a failure
 * @user_data: for @release
 * @error: return location for an error
 *
 * Returns: (transfer full): a table of the caller's numbers, or %NULL
 */
NmcTable *nmc_table_new_from_memory(gconstpointer cells, gsize n_rows, gsize n_columns,
                                    NmcOrder order, const char *const *names,
                                    NmcReleaseFunc release, gpointer user_data, GError **error)
{
    g_return_val_if_fail(cells || n_rows == 0 || n_columns == 0, NULL);
    const gboolean fits = n_rows <= G_MAXINT && n_columns <= G_MAXINT &&
                          (double)n_rows * (double)n_columns < (double)G_MAXSSIZE / sizeof(double);
    g_autoptr(GBytes) bytes = g_bytes_new_with_free_func(
        cells, fits ? n_rows * n_columns * sizeof(double) : 0, release, user_data);
    if (!fits || n_rows == 0 || n_columns == 0) {
        nmc_error_set(error, fits ? NMC_ERROR_DATA : NMC_ERROR_LIMIT,
                      "a table of %zu rows and %zu columns is %s", n_rows, n_columns,
                      fits ? "empty" : "too large");
        return NULL;
    }
    if (names && (!check_count(names, "names", n_columns, error) ||
                  !check_labels(names, "variable name", TRUE, error)))
        return NULL;
    g_auto(GStrv) generated = names ? NULL : nmc_table_generate_names("v", n_columns);
    names = names ? names : (const char *const *)generated;
    return order == NMC_ORDER_COLUMNS ? nmc_table_new(bytes, n_rows, names)
                                      : copy_rows(cells, n_rows, names, error);
}

/**
 * nmc_table_set_ids:
 * @self: a new table without ids
 * @ids: (array zero-terminated=1): one for each row, then %NULL
 * @error: return location for an error
 *
 * Names the samples. Two tables that both have ids are joined on them, never by position.
 *
 * Returns: whether the ids fit the table
 */
gboolean nmc_table_set_ids(NmcTable *self, const char *const *ids, GError **error)
{
    g_return_val_if_fail(NMC_IS_TABLE(self) && ids && !nmc_table_get_ids(self), FALSE);
    if (!check_count(ids, "ids", nmc_table_get_n_rows(self), error) ||
        !check_labels(ids, "id", FALSE, error))
        return FALSE;
    nmc_table_take_ids(self, "sample", g_strdupv((GStrv)ids));
    return TRUE;
}

/**
 * nmc_table_set_levels:
 * @self: a new table
 * @column: a numeric column's index. Each of its cells is NaN or an index into @levels.
 * @levels: (array zero-terminated=1): different labels, then %NULL
 * @error: return location for an error
 *
 * Makes a column categorical.
 *
 * Returns: whether the levels fit the column
 */
gboolean nmc_table_set_levels(NmcTable *self, gsize column, const char *const *levels,
                              GError **error)
{
    g_return_val_if_fail(NMC_IS_TABLE(self) && levels && column < nmc_table_get_n_columns(self),
                         FALSE);
    g_return_val_if_fail(!nmc_table_get_levels(self, column), FALSE);
    const double *cells = nmc_table_get_column(self, column);
    const guint n_levels = g_strv_length((GStrv)levels);
    for (gsize row = 0; row < nmc_table_get_n_rows(self); row++)
        if (!isnan(cells[row]) &&
            !(cells[row] >= 0 && cells[row] < n_levels && cells[row] == floor(cells[row])))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "row %zu of %s is not an index into its %u levels", row + 1,
                            nmc_table_get_names(self)[column], n_levels);
    if (!check_labels(levels, "level", TRUE, error))
        return FALSE;
    nmc_table_take_levels(self, column, g_strdupv((GStrv)levels));
    return TRUE;
}

/**
 * nmc_table_get_cells:
 * @self: a table
 *
 * Returns: (transfer none) (nullable): the address of its doubles, column after column
 */
gconstpointer nmc_table_get_cells(NmcTable *self)
{
    g_return_val_if_fail(NMC_IS_TABLE(self), NULL);
    return nmc_table_get_n_columns(self) > 0 ? nmc_table_get_column(self, 0) : NULL;
}

/**
 * nmc_graph_get_ends:
 * @self: a graph
 *
 * For bindings that view memory in place. C has [method@Graph.get_edges].
 *
 * Returns: (transfer none) (nullable): the address of two 32-bit node indices for each edge
 */
gconstpointer nmc_graph_get_ends(NmcGraph *self)
{
    g_return_val_if_fail(NMC_IS_GRAPH(self), NULL);
    gsize n_edges;
    return nmc_graph_get_edges(self, &n_edges);
}

/**
 * nmc_value_read:
 * @type: what the file holds: [class@Table], [class@Graph], [class@Sets] or [class@Model]
 * @path: (type filename): a file in any format that the commands read
 * @cancellable: (nullable): stops the reading
 * @error: return location for an error
 *
 * Reads with the default options. A [class@Method] that is given the file's name takes the others.
 *
 * Returns: (transfer full): a value of that type, or %NULL
 */
NmcValue *nmc_value_read(GType type, const char *path, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(
        path && nmc_port_accepts(&nmc_operation_type_get_info(nmc_read_get_type())->output, type),
        NULL);
    g_autoptr(NmcOperation) reader = g_object_new(nmc_read_get_type(), "location", path, NULL);
    NmcValue *value = NULL;
    nmc_operation_want(reader, type);
    nmc_operation_run(reader, NULL, 0, &value, cancellable, error);
    return value;
}

/**
 * nmc_value_write:
 * @self: a result, table, graph or model
 * @path: (type filename): a file whose extension names the format, or without one a result folder
 * @cancellable: (nullable): stops the writing
 * @error: return location for an error
 *
 * Writes as `nmcwrite` does: whole or not at all.
 *
 * Returns: whether it succeeded
 */
gboolean nmc_value_write(NmcValue *self, const char *path, GCancellable *cancellable,
                         GError **error)
{
    g_return_val_if_fail(NMC_IS_VALUE(self) && path, FALSE);
    g_autoptr(NmcOperation) writer = g_object_new(nmc_write_get_type(), "location", path, NULL);
    return nmc_operation_run(writer, &self, 1, NULL, cancellable, error);
}

/**
 * nmc_value_summarize:
 * @self: a value
 *
 * Returns: (transfer full): its provenance, as the text of a summary.json
 */
char *nmc_value_summarize(NmcValue *self)
{
    g_return_val_if_fail(NMC_IS_VALUE(self), NULL);
    g_autoptr(GPtrArray) no_files = g_ptr_array_new();
    return nmc_summary_format(self, no_files);
}
