/* nmc runs BLAS and LAPACK on one thread per task: threaded BLAS inside OpenMP is many times
 * slower, and its results change with the thread count. OpenBLAS's count is process-wide, so a
 * counted guard sets it, and the last one to go restores it.
 *
 *     G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
 */
#pragma once

#include <glib.h>

#include "api.h"

typedef gboolean NmcBlasGuard;

NMC_API NmcBlasGuard nmc_blas_guard(void);
NMC_API void nmc_blas_guard_release(NmcBlasGuard *guard);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcBlasGuard, nmc_blas_guard_release)
