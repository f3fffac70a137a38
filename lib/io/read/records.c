#include "io/read/records.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "io/number.h"

#define CHUNK_SIZE (1 << 18)
#define MAX_FIELD_BYTES (1 << 20)
#define MAX_RECORD_BYTES ((gsize)1 << 30)
#define SNIFF_LINES 8
#define SNIFF_MAX_BYTES (1 << 26)

typedef struct {
    struct csv_parser csv;
    char separator;
    NmcRecordFunc func;
    gpointer data;
    GError *error;
    NmcRecord record;
    gsize line;
    gboolean after_return; /* so a line feed that follows is the same line end */
    char *text;
    gsize length;
    gsize text_room;
    gsize *starts;
    gsize starts_room;
} Parser;

static void on_field(void *field, size_t length, void *data)
{
    Parser *parser = data;
    NmcRecord *record = &parser->record;
    /* A run of spaces is one separator. */
    if (parser->error || (!field && parser->separator == ' '))
        return;
    if (G_UNLIKELY(parser->length + length >= parser->text_room)) {
        parser->text_room = 2 * (parser->length + length) + 64;
        parser->text = g_realloc(parser->text, parser->text_room);
    }
    if (G_UNLIKELY(record->n_fields == parser->starts_room)) {
        parser->starts_room = 2 * record->n_fields + 64;
        parser->starts = g_renew(gsize, parser->starts, parser->starts_room);
    }
    parser->starts[record->n_fields++] = parser->length;
    if (field && length > 0) {
        memcpy(parser->text + parser->length, field, length);
        record->n_used = record->n_fields;
        record->n_filled++;
    }
    parser->text[parser->length + length] = '\0';
    parser->length += length + 1;
}

/* Counts the line ends inside quoted fields, and checks that the record is text. */
static gboolean inspect(Parser *parser)
{
    gsize n_zeros = 0;
    gsize n_feeds = 0;
    guint8 bits = 0;
    for (gsize i = 0; i < parser->length; i++) {
        n_zeros += parser->text[i] == '\0';
        n_feeds += parser->text[i] == '\n';
        bits |= (guint8)parser->text[i];
    }
    parser->line += n_feeds;
    const gboolean has_zeros = n_zeros > parser->record.n_fields;
    gboolean valid = !has_zeros;
    for (gsize f = 0; valid && bits >= 0x80 && f < parser->record.n_fields; f++)
        valid = g_utf8_validate(parser->text + parser->starts[f], -1, NULL);
    return valid ||
           nmc_fail(&parser->error, NMC_ERROR_DATA,
                    "line %zu is not UTF-8 text%s; name its character set with --encoding, "
                    "such as --encoding windows-1252 or --encoding utf-16",
                    parser->record.line, has_zeros ? ", for it has zero bytes" : "");
}

static void on_record(int terminator, void *data)
{
    Parser *parser = data;
    NmcRecord *record = &parser->record;
    record->text = parser->text;
    record->starts = parser->starts;
    if (!parser->error && record->n_filled > 0 && inspect(parser))
        parser->func(record, parser->data, &parser->error);
    parser->line += !(terminator == '\n' && parser->after_return && record->n_fields == 0);
    parser->after_return = terminator == '\r';
    *record = (NmcRecord){.line = parser->line};
    parser->length = 0;
}

static void parser_init(Parser *parser, char separator, NmcRecordFunc func, gpointer data)
{
    *parser = (Parser){.separator = separator, .func = func, .data = data, .line = 1};
    parser->record.line = 1;
    csv_init(&parser->csv, CSV_REPALL_NL | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser->csv, separator);
    csv_set_blk_size(&parser->csv, 1 << 14);
}

static void parser_clear(Parser *parser)
{
    csv_free(&parser->csv);
    g_clear_error(&parser->error);
    g_free(parser->text);
    g_free(parser->starts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static void feed(Parser *parser, const char *bytes, gsize length)
{
    for (gsize done = 0; done < length && !parser->error; done += CHUNK_SIZE) {
        const gsize size = MIN(CHUNK_SIZE, length - done);
        const gboolean parsed =
            csv_parse(&parser->csv, bytes + done, size, on_field, on_record, parser) == size;
        if (parser->error)
            return;
        if (!parsed || csv_get_buffer_size(&parser->csv) > MAX_FIELD_BYTES)
            nmc_error_set(&parser->error, NMC_ERROR_LIMIT,
                          "line %zu has a field of more than 1 MB; is a quotation mark left open?",
                          parser->record.line);
        else if (parser->length + parser->record.n_fields * sizeof(gsize) > MAX_RECORD_BYTES)
            nmc_error_set(&parser->error, NMC_ERROR_LIMIT, "line %zu is longer than 1 GB",
                          parser->record.line);
    }
}

static void finish(Parser *parser)
{
    /* Quotes are read leniently, except that one which never closes has swallowed rows. */
    csv_set_opts(&parser->csv, csv_get_opts(&parser->csv) | CSV_STRICT | CSV_STRICT_FINI);
    if (!parser->error && csv_fini(&parser->csv, on_field, on_record, parser) != 0)
        nmc_error_set(&parser->error, NMC_ERROR_DATA, "a quotation mark on line %zu never closes",
                      parser->record.line);
}

/* Calls @func for each record that is not empty. Fields are UTF-8, without outer spaces. */
gboolean nmc_records_read(NmcSource *source, char separator, NmcRecordFunc func, gpointer data,
                          GError **error)
{
    g_auto(Parser) parser;
    parser_init(&parser, separator, func, data);
    g_autofree char *chunk = g_malloc(CHUNK_SIZE);
    for (gssize length = CHUNK_SIZE; length == CHUNK_SIZE && !parser.error;) {
        length = nmc_source_read(source, chunk, CHUNK_SIZE, error);
        if (length < 0)
            return FALSE;
        feed(&parser, chunk, length);
    }
    finish(&parser);
    if (!parser.error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&parser.error));
    return FALSE;
}

/* The same for the start of a file, or the @whole of it, up to any error. */
void nmc_records_preview(const char *text, gsize length, gboolean whole, char separator,
                         NmcRecordFunc func, gpointer data)
{
    g_auto(Parser) parser;
    parser_init(&parser, separator, func, data);
    feed(&parser, text, length);
    if (whole)
        finish(&parser);
}

static gboolean note_shape(const NmcRecord *record, gpointer shapes, G_GNUC_UNUSED GError **error)
{
    if (!nmc_record_is_comment(record))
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
        for (end = first; end < shapes->len && all[end].n_fields == all[first].n_fields; end++)
            n_used = MAX(n_used, all[end].n_used);
        if (all[first].n_fields > 1 && end - first >= best) {
            best = end - first;
            *layout = (NmcLayout){layout->separator, all[first].n_fields, n_used};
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
    *layout = (NmcLayout){separator ? separator : ',', 1, 1};
    gsize best = 0;
    gboolean convincing = FALSE;
    for (const char *candidate = separator ? given : "\t;,| "; *candidate; candidate++) {
        if (!memchr(head, *candidate, length) || (*candidate == ' ' && convincing))
            continue;
        NmcLayout trial = {.separator = *candidate};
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
    const gboolean only_id_is_blank = record->n_used == layout->n_used && !*record->text &&
                                      record->n_filled + 1 == record->n_used;
    return 2 * record->n_filled <= layout->n_used && !only_id_is_blank;
}

/* A field as a name or label: without outer spaces, with accents composed, and without the
 * apostrophe that the writers put before what a spreadsheet would take for a formula. */
char *nmc_record_to_name(const char *field)
{
    const char *bare = field + strspn(field, "'");
    const char *text = field + (bare > field && *bare && strchr("=+-@", *bare));
    return g_strstrip(g_str_is_ascii(text) ? g_strdup(text)
                                           : g_utf8_normalize(text, -1, G_NORMALIZE_NFC));
}

/* Whether the field is a whole number from 0 up. */
gboolean nmc_record_count(const NmcRecord *record, gsize index, guint64 *count)
{
    double value;
    if (!nmc_number_parse(nmc_record_field(record, index), '.', &value) || value < 0 ||
        value != floor(value) || isinf(value))
        return FALSE;
    *count = (guint64)MIN(value, (double)G_MAXINT64);
    return TRUE;
}
