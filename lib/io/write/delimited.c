/* Writes TSV and CSV. */
#include <math.h>
#include <string.h>

#include "io/number.h"
#include "io/write/sheet.h"
#include "io/write/writers.h"

#define LOOK_AHEAD 16

typedef struct {
    const NmcSheet *sheet;
    char separator;
} Writing;

/* Quotes as CSV does, also what would start a comment, and puts an apostrophe before what a
 * spreadsheet would run as a formula. The readers take it off again. */
static char *escape(const char *text, const char *special)
{
    GString *field = g_string_new(text);
    const char lead = text[strspn(text, "'")];
    double number;
    if (lead && strchr("=+-@", lead) && !(nmc_number_parse(text, '.', &number) && isfinite(number)))
        g_string_prepend_c(field, '\'');
    if (*text == '#' || strpbrk(text, special)) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(field, '"'), '"');
    }
    return g_string_free(field, FALSE);
}

static char *escape_for_tsv(const char *text)
{
    return escape(text, "\t\"\r\n");
}

static char *escape_for_csv(const char *text)
{
    return escape(text, ",;\t\"\r\n");
}

static void append_row(GString *text, gsize row, gconstpointer data)
{
    const Writing *writing = data;
    const gsize n_columns = writing->sheet->n_columns;
    for (gsize j = 0; j < n_columns; j++) {
        /* Cells are stored by column, so each one of a wide row is on a cache line of its own. */
        const NmcSheetColumn *ahead = &writing->sheet->columns[MIN(j + LOOK_AHEAD, n_columns - 1)];
        if (ahead->numbers)
            __builtin_prefetch(ahead->numbers + row);
        nmc_sheet_append(writing->sheet, text, row, j, "NA");
        g_string_append_c(text, j + 1 < n_columns ? writing->separator : '\n');
    }
}

/* A table, or a graph's edges. */
void nmc_write_delimited(NmcOutput *output, NmcValue *value, char separator)
{
    g_autoptr(NmcSheet) sheet = nmc_sheet_new(
        value, separator == ',' ? escape_for_csv : escape_for_tsv, output->digits, "Inf");
    for (gsize j = 0; j < sheet->n_columns; j++) {
        g_string_append(output->text, sheet->columns[j].name);
        g_string_append_c(output->text, j + 1 < sheet->n_columns ? separator : '\n');
    }
    const Writing writing = {sheet, separator};
    nmc_output_rows(output, sheet->n_rows, sheet->n_columns, append_row, &writing);
}
