/* The sender's memory may have been damaged, so the receiver checks what it relies on. Where that
 * fails, or the stream ends, the error is G_IO_ERROR_INVALID_DATA. */
#include "io/read/wire.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

#include "core/memory.h"
#include "io/read/names.h"
#include "io/read/readers.h"

#define STEP_BYTES ((gsize)4 << 20)

static gboolean put(GOutputStream *stream, gconstpointer bytes, gsize size)
{
    return size == 0 || g_output_stream_write_all(stream, bytes, size, NULL, NULL, NULL);
}

/* NULL is sent as an empty list. */
gboolean nmc_wire_put_strings(GOutputStream *stream, const char *const *strings)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint64 sizes[2] = {0, 0};
    for (; strings && strings[sizes[0]]; sizes[0]++)
        g_string_append_c(g_string_append(text, strings[sizes[0]]), '\0');
    sizes[1] = text->len;
    return put(stream, sizes, sizeof sizes) && put(stream, text->str, text->len);
}

/* Gives back the pages that have been sent, so that the two processes hold one table between them.
 */
static gboolean put_cells(GOutputStream *stream, NmcTable *table)
{
    const gsize size =
        nmc_table_get_n_rows(table) * nmc_table_get_n_columns(table) * sizeof(double);
    char *cells = (char *)nmc_table_get_column(table, 0);
    for (gsize done = 0, step; done < size; done += step) {
        step = MIN(size - done, STEP_BYTES - (guintptr)(cells + done) % STEP_BYTES);
        if (!put(stream, cells + done, step))
            return FALSE;
        if (step == STEP_BYTES)
            madvise(cells + done, step, MADV_DONTNEED);
    }
    return TRUE;
}

static gboolean put_columns(GOutputStream *stream, NmcTable *table)
{
    gboolean sent = nmc_wire_put_strings(stream, table ? nmc_table_get_names(table) : NULL);
    return sent && (!table || put_cells(stream, table));
}

/* The table has ids and numeric columns; its annotations may be categorical. It is used up. */
gboolean nmc_wire_put_table(GOutputStream *stream, NmcTable *table)
{
    NmcTable *annotations = nmc_table_get_annotations(table);
    gboolean sent = nmc_wire_put_strings(stream, nmc_table_get_ids(table)) &&
                    put_columns(stream, table) && put_columns(stream, annotations);
    for (gsize j = 0; sent && annotations && j < nmc_table_get_n_columns(annotations); j++)
        sent = nmc_wire_put_strings(stream, nmc_table_get_levels(annotations, j));
    return sent;
}

static gboolean require(gboolean sound, GError **error)
{
    if (!sound)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                            "the reader's answer is unsound");
    return sound;
}

static gboolean get(GInputStream *stream, gpointer bytes, gsize size, GCancellable *cancellable,
                    GError **error)
{
    gsize n_read;
    return g_input_stream_read_all(stream, bytes, size, &n_read, cancellable, error) &&
           require(n_read == size, error);
}

GStrv nmc_wire_get_strings(GInputStream *stream, GCancellable *cancellable, GError **error)
{
    guint64 sizes[2];
    if (!get(stream, sizes, sizeof sizes, cancellable, error) ||
        !require(sizes[0] <= MIN(sizes[1], NMC_MAX_SAMPLES), error) ||
        !nmc_memory_check(3 * (double)sizes[1] + (double)sizes[0] * NMC_BYTES_FOR_A_NAME,
                          "the names", error))
        return NULL;
    g_autofree char *text = g_malloc0(sizes[1] + 1);
    if (!get(stream, text, sizes[1], cancellable, error))
        return NULL;
    g_auto(GStrv) strings = g_new0(char *, sizes[0] + 1);
    for (gsize i = 0, at = 0; i < sizes[0]; at += strlen(text + at) + 1) {
        if (!require(at < sizes[1], error))
            return NULL;
        strings[i++] = g_utf8_make_valid(text + at, -1);
    }
    return g_steal_pointer(&strings);
}

static NmcTable *get_columns(GInputStream *stream, gsize n_rows, GCancellable *cancellable,
                             GError **error)
{
    g_auto(GStrv) names = nmc_wire_get_strings(stream, cancellable, error);
    double *cells;
    g_autoptr(NmcTable) table =
        names ? nmc_table_allocate(n_rows, (const char *const *)names, &cells, error) : NULL;
    return table && get(stream, cells, n_rows * g_strv_length(names) * sizeof(double), cancellable,
                        error)
               ? g_steal_pointer(&table)
               : NULL;
}

static gboolean get_levels(GInputStream *stream, NmcTable *table, gsize column,
                           GCancellable *cancellable, GError **error)
{
    g_auto(GStrv) levels = nmc_wire_get_strings(stream, cancellable, error);
    if (!levels || !levels[0])
        return levels != NULL;
    const double n_levels = g_strv_length(levels);
    const double *cells = nmc_table_get_column(table, column);
    for (gsize i = 0; i < nmc_table_get_n_rows(table); i++)
        if (!require(isnan(cells[i]) || (cells[i] >= 0 && cells[i] < n_levels), error))
            return FALSE;
    nmc_table_take_levels(table, column, g_steal_pointer(&levels));
    return TRUE;
}

NmcTable *nmc_wire_get_table(GInputStream *stream, GCancellable *cancellable, GError **error)
{
    g_auto(GStrv) ids = nmc_wire_get_strings(stream, cancellable, error);
    const gsize n_rows = ids ? g_strv_length(ids) : 0;
    g_autoptr(NmcTable) table = ids ? get_columns(stream, n_rows, cancellable, error) : NULL;
    g_autoptr(NmcTable) annotations =
        table ? get_columns(stream, n_rows, cancellable, error) : NULL;
    if (!annotations || !require(n_rows > 0 && nmc_table_get_n_columns(table) > 0, error))
        return NULL;
    for (gsize j = 0; j < nmc_table_get_n_columns(annotations); j++)
        if (!get_levels(stream, annotations, j, cancellable, error))
            return NULL;
    nmc_table_take_ids(table, "sample", g_steal_pointer(&ids));
    if (nmc_table_get_n_columns(annotations) > 0)
        nmc_table_take_annotations(table, g_steal_pointer(&annotations));
    return g_steal_pointer(&table);
}
