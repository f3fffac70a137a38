#include "io/read/records.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/number.h"
#include "io/read/names.h"
#include "io/read/readers.h"

#define CHUNK_SIZE (1 << 18)
#define MAX_FIELD_BYTES (1 << 20)
#define MAX_RECORD_BYTES ((gsize)1 << 30)
#define MAX_FIELDS (NMC_MAX_VARIABLES + 1000)

struct NmcRecordParser {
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
    gboolean open; /* in the middle of a record */
};

static gboolean grow(NmcRecordParser *parser, gsize length)
{
    const gsize text_room = MAX(2 * (parser->length + length) + 64, parser->text_room);
    const gsize starts_room = MAX(2 * parser->record.n_fields + 64, parser->starts_room);
    if (parser->record.n_fields > MAX_FIELDS || parser->length > MAX_RECORD_BYTES)
        return nmc_fail(&parser->error, NMC_ERROR_LIMIT,
                        "line %zu is past the limit of 1 GB or 10 million fields",
                        parser->record.line);
    if (text_room > CHUNK_SIZE &&
        !nmc_memory_check((double)(text_room + starts_room * sizeof(gsize)), "one line",
                          &parser->error))
        return FALSE;
    parser->text = g_realloc(parser->text, parser->text_room = text_room);
    parser->starts = g_renew(gsize, parser->starts, parser->starts_room = starts_room);
    return TRUE;
}

static void on_field(void *field, size_t length, void *data)
{
    NmcRecordParser *parser = data;
    NmcRecord *record = &parser->record;
    /* A run of spaces is one separator. */
    if (parser->error || (!field && parser->separator == ' '))
        return;
    if (G_UNLIKELY(parser->length + length >= parser->text_room ||
                   record->n_fields == parser->starts_room) &&
        !grow(parser, length))
        return;
    parser->starts[record->n_fields++] = parser->length;
    if (field && length > 0) {
        memcpy(parser->text + parser->length, field, length);
        record->n_blank = record->n_used == 0 ? record->n_fields - 1 : record->n_blank;
        record->n_used = record->n_fields;
        record->n_filled++;
    }
    parser->text[parser->length + length] = '\0';
    parser->length += length + 1;
}

/* Counts the line ends inside quoted fields, and checks that the record is text. */
static gboolean inspect(NmcRecordParser *parser)
{
    gsize n_zeros = 0;
    gsize n_feeds = 0;
    guint8 bits = 0;
    for (gsize i = 0; i < parser->length; i++) {
        n_zeros += parser->text[i] == '\0';
        n_feeds += parser->text[i] == '\r' ||
                   (parser->text[i] == '\n' && (i == 0 || parser->text[i - 1] != '\r'));
        bits |= (guint8)parser->text[i];
    }
    parser->line += parser->record.n_breaks = n_feeds;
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
    NmcRecordParser *parser = data;
    NmcRecord *record = &parser->record;
    record->text = parser->text;
    record->starts = parser->starts;
    if (!parser->error && record->n_filled > 0 && inspect(parser))
        parser->func(record, parser->data, &parser->error);
    parser->line += !(terminator == '\n' && parser->after_return && record->n_fields == 0);
    parser->after_return = terminator == '\r';
    *record = (NmcRecord){.line = parser->line};
    parser->length = 0;
    parser->open = FALSE;
}

/* It calls @func for each record that is not empty. Fields are UTF-8, without outer spaces. */
NmcRecordParser *nmc_record_parser_new(char separator, gsize line, NmcRecordFunc func,
                                       gpointer data)
{
    NmcRecordParser *parser = g_new(NmcRecordParser, 1);
    *parser = (NmcRecordParser){.separator = separator, .func = func, .data = data, .line = line};
    parser->record.line = line;
    csv_init(&parser->csv, CSV_REPALL_NL | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser->csv, separator);
    csv_set_blk_size(&parser->csv, 1 << 14);
    return parser;
}

void nmc_record_parser_free(NmcRecordParser *parser)
{
    csv_free(&parser->csv);
    g_clear_error(&parser->error);
    g_free(parser->text);
    g_free(parser->starts);
    g_free(parser);
}

static gboolean report(const NmcRecordParser *parser, GError **error)
{
    if (parser->error)
        g_propagate_error(error, g_error_copy(parser->error));
    return !parser->error;
}

gboolean nmc_record_parser_feed(NmcRecordParser *parser, const char *bytes, gsize length,
                                GError **error)
{
    for (gsize done = 0, size; done < length && !parser->error; done += size) {
        /* The last byte goes alone, to show whether it ends a record. */
        size = CLAMP(length - done - 1, 1, CHUNK_SIZE);
        parser->open = TRUE;
        const gboolean parsed =
            csv_parse(&parser->csv, bytes + done, size, on_field, on_record, parser) == size;
        if (!parser->error && (!parsed || csv_get_buffer_size(&parser->csv) > MAX_FIELD_BYTES))
            nmc_error_set(&parser->error, NMC_ERROR_LIMIT,
                          "line %zu has a field of more than 1 MB; is a quotation mark left open?",
                          parser->record.line);
    }
    return report(parser, error);
}

/* Counts a line that was read some other way, and returns its number. Returns 0 if that cannot be,
 * because a record goes on. */
gsize nmc_record_parser_pass(NmcRecordParser *parser, char line_end)
{
    if (parser->open)
        return 0;
    parser->after_return = line_end == '\r';
    parser->record.line = ++parser->line;
    return parser->line - 1;
}

gboolean nmc_record_parser_finish(NmcRecordParser *parser, GError **error)
{
    /* Quotes are read leniently, except that one which never closes has swallowed rows. */
    csv_set_opts(&parser->csv, csv_get_opts(&parser->csv) | CSV_STRICT | CSV_STRICT_FINI);
    if (!parser->error && csv_fini(&parser->csv, on_field, on_record, parser) != 0)
        nmc_error_set(&parser->error, NMC_ERROR_DATA, "a quotation mark on line %zu never closes",
                      parser->record.line);
    return report(parser, error);
}

/* Calls @func for each record of the rest of @source. */
gboolean nmc_records_read(NmcSource *source, char separator, gsize line, NmcRecordFunc func,
                          gpointer data, GError **error)
{
    g_autoptr(NmcRecordParser) parser = nmc_record_parser_new(separator, line, func, data);
    for (gsize length = 1; length > 0; nmc_source_skip(source, length)) {
        const char *text = nmc_source_peek(source, CHUNK_SIZE, &length, error);
        if (!text || !nmc_record_parser_feed(parser, text, length, error))
            return FALSE;
    }
    return nmc_record_parser_finish(parser, error);
}

/* The same for the start of a file, or the @whole of it, up to any error. */
void nmc_records_preview(const char *text, gsize length, gboolean whole, char separator,
                         NmcRecordFunc func, gpointer data)
{
    g_autoptr(NmcRecordParser) parser = nmc_record_parser_new(separator, 1, func, data);
    if (nmc_record_parser_feed(parser, text, length, NULL) && whole)
        nmc_record_parser_finish(parser, NULL);
}

static gboolean copy_fields(const NmcRecord *record, gpointer data, GError **error)
{
    if (!nmc_memory_check((double)record->n_used * NMC_BYTES_FOR_A_NAME, "one line", error))
        return FALSE;
    GStrv fields = *(GStrv *)data = g_new0(char *, record->n_used + 1);
    for (gsize f = 0; f < record->n_used; f++)
        fields[f] = nmc_record_to_name(nmc_record_field(record, f));
    return TRUE;
}

/* The bytes up to the next line end, and the @size with it. */
static const char *peek_line(NmcSource *source, gsize *length, gsize *size, GError **error)
{
    gsize held = 0;
    const char *text = nmc_source_peek(source, 0, &held, error);
    for (*length = 0; text; text = nmc_source_peek(source, 2 * held + CHUNK_SIZE, &held, error)) {
        while (*length < held && text[*length] != '\n' && text[*length] != '\r')
            ++*length;
        if (*length + 1 < held || nmc_source_is_all_peeked(source) || held > MAX_RECORD_BYTES) {
            *size = MIN(*length + 1 + (text[*length] == '\r' && text[*length + 1] == '\n'), held);
            break;
        }
    }
    return text;
}

/* Gives the used @fields of the next line that has any, as names, or NULL at the end. The line is
 * consumed and counted in @line even if its text is at fault. */
gboolean nmc_records_read_line(NmcSource *source, char separator, gsize *line, GStrv *fields,
                               GError **error)
{
    *fields = NULL;
    for (gsize size = 1; !*fields && size > 0;) {
        gsize length;
        const char *text = peek_line(source, &length, &size, error);
        if (!text)
            return FALSE;
        nmc_source_skip(source, size);
        ++*line;
        if (length == 0)
            continue;
        g_autoptr(NmcRecordParser) parser =
            nmc_record_parser_new(separator, *line, copy_fields, fields);
        if (!nmc_record_parser_feed(parser, text, length, error) ||
            !nmc_record_parser_finish(parser, error))
            return FALSE;
    }
    return TRUE;
}

/* A field as a name or label: without outer spaces, with accents composed, and without the
 * apostrophe that the writers put before what a spreadsheet would take for a formula. */
char *nmc_record_to_name(const char *field)
{
    const char *bare = field + strspn(field, "'");
    const char *text = field + (bare > field && *bare && strchr("=+-@", *bare));
    gsize length = 0;
    guint8 bits = 0;
    for (; text[length]; length++)
        bits |= (guint8)text[length];
    char *name =
        bits < 0x80 ? g_memdup2(text, length + 1) : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return length > 0 && (g_ascii_isspace(*text) || g_ascii_isspace(text[length - 1]))
               ? g_strstrip(name)
               : name;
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
