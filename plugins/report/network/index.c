/* What the page's script searches: hidden lines of text with tabs between their fields.
 *
 *   nodes: name, group, degree, and if it is drawn x, y and radius
 *   edges: the lines of its two nodes, its value, and 1 if it is nonlinear
 *
 * Drawn nodes and edges come first. The others follow while there is room. */
#include "sketch.h"

#define MAX_NODE_BYTES 3500000
#define MAX_EDGE_BYTES 2500000

static void add_field(GString *html, double value, int decimals)
{
    words_append(g_string_append_c(html, '\t'), value, decimals);
}

static void add_node(Page *page, const Network *network, const char *group_column, gsize node)
{
    const gboolean grouped = !isnan(table_number(network->nodes, group_column, node));
    g_autofree char *name = g_markup_escape_text(network_name(page, network, node), -1);
    g_autofree char *group =
        grouped ? g_markup_escape_text(page_cell(page, network->nodes, group_column, node), -1)
                : NULL;
    g_string_append_c(g_string_append(page->body, name), '\t');
    g_string_append(page->body, group ? group : "");
    add_field(page->body, network->degrees[node], 0);
}

static void add_edge(GString *html, const Network *network, const guint32 *lines, gsize edge)
{
    const NmcEdge ends = network->edges[edge];
    if (lines[ends.source] == NOT_DRAWN || lines[ends.target] == NOT_DRAWN)
        return;
    words_append(html, lines[ends.source], 0);
    add_field(html, lines[ends.target], 0);
    add_field(html, network->values ? network->values[edge] : 1, 3);
    g_string_append(html, network_is_nonlinear(network, edge) ? "\t1\n" : "\n");
}

void sketch_write_index(Page *page, const Sketch *sketch, const Network *network,
                        const char *group_column)
{
    GString *html = page->body;
    g_autofree guint32 *lines = g_memdup2(sketch->places, network->n_nodes * sizeof(guint32));
    page_add(page, "<div hidden id=\"nodes\" data-count=\"%zu\" data-height=\"%d\">",
             network->n_nodes, (int)sketch->height);
    const gsize nodes_end = html->len + MAX_NODE_BYTES;
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        add_node(page, network, group_column, sketch->nodes[i]);
        add_field(html, sketch->points[i].x, 1);
        add_field(html, sketch->points[i].y, 1);
        add_field(html, sketch->points[i].radius, 1);
        g_string_append_c(html, '\n');
    }
    for (gsize node = 0, n = sketch->n_nodes; node < network->n_nodes && html->len < nodes_end;
         node++) {
        if (lines[node] != NOT_DRAWN)
            continue;
        lines[node] = n++;
        add_node(page, network, group_column, node);
        g_string_append_c(html, '\n');
    }

    page_add(page, "</div>\n<div hidden id=\"edges\" data-measure=\"%s\">", network->measure);
    const gsize edges_end = html->len + MAX_EDGE_BYTES;
    for (guint l = 0; l < sketch->links->len; l++)
        add_edge(html, network, lines, g_array_index(sketch->links, Link, l).edge);
    for (guint l = 0; l < sketch->listed->len && html->len < edges_end; l++)
        add_edge(html, network, lines, g_array_index(sketch->listed, gsize, l));
    g_string_append(html, "</div>\n");
}
