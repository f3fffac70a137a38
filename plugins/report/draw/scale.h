/* The axis of a variable from the data: its numbers, their ranks, or its categories. */
#pragma once

#include "plot.h"

typedef struct {
    Axis axis;
    double *sorted; /* the values, if the axis is by rank */
    gsize n_values;
    gboolean categorical;
} Scale;

Scale scale_new(Words *words, const char *name, const double *values, gsize n_values,
                const char *const *levels);
double scale_place(const Scale *scale, double value, double spread);
void scale_clear(Scale *scale);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scale, scale_clear)
