/* libFuzzer's entry point. NMC_FUZZ names the target. */
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets.h"

#define HEADROOM ((rlim_t)64 << 20)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* So that an input which claims to be huge meets the memory checks, and not the machine's end. The
 * sanitizer has reserved terabytes already, so the limit is set above what is in use. */
static void limit_memory(gboolean on)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    g_autofree char *usage = NULL;
    limit.rlim_cur = on && g_file_get_contents("/proc/self/statm", &usage, NULL, NULL)
                         ? g_ascii_strtoull(usage, NULL, 10) * sysconf(_SC_PAGESIZE) + HEADROOM
                         : limit.rlim_max;
    setrlimit(RLIMIT_AS, &limit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const FuzzTarget *target = fuzz_targets;
    while (target->name && g_strcmp0(target->name, g_getenv("NMC_FUZZ")) != 0)
        target++;
    if (!target->run)
        g_error("NMC_FUZZ must name a folder of tests/fuzz/corpus whose reader is built");
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GBytes) input = g_bytes_new(data, size);
    limit_memory(TRUE);
    target->run(input);
    limit_memory(FALSE);
    return 0;
}
