#include "core/blas.h"

#include <cblas.h>

static GMutex lock;
static guint holders;
static int host_threads;

/* Setting the count starts OpenBLAS's threads if they were stopped, so a count of 1 is left alone.
 */
NmcBlasGuard nmc_blas_guard(void)
{
    g_mutex_lock(&lock);
    if (holders++ == 0) {
        host_threads = openblas_get_num_threads();
        if (host_threads != 1)
            openblas_set_num_threads(1);
    }
    g_mutex_unlock(&lock);
    return TRUE;
}

void nmc_blas_guard_release(NmcBlasGuard *guard)
{
    g_mutex_lock(&lock);
    if (*guard && --holders == 0 && host_threads != 1)
        openblas_set_num_threads(host_threads);
    *guard = FALSE;
    g_mutex_unlock(&lock);
}
