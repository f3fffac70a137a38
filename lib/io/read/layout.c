/* Finds the separator and the width of delimited text. */
#include <string.h>

#include "io/read/records.h"

#define SNIFF_LINES 8
#define SNIFF_MAX_RECORDS (1 << 15)
#define SNIFF_MAX_BYTES (1 << 26)

static gboolean note_shape(const NmcRecord *record, gpointer shapes, G_GNUC_UNUSED GError **error)
{
    if (!nmc_record_is_comment(record) && ((GArray *)shapes)->len < SNIFF_MAX_RECORDS)
        g_array_append_vals(shapes, record, 1);
    return TRUE;
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    const gsize x = ((const NmcRecord *)a)->n_fields;
    const gsize y = ((const NmcRecord *)b)->n_fields;
    return (x > y) - (x < y);
}

/* Returns how many records have the commonest number of fields, if that is two or more. */
static gsize try_separator(NmcLayout *layout, const char *head, gsize length, gboolean whole,
                           gsize *n_records)
{
    g_autoptr(GArray) shapes = g_array_new(FALSE, FALSE, sizeof(NmcRecord));
    nmc_records_preview(head, length, whole, layout->separator, note_shape, shapes);
    g_array_sort(shapes, compare_widths);

    const NmcRecord *all = (const NmcRecord *)shapes->data;
    gsize best = 0;
    for (gsize first = 0, end; first < shapes->len; first = end) {
        gsize n_used = 0;
        gsize n_blank = G_MAXSIZE;
        for (end = first; end < shapes->len && all[end].n_fields == all[first].n_fields; end++) {
            n_used = MAX(n_used, all[end].n_used);
            /* A title may start to the left of the table. */
            n_blank = all[end].n_filled > 1 ? MIN(n_blank, all[end].n_blank) : n_blank;
        }
        if (all[first].n_fields > 1 && end - first >= best) {
            best = end - first;
            layout->n_fields = all[first].n_fields;
            layout->n_used = n_used;
            layout->n_blank = n_blank < n_used ? n_blank : 0;
        }
    }
    *n_records = shapes->len;
    return best;
}

/* Finds the separator, unless one is given: the one that splits the most records alike. Commas
 * lose a tie to semicolons, which go with decimal commas, and spaces are the last resort. */
gboolean nmc_records_sniff(NmcSource *source, char separator, NmcLayout *layout, GError **error)
{
    gsize length = 0;
    const char *head = nmc_source_peek_lines(source, SNIFF_LINES, SNIFF_MAX_BYTES, &length, error);
    if (!head)
        return FALSE;
    const gboolean whole = nmc_source_is_all_peeked(source);
    const char given[] = {separator, '\0'};
    const char line_end = memchr(head, '\n', length) || !memchr(head, '\r', length) ? '\n' : '\r';
    *layout = (NmcLayout){separator ? separator : ',', 1, 1, 0, line_end};
    gsize best = 0;
    gboolean convincing = FALSE;
    for (const char *candidate = separator ? given : "\t;,| "; *candidate; candidate++) {
        if (!memchr(head, *candidate, length) || (*candidate == ' ' && convincing))
            continue;
        NmcLayout trial = {.separator = *candidate, .line_end = line_end};
        gsize n_records;
        const gsize alike = try_separator(&trial, head, length, whole, &n_records);
        if (alike > best && (*candidate != ' ' || 2 * alike >= n_records)) {
            best = alike;
            *layout = trial;
            convincing = 2 * alike >= n_records;
        }
    }
    return TRUE;
}

/* Whether a record above the header fills too little of the table's width to be the header. */
gboolean nmc_record_is_title(const NmcRecord *record, const NmcLayout *layout)
{
    const gboolean only_id_is_blank = record->n_used == layout->n_used &&
                                      record->n_blank == layout->n_blank + 1 &&
                                      record->n_blank + record->n_filled == record->n_used;
    return 2 * record->n_filled <= layout->n_used - layout->n_blank && !only_id_is_blank;
}
