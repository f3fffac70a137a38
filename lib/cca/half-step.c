/* Under the L1 bound alone, most products stay far below the threshold from step to step. Only
 * those that may have reached it are computed. The last step of a fit computes all, so a wrong
 * guess costs time and never the solution. */
#include "cca/half-step.h"

#include <math.h>
#include <string.h>

#include "cca/threshold.h"

/* Over a shorter move of the score, rounding would decide the slope. */
#define MIN_DRIFT 1e-4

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
    nmc_threshold_normalise(self->weights, p, self->bound);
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
    nmc_threshold_normalise(values, count, self->bound);
    memset(self->weights, 0, p * sizeof(double));
    for (gsize i = 0; i < count; i++) {
        self->weights[self->list[i]] = values[i];
        self->wasted += values[i] == 0;
    }
    return TRUE;
}

/* Updates the weights, on every column if @exact. Returns how far they moved. @tolerance is for the
 * inner iteration of a structured penalty. */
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
    return sqrt(squares);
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
