#include "kernels/dispatch.h"

#include "core/error.h"

/* Slowest first. NMC_SIMD names the last one that may be used. */
static const char *const levels[] = {"portable", "avx2", "avx512", NULL};

/* The kernels that this processor can run, slowest first, then NULL. */
const NmcKernels *const *nmc_kernels_list(void)
{
    static const NmcKernels *list[G_N_ELEMENTS(levels)];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        list[0] = &nmc_kernels_portable;
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
            list[1] = &nmc_kernels_avx2;
        if (list[1] && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl"))
            list[2] = &nmc_kernels_avx512;
#endif
        g_once_init_leave(&ready, 1);
    }
    return list;
}

/* The fastest kernels that the processor and NMC_SIMD allow. */
const NmcKernels *nmc_kernels(void)
{
    static gsize chosen; /* its place in the list, from 1 */
    static const NmcKernels *kernels;
    if (g_once_init_enter(&chosen)) {
        const NmcKernels *const *list = nmc_kernels_list();
        gsize level = 0;
        while (list[level + 1] && g_strcmp0(g_getenv("NMC_SIMD"), levels[level]) != 0)
            level++;
        kernels = list[level];
        g_once_init_leave(&chosen, level + 1);
    }
    return kernels;
}

/* A misspelt mask would otherwise go unnoticed. */
gboolean nmc_kernels_check(GError **error)
{
    const char *mask = g_getenv("NMC_SIMD");
    if (!mask || !*mask || g_strv_contains(levels, mask))
        return TRUE;
    return nmc_fail(error, NMC_ERROR_USAGE, "NMC_SIMD must be portable, avx2 or avx512, not '%s'",
                    mask);
}
