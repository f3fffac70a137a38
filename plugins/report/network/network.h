/* A result's graph, as the sections read it. */
#pragma once

#include "../page/best.h"
#include "../page/page.h"

/* An edge whose q is above this is not called nonlinear. */
#define NETWORK_MAX_Q 0.05

/* Columns that the graph does not have are NULL. */
typedef struct {
    NmcGraph *graph;
    NmcTable *nodes;
    gsize n_nodes;
    gsize n_edges;
    gsize n_linked; /* nodes with an edge */
    gsize n_ranked; /* edges with a Spearman's correlation */
    gsize n_nonlinear;
    Best nonlinear; /* the clearest of them */
    const NmcEdge *edges;
    guint32 *degrees;
    const char *measure; /* the name of the column that says how strong an edge is */
    const double *values;
    const double *correlation; /* of its transforms: the column of that name, or else mc */
    const double *mc;
    const double *spearman;
    const double *n;
    const double *q;
} Network;

Network network_new(NmcGraph *graph);
void network_clear(Network *network);
const char *network_name(Page *page, const Network *network, gsize node);
const char *network_pair(Page *page, const Network *network, gsize edge, glong max_length);
gboolean network_has_shape(const Network *network, gsize node, const char *shape);
const char *network_measure(const Network *network);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Network, network_clear)

static inline double network_strength(const Network *network, gsize edge)
{
    return !network->values ? 1 : isnan(network->values[edge]) ? 0 : fabs(network->values[edge]);
}

/* The share of variance that a monotone trend leaves to mc. It is NaN for a category. */
static inline double network_excess(const Network *network, gsize edge)
{
    return network->mc[edge] * network->mc[edge] -
           network->spearman[edge] * network->spearman[edge];
}

/* Fitting two transforms to n samples of noise gives an mc² of up to about 50 / n, so a weak linear
 * edge has an mc far above its Spearman correlation too. It must not count. */
static inline gboolean network_is_nonlinear(const Network *network, gsize edge)
{
    return network->spearman && 2 * fabs(network->spearman[edge]) < network->mc[edge] &&
           !(network->q && network->q[edge] > NETWORK_MAX_Q) &&
           !(network->n && network->n[edge] * network_excess(network, edge) < 50);
}
