#include "gaussian/stability.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/random.h"

#define MIN_SAMPLES 8

typedef struct {
    NmcStability *stability;
    const NmcSamples *samples;
    const NmcLassoProblem *problem;
    NmcJob *job;
    GMutex lock;
    GArray *found; /* of NmcEdge, once for each subsample that has it */
} Selecting;

/* Subsamples come in pairs that split the samples between them, which steadies the counts. */
static void draw_half(const Selecting *selecting, gsize subsample, double *rows)
{
    const NmcSamples *samples = selecting->samples;
    const gsize m = samples->n_samples;
    NmcRandom random = nmc_random_stream(selecting->stability->seed, subsample / 2);
    g_autofree guint32 *order = g_new0(guint32, m);
    for (gsize s = 0; s < m; s++) {
        const gsize other = (gsize)(nmc_random_uniform(&random) * (double)(s + 1));
        order[s] = order[other];
        order[other] = s;
    }
    const guint32 *half = order + subsample % 2 * (m / 2);
    for (gsize i = 0; i < samples->n_variables; i++) {
        double *row = rows + i * (m / 2);
        for (gsize s = 0; s < m / 2; s++)
            row[s] = samples->values[i * m + half[s]];
        nmc_standardise(row, row, m / 2);
    }
}

static NmcPrecision *solve_half(const Selecting *selecting, gsize subsample, GError **error)
{
    const gsize n = selecting->samples->n_variables;
    const gsize half = selecting->samples->n_samples / 2;
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, 0, nmc_job_get_cancellable(selecting->job));
    g_autofree double *cells = nmc_memory_try(n * (n + half), sizeof(double), "a subsample", error);
    if (!cells)
        return NULL;
    draw_half(selecting, subsample, cells + n * n);
    NmcLassoProblem problem = *selecting->problem;
    problem.correlations = cells;
    return nmc_correlate_rows(cells, cells + n * n, n, half, NULL, job, error)
               ? nmc_lasso_solve(&problem, NULL, job, error)
               : NULL;
}

static void count_half(gsize subsample, G_GNUC_UNUSED guint thread, gpointer data)
{
    Selecting *selecting = data;
    GError *error = NULL;
    g_autoptr(NmcPrecision) precision = solve_half(selecting, subsample, &error);
    if (!precision) {
        nmc_job_fail(selecting->job, error);
        return;
    }
    g_mutex_lock(&selecting->lock);
    for (guint e = 0; e < precision->links->len; e++)
        g_array_append_val(selecting->found, g_array_index(precision->links, NmcLink, e).ends);
    selecting->stability->converged = selecting->stability->converged && precision->converged;
    g_mutex_unlock(&selecting->lock);
}

/* The stable edges, as sorted NmcPartialEdge. @problem has all but the correlations. */
GArray *nmc_stability_select(NmcStability *self, const NmcSamples *samples,
                             const NmcLassoProblem *problem, NmcJob *job, GError **error)
{
    const double n = (double)samples->n_variables;
    if (samples->n_samples < MIN_SAMPLES) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "stability selection needs at least %d samples, and the table has %zu",
                      MIN_SAMPLES, samples->n_samples);
        return NULL;
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(NmcEdge));
    Selecting selecting = {self, samples, problem, job, {0}, found};
    const double at_once = MIN(nmc_job_get_threads(job), (guint)self->subsamples);
    g_mutex_init(&selecting.lock);
    const gboolean done =
        nmc_memory_check(8 * n * n * (1 + 2 * at_once), "a subsample on each thread", error) &&
        nmc_job_for_each(job, "subsampling", self->subsamples, count_half, &selecting, error);
    g_mutex_clear(&selecting.lock);
    if (!done)
        return NULL;

    nmc_edges_sort(found, nmc_edges_key_by_ends);
    const NmcEdge *all = (const NmcEdge *)found->data;
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(NmcPartialEdge));
    for (guint e = 0, end = 0; e < found->len; e = end) {
        while (end < found->len &&
               nmc_edges_key_by_ends(&all[end]) == nmc_edges_key_by_ends(&all[e]))
            end++;
        const NmcPartialEdge edge = {
            all[e], NAN, NAN, NAN, NAN, (double)(end - e) / self->subsamples, 0};
        if (edge.stability >= self->threshold)
            g_array_append_val(edges, edge);
    }
    const double mean = (double)found->len / self->subsamples;
    const double bound = mean * mean / (n * (n - 1) / 2) / (2 * self->threshold - 1);
    self->expected_false = self->threshold > 0.5 ? bound : NAN;
    return edges;
}
