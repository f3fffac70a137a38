/* A clinical table often has several columns of ids, and spells them otherwise than the table of
 * measurements does. The column that matches the most samples is used. */
#include "survival/samples.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "data/graph.h"
#include "data/subset.h"

#define ID_HEADING "id$|^id|sample|patient|subject|case|barcode|name"
#define TCGA_PATIENT_LENGTH 12
#define OWN_IDS (-1)

typedef struct {
    gssize column; /* or OWN_IDS */
    gboolean loose;
    gsize n_matched;
} Key;

/* Without case, with R's dots for dashes undone, and with a TCGA barcode cut to its patient. */
static char *loosen(char *id)
{
    for (char *at = g_strdelimit(g_strstrip(id), "._ ", '-'); *at; at++)
        *at = g_ascii_toupper(*at);
    if (g_str_has_prefix(id, "TCGA-") && strlen(id) > TCGA_PATIENT_LENGTH &&
        id[TCGA_PATIENT_LENGTH] == '-')
        id[TCGA_PATIENT_LENGTH] = '\0';
    return id;
}

/* A missing id is empty. */
static GStrv copy_ids(NmcTable *table, gssize column, gboolean loose)
{
    const gsize count = nmc_table_get_n_rows(table);
    GStrv ids = g_new0(char *, count + 1);
    for (gsize i = 0; i < count; i++) {
        char *id = column == OWN_IDS ? g_strdup(nmc_table_get_ids(table)[i])
                                     : nmc_survival_get_text(table, column, i);
        ids[i] = !id ? g_strdup("") : loose ? loosen(id) : id;
    }
    return ids;
}

static gsize count_matches(const NmcSamples *samples, GStrv wanted, Key key)
{
    g_auto(GStrv) ids = copy_ids(samples->clinical, key.column, key.loose);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; ids[i]; i++)
        g_hash_table_add(known, ids[i]);
    gsize count = 0;
    for (gsize i = 0; wanted[i]; i++)
        count += g_hash_table_contains(known, wanted[i]);
    return count;
}

static gboolean is_named_as_ids(NmcTable *table, gsize column)
{
    return g_regex_match_simple(ID_HEADING, nmc_table_get_names(table)[column], G_REGEX_CASELESS,
                                0);
}

static gboolean are_row_numbers(const char *const *ids)
{
    gsize i = 0;
    for (const guint64 first = *ids[0] == '0' ? 0 : 1; ids[i]; i++)
        if (!g_ascii_string_to_unsigned(ids[i], 10, first + i, first + i, NULL, NULL))
            break;
    return !ids[i];
}

/* Ids are taken loosely only if none matches as it is. A table's own row numbers, as R and pandas
 * write them, give way to any column that matches. */
static Key choose_key(const NmcSamples *samples, gssize first, gssize end)
{
    NmcTable *table = samples->clinical;
    Key best = {first, FALSE, 0};
    for (int loose = 0; loose < 2 && best.n_matched == 0; loose++) {
        g_auto(GStrv) wanted = copy_ids(samples->scores, OWN_IDS, loose);
        for (Key key = {first, loose, 0}; key.column < end; key.column++) {
            if (key.column > MAX(first, 0) && !is_named_as_ids(table, key.column) &&
                !nmc_table_get_levels(table, key.column))
                continue;
            key.n_matched = count_matches(samples, wanted, key);
            const gboolean gives_way = best.column == OWN_IDS && key.column != OWN_IDS &&
                                       is_named_as_ids(table, key.column) &&
                                       are_row_numbers(nmc_table_get_ids(table));
            if (key.n_matched > (gives_way ? 0 : best.n_matched) &&
                (key.column == first || is_named_as_ids(table, key.column) ||
                 2 * key.n_matched > nmc_table_get_n_rows(samples->scores) ||
                 !are_row_numbers((const char *const *)wanted)))
                best = key;
        }
    }
    return best;
}

static gboolean is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Lists each id once, with its row in @kept. A patient may have a row for each sample, if those
 * agree on the outcome. */
static NmcTable *list_patients(const NmcSamples *samples, Key key, GArray *kept, GError **error)
{
    g_auto(GStrv) ids = copy_ids(samples->clinical, key.column, key.loose);
    g_auto(GStrv) unique = g_new0(char *, g_strv_length(ids) + 1);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint32 i = 0; ids[i]; i++) {
        const gsize first = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, ids[i]));
        if (first == 0) {
            g_hash_table_insert(rows, ids[i], GSIZE_TO_POINTER(i + 1));
            unique[kept->len] = g_strdup(ids[i]);
            g_array_append_val(kept, i);
        } else if (*ids[i] && !(is_same(samples->times[i], samples->times[first - 1]) &&
                                is_same(samples->events[i], samples->events[first - 1]))) {
            nmc_error_set(error, NMC_ERROR_DATA,
                          "%s has the id '%s' more than once, with different outcomes",
                          NMC_SURVIVAL_LABEL, ids[i]);
            return NULL;
        }
    }
    return nmc_graph_plain_nodes(g_steal_pointer(&unique));
}

static NmcTable *rows_without_ids(NmcTable *table)
{
    g_autoptr(GBytes) no_cells = g_bytes_new(NULL, 0);
    return nmc_table_new(no_cells, nmc_table_get_n_rows(table), (const char *const[]){NULL});
}

/* As nmc_table_join(). @id names the clinical table's column of ids, or is NULL. */
gboolean nmc_samples_join(const NmcSamples *samples, const char *id, GArray *rows[2], NmcJob *job,
                          GError **error)
{
    NmcTable *table = samples->clinical;
    const char *labels[] = {"the table", NMC_SURVIVAL_LABEL};
    const gboolean has_ids = nmc_table_get_ids(table) != NULL;
    if (!id && (samples->numbered || !nmc_table_get_ids(samples->scores) ||
                (!has_ids && nmc_table_get_n_columns(table) == 2))) {
        g_autoptr(NmcTable) plain = rows_without_ids(samples->scores);
        return nmc_table_join((NmcTable *[]){has_ids ? plain : samples->scores, table}, labels,
                              rows, job, error);
    }
    gssize first = has_ids ? OWN_IDS : 0;
    if (id && g_strcmp0(id, nmc_table_get_id_heading(table)) != 0 &&
        (first = nmc_survival_find_column(table, id, "--survival-id", error)) < 0)
        return FALSE;
    if (!nmc_table_get_ids(samples->scores))
        return nmc_fail(error, NMC_ERROR_DATA, "the table has no ids to match with '%s'", id);
    const Key key =
        choose_key(samples, first, id ? first + 1 : (gssize)nmc_table_get_n_columns(table));
    if (key.n_matched == 0 && !has_ids && !id && !is_named_as_ids(table, 0))
        return nmc_table_join((NmcTable *[]){samples->scores, table}, labels, rows, job, error);

    if (key.column != OWN_IDS)
        nmc_job_note(job, "survival ids: %s", nmc_table_get_names(table)[key.column]);
    if (key.loose) {
        nmc_job_note(job, "no id matches as it is, so ids are matched whatever their case and "
                          "punctuation, and TCGA barcodes by patient");
        labels[0] = "the table, when matched in that way,";
    }
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(NmcTable) patients = list_patients(samples, key, kept, error);
    g_autoptr(NmcTable) scored =
        nmc_graph_plain_nodes(copy_ids(samples->scores, OWN_IDS, key.loose));
    if (!patients || !nmc_table_join((NmcTable *[]){scored, patients}, labels, rows, job, error))
        return FALSE;
    for (guint32 *row = (guint32 *)rows[1]->data; row < (guint32 *)rows[1]->data + rows[1]->len;
         row++)
        *row = g_array_index(kept, guint32, *row);
    return TRUE;
}
