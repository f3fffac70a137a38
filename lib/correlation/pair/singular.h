#pragma once

#include <glib.h>

double nmc_singular_top(const double *matrix, gsize rows, gsize columns, double *left,
                        double *right, double *scratch);
gsize nmc_singular_scratch(gsize columns);
double nmc_normalise(double *vector, gsize length);
