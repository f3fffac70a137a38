/* Makes workbooks for the tests. */
#pragma once

#include <glib.h>
#include <string.h>
#include <zip.h>

#define N_WORKBOOK_PARTS 6

/* @entries is paths and contents in turn, then NULL. */
static inline GBytes *archive_of(const char *const *entries)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(memory);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    for (; entries[0] && entries[1]; entries += 2) {
        const gsize length = strlen(entries[1]);
        const zip_int64_t index =
            zip_file_add(zip, entries[0], zip_source_buffer(zip, entries[1], length, 0), 0);
        zip_set_file_compression(zip, index, length < 65536 ? ZIP_CM_STORE : ZIP_CM_DEFLATE, 6);
    }
    g_assert_cmpint(zip_close(zip), ==, 0);
    zip_stat_t status;
    zip_source_stat(memory, &status);
    char *bytes = g_malloc(status.size);
    zip_source_open(memory);
    zip_source_read(memory, bytes, status.size);
    zip_source_close(memory);
    zip_source_free(memory);
    return g_bytes_new_take(bytes, status.size);
}

/* @parts are the first sheet, the shared strings, the styles, the workbook, its links and the
 * second sheet. Those after a NULL are plain ones. */
static inline GBytes *archive_workbook(const char *const *parts)
{
    // clang-format off
    const char *entries[] = {
        "xl/worksheets/sheet1.xml", "<worksheet/>",
        "xl/sharedStrings.xml", "<sst/>",
        "xl/styles.xml", "<styleSheet/>",
        "xl/workbook.xml", "<workbook><sheets><sheet name='One' r:id='a'/><sheet name='Two' r:id='b'/></sheets></workbook>",
        "xl/_rels/workbook.xml.rels", "<Relationships>"
            "<Relationship Id='a' Type='x/worksheet' Target='worksheets/sheet1.xml'/>"
            "<Relationship Id='b' Type='x/worksheet' Target='/xl/worksheets/sheet2.xml'/>"
            "<Relationship Id='c' Type='x/styles' Target='styles.xml'/>"
            "<Relationship Id='d' Type='x/sharedStrings' Target='sharedStrings.xml'/></Relationships>",
        "xl/worksheets/sheet2.xml", "<worksheet><row><c t='str'><v>z</v></c></row><row><c><v>2.5</v></c></row></worksheet>",
        "_rels/.rels", "<Relationships><Relationship Id='a' Type='x/officeDocument' Target='xl/workbook.xml'/></Relationships>",
        NULL,
    };
    // clang-format on
    for (gsize i = 0; i < N_WORKBOOK_PARTS && parts[i]; i++)
        entries[2 * i + 1] = parts[i];
    return archive_of(entries);
}
