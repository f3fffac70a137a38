/* Some of a Q-matrix's edges, listed by variable. */
#pragma once

#include "data/qmatrix.h"
#include "kernels/kernels.h"

typedef struct {
    const NmcQMatrix *q;
    gsize *first; /* of each variable's room in @neighbours */
    guint32 *degrees;
    NmcNeighbour *neighbours; /* NULL if the Q-matrix does not list its edges */
} NmcAdjacency;

/* The connected parts that have edges. */
typedef struct {
    gsize count;
    gsize *first; /* of each one's variables, and the end */
    guint32 *nodes;
} NmcComponents;

NmcAdjacency *nmc_adjacency_new(const NmcQMatrix *q, const guint8 *chosen);
void nmc_adjacency_add(NmcAdjacency *adjacency, gsize edge);
NmcNeighbour nmc_adjacency_describe(const NmcQMatrix *q, gsize edge, gboolean from_source);
void nmc_adjacency_free(NmcAdjacency *adjacency);

NmcComponents nmc_components_find(const NmcAdjacency *adjacency);
void nmc_components_clear(NmcComponents *components);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcAdjacency, nmc_adjacency_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcComponents, nmc_components_clear)
