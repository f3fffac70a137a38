#include "io/read/source.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/gunzip.h"

#define BLOCK_SIZE ((gsize)1 << 16)
#define STEP_SIZE ((gsize)1 << 23) /* between two looks at the job */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct NmcSource {
    NmcJob *job;
    GInputStream *stream;
    NmcGunzip *gunzip;
    char *path; /* of a regular file */
    gsize size; /* as it is stored, or 0 if that is not known */
    char magic[NMC_SOURCE_MAGIC_SIZE + 1];
    gboolean decoded;
    gboolean ended;
    gsize n_fetched;
    char *buffer; /* a margin, @room bytes, and a margin */
    gsize room;
    gsize start;
    gsize length;
};

static void explain(const NmcSource *source, GError **error)
{
    if (error && (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ||
                  g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)))
        g_prefix_error(error, !source->decoded ? "the file is cut short or damaged: "
                              : source->gunzip
                                  ? "the file is damaged, or not in the given --encoding: "
                                  : "the text is not in the given --encoding: ");
}

/* Takes @stream, and notes its first bytes without consuming them. */
static gboolean set_stream(NmcSource *source, GInputStream *stream, GError **error)
{
    g_clear_object(&source->stream);
    source->stream = g_buffered_input_stream_new_sized(stream, BLOCK_SIZE);
    g_object_unref(stream);
    GBufferedInputStream *buffered = G_BUFFERED_INPUT_STREAM(source->stream);
    gssize n_read = 1;
    while (n_read > 0 && g_buffered_input_stream_get_available(buffered) < NMC_SOURCE_MAGIC_SIZE)
        n_read =
            g_buffered_input_stream_fill(buffered, -1, nmc_job_get_cancellable(source->job), error);
    memset(source->magic, 0, sizeof source->magic);
    g_buffered_input_stream_peek(buffered, source->magic, 0, NMC_SOURCE_MAGIC_SIZE);
    if (n_read < 0)
        explain(source, error);
    return n_read >= 0;
}

static gboolean add_converter(NmcSource *source, gpointer converter, GError **error)
{
    return set_stream(source, g_converter_input_stream_new(source->stream, converter), error);
}

/* Takes @stream. */
static NmcSource *source_new(GInputStream *stream, gsize size, NmcJob *job, GError **error)
{
    g_autoptr(NmcSource) source = g_new0(NmcSource, 1);
    source->job = job;
    source->size = size;
    if (!set_stream(source, stream, error))
        return NULL;
    if (nmc_source_has_magic(source, "\x1f\x8b")) {
        source->gunzip = nmc_gunzip_new();
        if (!add_converter(source, source->gunzip, error))
            return NULL;
    }
    return g_steal_pointer(&source);
}

/* "-" is standard input. */
NmcSource *nmc_source_open(const char *path, NmcJob *job, GError **error)
{
    /* Without O_NONBLOCK, opening a named pipe waits for a writer and cannot be cancelled. */
    const gboolean named = !g_str_equal(path, "-");
    const int fd = named ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                         : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        nmc_error_set_from_errno(error, "open", "it");
        return NULL;
    }
    struct stat status;
    const gboolean regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    if (regular)
        nmc_job_record_input(job, status.st_dev, status.st_ino);
    NmcSource *source =
        source_new(g_unix_input_stream_new(fd, TRUE), regular ? status.st_size : 0, job, error);
    if (source && regular && named)
        source->path = g_strdup(path);
    return source;
}

NmcSource *nmc_source_from_bytes(GBytes *bytes, NmcJob *job, GError **error)
{
    return source_new(g_memory_input_stream_new_from_bytes(bytes), g_bytes_get_size(bytes), job,
                      error);
}

NmcJob *nmc_source_get_job(const NmcSource *source)
{
    return source->job;
}

/* NULL unless it is a regular file. */
const char *nmc_source_get_path(const NmcSource *source)
{
    return source->path;
}

gboolean nmc_source_is_compressed(const NmcSource *source)
{
    return source->gunzip != NULL;
}

/* Whether the content starts with @magic, after any byte-order mark of UTF-8. */
gboolean nmc_source_has_magic(const NmcSource *source, const char *magic)
{
    const gboolean marked = g_str_has_prefix(source->magic, BYTE_ORDER_MARK);
    return g_str_has_prefix(source->magic + (marked ? strlen(BYTE_ORDER_MARK) : 0), magic);
}

/* Comes before any reading of text. Converts it from @encoding, if that is given, to UTF-8. */
gboolean nmc_source_start_text(NmcSource *source, const char *encoding, GError **error)
{
    if (encoding) {
        g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", encoding, NULL);
        if (!converter)
            return nmc_fail(error, NMC_ERROR_USAGE, "--encoding %s is not a known character set",
                            encoding);
        source->decoded = TRUE;
        if (!add_converter(source, converter, error))
            return FALSE;
    }
    char mark[sizeof BYTE_ORDER_MARK - 1];
    return !g_str_has_prefix(source->magic, BYTE_ORDER_MARK) ||
           nmc_source_read(source, mark, sizeof mark, error) >= 0;
}

static double estimate_total(const NmcSource *source)
{
    return (double)source->size * (source->gunzip ? nmc_gunzip_get_expansion(source->gunzip) : 1);
}

/* About how many bytes have not been consumed, or 0 if there is no telling. */
double nmc_source_estimate_rest(const NmcSource *source)
{
    const double unseen = source->ended ? 0 : estimate_total(source) - (double)source->n_fetched;
    return source->size > 0 || source->ended ? MAX(unseen, 0) + (double)source->length : 0;
}

static gssize fetch(NmcSource *source, char *buffer, gsize size, GError **error)
{
    gsize done = 0;
    while (done < size && !source->ended) {
        const gsize step = MIN(size - done, STEP_SIZE);
        gsize n_read;
        if (!nmc_job_check(source->job, error) ||
            !g_input_stream_read_all(source->stream, buffer + done, step, &n_read,
                                     nmc_job_get_cancellable(source->job), error)) {
            explain(source, error);
            return -1;
        }
        done += n_read;
        source->n_fetched += n_read;
        source->ended = n_read < step;
        if (source->size > 0)
            nmc_job_progress(source->job, "reading",
                             MIN((double)source->n_fetched / estimate_total(source), 1));
    }
    return (gssize)done;
}

static char *peeked(const NmcSource *source)
{
    return source->buffer + NMC_SOURCE_MARGIN + source->start;
}

/* Moves the peeked bytes to the start of a buffer of at least @room. */
static gboolean make_room(NmcSource *source, gsize room, GError **error)
{
    char *buffer = source->buffer;
    if (!buffer || room > source->room) {
        buffer = nmc_memory_try(room + (gsize)2 * NMC_SOURCE_MARGIN, 1, "the file's text", error);
        if (!buffer)
            return FALSE;
        source->room = room;
    }
    if (source->length > 0)
        memmove(buffer + NMC_SOURCE_MARGIN, peeked(source), source->length);
    if (buffer != source->buffer)
        g_free(source->buffer);
    source->buffer = memset(buffer, 0, NMC_SOURCE_MARGIN);
    source->start = 0;
    return TRUE;
}

/* The next bytes, without consuming them. There are fewer than @wanted only at the end. */
const char *nmc_source_peek(NmcSource *source, gsize wanted, gsize *available, GError **error)
{
    if (!source->buffer || (source->length < wanted && !source->ended)) {
        if (!make_room(source, MAX(wanted, 1), error))
            return NULL;
        const gssize n_read =
            fetch(source, peeked(source) + source->length, wanted - source->length, error);
        if (n_read < 0)
            return NULL;
        source->length += n_read;
        memset(peeked(source) + source->length, 0, NMC_SOURCE_MARGIN);
    }
    *available = source->length;
    return peeked(source);
}

/* Peeks at @n_lines that are not empty, unless that takes more than about @most_bytes. */
const char *nmc_source_peek_lines(NmcSource *source, gsize n_lines, gsize most_bytes,
                                  gsize *available, GError **error)
{
    gsize n_seen = 0;
    for (gsize wanted = BLOCK_SIZE, at = 1;; wanted *= 2) {
        const char *head = nmc_source_peek(source, wanted, available, error);
        if (!head)
            return NULL;
        for (; at < *available; at++)
            n_seen += ((head[at] == '\n') | (head[at] == '\r')) & (head[at - 1] != '\n') &
                      (head[at - 1] != '\r');
        /* Short titles can come before very long rows. */
        const gsize half = *available / 2;
        const gboolean past_titles =
            memchr(head + half, '\n', half) || memchr(head + half, '\r', half);
        if (source->ended || (n_seen >= n_lines && past_titles) || wanted >= most_bytes)
            return head;
    }
}

gboolean nmc_source_is_all_peeked(const NmcSource *source)
{
    return source->ended;
}

/* Consumes peeked bytes. */
void nmc_source_skip(NmcSource *source, gsize size)
{
    g_return_if_fail(size <= source->length);
    source->start += size;
    source->length -= size;
}

/* Returns the number of bytes, which is less than @size only at the end, or -1. */
gssize nmc_source_read(NmcSource *source, gpointer buffer, gsize size, GError **error)
{
    const gsize held = MIN(size, source->length);
    if (held > 0)
        memcpy(buffer, peeked(source), held);
    nmc_source_skip(source, held);
    const gssize n_read = fetch(source, (char *)buffer + held, size - held, error);
    return n_read < 0 ? -1 : n_read + (gssize)held;
}

GBytes *nmc_source_read_all(NmcSource *source, GError **error)
{
    gsize length;
    gsize wanted = MAX(source->size + 1, BLOCK_SIZE);
    do {
        if (!nmc_source_peek(source, wanted, &length, error))
            return NULL;
        wanted *= 2;
    } while (!source->ended);
    GBytes *bytes = g_bytes_new_with_free_func(peeked(source), length, g_free, source->buffer);
    source->buffer = NULL;
    source->room = source->start = source->length = 0;
    return bytes;
}

void nmc_source_free(NmcSource *source)
{
    g_object_unref(source->stream);
    g_clear_object(&source->gunzip);
    g_free(source->path);
    g_free(source->buffer);
    g_free(source);
}
