/* Under the L1 bound alone, most products stay far below the threshold from step to step. Only
 * those that may have reached it are computed. The last step of the final fit computes all, so a
 * wrong guess costs time and never the solution. */
#include "cca/half-step.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "cca/threshold.h"

/* Over a shorter move of the score, rounding would decide the slope. */
#define MIN_DRIFT 1e-4
#define ROUNDING 5e-7 /* of a product, in single precision */
#define MAX_NOISE 1e-3

void nmc_half_step_init(NmcHalfStep *self, const NmcMatrix *matrix, const guint32 *all,
                        const NmcStructure *structure, NmcViewPenalties penalties)
{
    const gsize p = matrix->n_columns;
    *self = (NmcHalfStep){
        .matrix = matrix,
        .all = all,
        .bound = penalties.l1 < 1 ? MAX(penalties.l1 * sqrt(p), 1) : INFINITY,
        .weights = g_new0(double, p),
        .previous = g_new0(double, p),
        .deflation = g_new0(double, p),
        .field = g_new0(double, p),
        .list = g_new(guint32, p + 1),
        .anchor = nmc_matrix_new_vector(matrix),
        .anchored = g_new0(double, p),
    };
    if (structure->selecting)
        self->selector =
            nmc_selector_new(structure->pathways, all, penalties.smoothness, penalties.selection);
    else if (structure->laplacian && penalties.smoothness > 0)
        self->smoother = nmc_smoother_new(structure->laplacian, penalties.smoothness, self->bound);
}

void nmc_half_step_clear(NmcHalfStep *self)
{
    g_clear_pointer(&self->smoother, nmc_smoother_free);
    g_clear_pointer(&self->selector, nmc_selector_free);
    g_free(self->weights);
    g_free(self->previous);
    g_free(self->deflation);
    g_free(self->field);
    g_free(self->list);
    g_free(self->anchor);
    g_free(self->anchored);
}

static double drift_from_anchor(const NmcHalfStep *self, const float *score)
{
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (gsize i = 0; i < self->matrix->n_rows; i++)
        squares += (score[i] - self->anchor[i]) * (score[i] - self->anchor[i]);
    return sqrt(squares);
}

/* Weights are small differences of large products, which magnifies their rounding. */
static void normalise(NmcHalfStep *self, double *weights, gsize count)
{
    const double length = nmc_threshold_normalise(weights, count, self->bound);
    self->noise = self->threshold > 0
                      ? fmin(ROUNDING * self->threshold * self->bound / length, MAX_NOISE)
                      : 0;
}

static void step_on_all(NmcHalfStep *self, const float *score, double tolerance)
{
    const gsize p = self->matrix->n_columns;
    double *field = self->field;
    nmc_matrix_multiply(self->matrix, (NmcColumnList){p, self->all}, score, field, NULL);
    double farthest = 0;
#pragma omp simd reduction(max : farthest)
    for (gsize j = 0; j < p; j++) {
        const double moved = fabs(field[j] - self->anchored[j]);
        farthest = moved > farthest ? moved : farthest;
        self->anchored[j] = field[j];
        field[j] -= self->deflation[j];
    }
    const double drift = drift_from_anchor(self, score);
    self->slope = drift > MIN_DRIFT ? farthest / drift : self->slope;
    memcpy(self->anchor, score, self->matrix->stride * sizeof(float));
    self->wasted = 0;

    if (self->smoother) {
        self->penalty = nmc_smoother_step(self->smoother, field, tolerance, self->weights);
        return;
    }
    if (self->selector)
        self->penalty = nmc_selector_step(self->selector, field, tolerance, self->weights);
    self->threshold = nmc_threshold(self->selector ? self->weights : field, NULL, p, self->bound,
                                    self->threshold, self->weights);
    normalise(self, self->weights, p);
}

/* Returns FALSE if it is time to try every column again. */
static gboolean step_on_likely(NmcHalfStep *self, const float *score)
{
    const gsize p = self->matrix->n_columns;
    const double floor = self->threshold - self->slope * drift_from_anchor(self, score);
    if (self->selector || floor <= 0 || self->wasted > p)
        return FALSE;
    gsize count = 0;
    for (gsize j = 0; j < p; j++) {
        self->list[count] = j;
        count += fabs(self->anchored[j] - self->deflation[j]) > floor;
    }
    if (3 * count > 2 * p)
        return FALSE;
    double *values = self->field;
    nmc_matrix_multiply(self->matrix, (NmcColumnList){count, self->list}, score, values, NULL);
    for (gsize i = 0; i < count; i++)
        values[i] = values[self->list[i]] - self->deflation[self->list[i]];
    const double threshold =
        nmc_threshold(values, NULL, count, self->bound, self->threshold, values);
    if (threshold < floor)
        return FALSE;
    self->threshold = threshold;
    normalise(self, values, count);
    memset(self->weights, 0, p * sizeof(double));
    for (gsize i = 0; i < count; i++) {
        self->weights[self->list[i]] = values[i];
        self->wasted += values[i] == 0;
    }
    return TRUE;
}

/* Updates the weights, on every column if @exact. Returns how far they moved, beyond rounding.
 * @tolerance is for the inner iteration of a structured penalty. */
double nmc_half_step_run(NmcHalfStep *self, const float *score, double tolerance, gboolean exact)
{
    double *previous = self->weights;
    self->weights = self->previous;
    self->previous = previous;
    self->exact = exact || !step_on_likely(self, score);
    if (self->exact)
        step_on_all(self, score, tolerance);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (gsize j = 0; j < self->matrix->n_columns; j++)
        squares += (self->weights[j] - previous[j]) * (self->weights[j] - previous[j]);
    return sqrt(squares) - self->noise;
}

/* The view's @score under any @weights. */
void nmc_half_step_score(const NmcHalfStep *self, double *weights, float *score)
{
    gsize count = 0;
    for (gsize j = 0; j < self->matrix->n_columns; j++) {
        self->list[count] = j;
        count += weights[j] != 0;
    }
    nmc_matrix_multiply(self->matrix, (NmcColumnList){count, self->list}, NULL, weights, score);
}

/* The product of the weights with the field of the other view's @score. */
double nmc_half_step_objective(const NmcHalfStep *self, const float *score)
{
    g_autofree float *own = nmc_matrix_new_vector(self->matrix);
    nmc_half_step_score(self, self->weights, own);
    return cblas_dsdot((int)self->matrix->n_rows, own, 1, score, 1) -
           cblas_ddot((int)self->matrix->n_columns, self->weights, 1, self->deflation, 1);
}
