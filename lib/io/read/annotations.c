#include "io/read/annotations.h"

#include <math.h>

#include "io/read/column.h"
#include "io/read/names.h"

/* Each of @rows is a GStrv: a name, and from @first_field on a field for each sample, of which
 * empty ones may be left off the end. @missing lists more words for a missing cell. */
gboolean nmc_annotations_attach(NmcTable *table, const GPtrArray *rows, gsize first_field,
                                const char *missing, GError **error)
{
    if (rows->len == 0)
        return TRUE;
    g_autoptr(GPtrArray) unheard = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) names = g_new0(char *, rows->len + 1);
    for (guint k = 0; k < rows->len; k++)
        names[k] = g_strdup(((GStrv)rows->pdata[k])[0]);
    nmc_names_make_unique(names, unheard);
    const gsize n = nmc_table_get_n_rows(table);
    double *cells;
    g_autoptr(NmcTable) annotations =
        nmc_table_allocate(n, (const char *const *)names, &cells, error);
    if (!annotations)
        return FALSE;
    g_autoptr(NmcCellReader) reader = nmc_cell_reader_new('.', 0, missing);
    for (guint k = 0; k < rows->len; k++) {
        GStrv fields = rows->pdata[k];
        const gsize n_fields = g_strv_length(fields);
        for (gsize i = 0; i < n; i++)
            cells[k * n + i] =
                first_field + i < n_fields ? nmc_cell_read(reader, fields[first_field + i]) : NAN;
    }
    const NmcReadOptions options = {.lenient = TRUE};
    if (!nmc_columns_settle(annotations, reader, &options, unheard, NULL, error))
        return FALSE;
    nmc_table_take_annotations(table, g_steal_pointer(&annotations));
    return TRUE;
}
