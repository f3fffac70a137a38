/* The convention for what the objective leaves free. */
#pragma once

#include "correlation/solve/adjacency.h"

void nmc_convention_set_plain(const NmcQMatrix *q, gsize node, double *coefficients);
void nmc_convention_flip(const NmcVariable *variable, double *coefficients);
void nmc_convention_fix(const NmcAdjacency *adjacency, const NmcComponents *components,
                        NmcObjective objective, double *coefficients);
