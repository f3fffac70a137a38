/* Communities by the Leiden algorithm (Traag, Waltman and van Eck 2019), for weighted modularity.
 */
#include "leiden.h"

#include <igraph.h>
#include <math.h>

#include "core/error.h"

#define RANDOMNESS 0.01 /* of the refinement step, as in the paper */
#define MAX_ITERATIONS 20
#define MAX_STARTS 10
#define EDGES_FOR_ALL_STARTS 200000 /* a larger graph gets fewer */

/* Debian's igraph keeps its error handler, its generator and its clean-up stack in globals. */
G_LOCK_DEFINE_STATIC(igraph);

typedef struct {
    igraph_t graph;
    igraph_vector_t weights;
    igraph_vector_t strengths;
    igraph_vector_int_t membership;
    double resolution; /* over twice the total weight, which makes the objective modularity */
} Problem;

/* Iterates from single nodes until the quality stops rising. */
static igraph_error_t climb(Problem *problem, double *quality, const NmcJob *job)
{
    igraph_error_t status = IGRAPH_SUCCESS;
    double before = -INFINITY;
    for (int i = 0; i < MAX_ITERATIONS && !nmc_job_is_stopped(job); i++) {
        igraph_integer_t n_communities;
        status = igraph_community_leiden(&problem->graph, &problem->weights, &problem->strengths,
                                         problem->resolution, RANDOMNESS, i > 0, 1,
                                         &problem->membership, &n_communities, quality);
        if (status != IGRAPH_SUCCESS || *quality <= before)
            break;
        before = *quality;
    }
    return status;
}

static igraph_error_t keep_best(Problem *problem, guint32 *labels, NmcJob *job)
{
    const igraph_integer_t n_starts =
        CLAMP(EDGES_FOR_ALL_STARTS / igraph_ecount(&problem->graph), 1, MAX_STARTS);
    igraph_error_t status = igraph_vector_int_init(&problem->membership, 0);
    if (status != IGRAPH_SUCCESS)
        return status;
    double best = -INFINITY;
    for (igraph_integer_t start = 0; start < n_starts && status == IGRAPH_SUCCESS; start++) {
        double quality = -INFINITY;
        nmc_job_progress(job, "finding modules", (double)start / (double)n_starts);
        status = climb(problem, &quality, job);
        if (status != IGRAPH_SUCCESS || quality <= best)
            continue;
        best = quality;
        for (igraph_integer_t i = 0; i < igraph_vcount(&problem->graph); i++)
            labels[i] = (guint32)VECTOR(problem->membership)[i];
    }
    igraph_vector_int_destroy(&problem->membership);
    return status;
}

static igraph_error_t solve(const GArray *ties, gsize n_nodes, double resolution, guint32 *labels,
                            NmcJob *job)
{
    g_autofree igraph_integer_t *ends = g_new(igraph_integer_t, 2 * (gsize)ties->len);
    g_autofree double *weights = g_new(double, ties->len);
    g_autofree double *strengths = g_new0(double, n_nodes);
    double total = 0;
    for (gsize e = 0; e < ties->len; e++) {
        const NmcTie *tie = &g_array_index(ties, NmcTie, e);
        ends[2 * e] = tie->ends.source;
        ends[2 * e + 1] = tie->ends.target;
        weights[e] = tie->weight;
        strengths[tie->ends.source] += tie->weight;
        strengths[tie->ends.target] += tie->weight;
        total += tie->weight;
    }
    Problem problem = {.resolution = resolution / (2 * total)};
    igraph_vector_int_t edges;
    igraph_vector_int_view(&edges, ends, 2 * (igraph_integer_t)ties->len);
    igraph_vector_view(&problem.weights, weights, ties->len);
    igraph_vector_view(&problem.strengths, strengths, (igraph_integer_t)n_nodes);
    igraph_error_t status =
        igraph_create(&problem.graph, &edges, (igraph_integer_t)n_nodes, IGRAPH_UNDIRECTED);
    if (status != IGRAPH_SUCCESS)
        return status;
    status = keep_best(&problem, labels, job);
    igraph_destroy(&problem.graph);
    return status;
}

/* An NmcCommunityFunc. It puts back the globals, which a host that uses igraph may have set. */
gboolean nmc_leiden(const GArray *ties, gsize n_nodes, const NmcPartitionSettings *settings,
                    guint32 *labels, NmcJob *job, GError **error)
{
    G_LOCK(igraph);
    igraph_error_handler_t *host_handler = igraph_set_error_handler(igraph_error_handler_ignore);
    igraph_rng_t host_generator = *igraph_rng_default();
    igraph_rng_t generator;
    igraph_error_t status = igraph_rng_init(&generator, &igraph_rngtype_pcg32);
    if (status == IGRAPH_SUCCESS) {
        igraph_rng_seed(&generator, (igraph_uint_t)settings->seed);
        igraph_rng_set_default(&generator);
        status = solve(ties, n_nodes, settings->resolution, labels, job);
        igraph_rng_set_default(&host_generator);
        igraph_rng_destroy(&generator);
    }
    igraph_set_error_handler(host_handler);
    G_UNLOCK(igraph);
    if (status != IGRAPH_SUCCESS)
        return nmc_fail(error, NMC_ERROR_LIMIT, "igraph could not find modules: %s",
                        igraph_strerror(status));
    return nmc_job_check(job, error);
}
