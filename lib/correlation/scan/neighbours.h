/* Keeps a large, strong group of variables from using up a network's edges. */
#pragma once

#include "data/graph.h"

/* How many of the strongest pairs to look through for each variable's @neighbours. */
static inline gsize nmc_neighbours_depth(gsize neighbours, gsize n_variables)
{
    return MAX(100000, 10 * neighbours * n_variables);
}

/* For edges that are offered strongest first: whether @ends is among the first @neighbours of
 * either end. @seen starts as a zero for each variable. 0 @neighbours admits all. */
static inline gboolean nmc_neighbours_admit(guint32 *seen, NmcEdge ends, gsize neighbours)
{
    const guint32 at_source = seen[ends.source]++;
    const guint32 at_target = seen[ends.target]++;
    return neighbours == 0 || MIN(at_source, at_target) < neighbours;
}
