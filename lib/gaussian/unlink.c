/* NMC with the squared objective on the significant pairs comes near each Gaussian variable, up to
 * its sign. A few rounds then fit each variable's order to the regression on its neighbours, which
 * keeps the normal scores wherever nothing speaks against them. */
#include "gaussian/unlink.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/basis/lookup.h"
#include "correlation/scan/scan.h"
#include "correlation/solve/blocks.h"
#include "gaussian/neighbours.h"
#include "gaussian/ordering.h"
#include "kernels/dispatch.h"

/* A pair is fitted at the looser rate only if one of its ends has a pair at the stricter. Two
 * variables of pure noise could otherwise bend to each other. */
#define SURE_FDR 0.05
#define SCREEN_FDR 0.3
/* The solver's answer is only a start. */
#define STARTS 2
#define TOLERANCE 1e-3
#define MAX_SWEEPS 10000
#define PAIRS_PER_VARIABLE 8
#define ROUNDS 3
#define SAMPLES_PER_PREDICTOR 20
/* A neighbour is a predictor if this share of its variance is new. */
#define NEW_SHARE 0.01
/* A pair with this Spearman correlation agrees under any transform, and says nothing about it. */
#define COPY 0.9995

typedef struct {
    const NmcBasis *basis;
    const NmcNeighbours *neighbours;
    const NmcUnlinked *old;
    NmcUnlinked *next;
    double *scratch; /* [thread][predictor][sample] */
} Round;

/* A neighbour's transform at the samples that have @variable, centred, and 0 at the others. */
static void load_predictor(const Round *round, const NmcVariable *variable, gsize other, double *x)
{
    const gsize m = round->basis->n_samples;
    const NmcCode *codes = round->basis->variables[other].full.codes;
    for (gsize s = 0; s < m; s++)
        x[s] = round->old[other].values[codes[s]];
    if (!nmc_basis_has_gaps(round->basis, variable))
        return;
    const gsize missing = variable->full.lookup->n_cells;
    double sum = 0;
    for (gsize s = 0; s < m; s++)
        sum += variable->full.codes[s] == missing ? 0 : x[s];
    for (gsize s = 0; s < m; s++)
        x[s] = variable->full.codes[s] == missing ? 0 : x[s] - sum / variable->n_present;
}

static void improve_variable(gsize i, guint thread, gpointer data)
{
    const Round *round = data;
    const NmcKernels *kernels = nmc_kernels();
    const NmcVariable *variable = &round->basis->variables[i];
    const gsize m = round->basis->n_samples;
    const gsize most = CLAMP(variable->n_present / SAMPLES_PER_PREDICTOR, 1, NMC_MOST_PREDICTORS);
    double *predictors = round->scratch + (gsize)thread * NMC_MOST_PREDICTORS * m;
    NmcEvidence evidence = {variable->full.lookup, variable->ranks != NULL, 0, {{0}}};
    for (gsize e = round->neighbours->first[i];
         e < round->neighbours->first[i + 1] && evidence.n_predictors < most; e++) {
        double *x = predictors + evidence.n_predictors * m;
        load_predictor(round, variable, round->neighbours->others[e], x);
        const double whole = kernels->dot(x, x, m);
        for (gsize k = 0; k < evidence.n_predictors; k++)
            kernels->add_scaled(x, -kernels->dot(x, predictors + k * m, m), predictors + k * m, m);
        const double rest = kernels->dot(x, x, m);
        if (!(rest > NEW_SHARE * whole + 1e-9))
            continue;
        const double scale = 1 / sqrt(rest);
        for (gsize s = 0; s < m; s++) {
            x[s] *= scale;
            if (variable->full.codes[s] < evidence.lookup->n_cells)
                evidence.sums[variable->full.codes[s]][evidence.n_predictors] += x[s];
        }
        evidence.n_predictors++;
    }
    round->next[i] = round->old[i];
    round->next[i].monotone = nmc_ordering_improve(&evidence, round->next[i].values);
}

/* Each variable's strongest significant pairs, the strongest first. Those of @copies are set aside,
 * with their correlations. */
static GArray *find_pairs(const NmcBasis *basis, GArray *copies, NmcJob *job, GError **error)
{
    const NmcQuota quota = {SCREEN_FDR, 0, G_MAXSIZE, (gsize)PAIRS_PER_VARIABLE};
    g_auto(NmcScan) scan = {0};
    if (!nmc_scan_run(&scan, basis, NULL, quota, job, error))
        return NULL;
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autofree guint8 *anchored = g_new0(guint8, basis->n_variables);
    for (guint e = 0; e < scan.pairs->len; e++) {
        const NmcPair *pair = &g_array_index(scan.pairs, NmcPair, e);
        if (fabs(pair->spearman) > COPY) {
            if (pair->n == basis->variables[pair->ends.source].n_present &&
                pair->n == basis->variables[pair->ends.target].n_present)
                g_array_append_vals(copies, &(NmcLink){pair->ends, pair->spearman}, 1);
            continue;
        }
        if (pair->q <= SURE_FDR)
            anchored[pair->ends.source] = anchored[pair->ends.target] = TRUE;
        if (anchored[pair->ends.source] || anchored[pair->ends.target])
            g_array_append_vals(links, &(NmcLink){pair->ends, 1}, 1);
    }
    return links;
}

static gboolean solve_squared(NmcBasis *basis, GArray *links, int seed, NmcUnlinked *transforms,
                              NmcJob *job, GError **error)
{
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    g_autoptr(NmcQMatrix) q = nmc_blocks_build(basis, links, TRUE, job, error);
    if (!q)
        return FALSE;
    g_autoptr(NmcAdjacency) adjacency = nmc_adjacency_new(q, NULL);
    const NmcSolverSettings settings = {
        .starts = STARTS, .seed = seed, .tolerance = TOLERANCE, .max_sweeps = MAX_SWEEPS};
    g_auto(NmcSolution) solution;
    nmc_solution_init(&solution, basis);
    if (!nmc_solver_solve(&solution, adjacency, NMC_OBJECTIVE_SQUARED, &settings, job, error))
        return FALSE;
    for (gsize i = 0; i < basis->n_variables; i++) {
        const NmcVariable *variable = &basis->variables[i];
        nmc_lookup_evaluate(variable->full.lookup, solution.coefficients + variable->offset,
                            transforms[i].values);
    }
    if (!solution.converged)
        nmc_job_note(job, "the first fit of the transforms did not converge; try another --seed");
    nmc_job_record(job, "converged", g_variant_new_boolean(solution.converged));
    nmc_job_record(job, "fitted_pairs", g_variant_new_uint64(links->len));
    return TRUE;
}

/* Copies that were fitted apart would differ by a little, and so share out their edges. */
static void copy_transform(const NmcBasis *basis, const NmcLink *copy, NmcUnlinked *transforms)
{
    const NmcCoding *from = &basis->variables[copy->ends.source].full;
    const NmcCoding *to = &basis->variables[copy->ends.target].full;
    double means[NMC_MAX_CELLS + 1] = {0};
    for (gsize s = 0; s < basis->n_samples; s++)
        means[to->codes[s]] += transforms[copy->ends.source].values[from->codes[s]];
    for (gsize c = 0; c < to->lookup->n_cells; c++)
        means[c] /= copysign(to->lookup->counts[c], copy->value);
    nmc_ordering_follow(to->lookup, means, transforms[copy->ends.target].values);
    transforms[copy->ends.target].monotone = transforms[copy->ends.source].monotone;
}

/* Fills @transforms, in the basis's order. Each has mean 0 and mean square 1. */
gboolean nmc_unlink(NmcBasis *basis, int seed, NmcUnlinked *transforms, NmcJob *job, GError **error)
{
    const gsize n = basis->n_variables;
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autoptr(GArray) links = find_pairs(basis, copies, job, error);
    if (!links)
        return FALSE;
    g_autoptr(NmcNeighbours) neighbours = nmc_neighbours_new(links, n);
    g_autofree double *scratch =
        nmc_memory_try(nmc_job_get_threads(job) * basis->n_samples,
                       NMC_MOST_PREDICTORS * sizeof(double), "the regressions", error);
    if (!scratch || !solve_squared(basis, links, seed, transforms, job, error))
        return FALSE;
    g_autofree NmcUnlinked *old = g_new(NmcUnlinked, n);
    Round round = {basis, neighbours, old, transforms, scratch};
    for (int k = 0; k < ROUNDS; k++) {
        memcpy(old, transforms, n * sizeof *old);
        if (!nmc_job_for_each(job, "ordering", n, improve_variable, &round, error))
            return FALSE;
    }
    nmc_edges_sort(copies, nmc_edges_key_by_ends);
    for (guint e = 0; e < copies->len; e++)
        copy_transform(basis, &g_array_index(copies, NmcLink, e), transforms);
    return TRUE;
}
