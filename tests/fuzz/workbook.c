/* A zip archive's checksums would stop every mutation, so the input is the parts themselves, with
 * form feeds between, and the archive is made here. */
#include "../read/archive.h"
#include "io/read/module.h"
#include "nmc.h"
#include "targets.h"

void fuzz_workbook(GBytes *input)
{
    gsize size;
    const char *bytes = g_bytes_get_data(input, &size);
    g_autofree char *text = g_strndup(size > 0 ? bytes : "", size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", N_WORKBOOK_PARTS);
    g_autoptr(GBytes) archive = archive_workbook((const char *const *)parts);
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, NMC_TYPE_TABLE, NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const NmcModuleRequest request = {
        .bytes = archive, .sheet = size % 8 ? NULL : "2", .remarks = remarks, .job = job};
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcValue) sheet = nmc_module_read(&request, &error);
    g_assert_true(!sheet != !error);
    if (sheet && g_bytes_get_size(nmc_bytes_get_contents(NMC_BYTES(sheet))) < 4096)
        fuzz_text(nmc_bytes_get_contents(NMC_BYTES(sheet)));
}
