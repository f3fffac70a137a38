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
    if (!wanted)
        return book->first_visible;
    for (guint i = 0; i < count; i++)
        if (g_ascii_strcasecmp(book->sheet_names->pdata[i], wanted) == 0)
            return i;
    guint64 number;
    return count > 0 && g_ascii_string_to_unsigned(wanted, 10, 1, count, &number, NULL) ? number - 1
                                                                                        : count;
}

NmcValue *nmc_module_read(const NmcModuleRequest *request, GError **error)
{
    g_auto(Package) package = {0};
    g_auto(Workbook) book = {0};
    if (!package_open(&package, request, error) || !workbook_read(&book, &package, error))
        return NULL;
    const guint sheet = find_sheet(&book, request->sheet);
    g_autofree char *others = list_sheets(&book, sheet);
    if (sheet == book.sheet_names->len || !book.sheet_paths->pdata[sheet]) {
        nmc_error_set(error, NMC_ERROR_DATA, "the workbook has no sheet '%s'; --sheet can name %s",
                      request->sheet ? request->sheet : "1", *others ? others : "none");
        return NULL;
    }
    const gboolean offer = *others && !request->sheet;
    g_ptr_array_add(request->remarks,
                    g_strdup_printf("this is the sheet '%s'%s%s",
                                    (char *)book.sheet_names->pdata[sheet],
                                    offer ? "; --sheet can name " : "", offer ? others : ""));
    GBytes *text =
        sheet_read(&book, &package, book.sheet_paths->pdata[sheet], request->decimal, error);
    return text ? (NmcValue *)nmc_bytes_new(text) : NULL;
}
