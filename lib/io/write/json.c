/* Writes a table as an array of objects, and a graph as two. json-glib quotes the strings; a tree
 * of its nodes would take many times the table's memory. */
#include <json-glib/json-glib.h>

#include "io/write/sheet.h"
#include "io/write/writers.h"

char *nmc_json_quote(const char *text)
{
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text);
    return json_to_string(node, FALSE);
}

static void append_object(GString *text, gsize row, gconstpointer data)
{
    const NmcSheet *sheet = data;
    g_string_append(text, row > 0 ? ",\n  {" : "\n  {");
    for (gsize j = 0; j < sheet->n_columns; j++) {
        g_string_append(text, j > 0 ? ", " : "");
        g_string_append(g_string_append(text, sheet->columns[j].name), ": ");
        nmc_sheet_append(sheet, text, row, j, "null");
    }
    g_string_append_c(text, '}');
}

static void write_array(NmcOutput *output, NmcValue *value)
{
    /* JSON has no infinity, but parsers read a number this large as one. */
    g_autoptr(NmcSheet) sheet = nmc_sheet_new(value, nmc_json_quote, output->digits, "1e999");
    g_string_append_c(output->text, '[');
    nmc_output_rows(output, sheet->n_rows, sheet->n_columns, append_object, sheet);
    g_string_append(output->text, "\n]");
}

void nmc_write_json(NmcOutput *output, NmcValue *value)
{
    if (NMC_IS_GRAPH(value)) {
        g_string_append(output->text, "{\"nodes\": ");
        write_array(output, NMC_VALUE(nmc_graph_get_nodes(NMC_GRAPH(value))));
        g_string_append(output->text, ", \"edges\": ");
    }
    write_array(output, value);
    g_string_append(output->text, NMC_IS_GRAPH(value) ? "}\n" : "\n");
}
