#include "io/write/sheet.h"

#include <math.h>

#include "io/number.h"

static GStrv escape_all(const char *const *texts, NmcEscapeFunc escape)
{
    if (!texts)
        return NULL;
    GStrv escaped = g_new0(char *, g_strv_length((GStrv)texts) + 1);
    for (gsize i = 0; texts[i]; i++)
        escaped[i] = escape(texts[i]);
    return escaped;
}

/* @value is a table or a graph. @infinity is how the format spells it. */
NmcSheet *nmc_sheet_new(NmcValue *value, NmcEscapeFunc escape, int digits, const char *infinity)
{
    NmcGraph *graph = NMC_IS_GRAPH(value) ? NMC_GRAPH(value) : NULL;
    NmcTable *table = graph ? nmc_graph_get_attributes(graph) : NMC_TABLE(value);
    const char *const *ids = nmc_table_get_ids(graph ? nmc_graph_get_nodes(graph) : table);
    const gsize n_keys = graph ? 2 : ids != NULL;
    const gsize n_columns = n_keys + nmc_table_get_n_columns(table);
    NmcSheet *sheet = g_malloc0(sizeof *sheet + n_columns * sizeof(NmcSheetColumn));
    *sheet = (NmcSheet){nmc_table_get_n_rows(table), n_keys, n_columns, digits, infinity};

    gsize n_edges = 0;
    const NmcEdge *edges = graph ? nmc_graph_get_edges(graph, &n_edges) : NULL;
    for (gsize k = 0; k < n_keys; k++) {
        const char *name = !graph ? nmc_table_get_id_heading(table) : k == 0 ? "source" : "target";
        sheet->columns[k] = (NmcSheetColumn){escape(name), NULL, escape_all(ids, escape),
                                             n_edges > 0 ? (const guint32 *)edges + k : NULL};
    }
    for (gsize j = 0; n_keys + j < n_columns; j++)
        sheet->columns[n_keys + j] =
            (NmcSheetColumn){escape(nmc_table_get_names(table)[j]), nmc_table_get_column(table, j),
                             escape_all(nmc_table_get_levels(table, j), escape), NULL};
    return sheet;
}

gboolean nmc_sheet_is_missing(const NmcSheet *sheet, gsize row, gsize column)
{
    return column >= sheet->n_keys && isnan(sheet->columns[column].numbers[row]);
}

void nmc_sheet_append(const NmcSheet *sheet, GString *text, gsize row, gsize column,
                      const char *missing)
{
    const NmcSheetColumn *source = &sheet->columns[column];
    if (column < sheet->n_keys) {
        g_string_append(text, source->labels[source->ends ? source->ends[2 * row] : row]);
        return;
    }
    const double value = source->numbers[row];
    if (isnan(value))
        g_string_append(text, missing);
    else if (source->labels)
        g_string_append(text, source->labels[(gsize)value]);
    else if (isinf(value))
        g_string_append_printf(text, "%s%s", value < 0 ? "-" : "", sheet->infinity);
    else
        nmc_number_append(text, value, sheet->digits);
}

void nmc_sheet_free(NmcSheet *sheet)
{
    for (gsize j = 0; j < sheet->n_columns; j++) {
        g_free(sheet->columns[j].name);
        g_strfreev(sheet->columns[j].labels);
    }
    g_free(sheet);
}
