#pragma once

#include "table.h"

G_BEGIN_DECLS

/**
 * NmcEdge:
 * @source: the index of one end
 * @target: the index of the other
 */
typedef struct {
    guint32 source;
    guint32 target;
} NmcEdge;

/**
 * NmcGraph:
 *
 * Undirected edges between named nodes, with a table of attributes for each.
 */
#define NMC_TYPE_GRAPH (nmc_graph_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcGraph, nmc_graph, NMC, GRAPH, NmcValue)

NMC_API NmcGraph *nmc_graph_new(NmcTable *nodes, NmcEdge *edges, NmcTable *attributes);
NMC_API NmcTable *nmc_graph_get_nodes(NmcGraph *self);
NMC_API NmcTable *nmc_graph_get_attributes(NmcGraph *self);
NMC_API const NmcEdge *nmc_graph_get_edges(NmcGraph *self, gsize *n_edges);
NMC_API NmcTable *nmc_graph_plain_nodes(GStrv names);

G_END_DECLS
