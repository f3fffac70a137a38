/* Edges between a basis's variables: from a user's graph, and back to one. */
#pragma once

#include "core/job.h"
#include "data/basis.h"
#include "data/graph.h"

/* Ends are indices into the basis, the smaller first. */
typedef struct {
    NmcEdge ends;
    double value;
} NmcLink;

/* An attribute that is a double at @offset in records that start with an NmcEdge. */
typedef struct {
    const char *name;
    gsize offset;
} NmcEdgeColumn;

#define NMC_EDGE_COLUMN(Record, member)                                                            \
    {                                                                                              \
#member, offsetof(Record, member)                                                          \
    }

GArray *nmc_edges_match_names(NmcGraph *graph, const char *const *variables, gboolean weighted,
                              NmcJob *job, GError **error);
GArray *nmc_edges_match(NmcGraph *graph, const NmcBasis *basis, gboolean weighted, NmcJob *job,
                        GError **error);
NmcEdge *nmc_edges_of_result(NmcGraph *graph, const NmcBasis *basis, gsize *n_edges,
                             GError **error);
GArray *nmc_edges_complete(const NmcBasis *basis);
void nmc_edges_sort(GArray *records, guint64 (*key)(gconstpointer));
guint64 nmc_edges_key_by_ends(gconstpointer record);
guint64 nmc_edges_key_by_value(gconstpointer link);
NmcGraph *nmc_edges_to_graph(GArray *records, const NmcEdgeColumn *columns, gsize n_columns,
                             const NmcBasis *basis, NmcTable *nodes, GError **error);
