#include "cca/sparse.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "cca/deflation.h"
#include "cca/starts.h"
#include "kernels/dispatch.h"

/* The order in which the search takes them. */
enum {
    LADDER_L1_Y,
    LADDER_L1_X,
    LADDER_SMOOTH_X,
    LADDER_SELECTION,
    LADDER_SMOOTH_Y,
};

typedef struct {
    double start_tolerance;
    double tolerance;
    gsize plain_steps; /* before momentum */
    gsize max_steps;
    gboolean exact; /* the last step tries every column */
} Budget;

/* The final fit first takes the fifteen plain steps that are all of R's PMA, from the same start,
 * so that it climbs the same hill. */
static const Budget budgets[] = {
    [NMC_EFFORT_SEARCH] = {3e-2, 1e-2, 2, 15, FALSE},
    [NMC_EFFORT_FOLD] = {3e-2, 1e-2, 2, 30, FALSE},
    [NMC_EFFORT_FINAL] = {1e-3, 1e-6, 15, 2000, TRUE},
};

/* The search for one pair. */
typedef struct {
    NmcHalfStep halves[2];
    const NmcCcaFit *fit;
    const NmcDeflation *earlier;
    float *score;
    double objective;
    gboolean converged;
} Pair;

/* Nesterov's momentum on v, which stops whenever the step turns against it. Returns the new @run.
 */
static gsize look_ahead(const NmcHalfStep *half, double *ahead, gsize run)
{
    const gsize q = half->matrix->n_columns;
    double onward = 0;
#pragma omp simd reduction(+ : onward)
    for (gsize j = 0; j < q; j++)
        onward += (half->weights[j] - ahead[j]) * (half->weights[j] - half->previous[j]);
    run = onward > 0 ? run : 0;
    const double momentum = (double)run / ((double)run + 3);
    for (gsize j = 0; j < q; j++)
        ahead[j] = half->weights[j] + momentum * (half->weights[j] - half->previous[j]);
    return run;
}

/* Returns whether the weights settled. */
static gboolean alternate(Pair *pair, const double *start, const Budget *budget)
{
    NmcHalfStep *halves = pair->halves;
    g_autofree double *ahead = g_memdup2(start, halves[1].matrix->n_columns * sizeof(double));
    double change = 1;
    for (gsize step = 1, run = 0; !nmc_job_is_stopped(halves[0].matrix->job); step++) {
        const gboolean last =
            budget->exact && (change <= budget->tolerance || step == budget->max_steps);
        const double inner = MAX(MIN(change, 0.3), budget->tolerance) / 5;
        nmc_deflation_aim(pair->earlier, halves, 0, ahead, pair->score);
        change = nmc_half_step_run(&halves[0], pair->score, inner, last);
        nmc_deflation_aim(pair->earlier, halves, 1, halves[0].weights, pair->score);
        change = fmax(change, nmc_half_step_run(&halves[1], pair->score, inner, last));
        if (change <= budget->tolerance && (!budget->exact || (halves[0].exact && halves[1].exact)))
            return TRUE;
        if (step == budget->max_steps)
            break;
        const gboolean plain = step < budget->plain_steps || change <= budget->tolerance;
        run = look_ahead(&halves[1], ahead, plain ? 0 : run + 1);
    }
    return FALSE;
}

static void keep_details(NmcSparse *self, const Pair *pair)
{
    const gsize k = pair->earlier->count;
    self->objectives[k] = pair->objective;
    for (gsize side = 0; side < 2; side++)
        if (self->constants[side])
            self->constants[side][k] = pair->halves[side].penalty;
    if (self->shares)
        nmc_selector_share(pair->halves[0].selector, pair->halves[0].weights,
                           self->shares + k * self->structures[0]->pathways->distinct->len);
}

static void make_room_for_details(NmcSparse *self, gsize count)
{
    self->objectives = g_new0(double, count);
    for (gsize side = 0; side < 2; side++)
        if (self->structures[side]->laplacian || self->structures[side]->selecting)
            self->constants[side] = g_new0(double, count);
    if (self->structures[0]->selecting)
        self->shares = g_new0(double, count * self->structures[0]->pathways->distinct->len);
}

static void pair_clear(Pair *pair)
{
    nmc_half_step_clear(&pair->halves[0]);
    nmc_half_step_clear(&pair->halves[1]);
    g_free(pair->score);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static void climb(Pair *pair, const NmcSparse *self, const NmcStarts *starts, const double *start,
                  const double *penalties, NmcEffort effort)
{
    const NmcViewPenalties of_view[] = {
        {penalties[LADDER_L1_X], penalties[LADDER_SMOOTH_X], penalties[LADDER_SELECTION]},
        {penalties[LADDER_L1_Y], penalties[LADDER_SMOOTH_Y], 0}};
    for (gsize side = 0; side < 2; side++)
        nmc_half_step_init(&pair->halves[side], &starts->sides[side], starts->all,
                           self->structures[side], of_view[side]);
    pair->score = nmc_matrix_new_vector(starts->sides);
    pair->converged = alternate(pair, start, &budgets[effort]);
    pair->objective = nmc_half_step_objective(&pair->halves[1], pair->score);
}

/* Sets @start to the best of Y's leaders that no earlier pair has used, if there is one. */
static gboolean find_second_start(const NmcStarts *starts, const Pair *pair, double *start)
{
    const gsize q = starts->sides[1].n_columns;
    for (gsize rank = 0; starts->leaders && rank < q; rank++) {
        gboolean used = FALSE;
        for (gsize k = 0; k < pair->earlier->count; k++)
            used |= pair->fit->weights[1][k * q + starts->leaders[rank]] != 0;
        if (!used) {
            start[starts->leaders[rank]] = 1;
            return TRUE;
        }
    }
    return FALSE;
}

/* Deflation can overshoot, and leave a pair whose scores go against each other. */
static gboolean is_reversed(const Pair *pair)
{
    const NmcHalfStep *halves = pair->halves;
    g_autofree float *other = nmc_matrix_new_vector(halves[0].matrix);
    nmc_half_step_score(&halves[0], halves[0].weights, pair->score);
    nmc_half_step_score(&halves[1], halves[1].weights, other);
    return cblas_dsdot((int)halves[0].matrix->n_rows, pair->score, 1, other, 1) < 0;
}

/* Adds the next pair to @fit and to @earlier. Returns whether there was one. */
static gboolean add_pair(NmcSparse *self, const NmcStarts *starts, const double *penalties,
                         NmcEffort effort, NmcCcaFit *fit, NmcDeflation *earlier)
{
    const gsize k = earlier->count;
    const gsize q = starts->sides[1].n_columns;
    g_auto(Pair) first = {.fit = fit, .earlier = earlier};
    g_auto(Pair) second = first;
    const Pair *best = &first;
    climb(&first, self, starts, starts->vectors + k * q, penalties, effort);
    g_autofree double *start = g_new0(double, q);
    if (find_second_start(starts, &first, start)) {
        climb(&second, self, starts, start, penalties, effort);
        best = second.objective > first.objective * (1 + 1e-4) ? &second : &first;
    }
    if (effort == NMC_EFFORT_FINAL)
        keep_details(self, best);
    fit->converged &= best->converged;
    fit->objective = best->objective;
    if (!(best->objective > 0))
        return FALSE;
    for (gsize side = 0; side < 2; side++) {
        const gsize p = starts->sides[side].n_columns;
        const double sign = side == 1 && k > 0 && is_reversed(best) ? -1 : 1;
        nmc_kernels()->add_scaled(fit->weights[side] + k * p, sign, best->halves[side].weights, p);
    }
    nmc_deflation_add(earlier, best->halves, best->objective);
    return TRUE;
}

static gboolean fit(NmcCcaMethod *method, gpointer prepared, const double *penalties,
                    NmcEffort effort, NmcCcaFit *fit, GError **error)
{
    NmcSparse *self = (NmcSparse *)method;
    NmcStarts *starts = prepared;
    if (!starts->vectors)
        nmc_starts_find_vectors(starts, fit->n_components, budgets[effort].start_tolerance);
    fit->n_components = MIN(fit->n_components, starts->n_vectors);
    if (effort == NMC_EFFORT_FINAL)
        make_room_for_details(self, fit->n_components);
    g_auto(NmcDeflation) earlier = nmc_deflation_new(
        starts->sides, fit->n_components, fit->n_components > 1 && nmc_sparse_is_structured(self));
    while (earlier.count < fit->n_components)
        if (!add_pair(self, starts, penalties, effort, fit, &earlier))
            fit->n_components = earlier.count;
    return nmc_job_check(method->views->job, error);
}

static gpointer prepare(NmcCcaMethod *method, NmcTraining *training, GError **error)
{
    return nmc_starts_new(training, ((NmcSparse *)method)->two_starts && !training->partners,
                          error);
}

/* Each rung about halves the number of variables, down to two or three. */
static NmcLadder l1_ladder(const char *name, double given, gsize n_variables)
{
    static const double rungs[] = {1,    0.7,  0.5,  0.35,  0.25,  0.18,  0.12,  0.09, 0.06,
                                   0.04, 0.03, 0.02, 0.015, 0.011, 0.008, 0.005, 0.004};
    gsize count = 1;
    while (count < G_N_ELEMENTS(rungs) && rungs[count] * sqrt(n_variables) >= 1.2)
        count++;
    return nmc_ladder_new(name, given, rungs, count, MIN(2, count - 1));
}

static NmcLadder smooth_ladder(const char *name, double given, const NmcStructure *structure)
{
    static const double rungs[] = {0, 0.3, 1, 3, 10, 30, 100};
    if (!structure->laplacian && !structure->selecting)
        return nmc_ladder_new(NULL, 0, NULL, 0, 0);
    return nmc_ladder_new(name, given, rungs, G_N_ELEMENTS(rungs), 2);
}

/* A negative penalty in @given is chosen by cross-validation; but the group penalty has no L1 bound
 * unless one is given. */
NmcSparse nmc_sparse_new(const NmcViews *views, const NmcStructure *x, const NmcStructure *y,
                         const NmcViewPenalties given[2])
{
    static const double selections[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
    NmcSparse self = {.method = {.views = views,
                                 .prepare = prepare,
                                 .fit = fit,
                                 .release = (GDestroyNotify)nmc_starts_free},
                      .structures = {x, y}};
    NmcLadder *ladders = self.method.ladders;
    ladders[LADDER_L1_X] = l1_ladder("l1_x", x->selecting && given[0].l1 < 0 ? 1 : given[0].l1,
                                     views->sides[0].n_variables);
    ladders[LADDER_L1_Y] = l1_ladder("l1_y", given[1].l1, views->sides[1].n_variables);
    ladders[LADDER_SMOOTH_X] = smooth_ladder("smooth_x", given[0].smoothness, x);
    ladders[LADDER_SMOOTH_Y] = smooth_ladder("smooth_y", given[1].smoothness, y);
    ladders[LADDER_SELECTION] =
        nmc_ladder_new(x->selecting ? "selection" : NULL, x->selecting ? given[0].selection : 0,
                       selections, G_N_ELEMENTS(selections), 4);
    return self;
}

gboolean nmc_sparse_is_structured(const NmcSparse *self)
{
    return self->structures[0]->laplacian || self->structures[0]->selecting ||
           self->structures[1]->laplacian;
}

void nmc_sparse_clear(NmcSparse *self)
{
    g_free(self->objectives);
    g_free(self->constants[0]);
    g_free(self->constants[1]);
    g_free(self->shares);
}
