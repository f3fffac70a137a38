#include "cca/sparse.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "cca/lanczos.h"
#include "correlation/pair/singular.h"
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
} Budget;

/* The final fit first takes the fifteen plain steps that are all of R's PMA, from the same start,
 * so that it climbs the same hill. */
static const Budget budgets[] = {
    [NMC_EFFORT_SEARCH] = {3e-2, 1e-2, 2, 15},
    [NMC_EFFORT_FOLD] = {3e-2, 1e-2, 2, 30},
    [NMC_EFFORT_FINAL] = {1e-3, 1e-6, 15, 2000},
};

/* Two matrices whose product AᵀB is the correlations XᵀY. */
typedef struct {
    const guint32 *all;
    NmcMatrix sides[2];
    gsize n_starts;
    double *starts; /* the leading right singular vectors of XᵀY, once a fit has asked */
} Prepared;

static void release(gpointer data)
{
    Prepared *prepared = data;
    nmc_matrix_clear(&prepared->sides[0]);
    nmc_matrix_clear(&prepared->sides[1]);
    g_free(prepared->starts);
    g_free(prepared);
}

static gsize narrower_side(const Prepared *prepared)
{
    return prepared->sides[1].n_columns <= prepared->sides[0].n_columns ? 1 : 0;
}

/* If one view has far fewer variables than samples, the correlations themselves are smaller than
 * the data. They then stand in for the other view, and the identity for this one. */
static gboolean condense(Prepared *prepared, GError **error)
{
    NmcMatrix *narrow = &prepared->sides[narrower_side(prepared)];
    NmcMatrix *wide = &prepared->sides[1 - narrower_side(prepared)];
    const gsize q = narrow->n_columns;
    if (4 * q > narrow->n_rows)
        return TRUE;
    NmcMatrix product;
    if (!nmc_matrix_allocate(&product, q, wide->n_columns, wide->job, error))
        return FALSE;
    memset(product.cells, 0, product.stride * product.n_columns * sizeof(float));
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)q, (int)wide->n_columns,
                (int)wide->n_rows, 1, narrow->cells, (int)narrow->stride, wide->cells,
                (int)wide->stride, 0, product.cells, (int)product.stride);
    nmc_matrix_clear(wide);
    *wide = product;
    narrow->n_rows = q;
    narrow->stride = product.stride;
    memset(narrow->cells, 0, q * narrow->stride * sizeof(float));
    for (gsize j = 0; j < q; j++)
        narrow->cells[j * narrow->stride + j] = 1;
    return TRUE;
}

static gpointer prepare(NmcCcaMethod *method, NmcTraining *training, GError **error)
{
    Prepared *prepared = g_new0(Prepared, 1);
    prepared->all = method->views->all;
    if (nmc_matrix_of_view(&prepared->sides[0], training, 0, error) &&
        nmc_matrix_of_view(&prepared->sides[1], training, 1, error) && condense(prepared, error))
        return prepared;
    release(prepared);
    return NULL;
}

static void multiply_all(const Prepared *prepared, gsize side, const float *in, double *values,
                         float *out)
{
    const NmcMatrix *matrix = &prepared->sides[side];
    nmc_matrix_multiply(matrix, (NmcColumnList){matrix->n_columns, prepared->all}, in, values, out);
}

/* BᵀA AᵀB for the narrower view B, in one pass over the wider one. */
static void there_and_back(gpointer data, const double *vector, double *product)
{
    const Prepared *prepared = data;
    const gsize narrow = narrower_side(prepared);
    g_autofree float *there = nmc_matrix_new_vector(prepared->sides);
    g_autofree float *back = nmc_matrix_new_vector(prepared->sides);
    g_autofree double *between = g_new0(double, prepared->sides[1 - narrow].n_columns);
    memcpy(product, vector, prepared->sides[narrow].n_columns * sizeof(double));
    multiply_all(prepared, narrow, NULL, product, there);
    multiply_all(prepared, 1 - narrow, there, between, back);
    multiply_all(prepared, narrow, back, product, NULL);
}

static void find_starts(Prepared *prepared, gsize count, double tolerance)
{
    const gsize dim = prepared->sides[narrower_side(prepared)].n_columns;
    const gsize q = prepared->sides[1].n_columns;
    g_autofree double *vectors = g_new(double, count *dim + 1);
    prepared->n_starts = nmc_lanczos((NmcOperator){dim, there_and_back, prepared}, count, tolerance,
                                     vectors, prepared->sides[0].job);
    if (narrower_side(prepared) == 1) {
        prepared->starts = g_steal_pointer(&vectors);
        return;
    }
    prepared->starts = g_new0(double, count *q + 1);
    g_autofree float *score = nmc_matrix_new_vector(prepared->sides);
    for (gsize k = 0; k < prepared->n_starts; k++) {
        multiply_all(prepared, 0, NULL, vectors + k * dim, score);
        multiply_all(prepared, 1, score, prepared->starts + k * q, NULL);
        nmc_normalise(prepared->starts + k * q, q);
    }
}

/* The search for one pair. */
typedef struct {
    NmcHalfStep halves[2];
    const NmcCcaFit *fit;
    gsize n_earlier;
    const double *taken; /* for each earlier pair, the multiple of uvᵀ that is gone from XᵀY */
    float *score;
} Pair;

/* Readies the half @side for the other view's @weights. */
static void aim(const Pair *pair, gsize side, double *weights)
{
    const NmcKernels *kernels = nmc_kernels();
    const NmcHalfStep *half = &pair->halves[side];
    const gsize p = half->matrix->n_columns;
    const gsize q = pair->halves[1 - side].matrix->n_columns;
    nmc_half_step_score(&pair->halves[1 - side], weights, pair->score);
    if (pair->n_earlier > 0)
        memset(half->deflation, 0, p * sizeof(double));
    for (gsize k = 0; k < pair->n_earlier; k++) {
        const double overlap = kernels->dot(pair->fit->weights[1 - side] + k * q, weights, q);
        if (overlap != 0)
            kernels->add_scaled(half->deflation, pair->taken[k] * overlap,
                                pair->fit->weights[side] + k * p, p);
    }
}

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
        const gboolean last = change <= budget->tolerance || step == budget->max_steps;
        const double inner = MAX(MIN(change, 0.3), budget->tolerance) / 5;
        aim(pair, 0, ahead);
        change = nmc_half_step_run(&halves[0], pair->score, inner, last);
        aim(pair, 1, halves[0].weights);
        change = fmax(change, nmc_half_step_run(&halves[1], pair->score, inner, last));
        if (change <= budget->tolerance && halves[0].exact && halves[1].exact)
            return TRUE;
        if (step == budget->max_steps)
            break;
        const gboolean plain = step < budget->plain_steps || change <= budget->tolerance;
        run = look_ahead(&halves[1], ahead, plain ? 0 : run + 1);
    }
    return FALSE;
}

static void keep_details(NmcSparse *self, const Pair *pair, double objective)
{
    const gsize k = pair->n_earlier;
    self->objectives[k] = objective;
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

static gboolean fit(NmcCcaMethod *method, gpointer data, const double *penalties, NmcEffort effort,
                    NmcCcaFit *fit, GError **error)
{
    NmcSparse *self = (NmcSparse *)method;
    Prepared *prepared = data;
    const NmcViewPenalties of_view[] = {
        {penalties[LADDER_L1_X], penalties[LADDER_SMOOTH_X], penalties[LADDER_SELECTION]},
        {penalties[LADDER_L1_Y], penalties[LADDER_SMOOTH_Y], 0}};
    if (!prepared->starts)
        find_starts(prepared, fit->n_components, budgets[effort].start_tolerance);
    fit->n_components = MIN(fit->n_components, prepared->n_starts);
    if (effort == NMC_EFFORT_FINAL)
        make_room_for_details(self, fit->n_components);
    g_autofree double *taken = g_new(double, fit->n_components + 1);
    g_autofree float *score = nmc_matrix_new_vector(prepared->sides);
    for (gsize k = 0; k < fit->n_components; k++) {
        Pair pair = {.fit = fit, .n_earlier = k, .taken = taken, .score = score};
        for (gsize side = 0; side < 2; side++)
            nmc_half_step_init(&pair.halves[side], &prepared->sides[side], prepared->all,
                               self->structures[side], of_view[side]);
        const gsize q = prepared->sides[1].n_columns;
        fit->converged &= alternate(&pair, prepared->starts + k * q, &budgets[effort]);
        const double objective =
            nmc_kernels()->dot(pair.halves[1].field, pair.halves[1].weights, q);
        if (effort == NMC_EFFORT_FINAL)
            keep_details(self, &pair, objective);
        fit->objective = taken[k] = objective;
        for (gsize side = 0; side < 2; side++) {
            const gsize p = prepared->sides[side].n_columns;
            double *weights =
                memcpy(fit->weights[side] + k * p, pair.halves[side].weights, p * sizeof(double));
            taken[k] /= nmc_kernels()->dot(weights, weights, p);
            nmc_half_step_clear(&pair.halves[side]);
        }
        if (!isnormal(taken[k]))
            fit->n_components = k;
    }
    return nmc_job_check(method->views->job, error);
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
    NmcSparse self = {
        .method = {.views = views, .prepare = prepare, .fit = fit, .release = release},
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

void nmc_sparse_clear(NmcSparse *self)
{
    g_free(self->objectives);
    g_free(self->constants[0]);
    g_free(self->constants[1]);
    g_free(self->shares);
}
