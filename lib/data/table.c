#include "data/table.h"

#include "core/memory.h"

struct _NmcTable {
    NmcValue parent;
    GBytes *bytes;
    const double *cells;
    gsize n_rows;
    gsize n_columns;
    GStrv names;
    GStrv *levels;
    char *id_heading;
    GStrv ids;
    NmcTable *annotations;
};

static void clear(NmcTable *self)
{
    for (gsize j = 0; j < self->n_columns; j++)
        g_strfreev(self->levels[j]);
    g_free(self->levels);
    g_strfreev(self->names);
    g_strfreev(self->ids);
    g_free(self->id_heading);
    g_clear_object(&self->annotations);
    g_bytes_unref(self->bytes);
}

NMC_DEFINE_VALUE(NmcTable, nmc_table, "table", clear)

/**
 * nmc_table_new:
 * @cells: doubles, column after column. They are not copied, and must not change.
 * @n_rows: the number of rows
 * @names: (array zero-terminated=1): the columns' names: UTF-8, and all different
 *
 * Returns: (transfer full): a table of numeric columns without ids
 */
NmcTable *nmc_table_new(GBytes *cells, gsize n_rows, const char *const *names)
{
    const gsize n_columns = g_strv_length((GStrv)names);
    g_return_val_if_fail(g_bytes_get_size(cells) == n_rows * n_columns * sizeof(double), NULL);
    NmcTable *self = g_object_new(NMC_TYPE_TABLE, NULL);
    self->bytes = g_bytes_ref(cells);
    self->cells = g_bytes_get_data(cells, NULL);
    self->n_rows = n_rows;
    self->n_columns = n_columns;
    self->names = g_strdupv((GStrv)names);
    self->levels = g_new0(GStrv, n_columns);
    return self;
}

/**
 * nmc_table_allocate: (skip)
 * @n_rows: the number of rows
 * @names: the columns' names: UTF-8, and all different
 * @cells: (out): the doubles, column after column, to fill before the table is shared
 * @error: return location for an error
 *
 * Returns: (transfer full): a table, or %NULL if it does not fit in memory
 */
NmcTable *nmc_table_allocate(gsize n_rows, const char *const *names, double **cells, GError **error)
{
    const gsize row_size = g_strv_length((GStrv)names) * sizeof(double);
    *cells = nmc_memory_try(n_rows, row_size, "a table", error);
    if (!*cells)
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(*cells, n_rows * row_size);
    return nmc_table_new(bytes, n_rows, names);
}

/**
 * nmc_table_take_ids:
 * @self: a table that is not shared yet
 * @heading: the name of the id column
 * @ids: (transfer full): one for each row
 */
void nmc_table_take_ids(NmcTable *self, const char *heading, GStrv ids)
{
    g_return_if_fail(NMC_IS_TABLE(self) && !self->ids && g_strv_length(ids) == self->n_rows);
    self->id_heading = g_strdup(heading);
    self->ids = ids;
}

/**
 * nmc_table_take_levels:
 * @self: a table that is not shared yet
 * @column: the column to make categorical. Each of its cells is NaN or an index into @levels.
 * @levels: (transfer full): the labels
 */
void nmc_table_take_levels(NmcTable *self, gsize column, GStrv levels)
{
    g_return_if_fail(NMC_IS_TABLE(self) && column < self->n_columns && !self->levels[column]);
    self->levels[column] = levels;
}

/**
 * nmc_table_take_annotations:
 * @self: a table that is not shared yet
 * @annotations: (transfer full): columns that describe its rows, and are not variables
 */
void nmc_table_take_annotations(NmcTable *self, NmcTable *annotations)
{
    g_return_if_fail(!self->annotations && annotations->n_rows == self->n_rows);
    self->annotations = annotations;
}

/**
 * nmc_table_get_annotations:
 * @self: a table
 *
 * Returns: (transfer none) (nullable): columns that describe its rows, such as a batch
 */
NmcTable *nmc_table_get_annotations(NmcTable *self)
{
    return self->annotations;
}

/**
 * nmc_table_generate_names:
 * @prefix: what each name starts with
 * @count: how many are wanted
 *
 * Returns: (transfer full): @prefix followed by 1 to @count
 */
GStrv nmc_table_generate_names(const char *prefix, gsize count)
{
    GStrv names = g_new0(char *, count + 1);
    for (gsize i = 0; i < count; i++)
        names[i] = g_strdup_printf("%s%zu", prefix, i + 1);
    return names;
}

/**
 * nmc_table_get_n_rows:
 * @self: a table
 *
 * Returns: the number of rows
 */
gsize nmc_table_get_n_rows(NmcTable *self)
{
    return self->n_rows;
}

/**
 * nmc_table_get_n_columns:
 * @self: a table
 *
 * Returns: the number of columns, not counting the ids
 */
gsize nmc_table_get_n_columns(NmcTable *self)
{
    return self->n_columns;
}

/**
 * nmc_table_get_names:
 * @self: a table
 *
 * Returns: (transfer none) (array zero-terminated=1): the columns' names
 */
const char *const *nmc_table_get_names(NmcTable *self)
{
    return (const char *const *)self->names;
}

/**
 * nmc_table_get_id_heading:
 * @self: a table
 *
 * Returns: (nullable): the name of the id column, if there are ids
 */
const char *nmc_table_get_id_heading(NmcTable *self)
{
    return self->id_heading;
}

/**
 * nmc_table_get_ids:
 * @self: a table
 *
 * Returns: (transfer none) (nullable) (array zero-terminated=1): the rows' ids
 */
const char *const *nmc_table_get_ids(NmcTable *self)
{
    return (const char *const *)self->ids;
}

/**
 * nmc_table_get_levels:
 * @self: a table
 * @column: a column's index
 *
 * Returns: (transfer none) (nullable) (array zero-terminated=1): its labels, if it is categorical
 */
const char *const *nmc_table_get_levels(NmcTable *self, gsize column)
{
    g_return_val_if_fail(column < self->n_columns, NULL);
    return (const char *const *)self->levels[column];
}

/**
 * nmc_table_get_column: (skip)
 * @self: a table
 * @column: a column's index
 *
 * Returns: its cells, one for each row
 */
const double *nmc_table_get_column(NmcTable *self, gsize column)
{
    g_return_val_if_fail(column < self->n_columns, NULL);
    return self->cells + column * self->n_rows;
}

/**
 * nmc_table_find_column: (skip)
 * @self: a table
 * @name: a column's name
 *
 * Returns: (nullable): its cells, or %NULL if there is no such column
 */
const double *nmc_table_find_column(NmcTable *self, const char *name)
{
    for (gsize j = 0; j < self->n_columns; j++)
        if (g_str_equal(self->names[j], name))
            return nmc_table_get_column(self, j);
    return NULL;
}
