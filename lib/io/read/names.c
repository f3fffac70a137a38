#include "io/read/names.h"

#include "core/text.h"
#include "io/read/readers.h"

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

gboolean nmc_name_is_one_of(const char *name, const char *const *words)
{
    g_autofree char *lower = g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), " .-", '_');
    return g_strv_contains(words, lower);
}
