/* A fit as a model that `nmc apply` can project new samples with. */
#pragma once

#include "cca/method.h"
#include "data/model.h"

NmcModel *nmc_cca_save(const NmcLearner *learner);
