#include "io/read/grid.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/records.h"

typedef struct {
    NmcGrid *grid;
    const NmcReadOptions *options;
    GPtrArray *remarks;
    NmcLayout layout;
    gsize n_skipped;    /* lines above the header */
    GPtrArray *comment; /* the last of them, if it is a comment of the table's width */
    gsize header_line;
    gsize n_required; /* fields in a row */
    gsize room;       /* for rows */
} Reading;

static GPtrArray *copy_names(const NmcRecord *record, gsize width)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (gsize f = 0; f < width; f++)
        g_ptr_array_add(names, nmc_record_to_name(nmc_record_field(record, f)));
    return names;
}

/* A row of numbers is data, unless they are whole and all differ, as years, gene ids or the
 * default names of a data frame do. Its first field may be an id. */
static gboolean looks_like_data(const NmcRecord *record)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    gboolean like_names = TRUE;
    for (gsize f = 0; f < record->n_used; f++) {
        const char *field = nmc_record_field(record, f);
        double value;
        if (nmc_cell_is_number(field, &value))
            like_names = like_names && value >= 0 && !strpbrk(field, ".,") &&
                         g_hash_table_add(seen, (gpointer)field);
        else if ((f > 0 || record->n_used == 1) && *field && !g_str_equal(field, "NA"))
            return FALSE;
    }
    /* A blank corner marks a header, even one of wavelengths or times. */
    return !like_names && *nmc_record_field(record, 0);
}

static gboolean find_key(const Reading *reading, GError **error)
{
    NmcGrid *grid = reading->grid;
    const char *id = reading->options->id;
    guint index = 0;
    if (id && !g_str_equal(id, "none") &&
        !g_ptr_array_find_with_equal_func(grid->header, id, g_str_equal, &index))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "there is no column named '%s' for --id; the first is named '%s'", id,
                        (const char *)grid->header->pdata[0]);
    grid->key = index;
    return TRUE;
}

static gboolean take_header(Reading *reading, const NmcRecord *record, GError **error)
{
    NmcGrid *grid = reading->grid;
    const NmcLayout *layout = &reading->layout;
    const NmcHeader choice = reading->options->header;
    grid->has_header =
        choice == NMC_HEADER_AUTO ? !looks_like_data(record) : choice == NMC_HEADER_YES;
    reading->header_line = record->line;
    double number;
    if (grid->has_header) {
        /* R writes no heading above the row names. */
        const gboolean one_short =
            record->n_fields + 1 == layout->n_fields && record->n_used + 1 == layout->n_used;
        const gsize width = MAX(record->n_used, MIN(record->n_fields, layout->n_used));
        grid->header = copy_names(record, one_short ? record->n_used : width);
        if (one_short)
            g_ptr_array_insert(grid->header, 0, g_strdup(""));
        reading->n_required = record->n_used + (one_short ? 1 : 0);
        if (choice == NMC_HEADER_AUTO && nmc_cell_is_number(record->text, &number))
            g_ptr_array_add(reading->remarks,
                            g_strdup_printf("took the numbers on line %zu as names; if they are "
                                            "data, use --header no",
                                            record->line));
    } else if (reading->comment && choice == NMC_HEADER_AUTO) {
        grid->header = g_steal_pointer(&reading->comment);
        reading->n_required = grid->header->len;
        reading->n_skipped--;
    } else {
        const NmcRecord blank = {0};
        reading->n_required = MAX(record->n_used, layout->n_used);
        grid->header = copy_names(&blank, reading->n_required);
        if (choice == NMC_HEADER_AUTO)
            g_ptr_array_add(
                reading->remarks,
                g_strdup_printf("line %zu holds numbers, so there is no header; if they "
                                "are names, use --header yes",
                                record->line));
    }
    return find_key(reading, error);
}

static gboolean make_room(Reading *reading, GError **error)
{
    NmcGrid *grid = reading->grid;
    if (grid->n_rows < reading->room)
        return TRUE;
    reading->room += reading->room / 2 + 16;
    const gsize row_size = grid->header->len * sizeof(double);
    /* The table that is made from these cells needs as much again, and each row's key a little. */
    if (!nmc_memory_check((double)grid->n_rows * (2 * (double)row_size + 64), "the table", error))
        return FALSE;
    double *cells = g_try_realloc_n(grid->cells, reading->room, row_size);
    if (!cells)
        return nmc_fail(error, NMC_ERROR_LIMIT, "not enough memory for more than %zu rows",
                        grid->n_rows);
    grid->cells = cells;
    return TRUE;
}

static gboolean add_row(Reading *reading, const NmcRecord *record, GError **error)
{
    NmcGrid *grid = reading->grid;
    const gsize width = grid->header->len;
    if (record->n_fields < reading->n_required || record->n_used > width) {
        if (nmc_record_is_comment(record))
            return TRUE;
        return nmc_fail(error, NMC_ERROR_DATA,
                        "line %zu has %zu field%s, but line %zu, the first of the table, has %zu",
                        record->line, record->n_fields, record->n_fields == 1 ? "" : "s",
                        reading->header_line, width);
    }
    if (!make_room(reading, error))
        return FALSE;
    double *cells = grid->cells + grid->n_rows++ * width;
    for (gsize f = 0; f < width; f++)
        cells[f] = f == grid->key ? NAN : nmc_cell_read(grid->reader, nmc_record_field(record, f));
    g_ptr_array_add(grid->keys, nmc_record_to_name(nmc_record_field(record, grid->key)));
    g_array_append_vals(grid->lines, &record->line, 1);
    return TRUE;
}

static void skip_line(Reading *reading, const NmcRecord *record)
{
    reading->n_skipped++;
    g_clear_pointer(&reading->comment, g_ptr_array_unref);
    if (!nmc_record_is_comment(record))
        return;
    /* NumPy's savetxt and many tools put a # before the header. */
    GPtrArray *names = reading->comment = copy_names(record, record->n_used);
    char *first = names->pdata[0];
    g_strchug(memmove(first, first + 1, strlen(first)));
    if (!*first && names->len == reading->layout.n_used + 1)
        g_ptr_array_remove_index(names, 0);
    if (names->len != reading->layout.n_used)
        g_clear_pointer(&reading->comment, g_ptr_array_unref);
}

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    if (reading->grid->header)
        return add_row(reading, record, error);
    if (nmc_record_is_comment(record) || nmc_record_is_title(record, &reading->layout)) {
        skip_line(reading, record);
        return TRUE;
    }
    if (!take_header(reading, record, error))
        return FALSE;
    return reading->grid->has_header || add_row(reading, record, error);
}

/* Things that the user should know are added to @remarks. */
NmcGrid *nmc_grid_read(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                       GError **error)
{
    g_autoptr(NmcGrid) grid = g_new0(NmcGrid, 1);
    grid->keys = g_ptr_array_new_with_free_func(g_free);
    grid->lines = g_array_new(FALSE, FALSE, sizeof(gsize));
    grid->reader = nmc_cell_reader_new(options->decimal, options->missing);
    Reading reading = {.grid = grid, .options = options, .remarks = remarks};
    const gboolean done =
        nmc_records_sniff(source, options->separator, &reading.layout, error) &&
        nmc_records_read(source, reading.layout.separator, on_record, &reading, error);
    g_clear_pointer(&reading.comment, g_ptr_array_unref);
    if (!done)
        return NULL;
    if (grid->n_rows == 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      grid->header ? "the table is empty: it has a header, but no rows"
                                   : "the file is empty: it holds no table");
        return NULL;
    }
    if (reading.n_skipped > 0)
        g_ptr_array_add(remarks, g_strdup_printf("skipped the text above line %zu, where the table "
                                                 "starts",
                                                 reading.header_line));
    return g_steal_pointer(&grid);
}

void nmc_grid_free(NmcGrid *grid)
{
    g_clear_pointer(&grid->header, g_ptr_array_unref);
    g_clear_pointer(&grid->keys, g_ptr_array_unref);
    g_array_unref(grid->lines);
    g_free(grid->cells);
    nmc_cell_reader_free(grid->reader);
    g_free(grid);
}
