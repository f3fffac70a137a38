/* What the sheets of a workbook share. */
#pragma once

#include "package.h"

typedef struct {
    GPtrArray *sheet_names;
    GPtrArray *sheet_paths; /* NULL for a link that leads nowhere */
    GArray *shown;      /* for each sheet, whether it has cells and is not hidden, as gboolean */
    gboolean from_1904; /* the year that dates count from, if not 1900 */
    GString *strings;   /* the shared ones, each with its terminating zero */
    GArray *starts;     /* of each of those, and the end, as gsize */
    GArray *dated;      /* for each style, whether it shows a number as a date, as gboolean */
} Workbook;

gboolean workbook_read(Workbook *book, const Package *package, GError **error);
void workbook_clear(Workbook *book);
GBytes *sheet_read(const Workbook *book, const Package *package, const char *path, char decimal,
                   GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbook, workbook_clear)
