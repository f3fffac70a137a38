#include "io/read/grid.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/batch.h"
#include "io/read/orientation.h"

typedef struct {
    gsize row;
    gsize line;
} Jump;

typedef struct {
    NmcGrid *grid;
    NmcSource *source;
    const NmcReadOptions *options;
    GPtrArray *remarks;
    NmcLayout layout;
    NmcBatch *batch;
    double *pending; /* plain rows of the batch that are still to be stored */
    gsize n_pending;
    double *row;     /* one that is not plain */
    GString *text;   /* one field */
    gsize last_line; /* on which the last row starts */
    gsize n_breaks;  /* inside that row */
    GError *footer;  /* what is wrong with a line below the rows, if more rows follow it */
    gsize footer_line;
    gsize n_bytes;  /* of the rows so far */
    gsize n_unseen; /* bytes of the batch */
    gboolean closed;
} Reading;

static gboolean start_rows(Reading *reading, GError **error)
{
    NmcGrid *grid = reading->grid;
    GPtrArray *names = grid->heading.names;
    const char *id = reading->options->id;
    /* A sheet may have empty columns to the left of its table. */
    guint key = 0;
    while (!grid->form && key < reading->layout.n_blank && key + 1 < names->len &&
           !*(const char *)names->pdata[key])
        key++;
    const char *format = grid->form ? grid->form->name : nmc_orientation_recognise(names, &key);
    const NmcVariablesIn choice = reading->options->variables_in;
    grid->in_rows = choice == NMC_VARIABLES_IN_AUTO ? format && !reading->options->lenient
                                                    : choice == NMC_VARIABLES_IN_ROWS;
    if (grid->in_rows && choice == NMC_VARIABLES_IN_AUTO)
        nmc_remark(reading->remarks, "this is %s, with its variables in rows", format);
    if (id && !g_str_equal(id, "none") &&
        !g_ptr_array_find_with_equal_func(names, id, g_str_equal, &key))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "there is no column named '%s' for --id; the first is named '%s'", id,
                        (const char *)names->pdata[0]);
    grid->key = key;
    grid->store = (NmcStore){.width = names->len, .turned = !grid->in_rows};
    reading->last_line = grid->heading.line;
    reading->row = g_new(double, names->len);
    return TRUE;
}

static gboolean store_rows(Reading *reading, const double *rows, gsize n_rows, GError **error)
{
    NmcStore *store = &reading->grid->store;
    const double rest = nmc_source_estimate_rest(reading->source);
    const double later = MAX(rest - (double)reading->batch->n_bytes, 0) + (double)reading->n_unseen;
    const double n_to_come =
        rest > 0 ? later * (double)(store->n_rows + n_rows) / (double)(reading->n_bytes + 1) : -1;
    return n_rows == 0 || nmc_store_append(store, rows, n_rows, n_to_come,
                                           nmc_source_get_job(reading->source), error);
}

static gboolean store_pending(Reading *reading, GError **error)
{
    const gsize n_rows = reading->n_pending;
    reading->n_pending = 0;
    return store_rows(reading, reading->pending, n_rows, error);
}

/* Comes before the row's cells are stored or pending. */
static gboolean note_row(Reading *reading, gsize line, const char *key, gsize length,
                         GError **error)
{
    NmcGrid *grid = reading->grid;
    if (reading->footer) {
        g_propagate_error(error, g_steal_pointer(&reading->footer));
        return FALSE;
    }
    if (grid->form && reading->closed)
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu has a row below %s", line,
                        grid->form->closing);
    const Jump jump = {grid->store.n_rows + reading->n_pending, line};
    if (jump.row == 0 || line != reading->last_line + 1)
        g_array_append_val(grid->jumps, jump);
    reading->last_line = line;
    reading->n_breaks = 0;
    if (grid->keys->len + length + 1 >= grid->keys->allocated_len &&
        !nmc_memory_check(2 * (double)grid->keys->len + 3.0 * grid->jumps->len * sizeof(Jump),
                          "the rows' names", error))
        return FALSE;
    g_string_append_c(g_string_append_len(grid->keys, key, (gssize)length), '\0');
    return TRUE;
}

static gboolean is_read(const NmcGrid *grid, gsize field)
{
    return field != grid->key && (!grid->form || field > grid->form->n_descriptors);
}

/* Text below the table is told from a row that is cut short by a gap above it, or by its words. */
static gboolean skip_or_refuse(Reading *reading, const NmcRecord *record, GError **error)
{
    const NmcGrid *grid = reading->grid;
    double number;
    const gboolean apart = record->line > reading->last_line + reading->n_breaks + 1;
    const gboolean wordy = strchr(record->text, ' ') != NULL;
    const gboolean measured = nmc_cell_is_number(nmc_record_field(record, 1), &number);
    const gboolean prose = record->n_used <= MAX(grid->store.width / 2, 1) &&
                           !nmc_cell_is_number(record->text, &number) &&
                           (measured ? apart && wordy : apart || wordy);
    if (prose && reading->footer)
        return TRUE;
    if (prose)
        reading->footer_line = record->line;
    nmc_error_set(prose ? &reading->footer : error, NMC_ERROR_DATA,
                  "line %zu has %zu field%s, but line %zu, the first of the table, has %zu",
                  record->line, record->n_fields, record->n_fields == 1 ? "" : "s",
                  grid->heading.line, grid->store.width);
    return prose;
}

static gboolean add_record(Reading *reading, const NmcRecord *record, GError **error)
{
    NmcGrid *grid = reading->grid;
    if (grid->form && g_strcmp0(record->text, grid->form->closing) == 0)
        return reading->closed = TRUE;
    if (nmc_record_is_comment(record) && record->n_filled == 1)
        return TRUE;
    if (record->n_fields < grid->heading.n_required || record->n_used > grid->store.width)
        return nmc_record_is_comment(record) || skip_or_refuse(reading, record, error);
    const char *key = nmc_record_field(record, grid->key);
    if (!store_pending(reading, error) || !note_row(reading, record->line, key, strlen(key), error))
        return FALSE;
    reading->n_breaks = record->n_breaks;
    for (gsize f = 0; f < grid->store.width; f++)
        reading->row[f] =
            is_read(grid, f) ? nmc_cell_read(grid->reader, nmc_record_field(record, f)) : NAN;
    return store_rows(reading, reading->row, 1, error);
}

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    NmcHeading *heading = &reading->grid->heading;
    if (heading->names)
        return add_record(reading, record, error);
    const NmcHeadingAnswer answer = nmc_heading_offer(
        heading, record, &reading->layout, reading->options->header, reading->remarks, error);
    if (answer == NMC_HEADING_FAILED || (heading->names && !start_rows(reading, error)))
        return FALSE;
    return answer == NMC_HEADING_TOOK_IT || add_record(reading, record, error);
}

static gboolean add_plain(Reading *reading, gsize index, gsize number, GError **error)
{
    NmcGrid *grid = reading->grid;
    const NmcLine *line = &reading->batch->lines[index];
    const gsize width = grid->store.width;
    double *cells = reading->batch->cells + index * width;
    if (!note_row(reading, number, line->text + line->key_start, line->key_length, error))
        return FALSE;
    for (gsize f = 0, n_left = line->n_texts; n_left > 0; f++) {
        gsize length;
        const char *text = isnan(cells[f]) ? nmc_batch_get_text(line, cells[f], &length) : NULL;
        if (!text)
            continue;
        g_string_append_len(g_string_truncate(reading->text, 0), text, (gssize)length);
        cells[f] = is_read(grid, f) ? nmc_cell_read(grid->reader, reading->text->str) : NAN;
        n_left--;
    }
    if (reading->n_pending == 0)
        reading->pending = cells;
    double *place = reading->pending + reading->n_pending++ * width;
    if (place != cells)
        memcpy(place, cells, width * sizeof(double));
    return TRUE;
}

static gboolean read_rows(Reading *reading, NmcRecordParser *parser, GError **error)
{
    NmcGrid *grid = reading->grid;
    NmcBatch *batch = reading->batch;
    do {
        batch->width = grid->store.width;
        batch->key = grid->key;
        batch->decimal = nmc_cell_reader_get_decimal(grid->reader);
        if (!nmc_batch_next(batch, reading->source, error))
            return FALSE;
        reading->n_unseen = batch->n_bytes;
        for (gsize i = 0; i < batch->n_lines; i++) {
            const NmcLine *line = &batch->lines[i];
            reading->n_bytes = line->length + (batch->width > 0 ? reading->n_bytes : 0);
            reading->n_unseen -= line->length;
            const gsize number = line->plain ? nmc_record_parser_pass(parser, batch->line_end) : 0;
            if (number > 0 ? !add_plain(reading, i, number, error)
                           : !nmc_record_parser_feed(parser, line->text, line->length, error))
                return FALSE;
        }
        if (!store_pending(reading, error) || !nmc_cell_reader_check(grid->reader, error))
            return FALSE;
    } while (batch->n_lines > 0);
    return nmc_record_parser_finish(parser, error);
}

static gboolean check_end(const Reading *reading, GError **error)
{
    const NmcGrid *grid = reading->grid;
    if (grid->form && grid->form->closing && !reading->closed)
        return nmc_fail(error, NMC_ERROR_DATA, "the file is cut short: it does not end with %s",
                        grid->form->closing);
    if (grid->store.n_rows == 0 && !grid->form)
        return nmc_fail(error, NMC_ERROR_DATA,
                        grid->heading.names ? "the table is empty: it has a header, but no rows"
                                            : "the file is empty: it holds no table");
    if (grid->heading.n_skipped > 0)
        nmc_remark(reading->remarks, "skipped the text above line %zu, where the table starts",
                   grid->heading.line);
    if (reading->footer)
        nmc_remark(reading->remarks, "skipped the text from line %zu on, below the table",
                   reading->footer_line);
    return TRUE;
}

static gboolean start(Reading *reading, GError **error)
{
    NmcGrid *grid = reading->grid;
    const NmcGridForm *form = grid->form;
    const NmcReadOptions *options = reading->options;
    if (!nmc_records_sniff(reading->source, form ? form->separator : options->separator,
                           &reading->layout, error))
        return FALSE;
    reading->batch->separator = reading->layout.separator;
    reading->batch->line_end = reading->layout.line_end;
    grid->reader =
        nmc_cell_reader_new(options->decimal, reading->layout.separator, options->missing);
    if (!form)
        return TRUE;
    grid->heading = (NmcHeading){.names = g_ptr_array_new_with_free_func(g_free),
                                 .given = TRUE,
                                 .line = form->header_line,
                                 .n_required = g_strv_length(form->header)};
    for (gsize f = 0; form->header[f]; f++)
        g_ptr_array_add(grid->heading.names, g_strdup(form->header[f]));
    return start_rows(reading, error);
}

/* With a @form, the grid may have no rows. */
NmcGrid *nmc_grid_read(NmcSource *source, const NmcGridForm *form, const NmcReadOptions *options,
                       GPtrArray *remarks, GError **error)
{
    g_autoptr(NmcGrid) grid = g_new0(NmcGrid, 1);
    grid->form = form;
    grid->keys = g_string_new(NULL);
    grid->jumps = g_array_new(FALSE, FALSE, sizeof(Jump));
    g_auto(NmcBatch) batch = {0};
    g_autoptr(GString) text = g_string_new(NULL);
    Reading reading = {.grid = grid,
                       .source = source,
                       .options = options,
                       .remarks = remarks,
                       .batch = &batch,
                       .text = text};
    gboolean done = start(&reading, error);
    if (done) {
        g_autoptr(NmcRecordParser) parser = nmc_record_parser_new(
            batch.separator, form ? form->last_line + 1 : 1, on_record, &reading);
        done = read_rows(&reading, parser, error) && check_end(&reading, error);
    }
    g_free(reading.row);
    g_clear_error(&reading.footer);
    return done ? g_steal_pointer(&grid) : NULL;
}

gsize nmc_grid_get_line(const NmcGrid *grid, gsize row)
{
    const Jump *jump = &g_array_index(grid->jumps, Jump, grid->jumps->len - 1);
    while (jump->row > row)
        jump--;
    return jump->line + (row - jump->row);
}

void nmc_grid_free(NmcGrid *grid)
{
    nmc_heading_clear(&grid->heading);
    nmc_store_clear(&grid->store);
    g_string_free(grid->keys, TRUE);
    g_array_unref(grid->jumps);
    g_clear_pointer(&grid->reader, nmc_cell_reader_free);
    g_free(grid);
}
