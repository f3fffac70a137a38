#include "network.h"

/* @graph may be NULL, which gives no nodes. */
Network network_new(NmcGraph *graph)
{
    static const char *const measures[] = {"partial", "correlation", "mc", "weight"};
    if (!graph)
        return (Network){0};
    NmcTable *attributes = nmc_graph_get_attributes(graph);
    Network network = {
        .graph = graph,
        .nodes = nmc_graph_get_nodes(graph),
        .n_nodes = nmc_table_get_n_rows(nmc_graph_get_nodes(graph)),
        .nonlinear = {.limit = MAX_BEST},
        .mc = nmc_table_find_column(attributes, "mc"),
        .n = nmc_table_find_column(attributes, "n"),
        .q = nmc_table_find_column(attributes, "q"),
    };
    network.correlation = nmc_table_find_column(attributes, "correlation");
    network.correlation = network.correlation ? network.correlation : network.mc;
    network.spearman = network.mc ? nmc_table_find_column(attributes, "spearman") : NULL;
    for (gsize i = 0; !network.values && i < G_N_ELEMENTS(measures); i++) {
        network.values = nmc_table_find_column(attributes, measures[i]);
        network.measure = network.values ? measures[i] : "";
    }
    network.edges = nmc_graph_get_edges(graph, &network.n_edges);
    network.degrees = g_new0(guint32, network.n_nodes);
    for (gsize e = 0; e < network.n_edges; e++) {
        network.n_linked += network.degrees[network.edges[e].source]++ == 0;
        network.n_linked += network.degrees[network.edges[e].target]++ == 0;
        network.n_ranked += network.spearman && !isnan(network.spearman[e]);
        if (network_is_nonlinear(&network, e)) {
            network.n_nonlinear++;
            best_offer(&network.nonlinear, e, network_excess(&network, e));
        }
    }
    return network;
}

void network_clear(Network *network)
{
    g_free(network->degrees);
}

const char *network_name(Page *page, const Network *network, gsize node)
{
    return page_row_name(page, network->nodes, node);
}

/* "A and B", with the names shortened to @max_length between them. */
const char *network_pair(Page *page, const Network *network, gsize edge, glong max_length)
{
    const char *source = network_name(page, network, network->edges[edge].source);
    const char *target = network_name(page, network, network->edges[edge].target);
    source = words_name(page->words, source,
                        MAX(max_length / 2, max_length - g_utf8_strlen(target, -1)));
    target = words_name(page->words, target, max_length - g_utf8_strlen(source, -1));
    return words_printf(page->words, "%s and %s", source, target);
}

gboolean network_has_shape(const Network *network, gsize node, const char *shape)
{
    const char *const *shapes = table_levels(network->nodes, "shape");
    const double code = table_number(network->nodes, "shape", node);
    return shapes && !isnan(code) && g_str_equal(shapes[(gsize)code], shape);
}

/* The name of network->values in a sentence. */
const char *network_measure(const Network *network)
{
    return g_str_equal(network->measure, "partial") ? "partial correlation" : network->measure;
}
