/* Builds a Q-matrix. */
#include "correlation/solve/blocks.h"

#include "core/memory.h"
#include "correlation/pair/pair.h"
#include "kernels/dispatch.h"

#define STORED_BYTES 1.5e9

typedef struct {
    NmcQMatrix *q;
    NmcPairPool *pool;
    gsize batch;
} Building;

static gsize block_size(const NmcBasis *basis, guint32 row, guint32 column)
{
    return basis->variables[row].full.lookup->dim * basis->variables[column].full.lookup->stride;
}

/* Whether the blocks of @links, or of the complete graph if that is NULL, are worth storing. */
gboolean nmc_blocks_fit(const NmcBasis *basis, const GArray *links)
{
    double count = 0;
    for (gsize i = 0; !links && i < basis->n_variables; i++)
        count += (double)basis->variables[i].full.lookup->dim * (double)basis->n_coefficients;
    for (guint e = 0; links && e < links->len; e++) {
        const NmcEdge ends = g_array_index(links, NmcLink, e).ends;
        count += (double)(block_size(basis, ends.source, ends.target) +
                          block_size(basis, ends.target, ends.source));
    }
    return count * sizeof(double) <= MIN(STORED_BYTES, nmc_memory_limit() / 3);
}

static void build_batch(gsize task, guint thread, gpointer data)
{
    const Building *building = data;
    const NmcQMatrix *q = building->q;
    NmcPairWork *work = nmc_pair_pool_get(building->pool, thread);
    for (gsize e = task * building->batch; e < MIN((task + 1) * building->batch, q->n_edges); e++)
        nmc_pair_block(work, q->edges[e], q->blocks + q->offsets[2 * e],
                       q->blocks + q->offsets[2 * e + 1]);
}

/* Each variable's blocks lie together, in the order in which a sweep reads them. */
static gsize lay_out(NmcQMatrix *q)
{
    const NmcBasis *basis = q->basis;
    g_autofree gsize *next = g_new0(gsize, basis->n_variables + 1);
    q->offsets = g_new(gsize, 2 * q->n_edges);
    for (gsize side = 0; side < 2 * q->n_edges; side++) {
        const NmcEdge ends = q->edges[side / 2];
        const guint32 reader = side % 2 ? ends.source : ends.target;
        q->offsets[side] = next[reader + 1];
        next[reader + 1] += block_size(basis, side % 2 ? ends.target : ends.source, reader);
    }
    for (gsize i = 0; i < basis->n_variables; i++)
        next[i + 1] += next[i];
    for (gsize side = 0; side < 2 * q->n_edges; side++)
        q->offsets[side] += next[side % 2 ? q->edges[side / 2].source : q->edges[side / 2].target];
    return next[basis->n_variables];
}

static void copy_links(NmcQMatrix *q, const GArray *links)
{
    gboolean weighted = FALSE;
    q->edges = g_new(NmcEdge, links->len);
    q->weights = g_new(double, links->len);
    for (guint e = 0; e < links->len; e++) {
        q->edges[e] = g_array_index(links, NmcLink, e).ends;
        q->weights[e] = g_array_index(links, NmcLink, e).value;
        weighted = weighted || q->weights[e] != 1;
    }
    if (!weighted)
        g_clear_pointer(&q->weights, g_free);
}

/* @links are NmcLink with weights, or NULL for the complete graph. */
NmcQMatrix *nmc_blocks_build(NmcBasis *basis, const GArray *links, gboolean store, NmcJob *job,
                             GError **error)
{
    g_autoptr(NmcQMatrix) q = g_object_new(NMC_TYPE_QMATRIX, NULL);
    g_autoptr(GArray) all = store && !links ? nmc_edges_complete(basis) : NULL;
    q->basis = g_object_ref(basis);
    q->complete = !links;
    q->n_edges = links ? links->len : nmc_basis_count_pairs(basis);
    if (links || all)
        copy_links(q, links ? links : all);
    if (!store)
        return g_steal_pointer(&q);

    q->blocks = nmc_memory_try(lay_out(q), sizeof(double), "the Q-matrix", error);
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(basis, job);
    Building building = {q, pool, nmc_pair_batch_size(basis)};
    const gsize n_tasks = (q->n_edges + building.batch - 1) / building.batch;
    if (!q->blocks ||
        !nmc_job_for_each(job, "building the Q-matrix", n_tasks, build_batch, &building, error))
        return NULL;
    return g_steal_pointer(&q);
}

/* The correlation of the transforms at an edge's ends, from its stored block. */
double nmc_blocks_correlate(const NmcQMatrix *q, gsize edge, const double *coefficients)
{
    const NmcVariable *source = &q->basis->variables[q->edges[edge].source];
    const NmcVariable *target = &q->basis->variables[q->edges[edge].target];
    const double *block = nmc_qmatrix_get_block(q, edge, FALSE);
    const gsize stride = target->full.lookup->stride;
    double sum = 0;
    for (gsize r = 0; r < source->full.lookup->dim; r++)
        for (gsize k = 0; k < stride; k++)
            sum += coefficients[source->offset + r] * block[r * stride + k] *
                   coefficients[target->offset + k];
    return sum;
}
