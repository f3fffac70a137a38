/* The place of samples along the curve that they lie near. */
#pragma once

#include <glib.h>

gboolean nmc_curve_order(const double *points, int n_points, int dim, double *places);
