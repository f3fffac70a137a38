/* Fits each variable's transform to the other view, on a training set's rows alone. */
#pragma once

#include "cca/training.h"

gboolean nmc_transforms_fit(NmcTraining *training, GError **error);
