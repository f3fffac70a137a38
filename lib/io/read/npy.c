/* NumPy's .npy format, versions 1 to 3: a two-dimensional array of numbers. */
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/names.h"
#include "io/read/readers.h"
#include "io/read/transpose.h"

#define MAX_HEADER_BYTES 65536
#define BLOCK_CELLS (1 << 20)
/* A block of a wide array still fills whole cache lines of each column. */
#define WIDE_BLOCK_CELLS (1 << 21)
#define WIDE_LINES 32

typedef struct {
    char kind; /* f, i, u or b */
    gsize size;
    gboolean swapped;
    gboolean fortran_order;
    gsize shape[2];
} Header;

static gboolean read_exactly(NmcSource *source, gpointer buffer, gsize size, GError **error)
{
    const gssize n_read = nmc_source_read(source, buffer, size, error);
    if (n_read >= 0 && (gsize)n_read < size)
        return nmc_fail(error, NMC_ERROR_DATA, "the .npy file is cut short");
    return n_read >= 0;
}

static char *read_dictionary(NmcSource *source, GError **error)
{
    guint8 start[8];
    guint8 size[4] = {0};
    if (!read_exactly(source, start, sizeof start, error))
        return NULL;
    if (start[6] < 1 || start[6] > 3) {
        nmc_error_set(error, NMC_ERROR_DATA, ".npy version %d is not supported", start[6]);
        return NULL;
    }
    if (!read_exactly(source, size, start[6] == 1 ? 2 : 4, error))
        return NULL;
    const gsize length = size[0] | size[1] << 8 | size[2] << 16 | (gsize)size[3] << 24;
    if (length > MAX_HEADER_BYTES) {
        nmc_error_set(error, NMC_ERROR_DATA, "the .npy header claims to be %zu bytes long", length);
        return NULL;
    }
    g_autofree char *text = g_malloc0(length + 1);
    return read_exactly(source, text, length, error) ? g_utf8_make_valid(text, -1) : NULL;
}

/* The groups of the first match, or NULL. */
static GStrv find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static gboolean read_header(NmcSource *source, Header *header, GError **error)
{
    g_autofree char *text = read_dictionary(source, error);
    if (!text)
        return FALSE;
    g_auto(GStrv) type = find("'descr'\\s*:\\s*'([<>|=])(f[248]|[iu][1248]|b1)'", text);
    g_auto(GStrv) order = find("'fortran_order'\\s*:\\s*(True|False)", text);
    g_auto(GStrv) shape =
        find("'shape'\\s*:\\s*\\(\\s*(\\d+)L?\\s*,\\s*(\\d+)L?\\s*,?\\s*\\)", text);
    if (!type || !order || !shape)
        return nmc_fail(
            error, NMC_ERROR_DATA, "a .npy array must %s, and this one's header is %.200s",
            type ? "have two dimensions" : "hold floats, integers or booleans", g_strstrip(text));
    *header = (Header){
        .kind = type[2][0],
        .size = type[2][1] - '0',
        .swapped = type[1][0] == (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<'),
        .fortran_order = order[1][0] == 'T',
        .shape = {g_ascii_strtoull(shape[1], NULL, 10), g_ascii_strtoull(shape[2], NULL, 10)},
    };
    if (header->shape[0] == 0 || header->shape[1] == 0)
        return nmc_fail(error, NMC_ERROR_DATA, "the array is empty");
    return nmc_memory_check(8 * (double)header->shape[0] * (double)header->shape[1], "the array",
                            error);
}

static double from_half(guint16 bits)
{
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

#define CONVERT(Type, function)                                                                    \
    for (gsize i = 0; i < count; i++)                                                              \
    cells[i] = function(((const Type *)raw)[i])

static void convert(const Header *header, guint8 *raw, double *cells, gsize count)
{
    for (guint8 *item = raw; header->swapped && item < raw + count * header->size;
         item += header->size) {
        for (guint8 *low = item, *high = item + header->size - 1; low < high; low++, high--) {
            const guint8 byte = *low;
            *low = *high;
            *high = byte;
        }
    }
    switch (header->kind << 4 | header->size) {
        // clang-format off
    case 'f' << 4 | 8: CONVERT(double, (double)); break;
    case 'f' << 4 | 4: CONVERT(float, (double)); break;
    case 'f' << 4 | 2: CONVERT(guint16, from_half); break;
    case 'i' << 4 | 8: CONVERT(gint64, (double)); break;
    case 'i' << 4 | 4: CONVERT(gint32, (double)); break;
    case 'i' << 4 | 2: CONVERT(gint16, (double)); break;
    case 'i' << 4 | 1: CONVERT(gint8, (double)); break;
    case 'u' << 4 | 8: CONVERT(guint64, (double)); break;
    case 'u' << 4 | 4: CONVERT(guint32, (double)); break;
    case 'u' << 4 | 2: CONVERT(guint16, (double)); break;
    default: CONVERT(guint8, (double));
        // clang-format on
    }
}

/* The file is @n_lines lines of @width. They are the table's columns unless @turn is set. */
static gboolean read_cells(NmcSource *source, const Header *header, double *cells, gsize n_lines,
                           gsize width, gboolean turn, GError **error)
{
    const gsize total = n_lines * width;
    const gsize lines = MAX(BLOCK_CELLS / width, CLAMP(WIDE_BLOCK_CELLS / width, 1, WIDE_LINES));
    const gsize block = MIN(total, turn ? lines * width : BLOCK_CELLS);
    const gboolean native = header->kind == 'f' && header->size == 8 && !header->swapped;
    g_autofree double *buffer =
        nmc_memory_try(block, sizeof(double) + (native ? 0 : header->size), "the array", error);
    if (!buffer)
        return FALSE;
    for (gsize done = 0; done < total; done += block) {
        const gsize count = MIN(block, total - done);
        double *converted = turn ? buffer : cells + done;
        guint8 *raw = (guint8 *)(native ? converted : buffer + block);
        if (!read_exactly(source, raw, count * header->size, error))
            return FALSE;
        if (!native)
            convert(header, raw, converted, count);
        if (turn && !nmc_transpose((NmcTransposition){cells + done / width, n_lines, converted,
                                                      width, count / width, width},
                                   nmc_source_get_job(source), error))
            return FALSE;
    }
    return TRUE;
}

/* Variables are named V1, V2 and so on. NaN is a missing cell. */
NmcTable *nmc_read_npy(NmcSource *source, const NmcReadOptions *options, GError **error)
{
    Header header = {0};
    if (!read_header(source, &header, error))
        return NULL;
    const gboolean in_rows = options->variables_in == NMC_VARIABLES_IN_ROWS;
    const gsize n_samples = header.shape[in_rows ? 1 : 0];
    const gsize n_variables = header.shape[in_rows ? 0 : 1];
    if (!nmc_names_check(0, n_variables, error))
        return NULL;
    const gboolean turn = header.fortran_order == in_rows;
    g_autofree double *cells =
        nmc_memory_try(n_samples, n_variables * sizeof(double), "the array", error);
    if (!cells || !read_cells(source, &header, cells, turn ? n_samples : n_variables,
                              turn ? n_variables : n_samples, turn, error))
        return NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_take(g_steal_pointer(&cells), n_samples * n_variables * sizeof(double));
    g_auto(GStrv) names = nmc_table_generate_names("V", n_variables);
    return nmc_table_new(bytes, n_samples, (const char *const *)names);
}
