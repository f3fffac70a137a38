#include "prepare/row-order.h"

#include <math.h>

#include "core/sort.h"
#include "prepare/names.h"

typedef struct {
    guint32 first;
    guint32 end;
} Run;

/* The cells of @rows, or of the first @n_rows if that is NULL. A category becomes its label's place
 * in alphabetical order, because its own index tells which label came first in the file. */
void nmc_column_gather(NmcTable *table, gsize column, const guint32 *rows, gsize n_rows,
                       double *values)
{
    const double *cells = nmc_table_get_column(table, column);
    for (gsize i = 0; i < n_rows; i++)
        values[i] = cells[rows ? rows[i] : i];
    const char *const *levels = nmc_table_get_levels(table, column);
    if (!levels)
        return;
    g_autofree guint32 *order = nmc_names_order(levels);
    g_autofree guint32 *places = g_new(guint32, g_strv_length((GStrv)levels) + 1);
    for (guint32 place = 0; levels[place]; place++)
        places[order[place]] = place;
    for (gsize i = 0; i < n_rows; i++)
        values[i] = isnan(values[i]) ? NAN : (double)places[(gsize)values[i]];
}

/* Sorts each of @runs by @keys, and returns the runs that are still tied. */
static GArray *refine(const GArray *runs, guint32 *order, const guint64 *keys, guint64 *scratch)
{
    GArray *tied = g_array_new(FALSE, FALSE, sizeof(Run));
    for (guint r = 0; r < runs->len; r++) {
        const Run run = g_array_index(runs, Run, r);
        nmc_sort_indices(order + run.first, run.end - run.first, keys, scratch);
        for (Run part = {run.first, run.first}; part.first < run.end; part.first = part.end) {
            while (part.end < run.end && keys[order[part.end]] == keys[order[part.first]])
                part.end++;
            if (part.end - part.first > 1)
                g_array_append_val(tied, part);
        }
    }
    return tied;
}

/* The rows, sorted by the columns in the order of their names, and then by the annotations. Rows
 * that still tie are equal, so their order cannot matter. */
guint32 *nmc_row_order(NmcTable *table)
{
    const gsize n_rows = nmc_table_get_n_rows(table);
    guint32 *order = g_new(guint32, n_rows + 1);
    for (gsize i = 0; i < n_rows; i++)
        order[i] = i;
    g_autofree double *values = g_new(double, n_rows + 1);
    g_autofree guint64 *keys = g_new(guint64, 3 * n_rows + 1);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_append_vals(runs, &(Run){0, n_rows}, 1);
    for (NmcTable *part = table; part; part = nmc_table_get_annotations(part)) {
        g_autofree guint32 *columns = nmc_names_order(nmc_table_get_names(part));
        for (gsize j = 0; j < nmc_table_get_n_columns(part) && runs->len > 0; j++) {
            nmc_column_gather(part, columns[j], NULL, n_rows, values);
            for (gsize i = 0; i < n_rows; i++)
                keys[i] = isnan(values[i]) ? G_MAXUINT64 : nmc_sort_key(values[i]);
            g_autoptr(GArray) before = g_steal_pointer(&runs);
            runs = refine(before, order, keys, keys + n_rows);
        }
    }
    return order;
}

/* Fisher and Yates. */
void nmc_shuffle(guint32 *items, gsize count, NmcRandom *random)
{
    for (gsize i = count; i > 1; i--) {
        const gsize j = (gsize)(nmc_random_uniform(random) * (double)i);
        const guint32 item = items[j];
        items[j] = items[i - 1];
        items[i - 1] = item;
    }
}
