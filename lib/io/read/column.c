#include "io/read/column.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/number.h"
#include "io/read/names.h"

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
    /* Readings such as <5 are measurements at a limit of detection. */
    const gboolean censored =
        first_word >= 0 && strspn(labels[nmc_cell_label(cells[first_word])].text, "<>") > 0;
    if (categorical || n_numbers == 0 || (whole && n_words > n_numbers && !censored)) {
        *levels = assign_levels(cells, count, labels);
        return -1;
    }
    for (gsize i = 0; i < count && n_words == 0; i++)
        cells[i] = isnan(cells[i]) ? NAN : cells[i];
    return first_word;
}

/* Two labels that differ only in case, width or a closing full stop, or NULL. They stay apart,
 * because AA and Aa are different genotypes. */
static char *find_lookalikes(const char *const *levels)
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

/* As numbers, so that -999 stands for -999.0 too. */
static void blank_numbers(double *cells, gsize count, const GArray *numbers, const NmcLabel *labels)
{
    for (guint k = 0; k < numbers->len; k++) {
        for (gsize i = 0; i < count; i++) {
            const gssize label = nmc_cell_label(cells[i]);
            if ((label < 0 ? cells[i] : labels[label].number) == g_array_index(numbers, double, k))
                cells[i] = NAN;
        }
    }
}

static NmcStray describe_stray(NmcTable *table, gsize variable, gsize sample,
                               const NmcLabel *labels)
{
    const double cell = nmc_table_get_column(table, variable)[sample];
    const gsize n_variables = nmc_table_get_n_columns(table);
    NmcStray stray = {&labels[nmc_cell_label(cell)], variable, sample, n_variables > 2};
    for (gsize j = 0; j < n_variables; j++)
        if (!nmc_table_get_levels(table, j) && !isnan(nmc_table_get_column(table, j)[sample]))
            stray.fills_sample = FALSE;
    return stray;
}

/* Settles every variable of a new table whose cells are from @reader. If it fails for a cell that
 * is out of place, it fills @stray and sets no error. */
gboolean nmc_columns_settle(NmcTable *table, NmcCellReader *reader, const NmcReadOptions *options,
                            GPtrArray *remarks, NmcStray *stray, GError **error)
{
    const char *const *names = nmc_table_get_names(table);
    const gsize n_samples = nmc_table_get_n_rows(table);
    g_auto(GStrv) listed = g_strsplit(options->categorical ? options->categorical : "", ",", -1);
    for (gsize i = 0; listed[i]; i++)
        if (!g_strv_contains(names, g_strstrip(listed[i])))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "there is no variable named '%s' for --categorical", listed[i]);
    gsize n_labels;
    const NmcLabel *labels = nmc_cell_reader_finish(reader, &n_labels);
    g_autofree char *lookalikes = NULL;
    double n_unchecked = 0;
    for (gsize j = 0; names[j]; j++) {
        double *cells = (double *)nmc_table_get_column(table, j);
        blank_numbers(cells, n_samples, nmc_cell_reader_get_missing_numbers(reader), labels);
        const gboolean categorical = g_strv_contains((const char *const *)listed, names[j]);
        if (n_labels == 0 && !categorical)
            continue;
        n_unchecked += (double)(categorical ? n_samples : MIN(n_samples, n_labels));
        if (n_unchecked >= NMC_NAMES_BETWEEN_CHECKS &&
            !nmc_memory_check(n_unchecked * NMC_BYTES_FOR_AN_ID, "the categories", error))
            return FALSE;
        n_unchecked = fmod(n_unchecked, NMC_NAMES_BETWEEN_CHECKS);
        GStrv levels = NULL;
        const gssize sample = nmc_column_settle(cells, n_samples, labels, categorical, &levels);
        if (sample >= 0 && !options->lenient) {
            *stray = describe_stray(table, j, sample, labels);
            return FALSE;
        }
        if (sample >= 0)
            nmc_column_settle(cells, n_samples, labels, TRUE, &levels);
        if (levels)
            nmc_table_take_levels(table, j, levels);
        if (levels && !lookalikes && !options->lenient &&
            (lookalikes = find_lookalikes((const char *const *)levels)))
            nmc_remark(remarks, "in %s, %s look alike but are different categories", names[j],
                       lookalikes);
    }
    return TRUE;
}
