/* Writes a result folder, so that one with a summary.json is always whole.
 *
 * Under a lock on the folder, every file is staged. Then the old summary goes, then the files that
 * it listed; the new files move in, and the new summary moves in last. A journal lists both sets
 * meanwhile, so that after a kill the next run still knows which files are nmc's. */
#include "io/write/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.h"
#include "data/bytes.h"
#include "io/write/file.h"
#include "io/write/summary.h"

#define STAGING_NAME ".nmc-staging"
#define JOURNAL_NAME ".nmc-journal"

typedef struct {
    const char *path;
    int fd;
    char *staging;
    char *journal;
    GPtrArray *old_files; /* the summary comes first, if there is one */
    GPtrArray *new_files; /* the summary comes last */
} Folder;

/* Refuses a folder that cannot be made or written, before the work rather than after it. */
gboolean nmc_folder_check(const char *path, GError **error)
{
    g_autofree char *nearest = g_canonicalize_filename(path, NULL);
    while (!g_file_test(nearest, G_FILE_TEST_EXISTS) && !g_str_equal(nearest, "/")) {
        g_autofree char *child = nearest;
        nearest = g_path_get_dirname(child);
    }
    errno = ENOTDIR;
    return (g_file_test(nearest, G_FILE_TEST_IS_DIR) && g_access(nearest, W_OK | X_OK) == 0) ||
           nmc_fail_errno(error, "write results into", path);
}

static void clear_staging(const Folder *folder)
{
    g_autoptr(GDir) dir = g_file_test(folder->staging, G_FILE_TEST_IS_SYMLINK)
                              ? NULL
                              : g_dir_open(folder->staging, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder->staging, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder->staging);
}

/* Makes, opens and locks the folder; a file system without locks is written without one. Each try
 * opens it anew, since a run that fails removes the folder that it made. */
static int open_locked(const char *path, NmcJob *job, GError **error)
{
    for (gsize tries = 0; nmc_job_check(job, error); tries++) {
        const int fd = g_mkdir_with_parents(path, 0777) == 0
                           ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                           : -1;
        if (fd < 0) {
            nmc_error_set_from_errno(error, "write results into", path);
            break;
        }
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return fd;
        close(fd);
        if (tries == 0)
            nmc_job_note(job, "waiting for another run to finish writing %s", path);
        g_usleep(NMC_FILE_RETRY_US);
    }
    return -1;
}

static void list_old_files(const Folder *folder)
{
    g_autofree char *summary = g_build_filename(folder->path, NMC_SUMMARY_NAME, NULL);
    nmc_summary_list_files(summary, folder->old_files);
    g_autofree char *journal = NULL;
    /* Beside a summary, a journal is left from a commit that had not begun or was complete. */
    if (folder->old_files->len == 0 && g_file_get_contents(folder->journal, &journal, NULL, NULL)) {
        g_auto(GStrv) names = g_strsplit(journal, "\n", -1);
        for (gsize i = 0; names[i]; i++)
            g_ptr_array_add(folder->old_files, g_strdup(names[i]));
    }
    /* Only plain names are ever removed, whatever those files say. */
    for (guint i = folder->old_files->len; i-- > 0;) {
        const char *name = folder->old_files->pdata[i];
        if (!*name || *name == '.' || strpbrk(name, "/\n"))
            g_ptr_array_remove_index(folder->old_files, i);
    }
}

static gboolean check_files(const Folder *folder, NmcValue *origin, GError **error)
{
    for (guint i = 0; i < folder->old_files->len + folder->new_files->len; i++) {
        const gboolean is_old = i < folder->old_files->len;
        const char *name = is_old ? folder->old_files->pdata[i]
                                  : folder->new_files->pdata[i - folder->old_files->len];
        g_autofree char *path = g_build_filename(folder->path, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0)
            continue;
        if (!nmc_file_check_not_input(path, origin, error))
            return FALSE;
        if (S_ISDIR(status.st_mode) ||
            !g_ptr_array_find_with_equal_func(folder->old_files, name, g_str_equal, NULL))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "%s is not part of an earlier result, and would be replaced; move it, "
                            "or choose another folder",
                            path);
    }
    return TRUE;
}

static gboolean stage_file(const Folder *folder, const char *name, NmcValue *value, int digits,
                           NmcJob *job, GError **error)
{
    g_autofree char *path = g_build_filename(folder->staging, name, NULL);
    const NmcContent content = {value, nmc_format_from_name(name), digits};
    if (nmc_file_create(path, &content, folder->old_files->len > 0, job, error))
        return TRUE;
    g_prefix_error(error, "%s/%s: ", folder->path, name);
    return FALSE;
}

static gboolean stage_text(const Folder *folder, const char *name, const char *text, NmcJob *job,
                           GError **error)
{
    g_autoptr(NmcBytes) bytes = nmc_bytes_new(g_bytes_new(text, strlen(text)));
    return stage_file(folder, name, NMC_VALUE(bytes), 0, job, error);
}

static gboolean stage(const Folder *folder, NmcResult *result, const char *summary, int digits,
                      NmcJob *job, GError **error)
{
    clear_staging(folder);
    if (g_mkdir(folder->staging, 0777) != 0)
        return nmc_fail_errno(error, "write results into", folder->path);
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++)
        if (!stage_file(folder, nmc_result_get_file_name(result, i), nmc_result_get_part(result, i),
                        digits, job, error))
            return FALSE;
    g_autoptr(GString) journal = g_string_new(NULL);
    for (guint i = 0; i < folder->old_files->len; i++)
        g_string_append_printf(journal, "%s\n", (const char *)folder->old_files->pdata[i]);
    for (guint i = 0; i < folder->new_files->len; i++)
        g_string_append_printf(journal, "%s\n", (const char *)folder->new_files->pdata[i]);
    return stage_text(folder, NMC_SUMMARY_NAME, summary, job, error) &&
           stage_text(folder, JOURNAL_NAME, journal->str, job, error);
}

static gboolean move_in(const Folder *folder, const char *name, GError **error)
{
    g_autofree char *staged = g_build_filename(STAGING_NAME, name, NULL);
    return renameat(folder->fd, staged, folder->fd, name) == 0 ||
           nmc_fail_errno(error, "move the results into", folder->path);
}

static gboolean commit(const Folder *folder, GError **error)
{
    if (!move_in(folder, JOURNAL_NAME, error))
        return FALSE;
    for (guint i = 0; i < folder->old_files->len; i++)
        if (unlinkat(folder->fd, folder->old_files->pdata[i], 0) != 0 && errno != ENOENT)
            return nmc_fail_errno(error, "remove the earlier results in", folder->path);
    for (guint i = 0; i < folder->new_files->len; i++)
        if (!move_in(folder, folder->new_files->pdata[i], error))
            return FALSE;
    g_unlink(folder->journal);
    return TRUE;
}

static gboolean write_locked(const Folder *folder, NmcResult *result, NmcValue *origin, int digits,
                             NmcJob *job, GError **error)
{
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++)
        g_ptr_array_add(folder->new_files, g_strdup(nmc_result_get_file_name(result, i)));
    g_autofree char *summary = nmc_summary_format(origin, folder->new_files);
    g_ptr_array_add(folder->new_files, g_strdup(NMC_SUMMARY_NAME));
    list_old_files(folder);
    const gboolean done = check_files(folder, origin, error) &&
                          stage(folder, result, summary, digits, job, error) &&
                          nmc_job_check(job, error) && commit(folder, error);
    clear_staging(folder);
    return done;
}

/* @origin has the provenance. Files that nmc did not write are never touched. */
gboolean nmc_folder_write(const char *path, NmcResult *result, NmcValue *origin, int digits,
                          NmcJob *job, GError **error)
{
    const gboolean existed = g_file_test(path, G_FILE_TEST_EXISTS);
    const int fd = open_locked(path, job, error);
    if (fd < 0)
        return FALSE;
    g_autofree char *staging = g_build_filename(path, STAGING_NAME, NULL);
    g_autofree char *journal = g_build_filename(path, JOURNAL_NAME, NULL);
    g_autoptr(GPtrArray) old_files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) new_files = g_ptr_array_new_with_free_func(g_free);
    const Folder folder = {path, fd, staging, journal, old_files, new_files};
    const gboolean done = write_locked(&folder, result, origin, digits, job, error);
    if (!done && !existed)
        g_rmdir(path);
    close(fd);
    return done;
}
