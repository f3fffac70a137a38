#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/error.h"

#define VECTOR_BYTES 64
#define HUGE_PAGE_BYTES ((gsize)2 << 20)

/* For the small allocations, which GLib cannot refuse, and the stacks of threads to come. */
#define RESERVE_BYTES 12e6
#define UNCHECKED_BYTES 4096

/* The @index-th number of a small file, or infinity. */
static double read_number(const char *path, guint index)
{
    g_autofree char *text = NULL;
    char *end = g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
    double value = INFINITY;
    for (guint i = 0; end && i <= index; i++)
        value = g_ascii_strtod(end, &end);
    return end && end != text ? value : INFINITY;
}

/* The least limit of the control group, as batch systems and containers set it, and its parents. */
static double find_group_limit(void)
{
    double limit = read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", 0);
    g_autofree char *groups = NULL;
    char *group = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL)
                      ? strstr(groups, "0::/")
                      : NULL;
    for (char *end = group ? group + strcspn(group, "\n") : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path =
            g_strconcat("/sys/fs/cgroup", group + strlen("0::"), "/memory.max", NULL);
        const double own = read_number(path, 0);
        limit = MIN(limit, own);
    }
    return limit;
}

static double get_resident_limit(void)
{
    static double limit;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        limit = fmin((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                     find_group_limit());
        g_once_init_leave(&ready, 1);
    }
    return limit;
}

/* What `ulimit -v` allows, or infinity. */
double nmc_memory_address_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
               ? (double)limit.rlim_cur
               : INFINITY;
}

/* The bytes that this process can hope to hold. */
double nmc_memory_limit(void)
{
    return fmin(get_resident_limit(), nmc_memory_address_limit());
}

/* Field 0 is the address space, and field 1 what is resident. */
static double get_used(guint field)
{
    const double pages = read_number("/proc/self/statm", field);
    return isinf(pages) ? 0 : pages * (double)sysconf(_SC_PAGESIZE);
}

/* The bytes that it can hope to take besides those that it holds. */
double nmc_memory_available(void)
{
    const double space = nmc_memory_address_limit();
    const double resident = get_resident_limit() - get_used(1);
    return fmax(fmin(resident, isinf(space) ? space : space - get_used(0)) - RESERVE_BYTES, 0);
}

/* Refuses a job that needs @bytes more before it starts, since the kernel's answer would be to kill
 * it half-way. */
gboolean nmc_memory_check(double bytes, const char *purpose, GError **error)
{
    const gboolean limited = !isinf(nmc_memory_address_limit());
    if (bytes <= (limited ? UNCHECKED_BYTES : RESERVE_BYTES))
        return TRUE;
    const double available = nmc_memory_available();
    return bytes <= available ||
           nmc_fail(error, NMC_ERROR_LIMIT,
                    "not enough memory for %s: about %.3g GB is needed, and %.3g GB is left of the "
                    "limit of %.3g GB; %s, or use fewer samples or variables",
                    purpose, bytes / 1e9, available / 1e9, nmc_memory_limit() / 1e9,
                    limited ? "raise ulimit -v" : "use a machine with more");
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
