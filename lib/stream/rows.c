#include "stream/rows.h"

#include <math.h>
#include <string.h>

#include "core/error.h"

gboolean nmc_rows_check(NmcTable *earlier, NmcTable *later, GError **error)
{
    if (!g_strv_equal(nmc_table_get_names(earlier), nmc_table_get_names(later)) ||
        !nmc_table_get_ids(earlier) != !nmc_table_get_ids(later))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "a table of the stream has other columns than the one before it");
    for (gsize j = 0; j < nmc_table_get_n_columns(later); j++)
        if (!nmc_table_get_levels(earlier, j) != !nmc_table_get_levels(later, j))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "%s is categorical in only some tables of the stream",
                            nmc_table_get_names(later)[j]);
    return TRUE;
}

/* Each table numbers its levels in its own way. */
static GStrv renumber(double *cells, const char *const *const *levels_of_row, gsize n_rows)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) levels = g_strv_builder_new();
    for (gsize row = 0; row < n_rows; row++) {
        if (isnan(cells[row]))
            continue;
        const char *label = levels_of_row[row][(gsize)cells[row]];
        if (!g_hash_table_contains(places, label)) {
            g_hash_table_insert(places, (gpointer)label,
                                GUINT_TO_POINTER(g_hash_table_size(places)));
            g_strv_builder_add(levels, label);
        }
        cells[row] = GPOINTER_TO_UINT(g_hash_table_lookup(places, label));
    }
    return g_strv_builder_end(levels);
}

/* @n_rows rows of @tables, from row @first of the first one on. */
NmcTable *nmc_rows_gather(const GList *tables, gsize first, gsize n_rows, GError **error)
{
    NmcTable *model = tables->data;
    double *cells;
    NmcTable *all = nmc_table_allocate(n_rows, nmc_table_get_names(model), &cells, error);
    if (!all)
        return NULL;
    GStrv ids = nmc_table_get_ids(model) ? g_new0(char *, n_rows + 1) : NULL;
    g_autofree const char *const **levels_of_row = g_new0(const char *const *, n_rows);
    for (gsize j = 0; j < nmc_table_get_n_columns(model); j++) {
        double *column = cells + j * n_rows;
        const GList *item = tables;
        for (gsize row = 0, from = first; row < n_rows; item = item->next, from = 0) {
            const gsize count = MIN(n_rows - row, nmc_table_get_n_rows(item->data) - from);
            memcpy(column + row, nmc_table_get_column(item->data, j) + from,
                   count * sizeof(double));
            const char *const *levels = nmc_table_get_levels(item->data, j);
            for (gsize i = 0; levels && i < count; i++)
                levels_of_row[row + i] = levels;
            for (gsize i = 0; ids && j == 0 && i < count; i++)
                ids[row + i] = g_strdup(nmc_table_get_ids(item->data)[from + i]);
            row += count;
        }
        if (nmc_table_get_levels(model, j))
            nmc_table_take_levels(all, j, renumber(column, levels_of_row, n_rows));
    }
    if (ids)
        nmc_table_take_ids(all, nmc_table_get_id_heading(model), ids);
    return all;
}
