/* The first edges of a graph, lined up for a terminal. */
#include "core/text.h"
#include "io/write/sheet.h"
#include "io/write/writers.h"

#define ROWS 10
#define DIGITS 3
#define MAX_NAME 32
#define TAIL 12

static char *shorten(const char *text)
{
    g_autofree char *printable = nmc_text_printable(text);
    if (g_utf8_strlen(printable, -1) <= MAX_NAME)
        return g_steal_pointer(&printable);
    /* Long names often differ only at the end. */
    const char *tail = g_utf8_offset_to_pointer(printable + strlen(printable), -TAIL);
    const char *head_end = g_utf8_offset_to_pointer(printable, MAX_NAME - TAIL - 1);
    return g_strdup_printf("%.*s…%s", (int)(head_end - printable), printable, tail);
}

static gsize display_width(const char *text)
{
    gsize width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        width += g_unichar_iswide(c) ? 2 : !g_unichar_iszerowidth(c);
    }
    return width;
}

/* Line 0 is the header. */
static void set_cell(GString *cell, NmcSheet *sheet, gsize line, gsize column)
{
    g_string_assign(cell, line == 0 ? sheet->columns[column].name : "");
    if (line == 0)
        return;
    /* A count keeps all its digits. */
    const double *numbers = sheet->columns[column].numbers;
    sheet->digits = numbers && numbers[line - 1] >= 1000 ? 10 : DIGITS;
    nmc_sheet_append(sheet, cell, line - 1, column, "NA");
}

/* Empty unless @value is a graph. */
char *nmc_write_preview(NmcValue *value)
{
    if (!NMC_IS_GRAPH(value))
        return g_strdup("");
    g_autoptr(NmcSheet) sheet = nmc_sheet_new(value, shorten, DIGITS, "Inf");
    if (sheet->n_rows == 0)
        return g_strdup("No edges.\n");
    const gsize n_lines = MIN(sheet->n_rows, ROWS) + 1;
    g_autoptr(GString) cell = g_string_new(NULL);
    g_autofree gsize *widths = g_new0(gsize, sheet->n_columns);
    for (gsize i = 0; i < n_lines * sheet->n_columns; i++) {
        set_cell(cell, sheet, i / sheet->n_columns, i % sheet->n_columns);
        widths[i % sheet->n_columns] = MAX(widths[i % sheet->n_columns], display_width(cell->str));
    }

    GString *text = g_string_new(NULL);
    g_string_printf(text, "Strongest edges (%zu of %zu):\n", n_lines - 1, sheet->n_rows);
    for (gsize i = 0; i < n_lines * sheet->n_columns; i++) {
        const gsize j = i % sheet->n_columns;
        set_cell(cell, sheet, i / sheet->n_columns, j);
        const int padding = (int)(widths[j] - display_width(cell->str));
        if (j < sheet->n_keys)
            g_string_append_printf(text, "  %s%*s", cell->str, padding, "");
        else
            g_string_append_printf(text, "  %*s%s", padding, "", cell->str);
        g_string_append(text, j + 1 == sheet->n_columns ? "\n" : "");
    }
    return g_string_free(text, FALSE);
}
