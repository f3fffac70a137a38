/* For each variable of one matrix, the variables of another that are most correlated with it. */
#pragma once

#include "cca/matrix.h"
#include "correlation/pair/edges.h"

GArray *nmc_strongest_links(const NmcMatrix *from, const NmcMatrix *to, gsize width, gsize count,
                            GError **error);
