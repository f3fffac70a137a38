#include "io/read/column.h"

#include <math.h>

#include "io/number.h"

#define MAX_COMPARED_LEVELS 1000

static GStrv assign_levels(double *cells, gsize count, const NmcLabel *labels)
{
    GPtrArray *levels = g_ptr_array_new();
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < count; i++) {
        char number[NMC_NUMBER_SIZE] = "inf";
        const gssize label = nmc_cell_label(cells[i]);
        if (label < 0 && isnan(cells[i]))
            continue;
        if (label < 0 && isfinite(cells[i]))
            nmc_number_format(number, cells[i], NMC_DIGITS_EXACT);
        const char *text = label >= 0              ? labels[label].text
                           : cells[i] == -INFINITY ? "-inf"
                                                   : number;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(indices, text));
        if (place == 0) {
            g_ptr_array_add(levels, g_strdup(text));
            place = levels->len;
            g_hash_table_insert(indices, levels->pdata[place - 1], GUINT_TO_POINTER(place));
        }
        cells[i] = place - 1;
    }
    g_ptr_array_add(levels, NULL);
    return (GStrv)g_ptr_array_free(levels, FALSE);
}

/* Replaces the labels among @cells, and sets *@levels if the variable is categorical. Words and
 * numbers mix only if the words are the majority and the numbers are whole, or on request: one
 * typing error must not turn measurements into categories. Returns the index of a cell that is
 * out of place, or -1. */
gssize nmc_column_settle(double *cells, gsize count, const NmcLabel *labels, gboolean categorical,
                         GStrv *levels)
{
    gsize n_labels = 0;
    for (gsize i = 0; i < count; i++)
        n_labels += nmc_cell_label(cells[i]) >= 0;
    if (n_labels == 0 && !categorical)
        return -1;

    gsize n_numbers = 0;
    gsize n_words = 0;
    gssize first_word = -1;
    gboolean whole = TRUE;
    for (gsize i = 0; i < count; i++) {
        const gssize label = nmc_cell_label(cells[i]);
        if (label >= 0 && labels[label].kind == NMC_LABEL_NUMBER)
            cells[i] = labels[label].number;
        else if (label >= 0 && labels[label].kind > NMC_LABEL_NUMBER && !categorical)
            return (gssize)i;
        else if (label >= 0 && labels[label].kind == NMC_LABEL_WORD && n_words++ == 0)
            first_word = (gssize)i;
        n_numbers += !isnan(cells[i]);
        whole = whole && (isnan(cells[i]) || cells[i] == floor(cells[i]));
    }
    if (categorical || n_numbers == 0 || (whole && n_words > n_numbers)) {
        *levels = assign_levels(cells, count, labels);
        return -1;
    }
    for (gsize i = 0; i < count && n_words == 0; i++)
        cells[i] = isnan(cells[i]) ? NAN : cells[i];
    return first_word;
}

/* Two labels that differ only in case, width or a closing full stop, or NULL. They stay apart,
 * because AA and Aa are different genotypes. */
char *nmc_column_find_lookalikes(const char *const *levels)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize l = 0; levels[l] && l < MAX_COMPARED_LEVELS; l++) {
        g_autofree char *folded = g_utf8_casefold(levels[l], -1);
        g_autofree char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
        if (g_str_has_suffix(key, "."))
            key[strlen(key) - 1] = '\0';
        const char *twin = g_hash_table_lookup(seen, key);
        if (twin)
            return g_strdup_printf("'%s' and '%s'", twin, levels[l]);
        g_hash_table_insert(seen, g_steal_pointer(&key), (gpointer)levels[l]);
    }
    return NULL;
}
