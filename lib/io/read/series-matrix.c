/* A GEO series matrix: lines that start with ! describe the series and its samples, and two of them
 * enclose a table with a row for each probe. */
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/annotations.h"
#include "io/read/grid.h"

#define OPENING "!series_matrix_table_begin"
#define CLOSING "!series_matrix_table_end"
#define SAMPLE "!Sample_"
#define HEAD_BYTES 4096

typedef struct {
    GPtrArray *rows;      /* of GStrv, as nmc_annotations_attach() takes them */
    GHashTable *features; /* the row of each characteristic */
    gsize width;
} Annotations;

/* Each field is `name: value`, and samples need not list the same names in the same order. */
static gboolean add_characteristics(Annotations *annotations, GStrv fields, GError **error)
{
    for (gsize f = 1; f < annotations->width && fields[f]; f++) {
        char *colon = strchr(fields[f], ':');
        if (!*fields[f])
            continue;
        g_autofree char *name = colon ? g_strchomp(g_strndup(fields[f], colon - fields[f]))
                                      : g_strdup(fields[0] + strlen(SAMPLE));
        GStrv row = g_hash_table_lookup(annotations->features, name);
        if (!row) {
            if (!nmc_memory_check(64 * (double)annotations->width, "the annotations", error))
                return FALSE;
            row = g_new0(char *, annotations->width + 1);
            for (gsize i = 0; i < annotations->width; i++)
                row[i] = g_strdup(i == 0 ? name : "");
            g_hash_table_insert(annotations->features, row[0], row);
            g_ptr_array_add(annotations->rows, row);
        }
        g_free(row[f]);
        row[f] = g_strstrip(g_strdup(colon ? colon + 1 : fields[f]));
    }
    return TRUE;
}

static gboolean add_line(Annotations *annotations, GStrv fields, GError **error)
{
    static const char *const useful[] = {
        "title",       "source_name_ch1", "source_name_ch2", "organism_ch1",
        "platform_id", "submission_date", "description",     NULL};
    if (!g_str_has_prefix(fields[0], SAMPLE))
        return TRUE;
    annotations->width = annotations->width > 0 ? annotations->width : g_strv_length(fields);
    const char *name = fields[0] + strlen(SAMPLE);
    if (g_str_has_prefix(name, "characteristics"))
        return add_characteristics(annotations, fields, error);
    if (g_strv_contains(useful, name) && g_strv_length(fields) <= annotations->width) {
        GStrv row = g_strdupv(fields);
        memmove(row[0], row[0] + strlen(SAMPLE), strlen(name) + 1);
        g_ptr_array_add(annotations->rows, row);
    }
    return TRUE;
}

static gboolean read_heading(NmcSource *source, NmcGridForm *form, Annotations *annotations,
                             GError **error)
{
    for (gboolean opened = FALSE; !opened;) {
        g_auto(GStrv) fields = NULL;
        g_autoptr(GError) failure = NULL;
        if (!nmc_records_read_line(source, form->separator, &form->last_line, &fields, &failure)) {
            /* GEO does not escape the quotation marks in submitters' prose. */
            if (g_error_matches(failure, NMC_ERROR, NMC_ERROR_DATA))
                continue;
            g_propagate_error(error, g_steal_pointer(&failure));
            return FALSE;
        }
        if (!fields)
            return nmc_fail(error, NMC_ERROR_DATA, "the file is cut short: it has no " OPENING);
        opened = g_str_equal(fields[0], OPENING);
        if (!add_line(annotations, fields, error))
            return FALSE;
    }
    if (!nmc_records_read_line(source, form->separator, &form->last_line, &form->header, error))
        return FALSE;
    form->header_line = form->last_line;
    return form->header || nmc_fail(error, NMC_ERROR_DATA, "the file is cut short after " OPENING);
}

static NmcTable *read_table(NmcSource *source, NmcGridForm *form, Annotations *annotations,
                            const NmcReadOptions *options, GPtrArray *remarks, GError **error)
{
    if (!read_heading(source, form, annotations, error))
        return NULL;
    g_autoptr(NmcGrid) grid = nmc_grid_read(source, form, options, remarks, error);
    if (grid && grid->store.n_rows == 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "this GEO series matrix has an empty table, as those of sequencing do; its "
                      "measurements are in the supplementary files of the series");
        return NULL;
    }
    g_autoptr(NmcTable) table = grid ? nmc_grid_to_table(grid, options, remarks, error) : NULL;
    if (table && grid->in_rows && nmc_table_get_n_rows(table) + 1 == annotations->width &&
        !nmc_annotations_attach(table, annotations->rows, 1, NULL, error))
        return NULL;
    return g_steal_pointer(&table);
}

NmcTable *nmc_read_series_matrix(NmcSource *source, const NmcReadOptions *options,
                                 GPtrArray *remarks, GError **error)
{
    gsize length;
    const char *head = nmc_source_peek(source, HEAD_BYTES, &length, error);
    if (!head)
        return NULL;
    /* A spreadsheet may have saved it with another separator. */
    const char *mark = strpbrk(head, "\t,;");
    NmcGridForm form = {.name = "a GEO series matrix", .closing = CLOSING};
    form.separator = options->separator ? options->separator : mark ? *mark : '\t';
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    Annotations annotations = {rows, features, 0};
    NmcTable *table = read_table(source, &form, &annotations, options, remarks, error);
    g_strfreev(form.header);
    return table;
}
