#include "io/write/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"

static gboolean is_standard_output(const char *path)
{
    return g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout");
}

static const char *show(const char *path)
{
    return is_standard_output(path) ? "standard output" : path;
}

/* Refuses a @path that @origin was made from, under any name. */
gboolean nmc_file_check_not_input(const char *path, NmcValue *origin, GError **error)
{
    struct stat status;
    if ((is_standard_output(path) ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0 ||
        !S_ISREG(status.st_mode))
        return TRUE;
    const GPtrArray *steps = nmc_value_get_steps(origin);
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariantIter) inputs = NULL;
        g_variant_lookup(steps->pdata[s], "inputs", "a(tt)", &inputs);
        for (guint64 device, inode; g_variant_iter_next(inputs, "(tt)", &device, &inode);)
            if (device == status.st_dev && inode == status.st_ino)
                return nmc_fail(error, NMC_ERROR_DATA,
                                "%s is an input of this run, and the results would replace it; "
                                "write them somewhere else",
                                show(path));
    }
    return TRUE;
}

/* Writes @content to @fd, which may be -1 from a failed open(), and closes it. */
static gboolean fill(int fd, const NmcContent *content, gboolean durable, NmcJob *job,
                     GError **error)
{
    if (fd < 0)
        return nmc_fail_errno(error, "create", "it");
    g_autoptr(GOutputStream) stream = g_unix_output_stream_new(fd, TRUE);
    if (!nmc_format_write(content->value, content->format, content->digits, stream, job, error))
        return FALSE;
    if (durable && fdatasync(fd) != 0 && errno != EINVAL)
        return nmc_fail_errno(error, "save", "it");
    return g_output_stream_close(stream, NULL, error);
}

/* A file in @path's folder that has no name yet, and the link in /proc that can give it one. */
static int open_nameless(const char *path, char **link)
{
#ifdef O_TMPFILE
    g_autofree char *folder = g_path_get_dirname(path);
    const int fd = g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)
                       ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                       : -1;
    *link = g_strdup_printf("/proc/self/fd/%d", fd);
    return fd;
#else
    return -1;
#endif
}

/* Makes the new file @path. Where the file system allows, it gets its name only once it is whole,
 * so that not even a kill leaves half of it. @durable waits for the disk, as a file that is about
 * to replace another must. */
gboolean nmc_file_create(const char *path, const NmcContent *content, gboolean durable, NmcJob *job,
                         GError **error)
{
    g_autofree char *link = NULL;
    const int nameless = open_nameless(path, &link);
    if (nameless >= 0) {
        const gboolean done =
            fill(fcntl(nameless, F_DUPFD_CLOEXEC, 0), content, durable, job, error) &&
            (linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
             nmc_fail_errno(error, "create", "it"));
        close(nameless);
        return done;
    }
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const gboolean done = fill(fd, content, durable, job, error);
    if (!done && fd >= 0)
        g_unlink(path);
    return done;
}

/* Standard output, a pipe or a device: something to write into, not to replace. */
gboolean nmc_file_is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static gboolean replace(const char *path, const NmcContent *content, NmcJob *job, GError **error)
{
    /* A link stays a link, and the file that it points to keeps its permissions. */
    g_autofree char *existing = realpath(path, NULL);
    const char *target = existing ? existing : path;
    struct stat status;
    if (existing && (stat(existing, &status) != 0 || g_access(existing, W_OK) != 0))
        return nmc_fail_errno(error, "replace", "it");
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *staged = g_strconcat(folder, "/.nmc-", unique, NULL);
    if (!nmc_file_create(staged, content, existing != NULL, job, error))
        return FALSE;
    if (existing)
        g_chmod(staged, status.st_mode & 0777);
    const gboolean done = nmc_job_check(job, error) &&
                          (rename(staged, target) == 0 || nmc_fail_errno(error, "replace", "it"));
    if (!done)
        g_unlink(staged);
    return done;
}

/* A plain open() of a named pipe would wait for its reader, and could not be cancelled. */
static gboolean pour(const char *path, const NmcContent *content, NmcJob *job, GError **error)
{
    if (is_standard_output(path))
        return fill(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), content, FALSE, job, error);
    struct stat status;
    const gboolean is_pipe = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    for (gsize tries = 0; nmc_job_check(job, error); tries++) {
        const int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0 || errno != ENXIO || !is_pipe)
            return fill(fd, content, FALSE, job, error);
        if (tries == 0)
            nmc_job_note(job, "waiting for a reader of the pipe %s", path);
        g_usleep(NMC_FILE_RETRY_US);
    }
    return FALSE;
}

/* "-" is standard output. */
gboolean nmc_file_write(const char *path, const NmcContent *content, NmcJob *job, GError **error)
{
    const gboolean done = (nmc_file_is_stream(path) ? pour : replace)(path, content, job, error);
    if (!done)
        g_prefix_error(error, "%s: ", show(path));
    return done;
}
