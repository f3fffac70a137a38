#include "gaussian/estimate.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/blas.h"
#include "core/distribution.h"
#include "core/error.h"
#include "core/memory.h"
#include "gaussian/stability.h"
#include "relaxation/dense.h"

/* The light penalty lets in about this many strangers for each variable, and at most this share. */
#define STRANGERS 10.0
#define STRANGER_SHARE 0.2
/* Only its edges are used, not its values. */
#define SCREEN_TOLERANCE 0.01
/* The refit's penalty is only there so that it has a solution when the correlations are singular.
 */
#define REFIT_PENALTY 1e-3
#define FILL_ROUNDS 4
#define FILL_SWEEPS 10
/* The inverse is refused if the others explain all but this share of a variable's variance. */
#define SINGULAR 1e-9
/* An edge's cost from the precision matrix to its row in a result. */
#define BYTES_PER_EDGE 120.0

NmcLassoProblem nmc_estimate_pose(const NmcEstimate *self, double penalty)
{
    return (NmcLassoProblem){self->samples->n_variables, self->correlations,        penalty, NULL,
                             self->settings->tolerance,  self->settings->max_sweeps};
}

/* The correlation that a stranger exceeds just often enough, in a @part of the samples. */
static double choose_penalty(const NmcEstimate *self, double part)
{
    const NmcSamples *samples = self->samples;
    const double n_samples = part * ((double)samples->n_samples - (double)self->used_degrees);
    const double share = MIN(STRANGER_SHARE, STRANGERS / (double)samples->n_variables);
    /* Filled cells shrink strangers' correlations. */
    double present = 0;
    for (gsize i = 0; i < samples->n_variables; i++)
        present += (double)samples->n_present[i];
    present /= (double)samples->n_variables * (double)samples->n_samples;
    return present * tanh(-nmc_normal_quantile(share / 2) / sqrt(MAX(n_samples - 3, 1)));
}

static NmcPrecision *invert(const NmcEstimate *self, NmcJob *job, GError **error)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    const gsize n = self->samples->n_variables;
    g_autofree double *factor = nmc_memory_try(n * n, sizeof(double), "the inverse", error);
    if (!factor)
        return NULL;
    memcpy(factor, self->correlations, n * n * sizeof(double));
    gboolean definite = nmc_dense_cholesky(factor, n, job);
    /* A failed factorisation leaves its pivot, which is not positive, in place. */
    gsize i = 0;
    while (i + 1 < n && factor[i * n + i] > sqrt(SINGULAR))
        i++;
    definite = definite && factor[i * n + i] > sqrt(SINGULAR);
    if (!nmc_job_check(job, error))
        return NULL;
    if (!definite || LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)n, factor, (int)n) != 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the correlations have no inverse, since '%s' is a copy or a combination of "
                      "other variables; leave it out, or use a penalty above 0",
                      self->samples->names[i]);
        return NULL;
    }
    NmcPrecision *precision = nmc_precision_new(n);
    for (guint32 a = 0; a < n; a++) {
        precision->diagonal[a] = factor[a * n + a];
        for (guint32 b = a + 1; b < n; b++)
            if (factor[b * n + a] != 0)
                g_array_append_vals(precision->links, &(NmcLink){{a, b}, factor[b * n + a]}, 1);
    }
    return precision;
}

static gboolean check_invertible(const NmcEstimate *self, GError **error)
{
    const gsize n = self->samples->n_variables;
    if (n + self->used_degrees >= self->samples->n_samples)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "the plain inverse needs more samples than variables, and there are %zu "
                        "samples and %zu variables; use a penalty above 0, or leave --penalty out",
                        self->samples->n_samples, n);
    return nmc_memory_check(BYTES_PER_EDGE * (double)n * (double)n / 2, "every pair's edge", error);
}

/* The most likely precision matrix that has only the selected edges. */
static NmcPrecision *refit(const NmcEstimate *self, NmcJob *job, GError **error)
{
    g_autoptr(GArray) support = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint e = 0; e < self->evidence->len; e++) {
        const NmcLink link = {g_array_index(self->evidence, NmcPartialEdge, e).ends, 0};
        g_array_append_val(support, link);
    }
    NmcLassoProblem problem = nmc_estimate_pose(self, REFIT_PENALTY);
    problem.support = support;
    return nmc_lasso_solve(&problem, NULL, job, error);
}

static GArray *select_by_tests(NmcEstimate *self, const GArray *before, NmcJob *job, GError **error)
{
    NmcLassoProblem problem = nmc_estimate_pose(self, self->penalty);
    problem.tolerance = MAX(problem.tolerance, SCREEN_TOLERANCE);
    g_autoptr(NmcPrecision) light = nmc_lasso_solve(&problem, NULL, job, error);
    if (!light)
        return NULL;
    self->converged = light->converged;
    nmc_precision_forget(light);
    const NmcEdgeTests tests = {self->samples, self->correlations, self->used_degrees, before,
                                self->settings->fdr};
    return nmc_edge_tests_run(&tests, light, job, error);
}

static GArray *select_by_stability(NmcEstimate *self, NmcJob *job, GError **error)
{
    if (self->settings->penalty < 0)
        self->penalty = choose_penalty(self, 0.5);
    NmcLassoProblem problem = nmc_estimate_pose(self, self->penalty);
    problem.tolerance = MAX(problem.tolerance, SCREEN_TOLERANCE);
    NmcStability stability = {self->settings->subsamples, self->settings->stability,
                              self->settings->seed, 0, TRUE};
    GArray *edges = nmc_stability_select(&stability, self->samples, &problem, job, error);
    self->converged = stability.converged;
    self->expected_false = stability.expected_false;
    return edges;
}

static gboolean fit(NmcEstimate *self, gboolean last, NmcJob *job, GError **error)
{
    const NmcEstimateSettings *settings = self->settings;
    g_clear_pointer(&self->precision, nmc_precision_free);
    g_autoptr(GArray) before = g_steal_pointer(&self->evidence);
    self->converged = TRUE;
    self->penalty = settings->penalty >= 0 ? settings->penalty : choose_penalty(self, 1);
    const gboolean stable = last && settings->subsamples > 0;
    if (stable || settings->penalty < 0) {
        self->evidence = stable ? select_by_stability(self, job, error)
                                : select_by_tests(self, before, job, error);
        self->precision = self->evidence ? refit(self, job, error) : NULL;
    } else {
        const NmcLassoProblem problem = nmc_estimate_pose(self, self->penalty);
        self->precision = self->penalty > 0 ? nmc_lasso_solve(&problem, NULL, job, error)
                                            : invert(self, job, error);
    }
    if (!self->precision)
        return FALSE;
    nmc_precision_forget(self->precision);
    self->converged = self->converged && self->precision->converged;
    return TRUE;
}

typedef struct {
    NmcSamples *samples;
    const NmcPrecision *precision;
    const NmcNeighbours *neighbours;
} Filling;

/* Each missing cell of a sample takes its mean given all the other cells. */
static void fill_sample(gsize s, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Filling *filling = data;
    const NmcSamples *samples = filling->samples;
    const NmcNeighbours *neighbours = filling->neighbours;
    const NmcLink *links = (const NmcLink *)filling->precision->links->data;
    g_autofree double *cells = g_new(double, samples->n_variables);
    g_autofree guint32 *gaps = g_new(guint32, samples->n_variables);
    gsize n_gaps = 0;
    for (gsize i = 0; i < samples->n_variables; i++) {
        cells[i] = samples->values[i * samples->n_samples + s];
        if (isnan(samples->raw[i][s]))
            gaps[n_gaps++] = i;
    }
    for (gsize step = 0; step < FILL_SWEEPS * n_gaps; step++) {
        const gsize i = gaps[step % n_gaps];
        double sum = 0;
        for (gsize e = neighbours->first[i]; e < neighbours->first[i + 1]; e++)
            sum -= links[neighbours->links[e]].value * cells[neighbours->others[e]];
        cells[i] = sum / filling->precision->diagonal[i];
    }
    for (gsize g = 0; g < n_gaps; g++)
        samples->values[gaps[g] * samples->n_samples + s] = cells[gaps[g]];
}

/* Fills @spread with the variance that the filled cells lack, summed for each variable. */
static gboolean fill_gaps(NmcEstimate *self, double *spread, NmcJob *job, GError **error)
{
    NmcSamples *samples = self->samples;
    g_autoptr(NmcNeighbours) neighbours =
        nmc_neighbours_new(self->precision->links, samples->n_variables);
    Filling filling = {samples, self->precision, neighbours};
    for (gsize i = 0; i < samples->n_variables; i++)
        spread[i] =
            (double)(samples->n_samples - samples->n_present[i]) / self->precision->diagonal[i];
    return nmc_job_for_each(job, "filling gaps", samples->n_samples, fill_sample, &filling, error);
}

/* Missing cells take a few rounds of expectation-maximisation. Leaving them at the mean would
 * weaken a variable as a condition, and so join its neighbours; correlations pair by pair need not
 * be positive semidefinite. */
gboolean nmc_estimate_run(NmcEstimate *self, NmcJob *job, GError **error)
{
    const NmcSamples *samples = self->samples;
    const gsize n = samples->n_variables;
    const char *purpose = "the correlations and the precision matrix";
    if ((self->settings->penalty == 0 && !check_invertible(self, error)) ||
        !nmc_memory_check(16.0 * (double)n * (double)n, purpose, error) ||
        !(self->correlations = nmc_memory_try(n * n, sizeof(double), purpose, error)))
        return FALSE;
    g_autofree double *spread = g_new(double, n);
    for (gsize i = 0; i < n; i++)
        spread[i] = (double)(samples->n_samples - samples->n_present[i]);
    for (int left = samples->gaps ? FILL_ROUNDS : 0; left >= 0; left--)
        if (!nmc_correlate_rows(self->correlations, samples->values, n, samples->n_samples, spread,
                                job, error) ||
            !fit(self, left == 0, job, error) || (left > 0 && !fill_gaps(self, spread, job, error)))
            return FALSE;
    return TRUE;
}

/* The precision matrix's edges as NmcPartialEdge, the strongest first. */
GArray *nmc_estimate_list_edges(NmcEstimate *self)
{
    const GArray *links = self->precision->links;
    GArray *edges = g_array_sized_new(FALSE, FALSE, sizeof(NmcPartialEdge), links->len);
    for (guint e = 0; e < links->len; e++) {
        const NmcLink *link = &g_array_index(links, NmcLink, e);
        const NmcPartialEdge *selected =
            self->evidence ? nmc_links_find(self->evidence, link->ends) : NULL;
        NmcPartialEdge edge = selected ? *selected : (NmcPartialEdge){.ends = link->ends};
        edge.partial = nmc_precision_get_partial(self->precision, link);
        edge.correlation = CLAMP(
            self->correlations[link->ends.source * self->precision->n + link->ends.target], -1, 1);
        g_array_append_val(edges, edge);
    }
    nmc_links_sort_by_size(edges);
    return edges;
}

void nmc_estimate_clear(NmcEstimate *self)
{
    g_free(self->correlations);
    g_clear_pointer(&self->precision, nmc_precision_free);
    g_clear_pointer(&self->evidence, g_array_unref);
}
