#include "io/read/source.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "io/read/gunzip.h"

#define BUFFER_SIZE (1 << 16)

struct NmcSource {
    NmcJob *job;
    GInputStream *stream; /* buffered */
    int fd;
    off_t size; /* of a regular file, for progress */
    gboolean compressed;
};

static void buffer_stream(NmcSource *source, GInputStream *stream)
{
    g_clear_object(&source->stream);
    source->stream = g_buffered_input_stream_new_sized(stream, BUFFER_SIZE);
    g_object_unref(stream);
}

static void add_converter(NmcSource *source, GConverter *converter)
{
    buffer_stream(source, g_converter_input_stream_new(source->stream, converter));
    g_object_unref(converter);
}

/* Takes @stream. */
static NmcSource *source_new(GInputStream *stream, NmcJob *job, GError **error)
{
    g_autoptr(NmcSource) source = g_new0(NmcSource, 1);
    source->job = job;
    buffer_stream(source, stream);
    gsize available;
    const char *head = nmc_source_peek(source, 2, &available, error);
    if (!head)
        return NULL;
    source->compressed = available >= 2 && memcmp(head, "\x1f\x8b", 2) == 0;
    if (source->compressed)
        add_converter(source, nmc_gunzip_new());
    return g_steal_pointer(&source);
}

/* "-" is standard input. */
NmcSource *nmc_source_open(const char *path, NmcJob *job, GError **error)
{
    /* Without O_NONBLOCK, opening a named pipe waits for a writer and cannot be cancelled. */
    const int fd = g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        nmc_error_set_from_errno(error, "open", "it");
        return NULL;
    }
    NmcSource *source = source_new(g_unix_input_stream_new(fd, TRUE), job, error);
    struct stat status;
    if (source && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        source->fd = fd;
        source->size = status.st_size;
        nmc_job_record_input(job, status.st_dev, status.st_ino);
    }
    return source;
}

NmcSource *nmc_source_from_bytes(GBytes *bytes, NmcJob *job, GError **error)
{
    return source_new(g_memory_input_stream_new_from_bytes(bytes), job, error);
}

NmcJob *nmc_source_get_job(const NmcSource *source)
{
    return source->job;
}

/* From here on, converts text in @encoding to UTF-8. */
gboolean nmc_source_decode(NmcSource *source, const char *encoding, GError **error)
{
    GCharsetConverter *converter = g_charset_converter_new("UTF-8", encoding, NULL);
    if (!converter)
        return nmc_fail(error, NMC_ERROR_USAGE, "--encoding %s is not a known character set",
                        encoding);
    add_converter(source, G_CONVERTER(converter));
    return TRUE;
}

static void explain(const NmcSource *source, GError **error)
{
    if (error && (g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ||
                  g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)))
        g_prefix_error(error, source->compressed ? "the file is cut short or damaged: "
                                                 : "the text is not in the given --encoding: ");
}

/* The next bytes, without consuming them. There are fewer than @wanted only at the end. */
const char *nmc_source_peek(NmcSource *source, gsize wanted, gsize *available, GError **error)
{
    GBufferedInputStream *stream = G_BUFFERED_INPUT_STREAM(source->stream);
    if (wanted > g_buffered_input_stream_get_buffer_size(stream))
        g_buffered_input_stream_set_buffer_size(stream, wanted);
    gssize n_read = 1;
    while (n_read > 0 && g_buffered_input_stream_get_available(stream) < wanted)
        n_read =
            g_buffered_input_stream_fill(stream, -1, nmc_job_get_cancellable(source->job), error);
    if (n_read < 0) {
        explain(source, error);
        return NULL;
    }
    return g_buffered_input_stream_peek_buffer(stream, available);
}

/* Returns the number of bytes, which is less than @size only at the end, or -1. */
gssize nmc_source_read(NmcSource *source, gpointer buffer, gsize size, GError **error)
{
    gsize n_read;
    if (!nmc_job_check(source->job, error))
        return -1;
    if (!g_input_stream_read_all(source->stream, buffer, size, &n_read,
                                 nmc_job_get_cancellable(source->job), error)) {
        explain(source, error);
        return -1;
    }
    if (source->size > 0)
        nmc_job_progress(source->job, "reading",
                         (double)lseek(source->fd, 0, SEEK_CUR) / (double)source->size);
    return (gssize)n_read;
}

void nmc_source_free(NmcSource *source)
{
    g_object_unref(source->stream);
    g_free(source);
}
