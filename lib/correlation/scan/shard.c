#include "correlation/scan/shard.h"

#include <string.h>

#include "core/memory.h"
#include "core/text.h"
#include "correlation/scan/fingerprint.h"
#include "data/bytes.h"
#include "operations.h"

#define SHARDING_KEY "nmc-sharding"
#define MAX_SHARDS 100000
/* A shard's file is a GVariant, then its SHA-256 in hexadecimal. It holds the basis's fingerprint,
 * the shard's index and their count, the sieve's floor, its histogram and its candidates. */
#define CONTENT_TYPE "(suuuata(uuu))"
#define DIGEST_LENGTH 64

typedef struct {
    const char *shard;
    const char *merge;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_STRING("shard", shard, "As I/N: scan only the Ith of N shares of the pairs, from 1"),
    NMC_PARAM_STRING("merge", merge,
                     "Finish a scan from its shards, whose result folders are in this folder"),
};

static void sharding_free(gpointer data)
{
    NmcSharding *sharding = data;
    if (sharding->merged)
        g_array_unref(sharding->merged->candidates);
    g_free(sharding->merged);
    g_free(sharding);
}

/* NULL for a basis that is scanned whole. */
const NmcSharding *nmc_sharding_of(const NmcBasis *basis)
{
    return g_object_get_data((GObject *)basis, SHARDING_KEY);
}

/* The result of one shard's run. */
NmcResult *nmc_shard_pack(const NmcBasis *basis, NmcPortion portion, const NmcSieve *sieve,
                          NmcJob *job)
{
    g_autofree char *print = nmc_fingerprint_of(basis);
    g_autoptr(GVariant) content = g_variant_ref_sink(
        g_variant_new("(suuu@at@a(uuu))", print, portion.index, portion.count, sieve->floor,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, sieve->histogram,
                                                NMC_N_GRADES, sizeof(guint64)),
                      g_variant_new_fixed_array(G_VARIANT_TYPE("(uuu)"), sieve->candidates->data,
                                                sieve->candidates->len, sizeof(NmcCandidate))));
    GByteArray *file = g_byte_array_append(g_byte_array_new(), g_variant_get_data(content),
                                           (guint)g_variant_get_size(content));
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, file->data, file->len);
    g_byte_array_append(file, (const guint8 *)digest, DIGEST_LENGTH);
    g_autoptr(NmcBytes) bytes = nmc_bytes_new(g_byte_array_free_to_bytes(file));

    nmc_job_note(job, "scanned shard %u of %u; when all are done, run this again with --merge",
                 portion.index + 1, portion.count);
    nmc_job_record(job, "shard", g_variant_new_uint64(portion.index + 1));
    nmc_job_record(job, "shards", g_variant_new_uint64(portion.count));
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, NMC_SHARD_FILE, NMC_VALUE(bytes));
    return result;
}

static GVariant *read_content(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
    const gsize length = MAX(g_bytes_get_size(whole), DIGEST_LENGTH) - DIGEST_LENGTH;
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(whole, 0, length);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, body);
    if (length > 0 && memcmp(g_mapped_file_get_contents(file) + length, digest, DIGEST_LENGTH) == 0)
        return g_variant_ref_sink(
            g_variant_new_from_bytes(G_VARIANT_TYPE(CONTENT_TYPE), body, FALSE));
    nmc_error_set(error, NMC_ERROR_DATA, "%s is damaged or cut short; run that shard again", path);
    return NULL;
}

typedef struct {
    const NmcBasis *basis;
    const char *print;
    NmcSieve *sieve;
    GPtrArray *paths; /* by index; empty until the first shard gives their count */
    const char *first;
} Merging;

static gboolean add_findings(const Merging *merging, GVariant *histogram, GVariant *list,
                             const char *path, GError **error)
{
    gsize n_grades;
    gsize count;
    const guint64 *counts = g_variant_get_fixed_array(histogram, &n_grades, sizeof *counts);
    const NmcCandidate *found = g_variant_get_fixed_array(list, &count, sizeof *found);
    gboolean sound = n_grades == NMC_N_GRADES;
    for (gsize c = 0; c < count; c++)
        sound = sound && found[c].ends.source < found[c].ends.target &&
                found[c].ends.target < merging->basis->n_variables && found[c].grade < NMC_N_GRADES;
    if (!sound)
        return nmc_fail(error, NMC_ERROR_DATA, "%s is not a shard that this nmc wrote", path);
    const double total = (double)merging->sieve->candidates->len + (double)count;
    if (total >= G_MAXINT32)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the shards hold over 2^31 pairs; lower --fdr");
    if (!nmc_memory_check(3 * total * sizeof *found, "the shards' pairs", error))
        return FALSE;
    for (gsize grade = 0; grade < NMC_N_GRADES; grade++)
        merging->sieve->histogram[grade] += counts[grade];
    g_array_append_vals(merging->sieve->candidates, found, (guint)count);
    return TRUE;
}

static gboolean add_shard(Merging *merging, const char *path, GError **error)
{
    g_autoptr(GVariant) content = read_content(path, error);
    if (!content)
        return FALSE;
    const char *print;
    NmcPortion portion;
    guint floor;
    g_autoptr(GVariant) histogram = NULL;
    g_autoptr(GVariant) list = NULL;
    g_variant_get(content, "(&suuu@at@a(uuu))", &print, &portion.index, &portion.count, &floor,
                  &histogram, &list);
    if (!g_str_equal(print, merging->print) || portion.index >= portion.count ||
        portion.count > MAX_SHARDS)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "%s does not match this run: it is of another table, other options for "
                        "reading it or for the basis, or another version of nmc",
                        path);
    if (!merging->first) {
        merging->first = path;
        g_ptr_array_set_size(merging->paths, (int)portion.count);
    }
    if (portion.count != merging->paths->len)
        return nmc_fail(error, NMC_ERROR_DATA, "%s is one of %u shards, but %s is one of %u", path,
                        portion.count, merging->first, merging->paths->len);
    if (merging->paths->pdata[portion.index])
        return nmc_fail(error, NMC_ERROR_DATA, "shard %u is there twice, as %s and %s",
                        portion.index + 1, (const char *)merging->paths->pdata[portion.index],
                        path);
    merging->paths->pdata[portion.index] = (gpointer)path;
    merging->sieve->floor = MAX(merging->sieve->floor, floor);
    return add_findings(merging, histogram, list, path, error);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *list_shards(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NMC_SHARD_FILE, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static gboolean check_whole(const GPtrArray *paths, const char *folder, GError **error)
{
    if (paths->len == 0)
        return nmc_fail(error, NMC_ERROR_DATA, "no folder in %s holds a shard", folder);
    g_autoptr(GString) missing = g_string_new(NULL);
    gsize n_missing = 0;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *name = g_strdup_printf("%u/%u", i + 1, paths->len);
        if (!paths->pdata[i])
            nmc_text_list(missing, n_missing++, name);
    }
    nmc_text_list_end(missing, n_missing);
    return n_missing == 0 ||
           nmc_fail(error, NMC_ERROR_DATA, "shards are missing from %s: %s", folder, missing->str);
}

static gboolean merge(NmcSieve *sieve, const NmcBasis *basis, const char *folder, NmcJob *job,
                      GError **error)
{
    g_autoptr(GPtrArray) found = list_shards(folder, error);
    if (!found)
        return FALSE;
    g_autofree char *print = nmc_fingerprint_of(basis);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    Merging merging = {basis, print, sieve, paths, NULL};
    for (guint i = 0; i < found->len; i++)
        if (!nmc_job_check(job, error) || !add_shard(&merging, found->pdata[i], error))
            return FALSE;
    if (!check_whole(paths, folder, error))
        return FALSE;
    nmc_job_note(job, "merged %u shards", paths->len);
    nmc_job_record(job, "shards", g_variant_new_uint64(paths->len));
    return TRUE;
}

static gboolean parse_portion(const char *text, NmcPortion *portion)
{
    g_auto(GStrv) words = g_strsplit(text, "/", -1);
    guint64 index;
    guint64 count;
    if (g_strv_length(words) != 2 ||
        !g_ascii_string_to_unsigned(words[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(words[0], 10, 1, count, &index, NULL))
        return FALSE;
    *portion = (NmcPortion){(guint)index - 1, (guint)count};
    return TRUE;
}

static gboolean check(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    NmcPortion portion;
    if (settings->shard && settings->merge)
        return nmc_fail(error, NMC_ERROR_USAGE, "a run is a --shard or a --merge, and not both");
    return !settings->shard || parse_portion(settings->shard, &portion) ||
           nmc_fail(error, NMC_ERROR_USAGE,
                    "the shard '%s' is not I/N, with I from 1 to N and N up to %d", settings->shard,
                    MAX_SHARDS);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    if (!settings->shard && !settings->merge)
        return g_object_ref(inputs[0]);
    g_autoptr(NmcBasis) basis = nmc_basis_copy(NMC_BASIS(inputs[0]));
    NmcSharding *sharding = g_new0(NmcSharding, 1);
    g_object_set_data_full(G_OBJECT(basis), SHARDING_KEY, sharding, sharding_free);
    if (settings->shard) {
        parse_portion(settings->shard, &sharding->portion);
    } else {
        sharding->merged = g_new0(NmcSieve, 1);
        sharding->merged->candidates = g_array_new(FALSE, FALSE, sizeof(NmcCandidate));
        if (!merge(sharding->merged, basis, settings->merge, job, error))
            return NULL;
    }
    return (NmcValue *)g_steal_pointer(&basis);
}

static const NmcOperationInfo info = {
    .name = "shard",
    .summary = "Have the scan that follows do one shard of the pairs, or finish from all shards",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}},
    .output = {.types = {nmc_basis_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcShard, nmc_shard, info)
