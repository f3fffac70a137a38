#include "io/read/batch.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "io/number.h"
#include "kernels/dispatch.h"

/* A batch's cells stay in the cache, but a wide one still fills whole cache lines of each column.
 */
#define BATCH_CELLS ((gsize)1 << 20)
#define WIDE_BATCH_CELLS ((gsize)1 << 21)
#define WIDE_BATCH_LINES 32
#define MOST_LINES ((gsize)1 << 16)
#define FIRST_BYTES ((gsize)1 << 14)
#define MOST_BYTES ((gsize)1 << 24)
#define LONGEST_LINE ((gsize)1 << 28)
#define TASK_BYTES ((gsize)1 << 16)
#define SPARE_ENDS 80
#define LONGEST_NUMBER 63
/* A NaN that holds a field's length and offset. */
#define TEXT_TAG G_GUINT64_CONSTANT(0x7ffd)

typedef struct {
    NmcBatch *batch;
    gsize n_tasks;
} Work;

static gboolean is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Without outer spaces and quotation marks. Returns FALSE if there is more to it than that. */
static gboolean bare_field(const char *text, const gint32 *end, gsize *start, gsize *length)
{
    gsize first = end[-1] + 1;
    gsize last = end[0];
    while (first < last && is_blank(text[first]))
        first++;
    while (first < last && is_blank(text[last - 1]))
        last--;
    const gsize quoted = last - first >= 2 && text[first] == '"' && text[last - 1] == '"';
    *start = first + quoted;
    *length = last - first - 2 * quoted;
    guint8 bits = 0;
    for (gsize at = *start; at < *start + *length; at++) {
        const char c = text[at];
        if (c == '"' || c == '\r' || c == '\n' || c == '\0')
            return FALSE;
        bits |= (guint8)c;
    }
    return *length <= G_MAXUINT16 &&
           (bits < 0x80 || g_utf8_validate_len(text + *start, *length, NULL));
}

/* Takes out the separators that are between quotation marks, or that follow another space. */
static gsize join_fields(const char *text, gint32 *ends, gsize count, char separator)
{
    gsize kept = 0;
    for (gsize f = 0; f < count; f++) {
        const gint32 start = (ends - 1)[f] + 1;
        if (separator == ' ' && start == ends[f])
            continue;
        while (text[start] == '"' && f + 1 < count &&
               (ends[f] - 1 == start || text[ends[f] - 1] != '"'))
            f++;
        ends[kept++] = ends[f];
    }
    return kept;
}

static gboolean read_other(const NmcBatch *batch, NmcLine *line, const gint32 *end, double *cell)
{
    gsize start;
    gsize length;
    if (!bare_field(line->text, end, &start, &length))
        return FALSE;
    *cell = NAN;
    if (length == 0 || (length == 2 && memcmp(line->text + start, "NA", 2) == 0))
        return TRUE;
    if (length <= LONGEST_NUMBER) {
        char field[LONGEST_NUMBER + 1];
        memcpy(field, line->text + start, sizeof field);
        field[length] = '\0';
        if (nmc_number_parse(field, batch->decimal ? batch->decimal : '\n', cell))
            return TRUE;
    }
    const guint64 bits = TEXT_TAG << 48 | (guint64)length << 32 | start;
    memcpy(cell, &bits, sizeof bits);
    line->n_texts++;
    return TRUE;
}

static gboolean read_line(const NmcBatch *batch, NmcLine *line, double *cells, gint32 *scratch)
{
    const NmcKernels *kernels = nmc_kernels();
    const char *text = line->text;
    gsize length = line->length;
    if (text[--length] != batch->line_end)
        return FALSE;
    length -= length > 0 && text[length - 1] == '\r' && batch->line_end == '\n';
    gint32 *ends = scratch + 1;
    ends[-1] = -1;
    gsize count = kernels->find_fields(ends, batch->most_fields, text, length, batch->separator);
    if (count > batch->most_fields || (batch->separator == ' ' && memchr(text, '\t', length)))
        return FALSE;
    if (count != batch->width || batch->separator == ' ' || memchr(text, '"', length))
        count = join_fields(text, ends, count, batch->separator);
    while (count > batch->width && ends[count - 1] == ends[count - 2] + 1)
        count--;
    gsize start;
    gsize size;
    /* A comment or a format's own mark shows in the first field, and an empty row in the key. */
    if (count != batch->width || !bare_field(text, ends, &start, &size) ||
        (size > 0 && (text[start] == '#' || text[start] == '!')) ||
        (batch->key > 0 && !bare_field(text, ends + batch->key, &start, &size)) || size == 0)
        return FALSE;
    line->key_start = start;
    line->key_length = size;

    guint32 *others = (guint32 *)ends + batch->most_fields + SPARE_ENDS;
    const gsize n_others = kernels->read_decimals(cells, others, text, ends, count,
                                                  batch->decimal ? batch->decimal : '\n');
    for (gsize i = 0; i < n_others; i++) {
        if (!read_other(batch, line, ends + others[i], &cells[others[i]]))
            return FALSE;
    }
    if (nmc_batch_get_text(line, cells[batch->key], &size)) {
        cells[batch->key] = NAN;
        line->n_texts--;
    }
    return TRUE;
}

static gsize scratch_size(const NmcBatch *batch)
{
    return 1 + batch->most_fields + SPARE_ENDS + batch->width;
}

static void read_share(gsize task, guint thread, gpointer data)
{
    const Work *work = data;
    const NmcBatch *batch = work->batch;
    const gsize end = (task + 1) * batch->n_lines / work->n_tasks;
    for (gsize i = task * batch->n_lines / work->n_tasks; i < end; i++)
        batch->lines[i].plain = read_line(batch, &batch->lines[i], batch->cells + i * batch->width,
                                          batch->scratch + thread * scratch_size(batch));
}

/* The text of a @cell of a plain @line, or NULL if it is a number or missing. */
const char *nmc_batch_get_text(const NmcLine *line, double cell, gsize *length)
{
    guint64 bits;
    memcpy(&bits, &cell, sizeof bits);
    *length = (guint16)(bits >> 32);
    return bits >> 48 == TEXT_TAG ? line->text + (guint32)bits : NULL;
}

static gboolean allocate(NmcBatch *batch, NmcSource *source, GError **error)
{
    const gsize width = batch->width;
    const gsize wide_lines = CLAMP(WIDE_BATCH_CELLS / width, 1, WIDE_BATCH_LINES);
    batch->most_lines = CLAMP(BATCH_CELLS / width, wide_lines, MOST_LINES);
    const double rest = nmc_source_estimate_rest(source);
    if (rest > 0)
        batch->most_lines = MIN(batch->most_lines, (gsize)(rest / 2 / (double)width) + 1);
    /* Aligned columns have many spaces, and quoted text has some separators. */
    batch->most_fields = (batch->separator == ' ' ? 12 : 1) * width + 1024;
    const gsize n_threads = MIN(nmc_job_get_threads(nmc_source_get_job(source)), batch->most_lines);
    g_free(batch->lines);
    return (batch->lines =
                nmc_memory_try(batch->most_lines, sizeof(NmcLine), "the table", error)) &&
           (batch->cells =
                nmc_memory_try(batch->most_lines, width * sizeof(double), "the table", error)) &&
           (batch->scratch = nmc_memory_try(n_threads, scratch_size(batch) * sizeof(gint32),
                                            "the table", error));
}

/* What has no line end, at the end of the file or past the longest line, is a line too. */
static gboolean find_lines(NmcBatch *batch, NmcSource *source, GError **error)
{
    for (;; batch->wanted *= 2) {
        gsize length;
        const char *text = nmc_source_peek(source, 0, &length, error);
        if (text && length < batch->wanted)
            text = nmc_source_peek(source, MAX(batch->wanted, FIRST_BYTES), &length, error);
        if (!text)
            return FALSE;
        const gsize span = MIN(length, batch->wanted);
        const char *end;
        while (batch->n_lines < batch->most_lines &&
               (end = memchr(text + batch->n_bytes, batch->line_end, span - batch->n_bytes))) {
            const gsize size = end + 1 - text - batch->n_bytes;
            batch->lines[batch->n_lines++] = (NmcLine){text + batch->n_bytes, size, FALSE, 0, 0, 0};
            batch->n_bytes += size;
        }
        if (batch->n_lines > 0 || length == 0)
            return TRUE;
        if (span < batch->wanted || span >= LONGEST_LINE) {
            batch->lines[batch->n_lines++] = (NmcLine){text, span, FALSE, 0, 0, 0};
            batch->n_bytes = span;
            return TRUE;
        }
    }
}

/* Consumes the last batch, and reads the next. At the end, that has no lines. */
gboolean nmc_batch_next(NmcBatch *batch, NmcSource *source, GError **error)
{
    NmcJob *job = nmc_source_get_job(source);
    if (!batch->lines) {
        batch->lines = g_new(NmcLine, 1);
        batch->most_lines = 1;
    }
    if (batch->width > 0 && !batch->cells && !allocate(batch, source, error))
        return FALSE;
    /* Batches start small, since numbers are slow until one has shown the decimal mark. */
    const gsize line_size = batch->n_bytes / MAX(batch->n_lines, 1) + 1;
    const gsize full = line_size * batch->most_lines;
    batch->wanted = MIN(full + full / 64, MAX(4 * batch->n_bytes, FIRST_BYTES));
    batch->wanted = MAX(MIN(batch->wanted, MOST_BYTES), line_size + line_size / 8);
    nmc_source_skip(source, batch->n_bytes);
    batch->n_lines = batch->n_bytes = 0;
    if (!find_lines(batch, source, error))
        return FALSE;
    Work work = {batch, MIN(batch->n_bytes / TASK_BYTES + 1, batch->n_lines)};
    return batch->width == 0 || nmc_job_for_each(job, NULL, work.n_tasks, read_share, &work, error);
}

void nmc_batch_clear(NmcBatch *batch)
{
    g_free(batch->lines);
    g_free(batch->cells);
    g_free(batch->scratch);
}
