/* Sliding windows over a stream of rows. It holds one window, however long the stream is. Text is
 * kept as lines, and each window is read as a file is, so a stream may look as any file does. */
#include "data/bytes.h"
#include "operations.h"
#include "stream/lines.h"
#include "stream/rows.h"

typedef struct {
    int size;
    int step;
    const char *id;
    const char *categorical;
    const char *missing;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("size", size, 4, 100000000, 200, "Rows in each window"),
    NMC_PARAM_INT("step", step, 0, 100000000, 0,
                  "Rows from one window to the next; 0 is a quarter of the size"),
    NMC_PARAM_STRING(
        "id", id, "The text's column of ids, or none; by default the first, if it looks like one"),
    NMC_PARAM_STRING("categorical", categorical,
                     "The text's variables whose numbers are labels, with commas between"),
    NMC_PARAM_STRING("missing", missing,
                     "More spellings of a missing cell in the text, with commas between"),
};

typedef struct {
    guint64 n_seen;  /* rows so far */
    guint64 n_given; /* rows up to the end of the last window */
    gboolean ended;
    /* Text: */
    GBytes *piece;
    gsize offset;
    NmcLines splitter;
    GQueue lines;
    GString *header; /* all that is above the first row; NULL until the first window is read */
    gboolean has_ids;
    /* Tables: */
    GQueue tables;
    guint64 n_dropped; /* rows before the first of them */
} Stream;

static void line_free(gpointer line)
{
    g_string_free(line, TRUE);
}

static void stream_free(gpointer data)
{
    Stream *stream = data;
    g_clear_pointer(&stream->piece, g_bytes_unref);
    g_clear_pointer(&stream->splitter.line, line_free);
    g_clear_pointer(&stream->header, line_free);
    g_queue_clear_full(&stream->lines, line_free);
    g_queue_clear_full(&stream->tables, g_object_unref);
    g_free(stream);
}

static guint64 find_next_end(const Stream *stream, const Settings *settings)
{
    const int step = settings->step > 0 ? settings->step : settings->size / 4;
    return stream->n_given > 0 ? stream->n_given + step : (guint64)settings->size;
}

static NmcTable *parse_lines(const Stream *stream, const Settings *settings, NmcJob *job,
                             GError **error)
{
    GString *text = g_string_new(stream->header ? stream->header->str : NULL);
    for (const GList *item = stream->lines.head; item; item = item->next)
        g_string_append(text, ((const GString *)item->data)->str);
    g_autoptr(NmcValue) bytes = NMC_VALUE(nmc_bytes_new(g_string_free_to_bytes(text)));
    g_autoptr(NmcOperation) parser = g_object_new(
        nmc_parse_get_type(), "id", stream->header && !stream->has_ids ? "none" : settings->id,
        "categorical", settings->categorical, "missing", settings->missing, "threads",
        (int)nmc_job_get_threads(job), NULL);
    g_autoptr(NmcValue) table = NULL;
    if (!nmc_operation_run(parser, &bytes, 1, &table, nmc_job_get_cancellable(job), error)) {
        g_prefix_error(error, "in the window that ends at row %" G_GUINT64_FORMAT ": ",
                       stream->n_seen);
        return NULL;
    }
    return NMC_TABLE(g_steal_pointer(&table));
}

/* The lines that the reader did not take as rows are the header. */
static gboolean settle_header(Stream *stream, const Settings *settings, NmcJob *job, GError **error)
{
    g_autoptr(NmcTable) table = parse_lines(stream, settings, job, error);
    if (!table)
        return FALSE;
    stream->header = g_string_new(NULL);
    stream->has_ids = nmc_table_get_ids(table) != NULL;
    while (stream->lines.length > nmc_table_get_n_rows(table)) {
        g_autoptr(GString) line = g_queue_pop_head(&stream->lines);
        g_string_append(stream->header, line->str);
    }
    stream->n_seen = stream->lines.length;
    return TRUE;
}

/* Takes lines until the next window is whole, or the piece is used up. */
static gboolean take_lines(Stream *stream, const Settings *settings, NmcJob *job, GError **error)
{
    const guint64 end = find_next_end(stream, settings);
    while (stream->n_seen < end) {
        GString *line = nmc_lines_next(&stream->splitter, stream->piece, &stream->offset, error);
        if (!line)
            return !*error && (stream->header || !stream->ended ||
                               settle_header(stream, settings, job, error));
        g_queue_push_tail(&stream->lines, line);
        stream->n_seen++;
        if (!stream->header && stream->n_seen == end &&
            !settle_header(stream, settings, job, error))
            return FALSE;
        while (stream->header && stream->lines.length > (guint)settings->size)
            line_free(g_queue_pop_head(&stream->lines));
    }
    return TRUE;
}

static gboolean take_input(Stream *stream, NmcValue *input, GError **error)
{
    GBytes *piece = NMC_IS_BYTES(input) ? nmc_bytes_get_contents(NMC_BYTES(input)) : NULL;
    stream->ended = piece && g_bytes_get_size(piece) == 0;
    if (stream->ended && stream->tables.length > 0)
        return TRUE;
    if (piece ? stream->tables.length > 0 : stream->piece != NULL)
        return nmc_fail(error, NMC_ERROR_USAGE, "a stream holds either text or tables, not both");
    if (piece) {
        g_clear_pointer(&stream->piece, g_bytes_unref);
        stream->piece = g_bytes_ref(piece);
        stream->offset = 0;
        return TRUE;
    }
    if (stream->tables.length > 0 &&
        !nmc_rows_check(stream->tables.tail->data, NMC_TABLE(input), error))
        return FALSE;
    g_queue_push_tail(&stream->tables, g_object_ref(input));
    stream->n_seen += nmc_table_get_n_rows(NMC_TABLE(input));
    return TRUE;
}

/* The last table stays, as the pattern for the next. */
static void drop_tables(Stream *stream, guint64 first_wanted)
{
    while (stream->tables.length > 1 &&
           stream->n_dropped + nmc_table_get_n_rows(stream->tables.head->data) <= first_wanted) {
        g_autoptr(NmcTable) table = g_queue_pop_head(&stream->tables);
        stream->n_dropped += nmc_table_get_n_rows(table);
    }
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    Stream *stream = nmc_job_get_state(job, sizeof(Stream), stream_free);
    if ((inputs[0] && !take_input(stream, inputs[0], error)) ||
        (stream->piece && !take_lines(stream, settings, job, error)))
        return NULL;
    guint64 end = find_next_end(stream, settings);
    const guint64 first = MAX(end - MIN(end, (guint64)settings->size), stream->n_dropped);
    drop_tables(stream, first);
    if (stream->n_seen < end && stream->ended && stream->n_given == 0) {
        nmc_job_note(
            job, "the stream ended after %" G_GUINT64_FORMAT " rows, so its one window is short",
            stream->n_seen);
        end = stream->n_seen;
    }
    if (stream->n_seen < end || end == 0) {
        if (stream->ended && stream->n_seen > stream->n_given)
            nmc_job_note(job,
                         "the last %" G_GUINT64_FORMAT
                         " rows are less than a step, and are in no window",
                         stream->n_seen - stream->n_given);
        return NULL;
    }
    g_autoptr(NmcTable) table =
        stream->piece
            ? parse_lines(stream, settings, job, error)
            : nmc_rows_gather(stream->tables.head, first - stream->n_dropped, end - first, error);
    stream->n_given = end;
    nmc_job_record(job, "first_row", g_variant_new_uint64(first + 1));
    nmc_job_record(job, "last_row", g_variant_new_uint64(end));
    nmc_job_note(job, "rows %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT, first + 1, end);
    return NMC_VALUE(g_steal_pointer(&table));
}

static const NmcOperationInfo info = {
    .name = "window",
    .summary = "Turn a live stream of rows, as text or as tables, into sliding windows",
    .inputs = {{"sink", {nmc_bytes_get_type, nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_table_get_type}},
    NMC_PARAMS(params),
    .run = run,
    .streams = TRUE,
};

NMC_DEFINE_OPERATION(NmcWindow, nmc_window, info)
