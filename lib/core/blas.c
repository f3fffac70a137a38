#include "core/blas.h"

#include <cblas.h>

static GMutex lock;
static guint holders;
static int host_threads;

NmcBlasGuard nmc_blas_guard(void)
{
    g_mutex_lock(&lock);
    if (holders++ == 0) {
        host_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    g_mutex_unlock(&lock);
    return TRUE;
}

void nmc_blas_guard_release(NmcBlasGuard *guard)
{
    g_mutex_lock(&lock);
    if (*guard && --holders == 0)
        openblas_set_num_threads(host_threads);
    *guard = FALSE;
    g_mutex_unlock(&lock);
}
