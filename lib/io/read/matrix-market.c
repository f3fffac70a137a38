#include "io/read/matrix-market.h"

#include <math.h>

#include "core/error.h"
#include "io/number.h"
#include "io/read/batch.h"
#include "io/read/graph.h"
#include "io/read/names.h"

typedef struct {
    const NmcMarketHeading *heading;
    gsize width;
    NmcEntryFunc func;
    gpointer data;
    guint64 n_seen;
    gsize next[2]; /* the place of an array's next value */
} Reading;

/* The words of the next line that is not a comment, or with @banner of the next line. */
static GStrv read_words(NmcSource *source, gboolean banner, gsize *line, GError **error)
{
    for (;;) {
        g_auto(GStrv) fields = NULL;
        if (!nmc_records_read_line(source, '\t', line, &fields, error))
            return NULL;
        g_autofree char *text = fields ? g_strjoinv(" ", fields) : g_strdup("");
        if (banner || *text != '%')
            return g_regex_split_simple("\\s+", text, 0, 0);
    }
}

static gboolean read_banner(NmcSource *source, NmcMarketHeading *heading, GError **error)
{
    static const char *const layouts[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"real",    "double", "integer", "unsigned_integer",
                                         "pattern", NULL};
    static const char *const shapes[] = {"general", "symmetric", "skew_symmetric", NULL};
    g_auto(GStrv) words = read_words(source, TRUE, &heading->line, error);
    if (!words)
        return FALSE;
    if (g_strv_length(words) == 5 && g_ascii_strcasecmp(words[1], "matrix") == 0 &&
        nmc_name_is_one_of(words[2], layouts) && nmc_name_is_one_of(words[3], fields) &&
        nmc_name_is_one_of(words[4], shapes)) {
        heading->sparse = g_ascii_strcasecmp(words[2], "coordinate") == 0;
        heading->pattern = heading->sparse && g_ascii_strcasecmp(words[3], "pattern") == 0;
        heading->mirror = g_ascii_strcasecmp(words[4], "general") == 0     ? 0
                          : g_ascii_strcasecmp(words[4], "symmetric") == 0 ? 1
                                                                           : -1;
        return TRUE;
    }
    g_autofree char *banner = g_strjoinv(" ", words);
    return nmc_fail(error, NMC_ERROR_DATA,
                    "a Matrix Market file must be a matrix of real numbers, and this one is "
                    "'%.100s'",
                    banner);
}

gboolean nmc_market_read_heading(NmcSource *source, NmcMarketHeading *heading, GError **error)
{
    *heading = (NmcMarketHeading){0};
    g_auto(GStrv) words = read_banner(source, heading, error)
                              ? read_words(source, FALSE, &heading->line, error)
                              : NULL;
    if (!words)
        return FALSE;
    guint64 *const places[] = {&heading->n_rows, &heading->n_columns, &heading->n_entries};
    gboolean valid = g_strv_length(words) == (heading->sparse ? 3 : 2);
    for (gsize i = 0; valid && i < G_N_ELEMENTS(places) && words[i]; i++)
        valid = g_ascii_string_to_unsigned(words[i], 10, i < 2, G_MAXINT64, places[i], NULL);
    if (!valid || (heading->mirror && heading->n_rows != heading->n_columns))
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu is not the size of a%s matrix",
                        heading->line, heading->mirror ? " square" : "");
    const guint64 n = heading->n_rows;
    if (MAX(n, heading->n_columns) > NMC_MAX_SAMPLES)
        return nmc_fail(error, NMC_ERROR_LIMIT,
                        "line %zu claims %s by %s cells, and the limit for a side is %d",
                        heading->line, words[0], words[1], NMC_MAX_SAMPLES);
    if (!heading->sparse)
        heading->n_entries =
            heading->mirror ? n * (n + heading->mirror) / 2 : n * heading->n_columns;
    return TRUE;
}

static gboolean is_index(double value, guint64 count)
{
    return value >= 1 && value <= (double)count && value == floor(value);
}

/* An array goes down each column in turn, from the diagonal if it is mirrored. */
static gboolean add_entry(Reading *reading, const double *numbers, gsize line, GError **error)
{
    const NmcMarketHeading *heading = reading->heading;
    if (reading->n_seen++ == heading->n_entries)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "line %zu is past the %" G_GUINT64_FORMAT " entries that the file claims",
                        line, heading->n_entries);
    if (!heading->sparse) {
        const gsize row = reading->next[0]++;
        const gsize column = reading->next[1];
        if (reading->next[0] == heading->n_rows) {
            reading->next[1]++;
            reading->next[0] = heading->mirror ? reading->next[1] + (heading->mirror < 0) : 0;
        }
        return reading->func(row, column, numbers[0], reading->data, error);
    }
    if (!is_index(numbers[0], heading->n_rows) || !is_index(numbers[1], heading->n_columns))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "line %zu: row %.10g, column %.10g is outside the matrix", line, numbers[0],
                        numbers[1]);
    return reading->func((gsize)numbers[0] - 1, (gsize)numbers[1] - 1,
                         heading->pattern ? 1 : numbers[2], reading->data, error);
}

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    if (*record->text == '%')
        return TRUE;
    if (record->n_used != reading->width)
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu has %zu fields, where an entry has %zu",
                        record->line, record->n_used, reading->width);
    double numbers[3] = {NAN, NAN, NAN};
    for (gsize f = 0; f < reading->width; f++) {
        const char *field = nmc_record_field(record, f);
        if (!nmc_number_parse(field, '.', &numbers[f]) && !nmc_cell_is_missing(field))
            return nmc_fail(error, NMC_ERROR_DATA, "line %zu: '%.100s' is not a number",
                            record->line, field);
        numbers[f] = nmc_cell_is_missing(field) ? NAN : numbers[f];
    }
    return add_entry(reading, numbers, record->line, error);
}

/* Calls @func for each entry as it is listed; it is for @func to mirror them. */
gboolean nmc_market_read_entries(NmcSource *source, const NmcMarketHeading *heading,
                                 NmcEntryFunc func, gpointer data, GError **error)
{
    NmcLayout layout;
    if (!nmc_records_sniff(source, 0, &layout, error))
        return FALSE;
    const gsize width = !heading->sparse ? 1 : heading->pattern ? 2 : 3;
    Reading reading = {heading, width, func, data, 0, {heading->mirror < 0, 0}};
    g_auto(NmcBatch) batch = {.separator = layout.separator == '\t' ? '\t' : ' ',
                              .line_end = layout.line_end,
                              .decimal = '.',
                              .width = width};
    g_autoptr(NmcRecordParser) parser =
        nmc_record_parser_new(batch.separator, heading->line + 1, on_record, &reading);
    do {
        if (!nmc_batch_next(&batch, source, error))
            return FALSE;
        for (gsize i = 0; i < batch.n_lines; i++) {
            const NmcLine *line = &batch.lines[i];
            const double *numbers = batch.cells + i * width;
            const gsize number = line->plain && line->n_texts == 0 && !isnan(numbers[0])
                                     ? nmc_record_parser_pass(parser, batch.line_end)
                                     : 0;
            if (number > 0 ? !add_entry(&reading, numbers, number, error)
                           : !nmc_record_parser_feed(parser, line->text, line->length, error))
                return FALSE;
        }
    } while (batch.n_lines > 0);
    if (!nmc_record_parser_finish(parser, error))
        return FALSE;
    return reading.n_seen == heading->n_entries ||
           nmc_fail(error, NMC_ERROR_DATA,
                    "the file is cut short: it has %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                    " entries",
                    reading.n_seen, heading->n_entries);
}

static gboolean add_edge(gsize row, gsize column, double value, gpointer pile, GError **error)
{
    if (!isfinite(value))
        return nmc_fail(error, NMC_ERROR_DATA, "the weight between %zu and %zu is not a number",
                        row + 1, column + 1);
    return row == column || value == 0 ||
           nmc_edge_pile_add(pile, (NmcEdge){MIN(row, column), MAX(row, column)}, value, error);
}

/* The nodes are named 1 to n. A general matrix lists each edge in both directions. */
NmcGraph *nmc_read_market_graph(NmcSource *source, GError **error)
{
    NmcMarketHeading heading;
    if (!nmc_market_read_heading(source, &heading, error))
        return NULL;
    if (heading.n_rows != heading.n_columns || heading.mirror < 0) {
        nmc_error_set(error, NMC_ERROR_DATA, "a matrix of weights must be square and symmetric");
        return NULL;
    }
    g_auto(NmcEdgePile) pile = nmc_edge_pile_new('.');
    if (!nmc_names_check(0, heading.n_rows, error) ||
        !nmc_market_read_entries(source, &heading, add_edge, &pile, error))
        return NULL;
    return nmc_edge_pile_finish(&pile, nmc_table_generate_names("", heading.n_rows), TRUE, error);
}
