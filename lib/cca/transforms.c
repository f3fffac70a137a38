/* The transforms maximise the leading singular values of the correlations between the two views:
 * network maximal correlation on the complete bipartite graph, with the squared objective cut to a
 * few components. The method is subspace iteration, with one score in each lane of a row.
 *
 * At first each variable may use another function in every lane, which finds dependence that has no
 * monotone part. Then it is held to one function, and counts only as far as it stands above noise.
 * A number that never does keeps its rank.
 *
 * A link of a few variables is lost in the singular vectors of many. So last, a variable that has a
 * significant partner in the other view is fitted to that one, if it does better there. */
#include "cca/transforms.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "cca/strongest.h"
#include "core/memory.h"
#include "core/random.h"
#include "correlation/pair/singular.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define LANES NMC_ROW_UNIT
#define FREE_ROUNDS 5
#define WIDE_ROUNDS 8 /* after these, only the lanes of the wanted components go on */
#define ROUNDS 12
#define PAIR_FUNCTIONS 3 /* of each variable, in the search for partners */
#define PARTNERS 4
#define MAX_PRODUCTS 5e8 /* that search takes seconds beyond this, over all folds */
#define ALIGNED __attribute__((aligned(64)))

typedef struct {
    NmcTraining *training;
    gsize n_samples;
    double *scores;    /* [sample][lane]; zero outside the training rows */
    double *loads;     /* [coefficient][lane]: each function's product with the scores, damped */
    double *strengths; /* for each column of the basis's table */
    double damping[NMC_MAX_CELLS];
} Fitting;

static double damping(const Fitting *fitting, const NmcLookup *lookup, gsize k)
{
    return lookup->smooth ? fitting->damping[k] : 1;
}

/* Centres the lanes on the training rows, and scales the longest to length 1. Returns the root of
 * the sum of all squares. */
static double settle_scores(const Fitting *fitting)
{
    const NmcRows rows = fitting->training->rows;
    double means[LANES] = {0};
    double squares[LANES] = {0};
    for (gsize i = 0; i < rows.n; i++)
        for (gsize lane = 0; lane < LANES; lane++)
            means[lane] += fitting->scores[(gsize)rows.samples[i] * LANES + lane] / rows.n;
    for (gsize s = 0, i = 0; s < fitting->n_samples; s++) {
        const gboolean used = i < rows.n && rows.samples[i] == s;
        i += used;
        for (gsize lane = 0; lane < LANES; lane++) {
            double *score = &fitting->scores[s * LANES + lane];
            *score = used ? *score - means[lane] : 0;
            squares[lane] += *score * *score;
        }
    }
    double longest = G_MINDOUBLE;
    double total = 0;
    for (gsize lane = 0; lane < LANES; lane++) {
        longest = MAX(longest, squares[lane]);
        total += squares[lane];
    }
    nmc_kernels()->columns->to_doubles(fitting->scores, fitting->scores, fitting->n_samples * LANES,
                                       0, 1 / sqrt(longest));
    return sqrt(total / longest);
}

static void measure_loads(const Fitting *fitting, const NmcVariable *variable)
{
    const NmcLookup *lookup = variable->full.lookup;
    double *loads = fitting->loads + variable->offset * LANES;
    double cells[(NMC_MAX_CELLS + 1) * LANES] ALIGNED;
    memset(cells, 0, (lookup->n_cells + 1) * LANES * sizeof(double));
    nmc_kernels()->columns->tally(cells, variable->full.codes, fitting->scores, fitting->n_samples);
    nmc_kernels()->multiply(loads, lookup->values, 1, lookup->stride, cells, lookup->dim,
                            lookup->n_cells, LANES);
    for (gsize k = 0; k < lookup->dim; k++)
        for (gsize lane = 0; lane < LANES; lane++)
            loads[k * LANES + lane] *= damping(fitting, lookup, k);
}

/* Cuts the loads to their best single function, which becomes the transform. Its later terms are
 * shrunk by a Wiener filter: hardly for a strong variable, and much for a weak one. */
static double choose_function(const Fitting *fitting, const NmcVariable *variable)
{
    const NmcLookup *lookup = variable->full.lookup;
    double *loads = fitting->loads + variable->offset * LANES;
    double *coefficients = fitting->training->coefficients + variable->offset;
    double lanes[LANES];
    double scratch[2 * LANES * LANES] ALIGNED;
    const double strength =
        nmc_singular_top(loads, lookup->dim, LANES, coefficients, lanes, scratch);
    const double sign = copysign(1, coefficients[0]);
    for (gsize k = 0; k < lookup->dim; k++) {
        for (gsize lane = 0; lane < LANES; lane++)
            loads[k * LANES + lane] = strength * coefficients[k] * lanes[lane];
        const double weight = damping(fitting, lookup, k);
        const double signal = strength * strength * weight * weight * weight * weight;
        coefficients[k] *= sign / weight * signal / (signal + 1.0 / variable->n_present);
    }
    return strength;
}

/* About the strength that a variable reaches if it is independent of the scores. */
static double noise_level(const Fitting *fitting, const NmcVariable *variable, double spread)
{
    double squares = 0;
    for (gsize k = 0; k < variable->full.lookup->dim; k++)
        squares += pow(damping(fitting, variable->full.lookup, k), 2);
    return (sqrt(squares) + spread) / sqrt(fitting->n_samples);
}

static void hold_to_one_function(const Fitting *fitting, const NmcView *view, double spread)
{
    double strongest = 0;
    for (gsize j = 0; j < view->n_variables; j++) {
        const double strength = choose_function(fitting, view->bases[j]);
        fitting->strengths[view->bases[j]->column] = strength;
        strongest = MAX(strongest, strength);
    }
    for (gsize j = 0; j < view->n_variables; j++) {
        const NmcVariable *variable = view->bases[j];
        const gsize dim = variable->full.lookup->dim;
        const double strength = fitting->strengths[variable->column];
        const double floor = MIN(noise_level(fitting, variable, spread), strongest / 2);
        const double kept = strength > floor ? 1 - floor / strength : 0;
        for (gsize i = 0; i < dim * LANES; i++)
            fitting->loads[variable->offset * LANES + i] *= kept;
        double *coefficients = fitting->training->coefficients + variable->offset;
        if (nmc_normalise(coefficients, dim) == 0 || (kept == 0 && variable->cuts))
            for (gsize k = 0; k < dim; k++)
                coefficients[k] = k == 0;
    }
}

/* The mixing of lanes that makes the loads orthonormal, strongest first, in @n_lanes of them. */
static void find_mixing(const Fitting *fitting, const NmcView *view, gsize n_lanes, double *mixing)
{
    double gram[LANES * LANES] ALIGNED = {0};
    double values[LANES];
    for (gsize j = 0; j < view->n_variables; j++) {
        const double *loads = fitting->loads + view->bases[j]->offset * LANES;
        nmc_kernels()->multiply(mixing, loads, 1, LANES, loads, LANES,
                                view->bases[j]->full.lookup->dim, LANES);
        nmc_kernels()->add_scaled(gram, 1, mixing, G_N_ELEMENTS(gram));
    }
    memset(mixing, 0, sizeof gram);
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', LANES, gram, LANES, values) != 0)
        return;
    for (gsize lane = 0; lane < n_lanes; lane++) {
        const gsize from = LANES - 1 - lane;
        for (gsize i = 0; i < LANES && values[from] > 1e-12 * values[LANES - 1]; i++)
            mixing[i * LANES + lane] = gram[from * LANES + i] / sqrt(values[from]);
    }
}

static void add_to_scores(const Fitting *fitting, const NmcVariable *variable, const double *mixing)
{
    const NmcLookup *lookup = variable->full.lookup;
    const double *loads = fitting->loads + variable->offset * LANES;
    if (nmc_kernels()->dot(loads, loads, lookup->dim * LANES) == 0)
        return;
    double mixed[NMC_MAX_CELLS * LANES] ALIGNED;
    double cells[(NMC_MAX_CELLS + 1) * LANES] ALIGNED;
    nmc_kernels()->multiply(mixed, loads, LANES, 1, mixing, lookup->dim, LANES, LANES);
    for (gsize k = 0; k < lookup->dim; k++)
        for (gsize lane = 0; lane < LANES; lane++)
            mixed[k * LANES + lane] *= damping(fitting, lookup, k);
    nmc_kernels()->multiply(cells, lookup->values, lookup->stride, 1, mixed, lookup->n_cells + 1,
                            lookup->dim, LANES);
    nmc_kernels()->columns->spread(fitting->scores, variable->full.codes, cells,
                                   fitting->n_samples);
}

/* Replaces the other view's scores with this view's. */
static void step(const Fitting *fitting, const NmcView *view, gsize round)
{
    const double spread = settle_scores(fitting);
    for (gsize j = 0; j < view->n_variables; j++)
        measure_loads(fitting, view->bases[j]);
    if (round >= FREE_ROUNDS)
        hold_to_one_function(fitting, view, spread);
    const gsize wanted = MIN(fitting->training->views->settings->components, LANES);
    double mixing[LANES * LANES] ALIGNED;
    find_mixing(fitting, view, round < WIDE_ROUNDS ? LANES : wanted, mixing);
    memset(fitting->scores, 0, fitting->n_samples * LANES * sizeof(double));
    for (gsize j = 0; j < view->n_variables; j++)
        add_to_scores(fitting, view->bases[j], mixing);
}

/* A variable's function @k on the training rows, centred and damped. */
static void read_function(const Fitting *fitting, const NmcVariable *variable, gsize k, double *out)
{
    const NmcRows rows = fitting->training->rows;
    const NmcLookup *lookup = variable->full.lookup;
    for (gsize i = 0; i < rows.n; i++)
        out[i] = k < lookup->dim
                     ? lookup->values[variable->full.codes[rows.samples[i]] * lookup->stride + k]
                     : 0;
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    kernels->to_doubles(out, out, rows.n, kernels->moments(out, rows.n).mean,
                        damping(fitting, lookup, k));
}

static gboolean expand(const Fitting *fitting, const NmcView *view, NmcMatrix *matrix,
                       GError **error)
{
    const gsize n = fitting->training->rows.n;
    if (!nmc_matrix_allocate(matrix, n, view->n_variables * PAIR_FUNCTIONS,
                             fitting->training->views->job, error))
        return FALSE;
    g_autofree double *values = g_new(double, n);
    for (gsize column = 0; column < matrix->n_columns; column++) {
        read_function(fitting, view->bases[column / PAIR_FUNCTIONS], column % PAIR_FUNCTIONS,
                      values);
        nmc_kernels()->columns->to_floats(matrix->cells + column * matrix->stride, values, n, 0, 1);
    }
    return TRUE;
}

/* Makes the scores the @partner's functions, and keeps the transform that is best for them if it is
 * stronger than the one in hand. */
static void fit_to_partner(const Fitting *fitting, const NmcVariable *variable,
                           const NmcVariable *partner)
{
    const NmcRows rows = fitting->training->rows;
    const gsize dim = variable->full.lookup->dim;
    g_autofree double *values = g_new(double, rows.n);
    memset(fitting->scores, 0, fitting->n_samples * LANES * sizeof(double));
    for (gsize lane = 0; lane < MIN(LANES, partner->full.lookup->dim); lane++) {
        read_function(fitting, partner, lane, values);
        for (gsize i = 0; i < rows.n; i++)
            fitting->scores[(gsize)rows.samples[i] * LANES + lane] = values[i];
    }
    settle_scores(fitting);
    measure_loads(fitting, variable);
    double *coefficients = fitting->training->coefficients + variable->offset;
    g_autofree double *before = g_memdup2(coefficients, dim * sizeof(double));
    if (choose_function(fitting, variable) <= fitting->strengths[variable->column] ||
        nmc_normalise(coefficients, dim) == 0)
        memcpy(coefficients, before, dim * sizeof(double));
}

static gboolean fit_to_partners(const Fitting *fitting, GError **error)
{
    const NmcView *sides = fitting->training->views->sides;
    g_auto(NmcMatrix) x = {0};
    g_auto(NmcMatrix) y = {0};
    if (!expand(fitting, &sides[0], &x, error) || !expand(fitting, &sides[1], &y, error))
        return FALSE;
    g_autoptr(GArray) links = nmc_strongest_links(&y, &x, PAIR_FUNCTIONS, PARTNERS, error);
    if (!links)
        return FALSE;
    /* On independent variables, the squared length times m²/n is at most a chi-square of nine
     * degrees, and this is about the largest of all pairs. */
    const double limit = 9 + 2 * log((double)sides[0].n_variables * sides[1].n_variables);
    const double least = sqrt(limit * x.n_rows) / fitting->n_samples;
    g_autofree NmcLink *best = g_new0(NmcLink, sides[0].n_variables);
    for (guint e = 0; e < links->len; e++) {
        const NmcLink link = g_array_index(links, NmcLink, e);
        if (link.value > best[link.ends.target].value)
            best[link.ends.target] = link;
        if (e % PARTNERS == 0 && link.value > least)
            fit_to_partner(fitting, sides[1].bases[link.ends.source],
                           sides[0].bases[link.ends.target]);
    }
    for (gsize j = 0; j < sides[0].n_variables; j++)
        if (best[j].value > least)
            fit_to_partner(fitting, sides[0].bases[j], sides[1].bases[best[j].ends.source]);
    return TRUE;
}

/* Does nothing unless the settings ask for fitted transforms. */
gboolean nmc_transforms_fit(NmcTraining *training, GError **error)
{
    const NmcViews *views = training->views;
    if (views->settings->transform != NMC_CCA_TRANSFORM_NMC)
        return TRUE;
    g_autofree double *scores = nmc_memory_aligned(views->n_samples, LANES * sizeof(double));
    g_autofree double *loads =
        nmc_memory_aligned(views->basis->n_coefficients, LANES * sizeof(double));
    g_autofree double *strengths = g_new(double, nmc_table_get_n_columns(views->basis->table));
    Fitting fitting = {training, views->n_samples, scores, loads, strengths, {0}};
    /* As in the test of a pair, function k counts by (1 + (k/3)²)^−½. */
    for (gsize k = 0; k < NMC_MAX_CELLS; k++)
        fitting.damping[k] = sqrt(10 / (9 + pow((double)k + 1, 2)));
    for (gsize s = 0; s < views->n_samples; s++) {
        NmcRandom random = nmc_random_stream(views->keys[s], 0);
        for (gsize lane = 0; lane < LANES; lane++)
            scores[s * LANES + lane] = nmc_random_normal(&random);
    }
    for (gsize round = 0; round < ROUNDS && !nmc_job_is_stopped(views->job); round++) {
        step(&fitting, &views->sides[0], round);
        step(&fitting, &views->sides[1], round);
    }
    return nmc_job_check(views->job, error) &&
           (nmc_views_count_products(views) > MAX_PRODUCTS || fit_to_partners(&fitting, error));
}
