/* The precision matrix is A + cI. A has random signed weights, divided by the roots of both ends'
 * degrees, so its eigenvalues are within ±1; c leaves the smallest at SMALLEST_EIGENVALUE. Samples
 * are a Chebyshev series for its inverse root applied to noise, so nothing dense is formed. */
#include "simulate/linked.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/random.h"
#include "gaussian/neighbours.h"
#include "gaussian/samples.h"
#include "kernels/sparse.h"

#define SMALLEST_EIGENVALUE 0.08
#define POWER_STEPS 300
#define TERMS 48 /* the series' error falls by about a quarter with each */
#define BATCH ((gsize)32)
#define TREE_REACH 5

/* Random streams, apart from those of nmctestsrc's own columns. */
#define GRAPH_STREAM (G_GUINT64_CONSTANT(1) << 40)
#define NOISE_STREAM (G_GUINT64_CONSTANT(2) << 40)
#define LINK_STREAM (G_GUINT64_CONSTANT(3) << 40)

static guint32 draw_below(NmcRandom *random, gsize limit)
{
    return (guint32)(nmc_random_uniform(random) * (double)limit);
}

/* NmcLink with the weights of A, sorted by ends. First each variable joins one just before it, and
 * then any further edges join random pairs. */
GArray *nmc_linked_draw_graph(const NmcLinkedModel *model, GError **error)
{
    const gsize n = model->n_variables;
    const double wanted = round(MIN(model->degree, (double)n - 1) * (double)n / 2);
    if (!nmc_memory_check(100 * wanted, "the model's edges", error))
        return NULL;
    NmcRandom random = nmc_random_stream(model->seed, GRAPH_STREAM);
    GArray *links = g_array_sized_new(FALSE, FALSE, sizeof(NmcLink), (guint)wanted);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree guint32 *degrees = g_new0(guint32, n);
    for (gsize k = 1; links->len < wanted; k++) {
        const guint32 a = k < n ? k : draw_below(&random, n);
        const guint32 b =
            k < n ? a - 1 - draw_below(&random, MIN(k, TREE_REACH)) : draw_below(&random, n);
        const double weight = 0.6 + 0.4 * nmc_random_uniform(&random);
        const NmcLink link = {{MIN(a, b), MAX(a, b)}, draw_below(&random, 2) ? weight : -weight};
        const guint64 key = (guint64)link.ends.source * n + link.ends.target;
        if (a == b || !g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
            continue;
        g_array_append_val(links, link);
        degrees[a]++;
        degrees[b]++;
    }
    for (guint e = 0; e < links->len; e++) {
        NmcLink *link = &g_array_index(links, NmcLink, e);
        link->value /= sqrt((double)degrees[link->ends.source] * degrees[link->ends.target]);
    }
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    return links;
}

/* The smallest eigenvalue of A, by the power method on I − A. */
static double find_lowest(const GArray *links, gsize n)
{
    g_autofree double *x = g_new(double, 2 * n);
    double *y = x + n;
    NmcRandom random = nmc_random_stream(0, 0);
    for (gsize i = 0; i < n; i++)
        y[i] = nmc_random_normal(&random);
    double length = 1;
    for (int step = 0; step < POWER_STEPS; step++) {
        for (gsize i = 0; i < n; i++)
            x[i] = y[i] /= length;
        for (guint e = 0; e < links->len; e++) {
            const NmcLink *link = &g_array_index(links, NmcLink, e);
            y[link->ends.source] -= link->value * x[link->ends.target];
            y[link->ends.target] -= link->value * x[link->ends.source];
        }
        double squares = 0;
        for (gsize i = 0; i < n; i++)
            squares += y[i] * y[i];
        length = sqrt(squares);
    }
    return 1 - length;
}

typedef struct {
    const NmcLinkedModel *model;
    const NmcNeighbours *neighbours;
    const double *weights; /* for each entry of @neighbours */
    double middle;         /* of a range that holds A's eigenvalues */
    double radius;
    double coefficients[TERMS];
    double *cells;
    gsize n_samples;
    double *scratch; /* [thread][3][variable][BATCH] */
} Drawing;

static void expand_inverse_root(Drawing *drawing, double lowest)
{
    const double low = lowest - SMALLEST_EIGENVALUE / 2;
    drawing->middle = (1 + low) / 2;
    drawing->radius = (1 - low) / 2;
    for (gsize node = 0; node < TERMS; node++) {
        const double angle = G_PI * ((double)node + 0.5) / TERMS;
        const double x = drawing->middle + drawing->radius * cos(angle);
        for (gsize k = 0; k < TERMS; k++)
            drawing->coefficients[k] += (k > 0 ? 2.0 : 1.0) / TERMS * cos((double)k * angle) /
                                        sqrt(x - lowest + SMALLEST_EIGENVALUE);
    }
}

static void draw_batch(gsize batch, guint thread, gpointer data)
{
    const Drawing *drawing = data;
    const NmcNeighbours *neighbours = drawing->neighbours;
    const gsize n = drawing->model->n_variables;
    double *sum = drawing->scratch + (gsize)thread * 3 * n * BATCH;
    double *term = sum + n * BATCH;
    double *before = term + n * BATCH;
    NmcRandom random = nmc_random_stream(drawing->model->seed, NOISE_STREAM + batch);
    for (gsize c = 0; c < n * BATCH; c++) {
        term[c] = nmc_random_normal(&random);
        sum[c] = drawing->coefficients[0] * term[c];
        before[c] = 0;
    }
    for (gsize k = 1; k < TERMS; k++) {
        const double factor = (k > 1 ? 2 : 1) / drawing->radius;
        for (gsize i = 0; i < n; i++) {
            _Alignas(64) double product[BATCH];
            const gsize first = neighbours->first[i];
            nmc_sparse_kernels()->combine(product, term, BATCH, neighbours->others + first,
                                          drawing->weights + first,
                                          neighbours->first[i + 1] - first, BATCH);
            for (gsize s = 0, c = i * BATCH; s < BATCH; s++, c++) {
                before[c] = factor * (product[s] - drawing->middle * term[c]) - before[c];
                sum[c] += drawing->coefficients[k] * before[c];
            }
        }
        double *next = before;
        before = term;
        term = next;
    }
    for (gsize i = 0; i < n; i++)
        for (gsize s = 0; s < BATCH && batch * BATCH + s < drawing->n_samples; s++)
            drawing->cells[i * drawing->n_samples + batch * BATCH + s] = sum[i * BATCH + s];
}

typedef enum {
    LINK_LINE,
    LINK_EXPONENTIAL,
    LINK_CUBE,
    LINK_SATURATING,
    LINK_WRAP,
    LINK_RECIPROCAL,
    LINK_FOLD,
    N_LINKS,
} Link;

/* @place, from 0 to 1, sets where a link jumps. */
static double apply_link(Link link, double place, double x)
{
    const double u = erfc(-x / G_SQRT2) / 2;
    const double fold = 0.5 + 0.3 * place;
    switch (link) {
    case LINK_EXPONENTIAL:
        return exp(2 * x);
    case LINK_CUBE:
        return x * x * x;
    case LINK_SATURATING:
        return -tanh(x);
    case LINK_WRAP:
        return fmod(u + 0.2 + 0.6 * place, 1);
    case LINK_RECIPROCAL:
        return x != 0 ? 1 / x : 0;
    case LINK_FOLD:
        return u < fold ? fold - u : u;
    default:
        return x;
    }
}

static void link_variable(gsize i, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Drawing *drawing = data;
    double *column = drawing->cells + i * drawing->n_samples;
    nmc_standardise(column, column, drawing->n_samples);
    NmcRandom random = nmc_random_stream(drawing->model->seed, LINK_STREAM + i);
    const Link link = nmc_random_uniform(&random) < drawing->model->non_monotone
                          ? LINK_WRAP + draw_below(&random, N_LINKS - LINK_WRAP)
                          : draw_below(&random, LINK_WRAP);
    const double place = nmc_random_uniform(&random);
    for (gsize s = 0; drawing->model->links != NMC_LINKS_NONE && s < drawing->n_samples; s++)
        column[s] = apply_link(link, place, column[s]);
}

/* Fills @cells, a column for each variable, for the graph that nmc_linked_draw_graph() gave. */
gboolean nmc_linked_draw_samples(const NmcLinkedModel *model, const GArray *links, double *cells,
                                 gsize n_samples, NmcJob *job, GError **error)
{
    const gsize n = model->n_variables;
    g_autoptr(NmcNeighbours) neighbours = nmc_neighbours_new(links, n);
    g_autofree double *weights = g_new(double, neighbours->first[n] + 1);
    for (gsize e = 0; e < neighbours->first[n]; e++)
        weights[e] = g_array_index(links, NmcLink, neighbours->links[e]).value;
    g_autofree double *scratch = nmc_memory_try(nmc_job_get_threads(job) * n,
                                                3 * BATCH * sizeof(double), "the model", error);
    Drawing drawing = {model, neighbours, weights, 0, 0, {0}, cells, n_samples, scratch};
    expand_inverse_root(&drawing, find_lowest(links, n));
    return scratch &&
           nmc_job_for_each(job, "generating", (n_samples + BATCH - 1) / BATCH, draw_batch,
                            &drawing, error) &&
           nmc_job_for_each(job, "generating", n, link_variable, &drawing, error);
}
