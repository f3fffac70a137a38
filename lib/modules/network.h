/* A weighted network over columns of samples, as the search for modules takes it. The NMC network
 * and the linear one are both put in this form, so that their modules are found in the same way. */
#pragma once

#include "data/graph.h"

typedef struct {
    NmcEdge ends;
    double weight; /* the size of the correlation */
    double p;
} NmcTie;

/* Nodes are sorted by name, so that no result depends on the order of a table's columns. */
typedef struct {
    gsize n_samples;
    gsize n_nodes;
    guint32 *places;        /* of each node, in the table that it came from */
    const double **columns; /* of each node; NULL if it has no numbers */
    GArray *ties;           /* of NmcTie */
    GPtrArray *storage;     /* columns that no table owns */
} NmcNetwork;

NmcNetwork *nmc_network_new(NmcTable *table);
NmcNetwork *nmc_network_from_graph(NmcGraph *graph, NmcTable *transformed, GError **error);
void nmc_network_standardise(const NmcNetwork *network, gsize node, double *values);
GArray *nmc_network_firm_ties(const NmcNetwork *network);
void nmc_network_free(NmcNetwork *network);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcNetwork, nmc_network_free)
