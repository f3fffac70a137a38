#include "io/read/names.h"

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read/readers.h"

#define LONGEST_WORD 30
#define FETCHED_TOGETHER 16

/* Takes the names, and gives them an end. */
GStrv nmc_names_steal(GPtrArray **names)
{
    g_ptr_array_add(*names, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(names), FALSE);
}

void nmc_names_make_unique(GStrv names, GPtrArray *remarks)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) renamed = g_string_new(NULL);
    gsize n_renamed = 0;
    for (gsize j = 0; names[j]; j++) {
        if (!*names[j]) {
            g_free(names[j]);
            names[j] = g_strdup_printf("V%zu", j + 1);
        }
        if (!g_hash_table_contains(uses, names[j]))
            g_hash_table_insert(uses, names[j], GUINT_TO_POINTER(1));
    }
    for (gsize j = 0; names[j]; j++) {
        gpointer first = NULL;
        gpointer count = NULL;
        g_hash_table_lookup_extended(uses, names[j], &first, &count);
        if (first == names[j])
            continue;
        guint suffix = GPOINTER_TO_UINT(count);
        do {
            g_free(names[j]);
            names[j] = g_strdup_printf("%s_%u", (const char *)first, ++suffix);
        } while (g_hash_table_contains(uses, names[j]));
        g_hash_table_insert(uses, first, GUINT_TO_POINTER(suffix));
        g_hash_table_insert(uses, names[j], GUINT_TO_POINTER(1));
        nmc_text_list(renamed, n_renamed++, names[j]);
    }
    nmc_text_list_end(renamed, n_renamed);
    if (n_renamed > 0)
        nmc_remark(remarks, "repeated names got a suffix: %s", renamed->str);
}

/* In any case, and with a space, a full stop or a dash for each underscore of @words. */
gboolean nmc_name_is_one_of(const char *name, const char *const *words)
{
    char lower[LONGEST_WORD + 2];
    if (g_strlcpy(lower, name, sizeof lower) > LONGEST_WORD)
        return FALSE;
    for (char *at = g_strstrip(lower); *at; at++)
        *at = *at == ' ' || *at == '.' || *at == '-' ? '_' : g_ascii_tolower(*at);
    return g_strv_contains(words, lower);
}

/* Refuses a table past the limits, or whose names would not fit. */
gboolean nmc_names_check(gsize n_ids, gsize n_variables, GError **error)
{
    if (n_variables > NMC_MAX_VARIABLES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the table has %zu variables, and the limit is %d",
                        n_variables, NMC_MAX_VARIABLES);
    if (n_ids > NMC_MAX_SAMPLES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the table has %zu samples, and the limit is %d",
                        n_ids, NMC_MAX_SAMPLES);
    return nmc_memory_check((double)n_ids * NMC_BYTES_FOR_AN_ID +
                                (double)n_variables * NMC_BYTES_FOR_A_NAME,
                            "the table's names", error);
}

/* FNV-1a, with its high bits mixed down. It is never 0. */
static guint64 fingerprint(const char *name)
{
    guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325);
    for (; *name; name++)
        hash = (hash ^ (guint8)*name) * G_GUINT64_CONSTANT(0x100000001b3);
    hash = (hash ^ hash >> 32) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return hash | 1;
}

/* By 63-bit fingerprints, which for a million ids is several times faster than a GHashTable. */
gsize nmc_names_count_repeats(const char *const *names, gsize count, const char **example)
{
    const gsize size = count + count / 2 + 1;
    g_autofree guint64 *slots = g_new0(guint64, size);
    gsize n_repeats = 0;
    for (gsize first = 0; first < count; first += FETCHED_TOGETHER) {
        guint64 prints[FETCHED_TOGETHER];
        const gsize n = MIN(FETCHED_TOGETHER, count - first);
        for (gsize i = 0; i < n; i++) {
            prints[i] = fingerprint(names[first + i]);
            __builtin_prefetch(&slots[(prints[i] >> 32) * size >> 32]);
        }
        for (gsize i = 0; i < n; i++) {
            gsize at = (prints[i] >> 32) * size >> 32;
            while (slots[at] && slots[at] != prints[i])
                at = at + 1 < size ? at + 1 : 0;
            if (slots[at] && n_repeats++ == 0)
                *example = names[first + i];
            slots[at] = prints[i];
        }
    }
    return n_repeats;
}
