/* A variable is independent of a stranger given its true neighbours. So each variable is regressed
 * on its candidates, the weak ones are eliminated, and each candidate gets Fisher's z of its
 * partial correlation given those that remain. An edge takes the mean of its two ends' z. */
#include "gaussian/edge-tests.h"

#include <math.h>

#include "core/distribution.h"
#include "kernels/dispatch.h"

#define MOST_CANDIDATES 200
#define SAMPLES_PER_TERM 4
/* A term stays in a regression if its t is at least this. */
#define KEEP_T 3.0
/* A term with less of its variance unexplained adds nothing. */
#define COLLINEAR 1e-8
/* Variables that correlate more closely are copies. */
#define COPY (1 - 1e-6)

typedef struct {
    const NmcSamples *samples;
    const double *correlations;
    const NmcNeighbours *neighbours;
    double used_degrees;
    double *z; /* for each entry of @neighbours */
} Testing;

/* Correlations, with the response last, on which some terms have been swept (Goodnight 1979). */
typedef struct {
    gsize n_terms;
    double *cells; /* [n_terms + 1][n_terms + 1] */
    gsize n_swept;
    gboolean swept[MOST_CANDIDATES];
} Regression;

static double cell(const Regression *r, gsize a, gsize b)
{
    return r->cells[a * (r->n_terms + 1) + b];
}

/* Brings term @k into the regression, or takes it out. */
static void toggle(Regression *r, gsize k)
{
    const gsize size = r->n_terms + 1;
    double *own = r->cells + k * size;
    const double pivot = own[k];
    const double sign = r->swept[k] ? -1 : 1;
    for (gsize a = 0; a < size; a++)
        if (a != k)
            nmc_kernels()->add_scaled(r->cells + a * size, -own[a] / pivot, own, size);
    for (gsize a = 0; a < size; a++)
        r->cells[a * size + k] = own[a] = a == k ? -1 / pivot : sign * own[a] / pivot;
    r->swept[k] = !r->swept[k];
    r->n_swept += r->swept[k] ? 1 : (gsize)-1;
}

/* Of term @k with the response, given the other terms that are in. */
static double find_partial(const Regression *r, gsize k)
{
    const double cross = cell(r, k, r->n_terms);
    const double own = fabs(cell(r, k, k));
    const double left = MAX(cell(r, r->n_terms, r->n_terms), 1e-12);
    if (!r->swept[k] && own < COLLINEAR)
        return 0;
    const double partial = cross / sqrt(own * left + (r->swept[k] ? cross * cross : 0));
    return CLAMP(partial, -COPY, COPY);
}

static void eliminate(Regression *r, double n_samples)
{
    for (gsize k = 0; k < r->n_terms && (double)r->n_swept * SAMPLES_PER_TERM < n_samples; k++)
        if (cell(r, k, k) > COLLINEAR)
            toggle(r, k);
    while (r->n_swept > 0) {
        gsize weakest = 0;
        double least = INFINITY;
        for (gsize k = 0; k < r->n_terms; k++) {
            if (r->swept[k] && fabs(find_partial(r, k)) < least) {
                least = fabs(find_partial(r, k));
                weakest = k;
            }
        }
        const double degrees = n_samples - (double)r->n_swept - 1;
        if (least * least * degrees >= KEEP_T * KEEP_T * (1 - least * least))
            return;
        toggle(r, weakest);
    }
}

static void test_variable(gsize i, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Testing *testing = data;
    const gsize n = testing->samples->n_variables;
    const gsize first = testing->neighbours->first[i];
    const guint32 *others = testing->neighbours->others + first;
    const gsize count = MIN(MOST_CANDIDATES, testing->neighbours->first[i + 1] - first);
    g_autofree double *cells = g_new(double, (count + 1) * (count + 1));
    for (gsize a = 0; a <= count; a++)
        for (gsize b = 0; b <= count; b++)
            cells[a * (count + 1) + b] =
                testing
                    ->correlations[(a < count ? others[a] : i) * n + (b < count ? others[b] : i)];
    Regression r = {count, cells, 0, {0}};
    eliminate(&r, (double)testing->samples->n_present[i] - testing->used_degrees);
    for (gsize k = 0; k < count; k++) {
        const double degrees = (double)nmc_samples_count_shared(testing->samples, i, others[k]) -
                               testing->used_degrees - (double)(r.n_swept - r.swept[k]) - 3;
        testing->z[first + k] = atanh(find_partial(&r, k)) * sqrt(MAX(degrees, 0));
    }
}

/* A copy of a variable would leave it nothing to share with any other. So each copy is joined to
 * the first of its kind alone, which takes over its candidates. The strongest candidates come
 * first. */
static GArray *list_candidates(const NmcPrecision *precision, const double *correlations,
                               GArray *copies)
{
    const gsize n = precision->n;
    g_autofree guint32 *originals = g_new(guint32, n);
    for (guint32 i = 0; i < n; i++) {
        originals[i] = i;
        for (guint32 j = 0; j < i && originals[i] == i; j++)
            if (fabs(correlations[i * n + j]) > COPY && originals[j] == j)
                originals[i] = j;
        if (originals[i] != i)
            g_array_append_vals(copies, &(NmcLink){{originals[i], i}, 0}, 1);
    }
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint e = 0; e < precision->links->len; e++) {
        const NmcLink *link = &g_array_index(precision->links, NmcLink, e);
        const guint32 a = originals[link->ends.source];
        const guint32 b = originals[link->ends.target];
        const NmcLink moved = {{MIN(a, b), MAX(a, b)}, nmc_precision_get_partial(precision, link)};
        if (a != b)
            g_array_append_val(links, moved);
    }
    nmc_links_merge(links);
    nmc_links_sort_by_size(links);
    return links;
}

/* The edges whose q is at most @fdr, as NmcPartialEdge with p and q. Pairs that are not @candidates
 * count as tests with p = 1. @used_degrees are those that adjusting for covariates took. */
GArray *nmc_edge_tests_run(const NmcSamples *samples, const double *correlations,
                           const NmcPrecision *candidates, gsize used_degrees, double fdr,
                           NmcJob *job, GError **error)
{
    const gsize n = samples->n_variables;
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autoptr(GArray) links = list_candidates(candidates, correlations, copies);
    g_autoptr(NmcNeighbours) neighbours = nmc_neighbours_new(links, n);
    g_autofree double *z = g_new0(double, neighbours->first[n] + 1);
    Testing testing = {samples, correlations, neighbours, (double)used_degrees, z};
    if (!nmc_job_for_each(job, "testing edges", n, test_variable, &testing, error))
        return NULL;

    const gsize n_tested = links->len;
    g_array_append_vals(links, copies->data, copies->len);
    g_autofree double *p = g_new0(double, 2 * (gsize)links->len + 1);
    double *q = p + links->len;
    for (gsize entry = 0; entry < neighbours->first[n]; entry++)
        p[neighbours->links[entry]] += z[entry] / 2;
    for (gsize e = 0; e < n_tested; e++)
        p[e] = 2 * nmc_normal_tail(fabs(p[e]));
    nmc_benjamini_hochberg(p, links->len, (double)n * (double)(n - 1) / 2, q);
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(NmcPartialEdge));
    for (guint e = 0; e < links->len; e++) {
        const NmcPartialEdge edge = {
            g_array_index(links, NmcLink, e).ends, NAN, NAN, p[e], q[e], NAN};
        if (q[e] <= fdr)
            g_array_append_val(edges, edge);
    }
    return edges;
}
