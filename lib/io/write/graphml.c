/* Writes GraphML. A node's id is its name, which it also has as an attribute for the tools that
 * show ids to no one. */
#include "io/write/sheet.h"
#include "io/write/writers.h"

/* XML 1.0 cannot hold most control characters at all, and turns the rest into spaces inside an
 * attribute unless they are escaped. */
static char *escape(const char *text)
{
    GString *xml = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c == '\t' || c == '\n' || c == '\r' || c == '&' || c == '<' || c == '>' || c == '"')
            g_string_append_printf(xml, "&#%u;", c);
        else if (c < ' ' || c == 0xfffe || c == 0xffff)
            g_string_append_printf(xml, "\\x%02x", c);
        else
            g_string_append_unichar(xml, c);
    }
    return g_string_free(xml, FALSE);
}

static gboolean is_edges(const NmcSheet *sheet)
{
    return sheet->n_keys == 2;
}

static gsize first_attribute(const NmcSheet *sheet)
{
    return is_edges(sheet) ? 2 : 0;
}

static void declare_keys(GString *text, const NmcSheet *sheet)
{
    const char *kind = is_edges(sheet) ? "edge" : "node";
    for (gsize j = first_attribute(sheet); j < sheet->n_columns; j++)
        g_string_append_printf(
            text, "  <key id=\"%c%zu\" for=\"%s\" attr.name=\"%s\" attr.type=\"%s\"/>\n", *kind, j,
            kind, sheet->columns[j].name, sheet->columns[j].labels ? "string" : "double");
}

static void append_element(GString *text, gsize row, gconstpointer data)
{
    const NmcSheet *sheet = data;
    g_string_append(text, is_edges(sheet) ? "    <edge source=\"" : "    <node id=\"");
    nmc_sheet_append(sheet, text, row, 0, NULL);
    if (is_edges(sheet))
        nmc_sheet_append(sheet, g_string_append(text, "\" target=\""), row, 1, NULL);
    g_string_append(text, "\">");
    for (gsize j = first_attribute(sheet); j < sheet->n_columns; j++) {
        if (nmc_sheet_is_missing(sheet, row, j))
            continue;
        g_string_append_printf(text, "<data key=\"%c%zu\">", is_edges(sheet) ? 'e' : 'n', j);
        nmc_sheet_append(sheet, text, row, j, NULL);
        g_string_append(text, "</data>");
    }
    g_string_append(text, is_edges(sheet) ? "</edge>\n" : "</node>\n");
}

void nmc_write_graphml(NmcOutput *output, NmcGraph *graph)
{
    g_autoptr(NmcSheet) nodes =
        nmc_sheet_new(NMC_VALUE(nmc_graph_get_nodes(graph)), escape, output->digits, "INF");
    g_autoptr(NmcSheet) edges = nmc_sheet_new(NMC_VALUE(graph), escape, output->digits, "INF");
    g_string_append(output->text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                  "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    declare_keys(output->text, nodes);
    declare_keys(output->text, edges);
    g_string_append(output->text, "  <graph edgedefault=\"undirected\">\n");
    nmc_output_rows(output, nodes->n_rows, nodes->n_columns, append_element, nodes);
    nmc_output_rows(output, edges->n_rows, edges->n_columns, append_element, edges);
    g_string_append(output->text, "  </graph>\n</graphml>\n");
}
