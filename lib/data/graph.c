#include "data/graph.h"

struct _NmcGraph {
    NmcValue parent;
    NmcTable *nodes;
    NmcEdge *edges;
    NmcTable *attributes;
};

static void clear(NmcGraph *self)
{
    g_object_unref(self->nodes);
    g_object_unref(self->attributes);
    g_free(self->edges);
}

NMC_DEFINE_VALUE(NmcGraph, nmc_graph, "graph", clear)

/**
 * nmc_graph_new: (skip)
 * @nodes: a row for each node, with its name as the id
 * @edges: (transfer full): one for each row of @attributes
 * @attributes: a row for each edge. It may have no columns.
 *
 * Returns: (transfer full): a graph
 */
NmcGraph *nmc_graph_new(NmcTable *nodes, NmcEdge *edges, NmcTable *attributes)
{
    g_return_val_if_fail(NMC_IS_TABLE(nodes) && nmc_table_get_ids(nodes), NULL);
    g_return_val_if_fail(NMC_IS_TABLE(attributes), NULL);
    NmcGraph *self = g_object_new(NMC_TYPE_GRAPH, NULL);
    self->nodes = g_object_ref(nodes);
    self->edges = edges;
    self->attributes = g_object_ref(attributes);
    return self;
}

/**
 * nmc_graph_get_nodes:
 * @self: a graph
 *
 * Returns: (transfer none): a row for each node, with its name as the id
 */
NmcTable *nmc_graph_get_nodes(NmcGraph *self)
{
    return self->nodes;
}

/**
 * nmc_graph_get_attributes:
 * @self: a graph
 *
 * Returns: (transfer none): a row for each edge
 */
NmcTable *nmc_graph_get_attributes(NmcGraph *self)
{
    return self->attributes;
}

/**
 * nmc_graph_get_edges:
 * @self: a graph
 * @n_edges: (out): their number
 *
 * Returns: (transfer none) (array length=n_edges): the edges
 */
const NmcEdge *nmc_graph_get_edges(NmcGraph *self, gsize *n_edges)
{
    *n_edges = nmc_table_get_n_rows(self->attributes);
    return self->edges;
}

/**
 * nmc_graph_plain_nodes:
 * @names: (transfer full): the nodes' names
 *
 * Returns: (transfer full): a table of nodes that have no attributes
 */
NmcTable *nmc_graph_plain_nodes(GStrv names)
{
    static const char *const no_columns[] = {NULL};
    g_autoptr(GBytes) no_cells = g_bytes_new(NULL, 0);
    NmcTable *nodes = nmc_table_new(no_cells, g_strv_length(names), no_columns);
    nmc_table_take_ids(nodes, "name", names);
    return nodes;
}
