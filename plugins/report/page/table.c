/* The first rows of a table or of a graph's edges. */
#include "page.h"

#define MAX_COLUMNS 12

static const char *describe_cell(Page *page, NmcTable *table, gsize column, gsize row)
{
    const char *const *levels = nmc_table_get_levels(table, column);
    const double value = nmc_table_get_column(table, column)[row];
    const char *name = nmc_table_get_names(table)[column];
    if (!levels && value == 0 && (g_str_equal(name, "p") || g_str_equal(name, "q")))
        return "<10⁻³⁰⁰";
    return levels && !isnan(value) ? words_name(page->words, levels[(gsize)value], NAME_LENGTH)
                                   : words_number(page->words, value);
}

/* "NA" if there is no such column. */
const char *page_cell(Page *page, NmcTable *table, const char *column, gsize row)
{
    const gssize j = table_column_index(table, column);
    return j < 0 ? "NA" : describe_cell(page, table, j, row);
}

/* Its id, or else its number. */
const char *page_row_name(Page *page, NmcTable *table, gsize row)
{
    const char *const *ids = nmc_table_get_ids(table);
    return ids ? words_name(page->words, ids[row], NAME_LENGTH)
               : words_printf(page->words, "%zu", row + 1);
}

/* Tables have many cells, and a format takes several times as long to escape. */
static void add_cell(Page *page, const char *tag, gboolean is_text, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append_printf(page->body, "<%s%s>%s", tag, is_text ? " class=\"text\"" : "", escaped);
}

static void add_header(Page *page, NmcGraph *graph, NmcTable *table, gsize n_columns)
{
    g_string_append(page->body, "<div class=\"sheet\"><table>\n<tr>");
    if (graph) {
        add_cell(page, "th", TRUE, "source");
        add_cell(page, "th", TRUE, "target");
    } else if (nmc_table_get_ids(table)) {
        add_cell(page, "th", TRUE,
                 words_name(page->words, nmc_table_get_id_heading(table), NAME_LENGTH));
    }
    for (gsize j = 0; j < n_columns; j++)
        add_cell(page, "th", nmc_table_get_levels(table, j) != NULL,
                 words_name(page->words, nmc_table_get_names(table)[j], NAME_LENGTH));
}

/* @part is a table or a graph. */
void page_table(Page *page, NmcValue *part, gsize max_rows)
{
    NmcGraph *graph = NMC_IS_GRAPH(part) ? NMC_GRAPH(part) : NULL;
    NmcTable *table = graph ? nmc_graph_get_attributes(graph) : NMC_TABLE(part);
    gsize n_rows = nmc_table_get_n_rows(table);
    const NmcEdge *edges = graph ? nmc_graph_get_edges(graph, &n_rows) : NULL;
    const gsize n_columns = nmc_table_get_n_columns(table);
    add_header(page, graph, table, MIN(n_columns, MAX_COLUMNS));
    for (gsize row = 0; row < MIN(n_rows, max_rows); row++) {
        g_string_append(page->body, "\n<tr>");
        if (edges) {
            NmcTable *nodes = nmc_graph_get_nodes(graph);
            add_cell(page, "td", TRUE, page_row_name(page, nodes, edges[row].source));
            add_cell(page, "td", TRUE, page_row_name(page, nodes, edges[row].target));
        } else if (nmc_table_get_ids(table)) {
            add_cell(page, "td", TRUE, page_row_name(page, table, row));
        }
        for (gsize j = 0; j < MIN(n_columns, MAX_COLUMNS); j++)
            add_cell(page, "td", nmc_table_get_levels(table, j) != NULL,
                     describe_cell(page, table, j, row));
    }
    g_string_append(page->body, "\n</table></div>\n");
    if (n_rows > max_rows || n_columns > MAX_COLUMNS)
        page_add(page, "<p class=\"aside\">The first %zu of %s%s.</p>\n", MIN(n_rows, max_rows),
                 words_count(page->words, n_rows, "row"),
                 n_columns > MAX_COLUMNS
                     ? words_printf(page->words, ", and %d of %s", MAX_COLUMNS,
                                    words_count(page->words, n_columns, "column"))
                     : "");
}
