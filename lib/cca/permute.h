/* A permutation test of the first component. With few samples it is far more powerful than a test
 * on held-out ones, whose models have seen only a handful. */
#pragma once

#include "cca/method.h"

gboolean nmc_permute_applies(const NmcViews *views);
gboolean nmc_permute_test(NmcCcaMethod *method, double *p, GError **error);
