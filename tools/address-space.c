/* Life under `ulimit -v`, which batch systems set. It counts addresses that are only reserved:
 * 64 MB for each thread's heap, and 128 MB for each thread that calls OpenBLAS. When OpenBLAS
 * cannot get those, it tries again for ever. */
#include "address-space.h"

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"

#define THREAD_LIMIT "OMP_THREAD_LIMIT"
#define MARK "NMC_LIMITED_THREADS"
#define BLAS_BUFFER_BYTES 135e6
#define STACK_BYTES (2 << 20)
#define ELEMENT_BYTES 32e6 /* their stacks, and the plugins */
/* So that the threads take at most a quarter of the space. */
#define BYTES_FOR_A_THREAD 600000000

/* OpenBLAS keeps a buffer that is given back, and hands it out again. */
void *blas_memory_alloc(int position) __attribute__((weak));
void blas_memory_free(void *buffer) __attribute__((weak));

/* OpenBLAS and OpenMP read their settings as they load, and so does this, but first. Starting again
 * is the one way to change the environment that they will see. */
static void restart_if_limited(G_GNUC_UNUSED int argc, char **argv, char **environment)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return;
    size_t count = 0;
    for (; environment[count]; count++)
        if (strncmp(environment[count], MARK "=", sizeof MARK) == 0)
            return;
    const rlim_t threads = CLAMP(limit.rlim_cur / BYTES_FOR_A_THREAD, 1, 1024);
    char settings[3][48] = {"OPENBLAS_NUM_THREADS=1"};
    snprintf(settings[1], sizeof *settings, THREAD_LIMIT "=%d", (int)threads);
    snprintf(settings[2], sizeof *settings, MARK "=%d", (int)threads);
    /* Of two settings of a name, the first counts. */
    char **changed = calloc(count + G_N_ELEMENTS(settings) + 1, sizeof *changed);
    if (!changed)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(settings) + count; i++)
        changed[i] =
            i < G_N_ELEMENTS(settings) ? settings[i] : environment[i - G_N_ELEMENTS(settings)];
    execve((const char *)getauxval(AT_EXECFN), argv, changed);
    free(changed);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(
    int, char **, char **) = restart_if_limited;

/* Takes what OpenBLAS will need now, while a lack of it can still be an error. */
gboolean address_space_prepare(GError **error)
{
    const char *setting = g_getenv(MARK);
    if (!setting || isinf(nmc_memory_address_limit()))
        return TRUE;
    mallopt(M_ARENA_MAX, 1);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);

    const guint64 allowed = g_ascii_strtoull(setting, NULL, 10);
    const guint threads = CLAMP(allowed, 1, g_get_num_processors());
    const double lack = threads * BLAS_BUFFER_BYTES + ELEMENT_BYTES - nmc_memory_available();
    if (lack > 0)
        return nmc_fail(
            error, NMC_ERROR_LIMIT,
            "not enough memory to start: about %.2g GB of address space is needed before "
            "any data, and the limit is %.2g GB; raise ulimit -v",
            (nmc_memory_address_limit() + lack) / 1e9, nmc_memory_address_limit() / 1e9);
    g_autofree void **buffers = g_new(void *, threads);
    for (guint i = 0; i < threads && blas_memory_alloc; i++)
        buffers[i] = blas_memory_alloc(0);
    for (guint i = 0; i < threads && blas_memory_alloc; i++)
        blas_memory_free(buffers[i]);
    return TRUE;
}
