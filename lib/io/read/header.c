#include "io/read/header.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/cell.h"
#include "io/read/names.h"

/* This many numbers that rise throughout are wavelengths or times. */
#define FEWEST_ON_A_SCALE 8

gboolean nmc_heading_names_ids(const char *name)
{
    static const char *const headings[] = {"id",         "sample",     "sample_id",  "sampleid",
                                           "patient",    "patient_id", "patientid",  "subject",
                                           "subject_id", "index",      "unnamed:_0", NULL};
    return nmc_name_is_one_of(name, headings);
}

static GPtrArray *copy_names(const NmcRecord *record, gsize width)
{
    GPtrArray *names = g_ptr_array_new_full(width + 1, g_free);
    for (gsize f = 0; f < width; f++)
        g_ptr_array_add(names, nmc_record_to_name(nmc_record_field(record, f)));
    return names;
}

typedef struct {
    gsize n_numbers;
    gsize n_words; /* after the first field, which may be an id */
    gboolean whole;
    gboolean distinct;
    gboolean rising;
} Census;

static Census count_fields(const NmcRecord *record)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Census census = {.whole = TRUE, .distinct = TRUE, .rising = TRUE};
    double previous = -INFINITY;
    for (gsize f = 0; f < record->n_used; f++) {
        const char *field = nmc_record_field(record, f);
        double value;
        if (!nmc_cell_is_number(field, &value)) {
            census.n_words += (f > 0 || record->n_used == 1) && !nmc_cell_is_missing(field);
            continue;
        }
        census.n_numbers++;
        census.whole = census.whole && value >= 0 && value == floor(value) && !strpbrk(field, ".,");
        census.distinct = census.distinct && g_hash_table_add(seen, (gpointer)field);
        census.rising = census.rising && value > previous;
        previous = value;
    }
    return census;
}

/* A row of numbers is data, unless they are whole and all differ, as years, gene ids or the
 * default names of a data frame do, or are a scale, or follow a blank corner or the ids' heading.
 */
static gboolean looks_like_data(const NmcRecord *record, const Census *census)
{
    if (!*record->text || nmc_heading_names_ids(record->text) ||
        (census->rising && census->n_numbers >= FEWEST_ON_A_SCALE))
        return FALSE;
    return census->whole ? census->n_words == 0 && !census->distinct
                         : census->n_words < census->n_numbers;
}

static void take_names(NmcHeading *heading, const NmcRecord *record, const NmcLayout *layout)
{
    /* R writes no heading above the row names. */
    const gboolean one_short =
        record->n_fields + 1 == layout->n_fields && record->n_used + 1 == layout->n_used;
    const gsize width = MAX(record->n_used, MIN(record->n_fields, layout->n_used));
    heading->names = copy_names(record, one_short ? record->n_used : width);
    if (one_short)
        g_ptr_array_insert(heading->names, 0, g_strdup(""));
    heading->n_required = record->n_used + (one_short ? 1 : 0);
    heading->given = TRUE;
    heading->one_short = one_short;
}

static void skip_line(NmcHeading *heading, const NmcRecord *record, const NmcLayout *layout)
{
    heading->n_skipped++;
    g_clear_pointer(&heading->comment, g_ptr_array_unref);
    const gboolean like_names =
        layout->separator == ',' && record->n_fields < layout->n_fields &&
        (record->n_fields > 1 ? 2 * record->n_fields == layout->n_fields
                              : layout->n_fields == 2 && !strchr(record->text, ' '));
    heading->title_line = like_names && !nmc_record_is_comment(record) ? record->line : 0;
    heading->title_fields = record->n_fields;
    if (!nmc_record_is_comment(record))
        return;
    /* NumPy's savetxt and many tools put a # before the header. */
    GPtrArray *names = heading->comment = copy_names(record, record->n_used);
    char *first = names->pdata[0];
    g_strchug(memmove(first, first + 1, strlen(first)));
    if (!*first && names->len == layout->n_used + 1)
        g_ptr_array_remove_index(names, 0);
    if (names->len != layout->n_used)
        g_clear_pointer(&heading->comment, g_ptr_array_unref);
}

static gboolean check_width(const NmcRecord *record, gsize width, GError **error)
{
    if (width > NMC_MAX_VARIABLES + 1)
        return nmc_fail(error, NMC_ERROR_LIMIT, "line %zu has %zu fields, and the limit is %d",
                        record->line, width, NMC_MAX_VARIABLES);
    return nmc_memory_check((double)width * NMC_BYTES_FOR_A_NAME +
                                3 * (double)record->starts[record->n_fields - 1],
                            "the columns' names", error);
}

/* Takes each record in turn, until there are names. */
NmcHeadingAnswer nmc_heading_offer(NmcHeading *heading, const NmcRecord *record,
                                   const NmcLayout *layout, NmcHeader choice, GPtrArray *remarks,
                                   GError **error)
{
    if (!check_width(record, MAX(record->n_used, layout->n_used), error))
        return NMC_HEADING_FAILED;
    if (nmc_record_is_comment(record) || nmc_record_is_title(record, layout)) {
        skip_line(heading, record, layout);
        return NMC_HEADING_TOOK_IT;
    }
    heading->line = record->line;
    const Census census = count_fields(record);
    const gboolean free_choice = choice == NMC_HEADER_AUTO;
    if (free_choice && census.n_words == 0 && heading->title_line > 0 &&
        heading->title_line + 1 == record->line) {
        nmc_error_set(
            error, NMC_ERROR_DATA,
            "line %zu has %zu fields, but the names above it are %zu; if its commas are "
            "decimal, save it with another separator, and otherwise use --header yes or no",
            record->line, record->n_fields, heading->title_fields);
        return NMC_HEADING_FAILED;
    }
    if (free_choice && heading->comment && census.n_numbers > 0 && *record->text &&
        !nmc_heading_names_ids(record->text)) {
        heading->names = g_steal_pointer(&heading->comment);
        heading->given = TRUE;
        heading->n_required = heading->names->len;
        heading->n_skipped--;
        return NMC_HEADING_LEFT_IT;
    }
    if (free_choice ? !looks_like_data(record, &census) : choice == NMC_HEADER_YES) {
        take_names(heading, record, layout);
        if (free_choice && census.n_numbers > census.n_words && *record->text &&
            !nmc_heading_names_ids(record->text) && record->n_fields == layout->n_fields)
            nmc_remark(remarks,
                       "took the numbers on line %zu as names; if they are data, use --header no",
                       record->line);
        return NMC_HEADING_TOOK_IT;
    }
    const NmcRecord blank = {0};
    heading->n_required = MAX(record->n_used, layout->n_used);
    heading->names = copy_names(&blank, heading->n_required);
    if (free_choice)
        nmc_remark(remarks,
                   "line %zu holds numbers, so there is no header; if they are names, use "
                   "--header yes",
                   record->line);
    return NMC_HEADING_LEFT_IT;
}

void nmc_heading_clear(NmcHeading *heading)
{
    g_clear_pointer(&heading->names, g_ptr_array_unref);
    g_clear_pointer(&heading->comment, g_ptr_array_unref);
}
