#include "core/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/error.h"

#define VECTOR_BYTES 64
#define HUGE_PAGE_BYTES ((gsize)2 << 20)

/* The bytes that this process can hope to hold. */
double nmc_memory_limit(void)
{
    const double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return MIN(physical, (double)limit.rlim_cur);
    return physical;
}

/* Refuses a job before it starts, since the kernel's answer would be to kill it half-way. */
gboolean nmc_memory_check(double bytes, const char *purpose, GError **error)
{
    const double limit = nmc_memory_limit();
    if (bytes <= limit)
        return TRUE;
    return nmc_fail(error, NMC_ERROR_LIMIT,
                    "not enough memory for %s: about %.3g GB is needed, and the limit is %.3g GB",
                    purpose, bytes / 1e9, limit / 1e9);
}

/* Uninitialised memory, aligned for any vector. Large blocks ask for huge pages, without which
 * page faults cost more than filling them does. */
gpointer nmc_memory_try(gsize count, gsize size, const char *purpose, GError **error)
{
    if (!nmc_memory_check((double)count * (double)size, purpose, error))
        return NULL;
    const gsize bytes = MAX(count * size, 1);
    const gboolean large = bytes >= 2 * HUGE_PAGE_BYTES;
    gpointer block = NULL;
    if (posix_memalign(&block, large ? HUGE_PAGE_BYTES : VECTOR_BYTES, bytes) != 0) {
        nmc_error_set(error, NMC_ERROR_LIMIT, "not enough memory for %s: %.3g GB is not available",
                      purpose, (double)bytes / 1e9);
        return NULL;
    }
    if (large)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

/* Zeroed working space, aligned for any vector. Like g_malloc(), it does not fail. */
gpointer nmc_memory_aligned(gsize count, gsize size)
{
    gsize bytes = 0;
    gpointer block = NULL;
    if (!g_size_checked_mul(&bytes, count, size) ||
        posix_memalign(&block, VECTOR_BYTES, MAX(bytes, 1)) != 0)
        g_error("failed to allocate %zu items of %zu bytes", count, size);
    return memset(block, 0, bytes);
}
