/* Excel's .xlsx workbooks: one sheet, as text. */
#include "core/error.h"
#include "core/text.h"
#include "data/bytes.h"
#include "workbook.h"

static char *list_sheets(const Workbook *book, guint except)
{
    GString *list = g_string_new(NULL);
    gsize count = 0;
    for (guint i = 0; i < book->sheet_names->len; i++)
        if (i != except)
            nmc_text_list(list, count++, book->sheet_names->pdata[i]);
    nmc_text_list_end(list, count);
    return g_string_free(list, FALSE);
}

/* By name, in any case, or else by number. Returns the number of sheets if there is no such one. */
static guint find_sheet(const Workbook *book, const char *wanted)
{
    const guint count = book->sheet_names->len;
    for (guint i = 0; i < count; i++)
        if (wanted ? g_ascii_strcasecmp(book->sheet_names->pdata[i], wanted) == 0
                   : g_array_index(book->shown, gboolean, i))
            return i;
    guint64 number;
    return wanted && count > 0 && g_ascii_string_to_unsigned(wanted, 10, 1, count, &number, NULL)
               ? number - 1
               : count;
}

/* Whether two of its lines have two cells, as a cover sheet's rarely do. */
static gboolean holds_table(GBytes *sheet)
{
    gsize size;
    const char *text = g_bytes_get_data(sheet, &size);
    gsize n_lines = 0;
    for (gsize at = 0, n_cells = 0; at < size && n_lines < 2; at++) {
        const gboolean starts = text[at] > '\n' && (at == 0 || text[at - 1] <= '\n');
        n_cells = text[at] == '\n' ? 0 : n_cells + starts;
        n_lines += starts && n_cells == 2;
    }
    return n_lines == 2;
}

/* Without a choice, the first sheet that holds a table, or else the first. */
static GBytes *read_sheet(const Workbook *book, const Package *package,
                          const NmcModuleRequest *request, guint *sheet, GError **error)
{
    g_autoptr(GBytes) first = NULL;
    for (guint i = *sheet; i < book->sheet_paths->len; i++) {
        if (first && !g_array_index(book->shown, gboolean, i))
            continue;
        GBytes *text =
            sheet_read(book, package, book->sheet_paths->pdata[i], request->decimal, error);
        if (!text || request->sheet || holds_table(text)) {
            *sheet = i;
            return text;
        }
        if (first)
            g_bytes_unref(text);
        else
            first = text;
    }
    return g_steal_pointer(&first);
}

NmcValue *nmc_module_read(const NmcModuleRequest *request, GError **error)
{
    g_auto(Package) package = {0};
    g_auto(Workbook) book = {0};
    if (!package_open(&package, request, error) || !workbook_read(&book, &package, error))
        return NULL;
    guint sheet = find_sheet(&book, request->sheet);
    const gboolean found = sheet < book.sheet_names->len && book.sheet_paths->pdata[sheet];
    GBytes *text = found ? read_sheet(&book, &package, request, &sheet, error) : NULL;
    g_autofree char *others = list_sheets(&book, sheet);
    if (!found)
        nmc_error_set(error, NMC_ERROR_DATA, "the workbook has no sheet '%s'; --sheet can name %s",
                      request->sheet ? request->sheet : "1", *others ? others : "none");
    if (!text)
        return NULL;
    const gboolean offer = *others && !request->sheet;
    g_ptr_array_add(request->remarks,
                    g_strdup_printf("this is the sheet '%s'%s%s",
                                    (char *)book.sheet_names->pdata[sheet],
                                    offer ? "; --sheet can name " : "", offer ? others : ""));
    return (NmcValue *)nmc_bytes_new(text);
}
