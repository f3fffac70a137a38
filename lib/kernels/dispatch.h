#pragma once

#include <glib.h>

#include "kernels/kernels.h"

const NmcKernels *const *nmc_kernels_list(void);
const NmcKernels *nmc_kernels(void);
gboolean nmc_kernels_check(GError **error);
