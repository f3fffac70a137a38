#include "io/write/file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"

/* Refuses a @path that @origin was made from, under any name. */
gboolean nmc_file_check_not_input(const char *path, NmcValue *origin, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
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
                                path);
    }
    return TRUE;
}

/* Writes @value to @fd, which may be -1 from a failed open(), and closes it. @durable waits for
 * the disk, as a file that is about to replace another must. */
gboolean nmc_file_fill(int fd, NmcValue *value, NmcFormat format, int digits, gboolean durable,
                       NmcJob *job, GError **error)
{
    if (fd < 0)
        return nmc_fail_errno(error, "create", "it");
    g_autoptr(GOutputStream) stream = g_unix_output_stream_new(fd, TRUE);
    if (!nmc_format_write(value, format, digits, stream, job, error))
        return FALSE;
    if (durable && fdatasync(fd) != 0 && errno != EINVAL)
        return nmc_fail_errno(error, "save", "it");
    return g_output_stream_close(stream, NULL, error);
}

/* Standard output, a pipe or a device: something to write into, not to replace. */
gboolean nmc_file_is_stream(const char *path)
{
    struct stat status;
    return g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static gboolean replace(const char *path, NmcValue *value, NmcFormat format, int digits,
                        NmcJob *job, GError **error)
{
    /* A link stays a link, and the file that it points to keeps its permissions. */
    g_autofree char *existing = realpath(path, NULL);
    const char *target = existing ? existing : path;
    struct stat status;
    const int mode = existing && stat(existing, &status) == 0 ? (int)status.st_mode & 0777 : 0666;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *staged = g_build_filename(folder, ".nmc-XXXXXX", NULL);
    const int fd = g_mkstemp_full(staged, O_WRONLY | O_CLOEXEC, mode);
    if (nmc_file_fill(fd, value, format, digits, existing != NULL, job, error) &&
        (rename(staged, target) == 0 || nmc_fail_errno(error, "replace", "it")))
        return TRUE;
    if (fd >= 0)
        g_unlink(staged);
    return FALSE;
}

/* "-" is standard output. */
gboolean nmc_file_write(const char *path, NmcValue *value, NmcFormat format, int digits,
                        NmcJob *job, GError **error)
{
    gboolean done;
    if (nmc_file_is_stream(path)) {
        const int fd = g_str_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        done = nmc_file_fill(fd, value, format, digits, FALSE, job, error);
    } else {
        done = replace(path, value, format, digits, job, error);
    }
    if (!done)
        g_prefix_error(error, "%s: ", path);
    return done;
}
