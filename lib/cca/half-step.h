/* One view's half of the alternation: its best weights for the other view's score. */
#pragma once

#include "cca/matrix.h"
#include "cca/selector.h"
#include "cca/smooth.h"
#include "cca/structure.h"

typedef struct {
    double l1; /* the L1 bound over √(variables) */
    double smoothness;
    double selection;
} NmcViewPenalties;

typedef struct {
    const NmcMatrix *matrix;
    const guint32 *all;
    double bound;
    NmcSmoother *smoother; /* at most one of these two is set */
    NmcSelector *selector;
    double penalty; /* their C, in the last step */
    double threshold;
    double noise; /* how far rounding alone can move the weights */

    double *weights;
    double *previous;  /* the weights before the last step */
    double *deflation; /* the caller's: what earlier components take from each product */
    double *field;
    guint32 *list;

    /* The last score that met every column, and its products. */
    float *anchor;
    double *anchored;
    double slope;   /* how far any product moved, for each unit that the score did */
    gsize wasted;   /* columns since then that were tried, and got no weight */
    gboolean exact; /* whether the last step tried every column */
} NmcHalfStep;

void nmc_half_step_init(NmcHalfStep *self, const NmcMatrix *matrix, const guint32 *all,
                        const NmcStructure *structure, NmcViewPenalties penalties);
void nmc_half_step_clear(NmcHalfStep *self);
double nmc_half_step_run(NmcHalfStep *self, const float *score, double tolerance, gboolean exact);
double nmc_half_step_objective(const NmcHalfStep *self, const float *score);
void nmc_half_step_score(const NmcHalfStep *self, double *weights, float *score);
