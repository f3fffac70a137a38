/* Writes Graphviz's DOT. Each column is an attribute, and a node's id is its name. */
#include "core/text.h"
#include "io/write/sheet.h"
#include "io/write/writers.h"

/* DOT's only escape is \", so a backslash that ends a name would swallow its quote. Doubled, it
 * is safe, and a label shows it as one; the same keeps \N and \n in a name from being expanded. */
static char *escape(const char *text)
{
    g_autofree char *printable = nmc_text_printable(text);
    GString *quoted = g_string_new(printable);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_string_free(quoted, FALSE);
}

static void append_statement(GString *text, gsize row, gconstpointer data)
{
    const NmcSheet *sheet = data;
    for (gsize k = 0; k < sheet->n_keys; k++) {
        nmc_sheet_append(sheet, g_string_append(text, k == 0 ? "  \"" : " -- \""), row, k, NULL);
        g_string_append_c(text, '"');
    }
    const char *before = " [\"";
    for (gsize j = sheet->n_keys; j < sheet->n_columns; j++) {
        if (nmc_sheet_is_missing(sheet, row, j))
            continue;
        /* Graphviz would take nmc's shape of a transform for the shape of a node. */
        const char *name = sheet->columns[j].name;
        g_string_append(g_string_append(text, before),
                        g_str_equal(name, "shape") ? "transform_shape" : name);
        nmc_sheet_append(sheet, g_string_append(text, "\"=\""), row, j, NULL);
        before = "\", \"";
    }
    g_string_append(text, *before == '"' ? "\"];\n" : ";\n");
}

void nmc_write_dot(NmcOutput *output, NmcGraph *graph)
{
    g_autoptr(NmcSheet) nodes =
        nmc_sheet_new(NMC_VALUE(nmc_graph_get_nodes(graph)), escape, output->digits, "inf");
    g_autoptr(NmcSheet) edges = nmc_sheet_new(NMC_VALUE(graph), escape, output->digits, "inf");
    g_string_append(output->text, "graph nmc {\n");
    nmc_output_rows(output, nodes->n_rows, nodes->n_columns, append_statement, nodes);
    nmc_output_rows(output, edges->n_rows, edges->n_columns, append_statement, edges);
    g_string_append(output->text, "}\n");
}
