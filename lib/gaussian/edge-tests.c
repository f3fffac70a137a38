/* A variable is independent of a stranger given its true neighbours. So each variable is regressed
 * on its candidates, the weak ones are eliminated, and each candidate gets its partial correlation
 * given those that remain. An edge's test is Fisher's, on the mean of its two ends' figures. */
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
/* The data cannot tell which of two variables an edge belongs to if their correlation is within
 * this over the number of samples of 1. They then count as copies. */
#define COPY_GAP 2.0
#define LOOSEST_COPY 0.99
#define LARGEST_PARTIAL (1 - 1e-6)
/* A correlation that filled gaps have weakened is scaled up by at most one over this. */
#define LEAST_STRENGTH 0.25
/* Below this squared skewness a sum of products is as good as normal. */
#define SLIGHT_SKEW 0.01

typedef struct {
    const NmcEdgeTests *tests;
    const NmcNeighbours *neighbours;
    double *partials; /* for each entry of @neighbours */
    double *terms;    /* for each entry: the variables that its partial correlation is given */
    double *kurtoses; /* each variable's excess over the normal's, or 0 */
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
    return CLAMP(partial, -1, 1);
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

static double find_kurtosis(const NmcSamples *samples, gsize i)
{
    const double *x = samples->values + i * samples->n_samples;
    double sum = 0;
    for (gsize s = 0; s < samples->n_samples; s++)
        sum += isnan(samples->raw[i][s]) ? 0 : x[s] * x[s] * x[s] * x[s];
    return MAX(sum / (double)samples->n_present[i] - 3, 0);
}

static void test_variable(gsize i, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Testing *testing = data;
    const NmcSamples *samples = testing->tests->samples;
    const gsize first = testing->neighbours->first[i];
    const guint32 *others = testing->neighbours->others + first;
    const gsize count = MIN(MOST_CANDIDATES, testing->neighbours->first[i + 1] - first);
    g_autofree double *cells = g_new(double, (count + 1) * (count + 1));
    for (gsize a = 0; a <= count; a++) {
        const double *row =
            testing->tests->correlations + (a < count ? others[a] : i) * samples->n_variables;
        for (gsize b = 0; b <= count; b++)
            cells[a * (count + 1) + b] = row[b < count ? others[b] : i];
    }
    Regression r = {count, cells, 0, {0}};
    eliminate(&r, (double)samples->n_present[i] - (double)testing->tests->used_degrees);
    for (gsize k = 0; k < count; k++) {
        testing->partials[first + k] = find_partial(&r, k);
        testing->terms[first + k] = (double)(r.n_swept - r.swept[k]);
    }
    testing->kurtoses[i] = find_kurtosis(samples, i);
}

/* Sets p from a @partial correlation given so many @terms. */
static void find_p(const Testing *testing, NmcPartialEdge *edge, double partial, double terms)
{
    const NmcSamples *samples = testing->tests->samples;
    const double shared =
        (double)nmc_samples_count_shared(samples, edge->ends.source, edge->ends.target);
    const double degrees = MAX(shared - (double)testing->tests->used_degrees - terms - 3, 0);
    /* Filled cells carry none of a correlation that the model lacks, and each round with the edge
     * in the model restores the same share of the rest. */
    const double strength = 1 - pow(1 - shared / (double)samples->n_samples, edge->rounds + 1);
    const double r = MIN(fabs(partial) / MAX(strength, LEAST_STRENGTH), LARGEST_PARTIAL);
    double z = atanh(r) * sqrt(degrees);
    /* Two variables with rare large values correlate when those happen to meet, which is a count
     * with a Poisson tail rather than a normal one (Bennett 1962). */
    const double skew = testing->kurtoses[edge->ends.source] *
                        testing->kurtoses[edge->ends.target] / MAX(shared, 1);
    if (skew > SLIGHT_SKEW) {
        const double excess = r * sqrt(degrees * skew);
        z = sqrt(MAX(2 * ((1 + excess) * log1p(excess) - excess) / skew, 0));
    }
    /* No agreement of a few samples is rarer than one of their orders, or its reverse. */
    edge->p = CLAMP(2 * exp(-nmc_log_gamma(shared + 1)), 2 * nmc_normal_tail(z), 1);
}

/* A copy of a variable would leave it nothing to share with any other. So each copy is joined to
 * the first of its kind alone, which takes over its candidates. The strongest candidates come
 * first. */
static GArray *list_candidates(const NmcEdgeTests *tests, const NmcPrecision *precision,
                               GArray *copies)
{
    const double copy = MAX(1 - COPY_GAP / (double)tests->samples->n_samples, LOOSEST_COPY);
    const gsize n = precision->n;
    g_autofree guint32 *originals = g_new(guint32, n);
    for (guint32 i = 0; i < n; i++) {
        originals[i] = i;
        for (guint32 j = 0; j < i && originals[i] == i; j++)
            if (fabs(tests->correlations[i * n + j]) > copy && originals[j] == j)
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

static guint count_rounds(const GArray *model, NmcEdge ends)
{
    const NmcPartialEdge *old = model ? nmc_links_find(model, ends) : NULL;
    return old ? old->rounds + 1 : 0;
}

/* The edges whose q is at most the rate asked for, as sorted NmcPartialEdge with p and q. Pairs
 * that are not @candidates count as tests with p = 1. */
GArray *nmc_edge_tests_run(const NmcEdgeTests *tests, const NmcPrecision *candidates, NmcJob *job,
                           GError **error)
{
    const gsize n = tests->samples->n_variables;
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autoptr(GArray) links = list_candidates(tests, candidates, copies);
    g_autoptr(NmcNeighbours) neighbours = nmc_neighbours_new(links, n);
    const gsize n_entries = neighbours->first[n];
    g_autofree double *figures = g_new0(double, 2 * n_entries + n);
    Testing testing = {tests, neighbours, figures, figures + n_entries, figures + 2 * n_entries};
    if (!nmc_job_for_each(job, "testing edges", n, test_variable, &testing, error))
        return NULL;

    const gsize count = links->len + copies->len;
    g_autofree double *partials = g_new0(double, 4 * count + 1);
    double *terms = partials + count;
    double *p = terms + count;
    double *q = p + count;
    for (gsize entry = 0; entry < n_entries; entry++) {
        partials[neighbours->links[entry]] += testing.partials[entry] / 2;
        terms[neighbours->links[entry]] += testing.terms[entry] / 2;
    }
    for (gsize e = links->len; e < count; e++)
        partials[e] = 1;
    g_array_append_vals(links, copies->data, copies->len);
    GArray *edges = g_array_sized_new(FALSE, FALSE, sizeof(NmcPartialEdge), count);
    NmcPartialEdge *all = (NmcPartialEdge *)g_array_set_size(edges, count)->data;
    for (gsize e = 0; e < count; e++) {
        const NmcEdge ends = g_array_index(links, NmcLink, e).ends;
        all[e] = (NmcPartialEdge){ends, NAN, NAN, NAN, NAN, NAN, count_rounds(tests->model, ends)};
        find_p(&testing, &all[e], partials[e], terms[e]);
        p[e] = all[e].p;
    }
    nmc_benjamini_hochberg(p, count, (double)n * (double)(n - 1) / 2, q);
    guint kept = 0;
    for (gsize e = 0; e < count; e++) {
        all[kept] = all[e];
        all[kept].q = q[e];
        kept += q[e] <= tests->fdr;
    }
    nmc_edges_sort(g_array_set_size(edges, kept), nmc_edges_key_by_ends);
    return edges;
}
