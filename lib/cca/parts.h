/* A tall study's correlations are summed fold by fold. Each fold's training set is then the whole
 * less one part, and cross-validation costs no further products. */
#pragma once

#include "cca/moments.h"

NmcCorrelations *nmc_correlations_by_folds(NmcTraining *all, gsize n_folds, GError **error);
gboolean nmc_correlations_can_shrink(const NmcCorrelations *whole);
NmcCorrelations *nmc_correlations_leave_out(const NmcCorrelations *whole, gsize fold,
                                            NmcTraining *training);
