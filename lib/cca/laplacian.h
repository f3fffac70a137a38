/* The Laplacian L of a graph on one view's variables: uᵀLu = Σ |w| (uᵢ − sign(w) uⱼ)² over its
 * edges. A clique of s variables has edges of weight 1/s, which are never listed. */
#pragma once

#include "correlation/pair/edges.h"

typedef struct {
    gsize n;
    gsize *starts; /* of each variable's edges, and then the end */
    guint32 *neighbours;
    double *weights;
    GPtrArray *cliques; /* each a GArray of guint32 */
    double *degrees;    /* the diagonal */
    double mean_degree; /* of the variables that have an edge, or 1 */
} NmcLaplacian;

NmcLaplacian *nmc_laplacian_new(gsize n, const GArray *links, GPtrArray *cliques);
void nmc_laplacian_free(NmcLaplacian *self);
void nmc_laplacian_apply(const NmcLaplacian *self, const double *vector, double *product);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcLaplacian, nmc_laplacian_free)
