/* A symmetric block matrix C with zero diagonal blocks. It stands for the problem that Max-Cut,
 * Gaussian NMC and NMC on Q blocks share: maximise the sum over edges of aᵢᵀCᵢⱼaⱼ, where each aᵢ
 * has length 1. */
#pragma once

#include <glib.h>

#include "kernels/sparse.h"

typedef struct {
    NmcSparse sparse;  /* C / unit, rounded to floats, without its zeros */
    double unit;       /* a power of two, which makes the data's units harmless */
    double *errors;    /* for each row, at least the sum of what rounding did to its entries */
    double *strengths; /* for each node, at least the sum of its blocks' norms, over unit */
    gsize *cursors;    /* while it is being built */
} NmcBlockMatrix;

/* Calls nmc_block_matrix_add() once for each edge. It is run twice, and gives the same edges. */
typedef void (*NmcBlockLister)(NmcBlockMatrix *matrix, gconstpointer data);

NmcBlockMatrix *nmc_block_matrix_new(gsize n_nodes, const guint32 *dims, NmcBlockLister list,
                                     gconstpointer data, GError **error);
void nmc_block_matrix_add(NmcBlockMatrix *self, gsize source, gsize target, double weight,
                          const double *block, gsize stride);
void nmc_block_matrix_free(NmcBlockMatrix *self);

gsize nmc_block_matrix_label_parts(const NmcBlockMatrix *self, guint32 *labels);

static inline gsize nmc_block_matrix_count_entries(const NmcBlockMatrix *self)
{
    return self->sparse.first[self->sparse.n_rows];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcBlockMatrix, nmc_block_matrix_free)
