/* Disjoint sets of nodes. Each node has a parent, and a set's root is its own. */
#pragma once

#include <glib.h>

/* It halves the path as it goes. */
static inline guint32 nmc_forest_find_root(guint32 *parents, guint32 node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}
