#include "cca/deflation.h"

#include <cblas.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/pair/singular.h"
#include "kernels/dispatch.h"

/* Weights with less than this of their length new add no direction. */
#define MIN_NEW 1e-6

NmcDeflation nmc_deflation_new(const NmcMatrix sides[2], gsize n_pairs, gboolean projecting)
{
    NmcDeflation self = {.projecting = projecting, .multiples = g_new0(double, n_pairs + 1)};
    for (gsize side = 0; side < 2; side++) {
        self.vectors[side] = g_new(double, n_pairs *sides[side].n_columns + 1);
        self.scores[side] =
            nmc_memory_aligned(projecting ? n_pairs : 0, sides[side].stride * sizeof(float));
    }
    return self;
}

void nmc_deflation_clear(NmcDeflation *self)
{
    for (gsize side = 0; side < 2; side++) {
        g_free(self->vectors[side]);
        g_free(self->scores[side]);
    }
    g_free(self->multiples);
}

static void project(const NmcDeflation *self, gsize side, double *vector, gsize p)
{
    for (gsize k = 0; k < self->count; k++) {
        const double *earlier = self->vectors[side] + k * p;
        nmc_kernels()->add_scaled(vector, -nmc_kernels()->dot(vector, earlier, p), earlier, p);
    }
}

/* @halves hold a finished pair. */
void nmc_deflation_add(NmcDeflation *self, const NmcHalfStep halves[2], double objective)
{
    self->multiples[self->count] = objective;
    for (gsize side = 0; side < 2; side++) {
        const gsize p = halves[side].matrix->n_columns;
        double *vector =
            memcpy(self->vectors[side] + self->count * p, halves[side].weights, p * sizeof(double));
        self->multiples[self->count] /= nmc_kernels()->dot(vector, vector, p);
        if (!self->projecting)
            continue;
        project(self, side, vector, p);
        if (nmc_normalise(vector, p) < MIN_NEW)
            memset(vector, 0, p * sizeof(double));
        nmc_half_step_score(&halves[side], vector,
                            self->scores[side] + self->count * halves[side].matrix->stride);
    }
    self->count++;
}

/* Readies the half @side for the other view's @weights: sets their @score, and its deflation. */
void nmc_deflation_aim(const NmcDeflation *self, const NmcHalfStep halves[2], gsize side,
                       double *weights, float *score)
{
    const NmcMatrix *matrix = halves[side].matrix;
    const gsize p = matrix->n_columns;
    const gsize q = halves[1 - side].matrix->n_columns;
    g_autofree double *rest = self->projecting ? g_memdup2(weights, q * sizeof(double)) : NULL;
    if (rest)
        project(self, 1 - side, rest, q);
    nmc_half_step_score(&halves[1 - side], rest ? rest : weights, score);
    if (self->count > 0)
        memset(halves[side].deflation, 0, p * sizeof(double));
    for (gsize k = 0; k < self->count; k++) {
        const double amount =
            self->projecting ? cblas_dsdot((int)matrix->n_rows,
                                           self->scores[side] + k * matrix->stride, 1, score, 1)
                             : self->multiples[k] *
                                   nmc_kernels()->dot(self->vectors[1 - side] + k * q, weights, q);
        if (amount != 0)
            nmc_kernels()->add_scaled(halves[side].deflation, amount, self->vectors[side] + k * p,
                                      p);
    }
}
