/* Cuts a graph into parts that can be solved on their own. The variables come in random order, and
 * each takes what is still free within a random distance of it. That distance is geometric, so an
 * edge that a ball reaches is cut with probability epsilon. */
#include <math.h>

#include "core/random.h"
#include "core/sort.h"
#include "correlation/solve/adjacency.h"
#include "operations.h"

/* The default limit of the radius, over its mean. It cuts a few percent more edges than none. */
#define RADIUS_LIMIT 5
#define FREE G_MAXUINT32

typedef struct {
    double partition;
    int max_radius;
    int seed;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("partition", partition, 0, 1, 0,
                     "Solve in parts, cutting about this share of the edges; 0 is off"),
    NMC_PARAM_INT("max-radius", max_radius, 0, G_MAXINT, 0,
                  "The most edges from a part's centre to its rim; 0 is 5 over that share"),
    NMC_PARAM_INT("seed", seed, 0, G_MAXINT, 1, "Seed of the centres and radii"),
};

typedef struct {
    const NmcAdjacency *adjacency;
    guint32 *parts;
    /* How many more steps an earlier ball had at each variable, plus 1. Everything that near is
     * taken, so a ball with no more left need not go on. */
    guint32 *reach;
    guint32 *queue;
    guint32 n_parts;
} Colouring;

static void colour_ball(Colouring *colouring, guint32 centre, guint32 radius)
{
    const NmcAdjacency *adjacency = colouring->adjacency;
    if (colouring->reach[centre] > radius)
        return;
    colouring->reach[centre] = radius + 1;
    colouring->queue[0] = centre;
    gboolean used = FALSE;
    for (gsize next = 0, end = 1; next < end; next++) {
        const guint32 node = colouring->queue[next];
        used = used || colouring->parts[node] == FREE;
        colouring->parts[node] = MIN(colouring->parts[node], colouring->n_parts);
        for (gsize k = 0; k < adjacency->degrees[node]; k++) {
            const guint32 other = adjacency->neighbours[adjacency->first[node] + k].node;
            if (colouring->reach[other] + 1 < colouring->reach[node]) {
                colouring->reach[other] = colouring->reach[node] - 1;
                colouring->queue[end++] = other;
            }
        }
    }
    colouring->n_parts += used;
}

/* Returns the number of parts. */
static guint32 colour(const NmcQMatrix *q, const Settings *settings, guint32 *parts)
{
    const gsize n = q->basis->n_variables;
    const double limit =
        settings->max_radius > 0 ? settings->max_radius : ceil(RADIUS_LIMIT / settings->partition);
    g_autofree guint32 *order = g_new(guint32, n);
    g_autofree guint32 *radii = g_new(guint32, n);
    g_autofree guint64 *keys = g_new(guint64, 3 * n);
    for (guint32 i = 0; i < n; i++) {
        NmcRandom random =
            nmc_random_stream((guint64)settings->seed, g_str_hash(q->basis->variables[i].name));
        const double radius = ceil(log(nmc_random_uniform(&random)) / log1p(-settings->partition));
        radii[i] = (guint32)CLAMP(radius, 1, MIN(limit, (double)n));
        keys[i] = nmc_sort_key(nmc_random_uniform(&random));
        order[i] = i;
        parts[i] = FREE;
    }
    nmc_sort_indices(order, n, keys, keys + n);

    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, NULL);
    g_autofree guint32 *reach = g_new0(guint32, n);
    g_autofree guint32 *queue = g_new(guint32, n);
    Colouring colouring = {adjacency, parts, reach, queue, 0};
    for (gsize i = 0; i < n; i++)
        colour_ball(&colouring, order[i], radii[order[i]]);
    return colouring.n_parts;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job,
                     G_GNUC_UNUSED GError **error)
{
    const Settings *settings = data;
    if (settings->partition == 0)
        return g_object_ref(inputs[0]);
    NmcQMatrix *q = nmc_qmatrix_borrow(NMC_QMATRIX(inputs[0]));
    guint32 n_parts = 1;
    gsize n_cut = 0;
    if (!q->complete) {
        q->parts = g_new(guint32, q->basis->n_variables);
        n_parts = colour(q, settings, q->parts);
        for (gsize e = 0; e < q->n_edges; e++)
            n_cut += q->parts[q->edges[e].source] != q->parts[q->edges[e].target];
    }
    const double share = (double)n_cut / (double)MAX(q->n_edges, 1);
    if (q->complete)
        nmc_job_note(job, "the complete graph has no parts, and is solved whole");
    else
        nmc_job_note(job, "made %u parts, by cutting %.1f%% of the edges", n_parts, 100 * share);
    nmc_job_record(job, "parts", g_variant_new_uint64(n_parts));
    nmc_job_record(job, "cut_share", g_variant_new_double(share));
    return NMC_VALUE(q);
}

static const NmcOperationInfo info = {
    .name = "partition",
    .summary = "Cut a Q-matrix's graph into parts that nmcsolve fits side by side",
    .inputs = {{"sink", {nmc_qmatrix_get_type}, FALSE}},
    .output = {.types = {nmc_qmatrix_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcPartition, nmc_partition, info)
