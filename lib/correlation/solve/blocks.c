#include "correlation/solve/blocks.h"

#include "core/memory.h"
#include "correlation/solve/lines.h"
#include "correlation/solve/samples.h"
#include "kernels/dispatch.h"

#define STORED_BYTES 1.5e9
#define BYTES_PER_EDGE 100

typedef struct {
    NmcQMatrix *q;
    NmcPairPool *pool;
    gsize batch;
} Building;

static gsize block_size(const NmcBasis *basis, guint32 row, guint32 column)
{
    return basis->variables[row].full.lookup->dim * basis->variables[column].full.lookup->stride;
}

static double count_bytes(const NmcQMatrix *q)
{
    const NmcBasis *basis = q->basis;
    double count = 0;
    for (gsize i = 0; q->complete && i < basis->n_variables; i++)
        count += (double)basis->variables[i].full.lookup->dim * (double)basis->n_coefficients;
    for (gsize e = 0; !q->complete && e < q->n_edges; e++)
        count += (double)(block_size(basis, q->edges[e].source, q->edges[e].target) +
                          block_size(basis, q->edges[e].target, q->edges[e].source));
    return count * sizeof(double);
}

/* Whether its blocks are few enough to be worth storing. */
gboolean nmc_blocks_fit(const NmcQMatrix *q)
{
    return count_bytes(q) <= MIN(STORED_BYTES, nmc_memory_available() / 3);
}

/* Fills in the row of @near's residual in @block, and its column in @transposed. */
static void add_residual(const NmcQMatrix *q, guint32 near, guint32 far, double *block,
                         double *transposed)
{
    const NmcLookup *own = q->basis->variables[near].full.lookup;
    const NmcLookup *other = q->basis->variables[far].full.lookup;
    if (!nmc_qmatrix_get_residual(q, near))
        return;
    double *row = block + (own->dim - 1) * other->stride;
    nmc_samples_project(q, far, nmc_qmatrix_get_residual(q, near), row);
    for (gsize k = 0; k < other->dim; k++)
        transposed[k * own->stride + own->dim - 1] = row[k];
}

/* A pair's block both ways round, as nmc_qmatrix_get_block() gives them. */
void nmc_blocks_compute(const NmcQMatrix *q, NmcPairWork *work, NmcEdge ends, double *block,
                        double *transposed)
{
    nmc_pair_block(work, ends, block, transposed);
    add_residual(q, ends.source, ends.target, block, transposed);
    add_residual(q, ends.target, ends.source, transposed, block);
}

static void build_batch(gsize task, guint thread, gpointer data)
{
    const Building *building = data;
    const NmcQMatrix *q = building->q;
    NmcPairWork *work = nmc_pair_pool_get(building->pool, thread);
    for (gsize e = task * building->batch; e < MIN((task + 1) * building->batch, q->n_edges); e++)
        nmc_blocks_compute(q, work, q->edges[e], q->blocks + q->offsets[2 * e],
                           q->blocks + q->offsets[2 * e + 1]);
}

/* Each variable's blocks lie together, in the order in which a sweep reads them. */
static gsize lay_out(NmcQMatrix *q)
{
    const NmcBasis *basis = q->basis;
    g_autofree gsize *next = g_new0(gsize, basis->n_variables + 1);
    q->offsets = g_new0(gsize, 2 * q->n_edges);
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
    q->edges = g_new0(NmcEdge, links->len);
    q->weights = g_new(double, links->len);
    for (guint e = 0; e < links->len; e++) {
        q->edges[e] = g_array_index(links, NmcLink, e).ends;
        q->weights[e] = g_array_index(links, NmcLink, e).value;
        weighted = weighted || q->weights[e] != 1;
    }
    if (!weighted)
        g_clear_pointer(&q->weights, g_free);
}

/* @q with its blocks stored. */
NmcQMatrix *nmc_blocks_store(NmcQMatrix *q, NmcJob *job, GError **error)
{
    if (q->blocks)
        return g_object_ref(q);
    if (!nmc_memory_check(count_bytes(q), "the Q-matrix", error))
        return NULL;
    g_autoptr(NmcQMatrix) stored = nmc_qmatrix_borrow(q);
    if (q->complete && !q->edges) {
        g_autoptr(GArray) all = nmc_edges_complete(q->basis);
        copy_links(stored, all);
    }
    stored->blocks = nmc_memory_try(lay_out(stored), sizeof(double), "the Q-matrix", error);
    g_autoptr(NmcPairPool) pool = nmc_pair_pool_new(q->basis, job);
    Building building = {stored, pool, nmc_pair_batch_size(q->basis)};
    const gsize n_tasks = (q->n_edges + building.batch - 1) / building.batch;
    if (!stored->blocks ||
        !nmc_job_for_each(job, "building the Q-matrix", n_tasks, build_batch, &building, error))
        return NULL;
    return g_steal_pointer(&stored);
}

/* @links are NmcLink with weights, or NULL for all of the basis's pairs. */
NmcQMatrix *nmc_blocks_build(NmcBasis *basis, const GArray *links, gboolean store, NmcJob *job,
                             GError **error)
{
    g_autoptr(NmcQMatrix) q = g_object_new(NMC_TYPE_QMATRIX, NULL);
    q->basis = g_object_ref(basis);
    q->complete = !links && basis->n_regulators == 0;
    q->n_edges = links ? links->len : nmc_basis_count_pairs(basis);
    if (!q->complete) {
        if (!nmc_memory_check(BYTES_PER_EDGE * (double)q->n_edges, "the graph", error))
            return NULL;
        g_autoptr(GArray) all = links ? NULL : nmc_edges_complete(basis);
        copy_links(q, links ? links : all);
    }
    return store ? nmc_blocks_store(q, job, error) : g_steal_pointer(&q);
}

/* @q on the basis that includes each number itself, with blocks if it had them. */
NmcQMatrix *nmc_blocks_regularise(NmcQMatrix *q, double lambda, NmcJob *job, GError **error)
{
    g_autoptr(NmcQMatrix) extended = nmc_qmatrix_borrow(q);
    NmcBasis *basis = nmc_lines_extend(q, &extended->lines, job, error);
    if (!basis)
        return NULL;
    g_object_unref(extended->basis);
    extended->basis = basis;
    extended->lambda = lambda;
    extended->blocks = NULL;
    extended->offsets = NULL;
    if (extended->complete)
        extended->edges = NULL;
    return q->blocks ? nmc_blocks_store(extended, job, error) : g_steal_pointer(&extended);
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
