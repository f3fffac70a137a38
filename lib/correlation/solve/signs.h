/* The convention for what the objective leaves free. */
#pragma once

#include "correlation/solve/adjacency.h"

void nmc_signs_set_plain(const NmcQMatrix *q, gsize node, double *coefficients);
void nmc_signs_flip(const NmcVariable *variable, double *coefficients);
void nmc_signs_fix(const NmcAdjacency *adjacency, const NmcComponents *components,
                   NmcObjective objective, double *coefficients);
