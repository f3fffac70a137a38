/* A sparse Gaussian graphical model, seen through one-to-one functions. */
#pragma once

#include "correlation/pair/edges.h"

typedef enum {
    NMC_LINKS_MIXED,
    NMC_LINKS_NONE,
} NmcLinks;

typedef struct {
    gsize n_variables;
    double degree;
    NmcLinks links;
    double non_monotone;
    int seed;
} NmcLinkedModel;

GArray *nmc_linked_draw_graph(const NmcLinkedModel *model, GError **error);
gboolean nmc_linked_draw_samples(const NmcLinkedModel *model, const GArray *links, double *cells,
                                 gsize n_samples, NmcJob *job, GError **error);
