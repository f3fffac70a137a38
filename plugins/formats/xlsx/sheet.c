/* A sheet as tab-separated text, with a line for each of its rows. */
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "workbook.h"

/* Excel's own limits. */
#define MAX_ROWS 1048576
#define MAX_COLUMNS 16384
#define LAST_DAY 2958465
#define SECONDS_IN_A_DAY 86400
/* The numbers of 1 January 1970 in the two systems. */
#define UNIX_DAY_1900 25569
#define UNIX_DAY_1904 24107

typedef struct {
    const Workbook *book;
    char decimal;
    GString *lines;
    gsize n_lines;  /* that are ended */
    gsize n_tabs;   /* on the last */
    gsize n_filled; /* lines */
    gsize width;
    gsize row;    /* from 1 */
    gsize column; /* likewise */
    char type[16];
    gboolean dated;
    gboolean has_formula;
    gboolean in_phonetics;
    GString *value;
} Reading;

static gsize find_column(const char *reference)
{
    gsize column = 0;
    for (; g_ascii_isalpha(*reference) && column <= MAX_COLUMNS; reference++)
        column = column * 26 + (gsize)(g_ascii_toupper(*reference) - 'A' + 1);
    return column;
}

/* Rows and cells need not give their place, and then follow the one before. */
static void on_start(const char *name, const char **attributes, gpointer data, GError **error)
{
    Reading *reading = data;
    const gboolean row = g_str_equal(name, "row");
    reading->has_formula = reading->has_formula || g_str_equal(name, "f");
    reading->in_phonetics = reading->in_phonetics || g_str_equal(name, "rPh");
    if (!row && !g_str_equal(name, "c"))
        return;
    const char *place = package_attribute(attributes, "r");
    gsize *at = row ? &reading->row : &reading->column;
    const gsize next = !place ? *at + 1
                       : row  ? g_ascii_strtoull(place, NULL, 10)
                              : find_column(place);
    if (next <= *at || next > (row ? MAX_ROWS : MAX_COLUMNS) || (!row && reading->row == 0))
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the sheet is damaged: '%.20s' is out of place after row %zu",
                      place ? place : name, reading->row);
    *at = next;
    if (row) {
        reading->column = 0;
        return;
    }
    const char *type = package_attribute(attributes, "t");
    const char *style = package_attribute(attributes, "s");
    const guint64 index = style ? g_ascii_strtoull(style, NULL, 10) : 0;
    g_strlcpy(reading->type, type ? type : "n", sizeof reading->type);
    reading->dated =
        index < reading->book->dated->len && g_array_index(reading->book->dated, gboolean, index);
    reading->has_formula = FALSE;
    g_string_truncate(reading->value, 0);
}

static void spell_date(const Reading *reading)
{
    const double day = g_ascii_strtod(reading->value->str, NULL);
    if (!(day >= 0 && day <= LAST_DAY))
        return;
    /* The 1900 system has a 29 February 1900, which the calendar does not. */
    const double unix_day =
        reading->book->from_1904 ? day - UNIX_DAY_1904 : day - UNIX_DAY_1900 + (day < 60);
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(llround(unix_day * SECONDS_IN_A_DAY));
    g_autofree char *text =
        date ? g_date_time_format(date, day == floor(day) ? "%F" : "%F %T") : NULL;
    if (text)
        g_string_assign(reading->value, text);
}

static void make_field(GString *text)
{
    g_string_replace(text, "_x000D_", "", 0);
    g_string_set_size(text, strlen(g_strstrip(g_strdelimit(text->str, "\t\r\n", ' '))));
    if (g_string_replace(text, "\"", "\"\"", 0) > 0)
        g_string_append_c(g_string_prepend_c(text, '"'), '"');
}

/* Turns the cell's stored value into the text of a field. */
static gboolean spell_value(const Reading *reading, GError **error)
{
    const Workbook *book = reading->book;
    GString *value = reading->value;
    const gboolean number = g_str_equal(reading->type, "n");
    if (value->len == 0 && reading->has_formula && number)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "row %zu, column %zu has a formula without its value; open the workbook in "
                        "a spreadsheet program and save it",
                        reading->row, reading->column);
    if (value->len == 0)
        return TRUE;
    if (g_str_equal(reading->type, "s")) {
        guint64 index;
        if (!g_ascii_string_to_unsigned(value->str, 10, 0, G_MAXUINT, &index, NULL) ||
            index + 1 >= book->starts->len)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "the sheet is damaged: row %zu, column %zu has no text", reading->row,
                            reading->column);
        g_string_assign(value, book->strings->str + g_array_index(book->starts, gsize, index));
    } else if (g_str_equal(reading->type, "b")) {
        g_string_assign(value, *value->str == '0' ? "FALSE" : "TRUE");
    } else if (g_str_equal(reading->type, "e")) {
        g_string_assign(value, "#N/A");
    } else if (number && reading->dated) {
        spell_date(reading);
    } else if (number && reading->decimal == ',') {
        g_strdelimit(value->str, ".", ',');
    }
    if (!number || strpbrk(value->str, "\t\r\n\""))
        make_field(value);
    return TRUE;
}

static void append_copies(GString *text, char c, gsize count)
{
    const gsize length = text->len;
    memset(g_string_set_size(text, length + count)->str + length, c, count);
}

static void end_cell(Reading *reading, GError **error)
{
    if (!spell_value(reading, error) || reading->value->len == 0 || reading->column == 0 ||
        !package_make_room(reading->lines,
                           reading->row - reading->n_lines + reading->column + reading->value->len,
                           error))
        return;
    if (reading->n_lines + 1 < reading->row || reading->n_filled == 0) {
        append_copies(reading->lines, '\n', reading->row - 1 - reading->n_lines);
        reading->n_lines = reading->row - 1;
        reading->n_tabs = 0;
        reading->n_filled++;
    }
    append_copies(reading->lines, '\t', reading->column - 1 - reading->n_tabs);
    reading->n_tabs = reading->column - 1;
    reading->width = MAX(reading->width, reading->column);
    g_string_append_len(reading->lines, reading->value->str, (gssize)reading->value->len);
    g_string_truncate(reading->value, 0);
}

static void on_end(const char *name, GString *text, gpointer data, GError **error)
{
    Reading *reading = data;
    if (g_str_equal(name, "c"))
        end_cell(reading, error);
    else if (g_str_equal(name, "rPh"))
        reading->in_phonetics = FALSE;
    else if ((g_str_equal(name, "v") || (g_str_equal(name, "t") && !reading->in_phonetics)) &&
             package_make_room(reading->value, text->len, error))
        g_string_append_len(reading->value, text->str, (gssize)text->len);
}

/* Gives every line that is not empty the same number of fields. */
static GBytes *square_off(const Reading *reading, GError **error)
{
    const double n_cells = (double)reading->n_filled * (double)reading->width;
    if (!nmc_memory_check(9 * n_cells + (double)reading->lines->len, "the sheet", error))
        return NULL;
    char *text = nmc_memory_try(reading->lines->len + (gsize)n_cells + 1, 1, "the sheet", error);
    if (!text)
        return NULL;
    char *to = text;
    for (const char *from = reading->lines->str; *from; from += *from == '\n') {
        gsize n_fields = *from == '\n' ? reading->width : 1;
        for (; *from && *from != '\n'; *to++ = *from++)
            n_fields += *from == '\t';
        to = (char *)memset(to, '\t', reading->width - n_fields) + (reading->width - n_fields);
        *to++ = '\n';
    }
    return g_bytes_new_take(text, to - text);
}

GBytes *sheet_read(const Workbook *book, const Package *package, const char *path, char decimal,
                   GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    Reading reading = {.book = book, .decimal = decimal, .lines = lines, .value = value};
    return package_read(package, path, (Handlers){on_start, on_end}, &reading, error)
               ? square_off(&reading, error)
               : NULL;
}
