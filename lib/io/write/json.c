/* Writes a table as an array of objects, and a graph as two. json-glib quotes the strings; a tree
 * of its nodes would take many times the table's memory. */
#include "io/write/sheet.h"
#include "io/write/writers.h"

/* json-glib leaves out one of the control characters that JSON must have escaped. */
char *nmc_json_format(JsonNode *node, gboolean indented)
{
    g_autofree char *plain = json_to_string(node, indented);
    GString *text = g_string_new(plain);
    g_string_replace(text, "\x1f", "\\u001f", 0);
    return g_string_free(text, FALSE);
}

char *nmc_json_quote(const char *text)
{
    g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text);
    return nmc_json_format(node, FALSE);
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
    /* A variable may have the name of the id column, and an object cannot hold a key twice. */
    for (gsize j = 1; sheet->n_keys == 1 && j < sheet->n_columns; j++) {
        char *heading = sheet->columns[0].name;
        if (g_str_equal(heading, sheet->columns[j].name)) {
            sheet->columns[0].name = g_strconcat("\"_", heading + 1, NULL);
            g_free(heading);
            j = 0;
        }
    }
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
