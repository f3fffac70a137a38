#include "workbook.h"

#include <string.h>

#include "core/error.h"
#include "core/memory.h"

typedef struct {
    Workbook *book;
    GHashTable *links;
    GHashTable *formats; /* the workbook's own number formats that show a date, by id */
    gboolean in_cell_styles;
    gboolean in_phonetics; /* a reading aid, which is not part of the text */
} Reading;

static gboolean has_room(guint count, GError **error)
{
    return count < PACKAGE_MAX_ITEMS ||
           nmc_fail(error, NMC_ERROR_LIMIT, "the workbook has too many sheets or styles");
}

static void on_book(const char *name, const char **attributes, gpointer data, GError **error)
{
    const Reading *reading = data;
    Workbook *book = reading->book;
    const char *epoch = package_attribute(attributes, "date1904");
    if (g_str_equal(name, "workbookPr") && epoch)
        book->from_1904 = g_str_equal(epoch, "1") || g_str_equal(epoch, "true");
    const char *title = package_attribute(attributes, "name");
    const char *id = package_attribute(attributes, "id");
    if (!g_str_equal(name, "sheet") || !title || !id || !has_room(book->sheet_names->len, error))
        return;
    const char *state = package_attribute(attributes, "state");
    const char *path = g_hash_table_lookup(reading->links, id);
    const gboolean shown =
        (!state || g_str_equal(state, "visible")) && path && !strstr(path, "chartsheet");
    g_array_append_val(book->shown, shown);
    g_ptr_array_add(book->sheet_names, g_strdup(title));
    g_ptr_array_add(book->sheet_paths, g_strdup(path));
}

/* A format shows a date if it has a day or a year outside its quotations and brackets. */
static gboolean shows_date(const char *code)
{
    for (const char *at = code; *at; at++) {
        if (strchr("dDyY", *at))
            return TRUE;
        if (*at == '"' || *at == '[')
            at = strchr(at + 1, *at == '"' ? '"' : ']');
        else if (strchr("\\_*", *at) && at[1])
            at++;
        if (!at)
            break;
    }
    return FALSE;
}

/* Of the formats that are built in, these are dates; the later ones in East Asian locales. */
static gboolean is_built_in_date(guint64 id)
{
    return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 ||
           (id >= 50 && id <= 58);
}

static void on_style(const char *name, const char **attributes, gpointer data, GError **error)
{
    Reading *reading = data;
    const char *id = package_attribute(attributes, "numFmtId");
    const char *code = package_attribute(attributes, "formatCode");
    reading->in_cell_styles = reading->in_cell_styles || g_str_equal(name, "cellXfs");
    if (g_str_equal(name, "numFmt") && id && code && shows_date(code) &&
        has_room(g_hash_table_size(reading->formats), error))
        g_hash_table_add(reading->formats, g_strdup(id));
    if (reading->in_cell_styles && g_str_equal(name, "xf") &&
        has_room(reading->book->dated->len, error)) {
        const gboolean dated = id && (is_built_in_date(g_ascii_strtoull(id, NULL, 10)) ||
                                      g_hash_table_contains(reading->formats, id));
        g_array_append_val(reading->book->dated, dated);
    }
}

static void on_string_start(const char *name, G_GNUC_UNUSED const char **attributes, gpointer data,
                            G_GNUC_UNUSED GError **error)
{
    Reading *reading = data;
    reading->in_phonetics = reading->in_phonetics || g_str_equal(name, "rPh");
}

static void on_string_end(const char *name, GString *text, gpointer data, GError **error)
{
    Reading *reading = data;
    Workbook *book = reading->book;
    const guint count = book->starts->len;
    if (!package_make_room(book->strings, text->len + 1, error))
        return;
    if (g_str_equal(name, "t") && !reading->in_phonetics)
        g_string_append_len(book->strings, text->str, (gssize)text->len);
    reading->in_phonetics = reading->in_phonetics && !g_str_equal(name, "rPh");
    if (g_str_equal(name, "si") &&
        ((count & (count - 1)) || nmc_memory_check(16 * (double)count, "the workbook", error)))
        g_array_append_val(book->starts, g_string_append_c(book->strings, '\0')->len);
}

static char *find_main_part(const Package *package, GError **error)
{
    g_autoptr(GHashTable) links = package_read_links(package, "", NULL);
    const char *path = links ? g_hash_table_lookup(links, "/officeDocument") : NULL;
    if (path && strstr(path, "workbook") && !g_str_has_suffix(path, ".bin"))
        return g_strdup(path);
    const char *first = zip_get_name(package->zip, 0, 0);
    nmc_error_set(error, NMC_ERROR_DATA, "nmc does not read this, for it is %s",
                  path ? "an Office file, but not .xlsx; save the table as .xlsx or CSV"
                  : g_strcmp0(first, "mimetype") == 0
                      ? "an OpenDocument file; save the table as .xlsx or CSV"
                  : first && g_str_has_suffix(first, ".npy")
                      ? "a NumPy .npz archive; save one array as .npy"
                      : "a zip archive, and not an Excel workbook; unpack it first");
    return NULL;
}

gboolean workbook_read(Workbook *book, const Package *package, GError **error)
{
    const gsize zero = 0;
    *book =
        (Workbook){.sheet_names = g_ptr_array_new_with_free_func(g_free),
                   .sheet_paths = g_ptr_array_new_with_free_func(g_free),
                   .shown = g_array_new(FALSE, FALSE, sizeof(gboolean)),
                   .strings = g_string_new(NULL),
                   .starts = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof zero), &zero, 1),
                   .dated = g_array_new(FALSE, FALSE, sizeof(gboolean))};
    g_autofree char *path = find_main_part(package, error);
    g_autoptr(GHashTable) links = path ? package_read_links(package, path, error) : NULL;
    if (!links)
        return FALSE;
    g_autoptr(GHashTable) formats = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reading reading = {.book = book, .links = links, .formats = formats};
    const char *styles = g_hash_table_lookup(links, "/styles");
    const char *strings = g_hash_table_lookup(links, "/sharedStrings");
    return package_read(package, path, (Handlers){on_book, NULL}, &reading, error) &&
           (!styles ||
            package_read(package, styles, (Handlers){on_style, NULL}, &reading, error)) &&
           (!strings || zip_name_locate(package->zip, strings, ZIP_FL_NOCASE) < 0 ||
            package_read(package, strings, (Handlers){on_string_start, on_string_end}, &reading,
                         error));
}

void workbook_clear(Workbook *book)
{
    if (!book->strings)
        return;
    g_ptr_array_unref(book->sheet_names);
    g_ptr_array_unref(book->sheet_paths);
    g_string_free(book->strings, TRUE);
    g_array_unref(book->shown);
    g_array_unref(book->starts);
    g_array_unref(book->dated);
}
