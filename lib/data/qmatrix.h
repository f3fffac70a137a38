/* The blocks Q = FᵢᵀFⱼ of a graph's edges, where F holds a variable's functions at each sample.
 * The correlation of the transforms Fᵢaᵢ and Fⱼaⱼ is aᵢᵀQaⱼ. */
#pragma once

#include "data/basis.h"
#include "data/graph.h"

/* A number itself, as a function in its own basis. */
typedef struct {
    double center; /* (x − center) / scale has mean square 1 */
    double scale;
    const double *anchor;   /* its coefficients; NULL for a category */
    const double *residual; /* if not NULL the basis's last function, by sample and not by cell */
} NmcLine;

#define NMC_TYPE_QMATRIX (nmc_qmatrix_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcQMatrix, nmc_qmatrix, NMC, QMATRIX, NmcValue)

struct _NmcQMatrix {
    NmcValue parent;
    NmcBasis *basis;
    NmcQMatrix *origin; /* that it was made from, if any. It owns the arrays that they share. */
    gboolean complete;
    gsize n_edges;
    NmcEdge *edges;  /* indices into the basis. NULL for a complete graph without blocks. */
    double *weights; /* NULL if all are 1 */
    double *blocks;  /* NULL if they are too many to store, and solvers work on the samples */
    gsize *offsets;  /* of each edge's block, then of its transpose */
    gboolean form_is_chosen; /* by the user: a solver does not switch between blocks and samples */
    guint32 *parts;          /* each variable's part, if the graph is partitioned */
    double lambda;           /* the weight of each transform's correlation with its variable */
    const NmcLine *lines;    /* for each variable, if lambda is not 0 */
};

NmcQMatrix *nmc_qmatrix_borrow(NmcQMatrix *origin);

/* [source's dim][target's stride], or if @transposed [target's dim][source's stride]. */
static inline const double *nmc_qmatrix_get_block(const NmcQMatrix *self, gsize edge,
                                                  gboolean transposed)
{
    return self->blocks + self->offsets[2 * edge + (transposed ? 1 : 0)];
}

static inline double nmc_qmatrix_get_weight(const NmcQMatrix *self, gsize edge)
{
    return self->weights ? self->weights[edge] : 1;
}

static inline const double *nmc_qmatrix_get_anchor(const NmcQMatrix *self, gsize node)
{
    return self->lines ? self->lines[node].anchor : NULL;
}

static inline const double *nmc_qmatrix_get_residual(const NmcQMatrix *self, gsize node)
{
    return self->lines ? self->lines[node].residual : NULL;
}
