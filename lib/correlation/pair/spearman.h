#pragma once

#include "data/basis.h"
#include "data/graph.h"

double nmc_spearman(const NmcBasis *basis, NmcEdge ends, gint32 **scratch);
