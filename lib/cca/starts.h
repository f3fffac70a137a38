/* Where the alternation of sparse CCA starts. */
#pragma once

#include "cca/matrix.h"

/* Two matrices whose product AᵀB is the correlations XᵀY. */
typedef struct {
    const guint32 *all;
    NmcMatrix sides[2];
    gsize n_vectors;
    double *vectors;  /* the leading right singular vectors of XᵀY, once a fit has asked */
    guint32 *leaders; /* Y's variables, by their strongest single correlations; or NULL */
} NmcStarts;

NmcStarts *nmc_starts_new(NmcTraining *training, gboolean with_leaders, GError **error);
void nmc_starts_free(NmcStarts *self);
void nmc_starts_find_vectors(NmcStarts *self, gsize count, double tolerance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcStarts, nmc_starts_free)
