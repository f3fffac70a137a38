/* GCT 1.2 and 1.3: a version, the sizes, a header, in 1.3 rows that describe the samples, and a row
 * for each variable that starts with its id and the fields that describe it. */
#include "core/error.h"
#include "core/memory.h"
#include "io/read/annotations.h"
#include "io/read/grid.h"

#define MISSING_ANNOTATION "-666"

typedef struct {
    guint64 n_rows;
    guint64 n_columns;
    guint64 n_row_fields;
    guint64 n_column_fields;
} Sizes;

static gboolean read_sizes(NmcSource *source, NmcGridForm *form, Sizes *sizes, GError **error)
{
    const gboolean annotated = nmc_source_has_magic(source, "#1.3");
    form->name = annotated ? "a GCT 1.3 file" : "a GCT 1.2 file";
    g_auto(GStrv) version = NULL;
    g_auto(GStrv) fields = NULL;
    if (!nmc_records_read_line(source, form->separator, &form->last_line, &version, error) ||
        !nmc_records_read_line(source, form->separator, &form->last_line, &fields, error))
        return FALSE;
    /* Some programs put spaces between the sizes. */
    g_autofree char *joined = fields ? g_strjoinv(" ", fields) : g_strdup("");
    g_auto(GStrv) words = g_regex_split_simple("\\s+", joined, 0, 0);
    *sizes = (Sizes){.n_row_fields = 1};
    guint64 *const places[] = {&sizes->n_rows, &sizes->n_columns, &sizes->n_row_fields,
                               &sizes->n_column_fields};
    gboolean valid = g_strv_length(words) == (annotated ? 4 : 2);
    for (gsize i = 0; valid && words[i]; i++)
        valid = g_ascii_string_to_unsigned(words[i], 10, 0, G_MAXINT64, places[i], NULL);
    if (!valid)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "line %zu of %s must be its %s sizes, as whole numbers, and not '%.100s'",
                        form->last_line, form->name, annotated ? "four" : "two", joined);
    return nmc_memory_check(8 * (double)sizes->n_rows * (double)sizes->n_columns,
                            "a table of the sizes that the file claims", error);
}

static gboolean read_heading(NmcSource *source, NmcGridForm *form, const Sizes *sizes,
                             GPtrArray *annotations, GError **error)
{
    if (!nmc_records_read_line(source, form->separator, &form->last_line, &form->header, error))
        return FALSE;
    form->header_line = form->last_line;
    form->n_descriptors = sizes->n_row_fields;
    const guint64 width = 1 + sizes->n_row_fields + sizes->n_columns;
    const guint n_fields = form->header ? g_strv_length(form->header) : 0;
    if (n_fields != width)
        return nmc_fail(
            error, NMC_ERROR_DATA,
            "line %zu has %u fields, but the sizes above it call for %" G_GUINT64_FORMAT,
            form->last_line, n_fields, width);
    for (guint64 k = 0; k < sizes->n_column_fields; k++) {
        GStrv fields;
        if (!nmc_records_read_line(source, form->separator, &form->last_line, &fields, error))
            return FALSE;
        if (!fields)
            return nmc_fail(error, NMC_ERROR_DATA, "the file is cut short in its annotations");
        g_ptr_array_add(annotations, fields);
        if (g_strv_length(fields) > width)
            return nmc_fail(error, NMC_ERROR_DATA, "line %zu has more fields than the header",
                            form->last_line);
    }
    return TRUE;
}

static NmcTable *read_table(NmcSource *source, NmcGridForm *form, const NmcReadOptions *options,
                            GPtrArray *remarks, GError **error)
{
    Sizes sizes;
    g_autoptr(GPtrArray) annotations = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (!read_sizes(source, form, &sizes, error) ||
        !read_heading(source, form, &sizes, annotations, error))
        return NULL;
    g_autoptr(NmcGrid) grid = nmc_grid_read(source, form, options, remarks, error);
    if (!grid)
        return NULL;
    if (grid->store.n_rows != sizes.n_rows || sizes.n_rows == 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the table has %zu rows, and the sizes at the top say %" G_GUINT64_FORMAT,
                      grid->store.n_rows, sizes.n_rows);
        return NULL;
    }
    g_autoptr(NmcTable) table = nmc_grid_to_table(grid, options, remarks, error);
    if (table && grid->in_rows && grid->key <= form->n_descriptors &&
        !nmc_annotations_attach(table, annotations, 1 + form->n_descriptors, MISSING_ANNOTATION,
                                error))
        return NULL;
    return g_steal_pointer(&table);
}

NmcTable *nmc_read_gct(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                       GError **error)
{
    NmcLayout layout;
    if (!nmc_records_sniff(source, options->separator, &layout, error))
        return NULL;
    NmcGridForm form = {.separator = layout.separator};
    NmcTable *table = read_table(source, &form, options, remarks, error);
    g_strfreev(form.header);
    return table;
}
