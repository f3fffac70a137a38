/* Gene sets on the variables of X, each with the graph among its members. */
#pragma once

#include "cca/laplacian.h"
#include "cca/views.h"
#include "data/sets.h"

typedef struct {
    GArray *members; /* guint32, rising */
    GArray *links;   /* NmcLink between places in @members, or NULL for a clique */
    /* The eigenvalues of its Laplacian over its mean degree, and with @links the eigenvectors. Set
     * by nmc_pathways_find_modes(). */
    double *roughness;
    float *modes;
} NmcPathway;

typedef struct {
    NmcSets *sets;
    gsize n_variables;
    GArray *distinct; /* NmcPathway. Sets with the same members in the table share one. */
    gssize *of_set;   /* each set's place among those, or -1 if it has no member in the table */
} NmcPathways;

NmcPathways *nmc_pathways_new(NmcSets *sets, const NmcView *view, const NmcLaplacian *graph,
                              NmcJob *job, GError **error);
void nmc_pathways_free(NmcPathways *self);
NmcLaplacian *nmc_pathways_merge(const NmcPathways *self);
gboolean nmc_pathways_find_modes(NmcPathways *self, NmcJob *job, GError **error);

static inline NmcPathway *nmc_pathways_get(const NmcPathways *self, gsize index)
{
    return &g_array_index(self->distinct, NmcPathway, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcPathways, nmc_pathways_free)
