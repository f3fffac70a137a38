/* What is known of how one view's variables belong together. */
#pragma once

#include "cca/pathways.h"

typedef struct {
    NmcGraph *graph; /* each of these three may be NULL */
    NmcSets *groups;
    NmcSets *pathways;
    gboolean selecting; /* the pathways' penalty is the group one */
    gsize neighbours;   /* for a graph from the covariance, or 0 */
} NmcKnowledge;

typedef struct {
    NmcLaplacian *laplacian; /* of the quadratic penalty, or NULL */
    NmcPathways *pathways;   /* or NULL */
    gboolean selecting;
} NmcStructure;

gboolean nmc_structure_init(NmcStructure *self, const NmcViews *views, gsize side,
                            NmcKnowledge knowledge, GError **error);
void nmc_structure_clear(NmcStructure *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcStructure, nmc_structure_clear)
