/* Formats that nmc knows by sight, so that it can name what it does not read. */
#include <string.h>

#include "core/error.h"
#include "data/model.h"
#include "io/read/formats.h"

#define HEAD_BYTES 512
#define UNPACK "; unpack it first"
#define EXPORT "; save the table as CSV"

typedef struct {
    gsize offset;
    const char *magic;
    gsize size;
    const char *format;
} Signature;

// clang-format off
#define AT(offset, magic, format) {offset, magic, sizeof(magic) - 1, format}
static const Signature signatures[] = {
    AT(0, "\xd0\xcf\x11\xe0", "an Excel workbook of the old kind (.xls), or one with a password; save it as .xlsx or CSV"),
    AT(0, "PAR1\x15", "a Parquet file" EXPORT),
    AT(0, "ARROW1", "a Feather file" EXPORT),
    AT(0, "X\n\0\0\0", "an RDS file of R" EXPORT),
    AT(0, "RDX2\n", "an RData file of R" EXPORT),
    AT(0, "RDX3\n", "an RData file of R" EXPORT),
    AT(0, "\x80\x04\x95", "a Python pickle" EXPORT),
    AT(0, "\x80\x05\x95", "a Python pickle" EXPORT),
    AT(0, "SQLite format 3\0", "an SQLite database" EXPORT),
    AT(0, "MATLAB 5.0 MAT", "a MATLAB file" EXPORT),
    AT(0, "MATLAB 7.3 MAT", "a MATLAB file" EXPORT),
    AT(0, "$FL2@", "an SPSS file" EXPORT),
    AT(0, "<stata_dta>", "a Stata file" EXPORT),
    AT(12, "\xc2\xea\x81\x60\xb3\x14\x11\xcf", "a SAS file" EXPORT),
    AT(0, "%PDF-", "a PDF document" EXPORT),
    AT(0, "\xfd" "7zXZ", "compressed with xz" UNPACK),
    AT(4, "1AY&SY", "compressed with bzip2" UNPACK),
    AT(0, "\x28\xb5\x2f\xfd", "compressed with zstd" UNPACK),
    AT(0, "\x1f\x8b", "compressed with gzip twice" UNPACK),
    AT(0, "7z\xbc\xaf", "a 7-Zip archive" UNPACK),
    AT(257, "ustar\0", "a tar archive" UNPACK),
    AT(257, "ustar  \0", "a tar archive" UNPACK),
    AT(0, "<!DOCTYPE", "a web page, perhaps from a download that failed"),
    AT(0, "<!doctype", "a web page, perhaps from a download that failed"),
    AT(0, "<html", "a web page, perhaps from a download that failed"),
    AT(0, "<?xml", "XML, such as GraphML; save it as CSV"),
    AT(0, "version https://git-lfs", "a Git LFS pointer, and not the file itself; run git lfs pull"),
    AT(0, "^DATABASE = ", "a GEO SOFT file; use the series matrix"),
    AT(0, "##fileformat=VCF", "a VCF file; save the genotypes as a table"),
};
// clang-format on

/* Refuses the text of @source if it is known to be something else than a value of @type. */
gboolean nmc_format_check(NmcSource *source, GType type, GError **error)
{
    gsize length;
    const char *head = nmc_source_peek(source, HEAD_BYTES, &length, error);
    if (!head)
        return FALSE;
    for (const Signature *s = signatures; s < signatures + G_N_ELEMENTS(signatures); s++)
        if (length >= s->offset + s->size && memcmp(head + s->offset, s->magic, s->size) == 0)
            return nmc_fail(error, NMC_ERROR_DATA, "nmc does not read this, for it is %s",
                            s->format);
    if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff"))
        return nmc_fail(error, NMC_ERROR_DATA, "the text is in UTF-16; use --encoding utf-16");
    const gsize opening = strspn(head, "[{ \t\r\n");
    if (type != NMC_TYPE_MODEL && memchr(head, '{', opening) && head[opening] == '"')
        return nmc_fail(error, NMC_ERROR_DATA,
                        "this is JSON, such as a model, and not the %s that "
                        "is needed here",
                        nmc_value_type_get_kind(type));
    return TRUE;
}
