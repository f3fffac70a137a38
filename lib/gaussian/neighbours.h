/* An array of links, listed by node. */
#pragma once

#include "correlation/pair/edges.h"

typedef struct {
    gsize *first;    /* of each node's entries, and the end */
    guint32 *others; /* the other end */
    guint32 *links;  /* the index in the array; they rise within a node */
} NmcNeighbours;

NmcNeighbours *nmc_neighbours_new(const GArray *links, gsize n_nodes);
void nmc_neighbours_free(NmcNeighbours *self);
gconstpointer nmc_links_find(const GArray *records, NmcEdge ends);
void nmc_links_merge(GArray *links);
void nmc_links_sort_by_size(GArray *links);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcNeighbours, nmc_neighbours_free)
