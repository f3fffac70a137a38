/* The first rows of a result's main finding, lined up for a terminal. */
#include "core/text.h"
#include "io/write/sheet.h"
#include "io/write/writers.h"

#define ROWS 10
#define DIGITS 3
#define MAX_NAME 32
#define TAIL 12

/* The first of these that a result has is shown; with none, its first part if that is a graph. */
static const struct {
    const char *part;
    const char *title;
    gsize n_columns; /* as many as fit a terminal */
} findings[] = {
    {"survival", "Survival, the smallest p first", 7},
    {"overview", "Largest modules", 7},
    {"components", "Components", 6},
};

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

static char *line_up(NmcValue *value, const char *title, gsize max_columns)
{
    g_autoptr(NmcSheet) sheet = nmc_sheet_new(value, shorten, DIGITS, "Inf");
    if (sheet->n_rows == 0)
        return g_strdup(NMC_IS_GRAPH(value) ? "No edges.\n" : "");
    const gsize n_columns = MIN(sheet->n_columns, max_columns);
    const gsize n_lines = MIN(sheet->n_rows, ROWS) + 1;
    g_autoptr(GString) cell = g_string_new(NULL);
    g_autofree gsize *widths = g_new0(gsize, n_columns);
    for (gsize i = 0; i < n_lines * n_columns; i++) {
        set_cell(cell, sheet, i / n_columns, i % n_columns);
        widths[i % n_columns] = MAX(widths[i % n_columns], display_width(cell->str));
    }

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (%zu of %zu):\n", title, n_lines - 1, sheet->n_rows);
    for (gsize i = 0; i < n_lines * n_columns; i++) {
        const gsize j = i % n_columns;
        set_cell(cell, sheet, i / n_columns, j);
        const int padding = (int)(widths[j] - display_width(cell->str));
        if (sheet->columns[j].labels && j + 1 < n_columns)
            g_string_append_printf(text, "  %s%*s", cell->str, padding, "");
        else
            g_string_append_printf(text, "  %*s%s", padding, "", cell->str);
        g_string_append(text, j + 1 == n_columns ? "\n" : "");
    }
    return g_string_free(text, FALSE);
}

/* Empty if there is nothing to show. */
char *nmc_write_preview(NmcResult *result)
{
    for (gsize i = 0; i < G_N_ELEMENTS(findings); i++) {
        NmcValue *part = nmc_result_find(result, findings[i].part);
        if (NMC_IS_TABLE(part))
            return line_up(part, findings[i].title, findings[i].n_columns);
    }
    NmcValue *first = nmc_result_get_part(result, 0);
    return NMC_IS_GRAPH(first) ? line_up(first, "Strongest edges", G_MAXSIZE) : g_strdup("");
}
