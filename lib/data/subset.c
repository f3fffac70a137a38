#include "data/subset.h"

#include "core/error.h"

static gsize pick(const GArray *chosen, gsize index)
{
    return chosen ? g_array_index(chosen, guint32, index) : index;
}

static GStrv pick_names(const char *const *names, const GArray *chosen, gsize count)
{
    GStrv picked = g_new0(char *, count + 1);
    for (gsize i = 0; i < count; i++)
        picked[i] = g_strdup(names[pick(chosen, i)]);
    return picked;
}

/* A copy of some @rows and @columns, in their order. Each is an array of guint32, or NULL for all.
 * Ids, levels and annotations follow. */
NmcTable *nmc_table_subset(NmcTable *table, const GArray *rows, const GArray *columns,
                           GError **error)
{
    const gsize n_rows = rows ? rows->len : nmc_table_get_n_rows(table);
    const gsize n_columns = columns ? columns->len : nmc_table_get_n_columns(table);
    g_auto(GStrv) names = pick_names(nmc_table_get_names(table), columns, n_columns);
    double *cells;
    g_autoptr(NmcTable) subset =
        nmc_table_allocate(n_rows, (const char *const *)names, &cells, error);
    if (!subset)
        return NULL;
    for (gsize j = 0; j < n_columns; j++) {
        const double *column = nmc_table_get_column(table, pick(columns, j));
        for (gsize i = 0; i < n_rows; i++)
            cells[j * n_rows + i] = column[pick(rows, i)];
        nmc_table_take_levels(subset, j,
                              g_strdupv((GStrv)nmc_table_get_levels(table, pick(columns, j))));
    }
    if (nmc_table_get_ids(table))
        nmc_table_take_ids(subset, nmc_table_get_id_heading(table),
                           pick_names(nmc_table_get_ids(table), rows, n_rows));
    NmcTable *annotations = nmc_table_get_annotations(table);
    if (annotations) {
        annotations =
            rows ? nmc_table_subset(annotations, rows, NULL, error) : g_object_ref(annotations);
        if (!annotations)
            return NULL;
        nmc_table_take_annotations(subset, annotations);
    }
    return g_steal_pointer(&subset);
}

/* Gives @table, which is not shared yet, the ids of @source's rows, or else their numbers. */
void nmc_table_name_samples(NmcTable *table, NmcTable *source)
{
    const char *const *ids = nmc_table_get_ids(source);
    nmc_table_take_ids(table, "sample",
                       ids ? g_strdupv((GStrv)ids)
                           : nmc_table_generate_names("", nmc_table_get_n_rows(source)));
}

/* Each id's row, counted from 1. */
static GHashTable *index_ids(NmcTable *table, const char *label, GError **error)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    const char *const *ids = nmc_table_get_ids(table);
    for (gsize i = 0; ids[i]; i++) {
        if (!g_hash_table_insert(index, (gpointer)ids[i], GSIZE_TO_POINTER(i + 1))) {
            nmc_error_set(error, NMC_ERROR_DATA, "%s has the sample id '%s' more than once", label,
                          ids[i]);
            return NULL;
        }
    }
    return g_steal_pointer(&index);
}

static void add_match(GArray *rows[2], gsize first, gsize second)
{
    const guint32 match[] = {(guint32)first, (guint32)second};
    g_array_append_val(rows[0], match[0]);
    g_array_append_val(rows[1], match[1]);
}

static gboolean match_ids(NmcTable *const tables[2], const char *const labels[2], GArray *rows[2],
                          GError **error)
{
    g_autoptr(GHashTable) first = index_ids(tables[0], labels[0], error);
    g_autoptr(GHashTable) second = first ? index_ids(tables[1], labels[1], error) : NULL;
    if (!second)
        return FALSE;
    const char *const *ids = nmc_table_get_ids(tables[0]);
    for (gsize i = 0; ids[i]; i++) {
        const gsize row = GPOINTER_TO_SIZE(g_hash_table_lookup(second, ids[i]));
        if (row > 0)
            add_match(rows, i, row - 1);
    }
    return rows[0]->len > 0 ||
           nmc_fail(error, NMC_ERROR_DATA,
                    "no sample id is in both tables: %s has ids such as '%s', and %s such as '%s'",
                    labels[0], ids[0], labels[1], nmc_table_get_ids(tables[1])[0]);
}

/* Appends to the two arrays of guint32 in @rows the rows that belong together, in the first table's
 * order, and tells the user the counts. Rows pair by position only if a table has no ids. @labels
 * name the tables in messages. */
gboolean nmc_table_join(NmcTable *const tables[2], const char *const labels[2], GArray *rows[2],
                        NmcJob *job, GError **error)
{
    const gsize sizes[] = {nmc_table_get_n_rows(tables[0]), nmc_table_get_n_rows(tables[1])};
    if (nmc_table_get_ids(tables[0]) && nmc_table_get_ids(tables[1])) {
        if (!match_ids(tables, labels, rows, error))
            return FALSE;
        nmc_job_note(job, "matched %u samples by id; unmatched: %zu in %s and %zu in %s",
                     rows[0]->len, sizes[0] - rows[0]->len, labels[0], sizes[1] - rows[0]->len,
                     labels[1]);
    } else {
        const char *without = nmc_table_get_ids(tables[0]) ? labels[1] : labels[0];
        if (sizes[0] != sizes[1])
            return nmc_fail(error, NMC_ERROR_DATA,
                            "%s has %zu samples and %s has %zu, and %s has no ids to match them by",
                            labels[0], sizes[0], labels[1], sizes[1], without);
        for (gsize i = 0; i < sizes[0]; i++)
            add_match(rows, i, i);
        nmc_job_note(job, "matched %zu samples by position, as %s has no ids", sizes[0], without);
    }
    nmc_job_record(job, "matched", g_variant_new_uint64(rows[0]->len));
    const guint64 unmatched[] = {sizes[0] - rows[0]->len, sizes[1] - rows[0]->len};
    nmc_job_record(job, "unmatched",
                   g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, unmatched, 2, sizeof(guint64)));
    return TRUE;
}
