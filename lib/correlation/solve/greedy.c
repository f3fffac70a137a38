#include "correlation/solve/greedy.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/sort.h"
#include "correlation/pair/singular.h"
#include "correlation/solve/blocks.h"
#include "kernels/dispatch.h"

#define MAX_STRIDE ((gsize)NMC_MAX_CELLS + 1)
#define REFITS 3
/* An edge this close to the best that another might offer is taken without looking further. */
#define GAIN_SLACK 1e-3
#define MAX_SWAP_ROUNDS 30
#define SWAP_TOLERANCE 1e-3

/* One end of the edge that is being tried. */
typedef struct {
    const NmcVariable *variable;
    NmcNeighbour other;
    double *field; /* of the edges that it already has */
    double *next;  /* its coefficients if the edge is taken */
} End;

typedef struct {
    const NmcQMatrix *q;
    End ends[2];
    double *vectors; /* holds the ends' vectors, and `term` */
    double *term;
    double *scratch;
} Trial;

static Trial *trial_new(const NmcQMatrix *q)
{
    Trial *trial = g_new0(Trial, 1);
    trial->q = q;
    trial->vectors = nmc_memory_aligned(8 * MAX_STRIDE, sizeof(double));
    for (gsize side = 0; side < 2; side++) {
        trial->ends[side].field = trial->vectors + 3 * side * MAX_STRIDE;
        trial->ends[side].next = trial->ends[side].field + 2 * MAX_STRIDE;
    }
    trial->term = trial->vectors + 6 * MAX_STRIDE;
    trial->scratch = nmc_memory_aligned(nmc_singular_scratch(NMC_MAX_CELLS), sizeof(double));
    return trial;
}

static void trial_free(Trial *trial)
{
    g_free(trial->vectors);
    g_free(trial->scratch);
    g_free(trial);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

static gsize dim_of(const End *end)
{
    return end->variable->full.lookup->dim;
}

static void set_edge(Trial *trial, gsize edge)
{
    const NmcQMatrix *q = trial->q;
    trial->ends[0].variable = &q->basis->variables[q->edges[edge].source];
    trial->ends[1].variable = &q->basis->variables[q->edges[edge].target];
    for (gsize side = 0; side < 2; side++) {
        trial->ends[side].other = nmc_adjacency_describe(q, edge, side == 0);
        trial->ends[side].other.offset = 0;
    }
}

/* The edge's own best transforms. Returns their correlation. */
static double fit_alone(Trial *trial, gsize edge)
{
    set_edge(trial, edge);
    const gsize t = dim_of(&trial->ends[0]) < dim_of(&trial->ends[1]);
    const End *tall = &trial->ends[t];
    const End *flat = &trial->ends[1 - t];
    return nmc_singular_top(flat->other.block, dim_of(tall), dim_of(flat), tall->next, flat->next,
                            trial->scratch);
}

/* Gives one end its best transform for its field and the other end. Returns its share of the
 * objective, the new edge included. */
static double refit(Trial *trial, gsize side)
{
    const End *end = &trial->ends[side];
    const NmcKernels *kernels = nmc_kernels();
    kernels->pull(trial->term, end->variable->full.lookup->stride, &end->other, 1,
                  trial->ends[1 - side].next, NMC_OBJECTIVE_SUM, NULL);
    const double sign = copysign(1, kernels->dot(trial->term, end->field, dim_of(end)));
    kernels->add_scaled(trial->term, sign, end->field, dim_of(end));
    const double share = nmc_normalise(trial->term, dim_of(end));
    for (gsize k = 0; k < dim_of(end) && share > 0; k++)
        end->next[k] = sign * trial->term[k];
    return share;
}

/* What the objective gains if the edge is added and its ends refitted, the rest held still. */
static double try_edge(Trial *trial, gsize edge, const NmcAdjacency *adjacency,
                       const double *coefficients)
{
    const NmcEdge ends = trial->q->edges[edge];
    const guint32 nodes[2] = {ends.source, ends.target};
    if (adjacency->degrees[nodes[0]] == 0 && adjacency->degrees[nodes[1]] == 0)
        return fit_alone(trial, edge);

    const NmcKernels *kernels = nmc_kernels();
    set_edge(trial, edge);
    double before = 0;
    for (gsize side = 0; side < 2; side++) {
        const End *end = &trial->ends[side];
        const double *own = coefficients + end->variable->offset;
        kernels->pull(end->field, end->variable->full.lookup->stride,
                      adjacency->neighbours + adjacency->first[nodes[side]],
                      adjacency->degrees[nodes[side]], coefficients, NMC_OBJECTIVE_ABSOLUTE, own);
        memcpy(end->next, own, dim_of(end) * sizeof(double));
        before += sqrt(kernels->dot(end->field, end->field, dim_of(end)));
    }
    const gsize freer = adjacency->degrees[nodes[1]] < adjacency->degrees[nodes[0]] ? 1 : 0;
    double after = 0;
    for (gsize round = 0; round < REFITS; round++) {
        refit(trial, freer);
        after = refit(trial, 1 - freer);
    }
    const End *end = &trial->ends[freer];
    return after + kernels->dot(end->field, end->next, dim_of(end)) - before;
}

static void keep_end(const End *end, double *coefficients)
{
    memcpy(coefficients + end->variable->offset, end->next, dim_of(end) * sizeof(double));
}

static int compare_offers(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const NmcOffer *x = a;
    const NmcOffer *y = b;
    if (x->gain != y->gain)
        return x->gain < y->gain ? 1 : -1;
    return (x->edge > y->edge) - (x->edge < y->edge);
}

static guint64 key_by_gain(gconstpointer offer)
{
    return nmc_sort_key(-((const NmcOffer *)offer)->gain);
}

/* Every edge by falling maximal correlation, which no gain of that edge exceeds. */
NmcOffer *nmc_greedy_rank(const NmcQMatrix *q)
{
    g_autoptr(Trial) trial = trial_new(q);
    NmcOffer *offers = g_new(NmcOffer, q->n_edges + 1);
    for (gsize e = 0; e < q->n_edges; e++)
        offers[e] = (NmcOffer){fit_alone(trial, e), e};
    nmc_sort_records(offers, q->n_edges, sizeof *offers, key_by_gain);
    return offers;
}

/* Adds the edge with the largest gain until @n_wanted are flagged in @chosen, which starts clear.
 * Gains mostly fall as edges are added, so an edge is tried again only when its last gain is the
 * best on offer. */
gboolean nmc_greedy_choose(const NmcQMatrix *q, const NmcOffer *by_mc, gsize n_wanted,
                           guint8 *chosen, NmcSolution *solution, NmcJob *job, GError **error)
{
    g_autoptr(Trial) trial = trial_new(q);
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, chosen);
    g_autofree NmcOffer *offers = g_memdup2(by_mc, q->n_edges * sizeof *by_mc);
    g_autoptr(GSequence) queue = g_sequence_new(NULL);
    for (gsize e = 0; e < q->n_edges; e++)
        g_sequence_append(queue, &offers[e]);

    for (gsize n_chosen = 0; n_chosen < n_wanted && !nmc_job_is_stopped(job);) {
        GSequenceIter *head = g_sequence_get_begin_iter(queue);
        GSequenceIter *second = g_sequence_iter_next(head);
        NmcOffer *offer = g_sequence_get(head);
        offer->gain = try_edge(trial, offer->edge, adjacency, solution->coefficients);
        if (!g_sequence_iter_is_end(second) &&
            offer->gain + GAIN_SLACK < ((const NmcOffer *)g_sequence_get(second))->gain) {
            g_sequence_sort_changed(head, compare_offers, NULL);
            continue;
        }
        g_sequence_remove(head);
        keep_end(&trial->ends[0], solution->coefficients);
        keep_end(&trial->ends[1], solution->coefficients);
        nmc_adjacency_add(adjacency, offer->edge);
        chosen[offer->edge] = TRUE;
        nmc_job_progress(job, "choosing edges", (double)++n_chosen / (double)n_wanted);
    }
    return nmc_job_check(job, error);
}

/* A variable with no edge is free, so it takes the transform that suits its best offer. */
static void fit_free_variables(Trial *trial, const NmcOffer *by_mc, const NmcAdjacency *adjacency,
                               double *coefficients)
{
    const NmcQMatrix *q = trial->q;
    g_autofree guint8 *fitted = g_new0(guint8, q->basis->n_variables);
    for (const NmcOffer *offer = by_mc; offer < by_mc + q->n_edges; offer++) {
        const guint32 nodes[2] = {q->edges[offer->edge].source, q->edges[offer->edge].target};
        const gboolean is_free[2] = {adjacency->degrees[nodes[0]] == 0 && !fitted[nodes[0]],
                                     adjacency->degrees[nodes[1]] == 0 && !fitted[nodes[1]]};
        if (is_free[0] || is_free[1])
            try_edge(trial, offer->edge, adjacency, coefficients);
        for (gsize side = 0; side < 2; side++) {
            if (is_free[side])
                keep_end(&trial->ends[side], coefficients);
            fitted[nodes[side]] = TRUE;
        }
    }
}

/* The best edges for the present transforms. Returns whether they differ from the chosen ones. */
static gboolean choose_again(const NmcQMatrix *q, gsize n_wanted, guint8 *chosen,
                             const double *coefficients)
{
    g_autofree NmcOffer *offers = g_new(NmcOffer, q->n_edges + 1);
    for (gsize e = 0; e < q->n_edges; e++)
        offers[e] =
            (NmcOffer){fabs(nmc_blocks_correlate(q, e, coefficients)) + 1e-9 * chosen[e], e};
    nmc_sort_records(offers, q->n_edges, sizeof *offers, key_by_gain);
    gboolean changed = FALSE;
    for (gsize place = 0; place < q->n_edges; place++) {
        changed = changed || chosen[offers[place].edge] != (place < n_wanted);
        chosen[offers[place].edge] = place < n_wanted;
    }
    return changed;
}

/* Alternates between the best transforms for the chosen edges and the best edges for those
 * transforms. Neither step lowers the objective. */
gboolean nmc_greedy_swap(const NmcQMatrix *q, const NmcOffer *by_mc, gsize n_wanted, guint8 *chosen,
                         NmcSolution *solution, const NmcSolverSettings *settings, NmcJob *job,
                         GError **error)
{
    g_autoptr(Trial) trial = trial_new(q);
    NmcSolverSettings rough = *settings;
    rough.tolerance = MAX(rough.tolerance, SWAP_TOLERANCE);
    for (gsize round = 0; round < MAX_SWAP_ROUNDS; round++) {
        g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, chosen);
        if (!nmc_solver_refine(solution, adjacency, NMC_OBJECTIVE_ABSOLUTE, &rough, job, error))
            return FALSE;
        fit_free_variables(trial, by_mc, adjacency, solution->coefficients);
        if (!choose_again(q, n_wanted, chosen, solution->coefficients))
            break;
    }
    return TRUE;
}
