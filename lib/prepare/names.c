#include "prepare/names.h"

#include <string.h>

#include "core/error.h"
#include "core/text.h"

static gboolean find_in(NmcTable *table, const char *name, NmcColumn *found)
{
    for (guint32 j = 0; table && j < nmc_table_get_n_columns(table); j++) {
        if (g_str_equal(nmc_table_get_names(table)[j], name)) {
            *found = (NmcColumn){table, j};
            return TRUE;
        }
    }
    return FALSE;
}

/* The name that differs only in letter case, or else the first few. */
static void append_hint(GString *hint, NmcTable *table, const char *name, const char *what)
{
    if (!table || nmc_table_get_n_columns(table) == 0)
        return;
    const char *const *names = nmc_table_get_names(table);
    for (gsize j = 0; names[j]; j++) {
        if (g_ascii_strcasecmp(names[j], name) == 0) {
            g_string_append_printf(hint, "; the %s include '%s'", what, names[j]);
            return;
        }
    }
    g_string_append_printf(hint, "; the %s are ", what);
    for (gsize j = 0; names[j]; j++)
        nmc_text_list(hint, j, names[j]);
    nmc_text_list_end(hint, nmc_table_get_n_columns(table));
}

static void set_unknown(NmcTable *table, NmcTable *annotations, const char *name,
                        const char *option, GError **error)
{
    g_autoptr(GString) hint = g_string_new(NULL);
    if (g_strcmp0(nmc_table_get_id_heading(table), name) == 0) {
        g_string_append(hint, "; it was read as the sample ids, which --id none prevents");
    } else {
        append_hint(hint, table, name, "columns");
        append_hint(hint, annotations, name, "annotations");
    }
    nmc_error_set(error, NMC_ERROR_DATA, "--%s: there is no column '%s'%s", option, name,
                  hint->str);
}

static void append_once(GArray *columns, NmcColumn column)
{
    for (guint c = 0; c < columns->len; c++) {
        const NmcColumn *earlier = &g_array_index(columns, NmcColumn, c);
        if (earlier->table == column.table && earlier->column == column.column)
            return;
    }
    g_array_append_val(columns, column);
}

/* The length of the name that @list starts with, or 0. A name may hold commas itself, so this is
 * the shortest run of pieces that is one. */
static gsize match_start(NmcTable *table, NmcTable *extra, const char *list, NmcColumn *found)
{
    for (gsize length = strcspn(list, ",");; length += 1 + strcspn(list + length + 1, ",")) {
        g_autofree char *name = g_strchomp(g_strndup(list, length));
        if (find_in(table, name, found) || find_in(extra, name, found))
            return length;
        if (!list[length])
            return 0;
    }
}

/* An NmcColumn for each different name in @list, which has commas between them and may be NULL. */
GArray *nmc_columns_find(NmcTable *table, const char *list, const char *option, NmcSearch search,
                         GError **error)
{
    NmcTable *extra = search == NMC_SEARCH_ANNOTATIONS ? nmc_table_get_annotations(table) : NULL;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(NmcColumn));
    for (const char *start = list ? list : ""; *(start += strspn(start, ", "));) {
        NmcColumn column;
        const gsize length = match_start(table, extra, start, &column);
        if (length > 0) {
            append_once(columns, column);
        } else if (search != NMC_SEARCH_LENIENT) {
            g_autofree char *name = g_strchomp(g_strndup(start, strcspn(start, ",")));
            set_unknown(table, extra, name, option, error);
            return NULL;
        }
        start += length > 0 ? length : strcspn(start, ",");
    }
    return g_steal_pointer(&columns);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer data)
{
    const char *const *names = data;
    return strcmp(names[*(const guint32 *)a], names[*(const guint32 *)b]);
}

/* The indices of @names, in the order of the names' bytes. */
guint32 *nmc_names_order(const char *const *names)
{
    const guint count = g_strv_length((GStrv)names);
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(guint32), count + 1);
    for (guint32 i = 0; i < count; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_names, (gpointer)names);
    return (guint32 *)g_array_free(order, FALSE);
}
