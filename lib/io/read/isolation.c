/* The program is called as PROGRAM FILE [LAYER], with - for bytes on standard input. It answers
 * with its error, as a code and a message or as nothing, then its remarks, then the table. */
#include "io/read/isolation.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "io/read/wire.h"

#define PIPE_BYTES (1 << 20)
/* Far more processor time than a sound file takes: this, and a second for each megabyte. */
#define LEAST_SECONDS 60

static gboolean give_bytes(GSubprocessLauncher *launcher, GBytes *bytes, GError **error)
{
    const int fd = memfd_create("nmc-input", MFD_CLOEXEC);
    if (fd < 0)
        return nmc_fail_errno(error, "hold", "it");
    g_subprocess_launcher_take_stdin_fd(launcher, fd);
    g_autoptr(GOutputStream) stream = g_unix_output_stream_new(fd, FALSE);
    return g_output_stream_write_all(stream, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                     NULL, NULL, error) &&
           (lseek(fd, 0, SEEK_SET) == 0 || nmc_fail_errno(error, "hold", "it"));
}

static NmcTable *get_answer(GInputStream *stream, const NmcModuleRequest *request, GError **error)
{
    GCancellable *cancellable = nmc_job_get_cancellable(request->job);
    g_auto(GStrv) failure = nmc_wire_get_strings(stream, cancellable, error);
    if (failure && failure[0] && failure[1]) {
        nmc_error_set(error, *failure[0] == 'L' ? NMC_ERROR_LIMIT : NMC_ERROR_DATA, "%s",
                      failure[1]);
        return NULL;
    }
    g_auto(GStrv) remarks = failure ? nmc_wire_get_strings(stream, cancellable, error) : NULL;
    for (gsize i = 0; remarks && remarks[i]; i++)
        g_ptr_array_add(request->remarks, g_strdup(remarks[i]));
    return remarks ? nmc_wire_get_table(stream, cancellable, error) : NULL;
}

NmcValue *nmc_isolation_ask(const char *program, const NmcModuleRequest *request, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_setenv(launcher, "OPENBLAS_NUM_THREADS", "1", TRUE);
    if (request->bytes && !give_bytes(launcher, request->bytes, error))
        return NULL;
    /* A name such as /dev/stdin means another file there. */
    g_autofree char *path = request->path ? realpath(request->path, NULL) : NULL;
    const char *file = path ? path : request->path ? request->path : "-";
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawn(launcher, error, program, file, request->layer, NULL);
    if (!process)
        return NULL;
    g_autoptr(GError) failure = NULL;
    NmcTable *table = get_answer(g_subprocess_get_stdout_pipe(process), request, &failure);
    if (failure)
        g_subprocess_force_exit(process);
    g_subprocess_wait(process, NULL, NULL);
    if (!g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA)) {
        if (failure)
            g_propagate_error(error, g_steal_pointer(&failure));
    } else if (g_subprocess_get_if_signaled(process)) {
        nmc_error_set(error, NMC_ERROR_DATA, "the file is damaged: its reader was stopped (%s)",
                      g_strsignal(g_subprocess_get_term_sig(process)));
    } else {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the plugin %s ended with status %d; run it to see why", program,
                      g_subprocess_get_exit_status(process));
    }
    return (NmcValue *)table;
}

/* Damage can also send the library round in circles. */
static void limit_self(const char *path)
{
    struct stat status = {0};
    struct rlimit limit;
    if ((path ? stat(path, &status) : fstat(STDIN_FILENO, &status)) == 0 &&
        getrlimit(RLIMIT_CPU, &limit) == 0) {
        limit.rlim_cur = MIN(limit.rlim_cur, LEAST_SECONDS + (rlim_t)status.st_size / 1000000);
        setrlimit(RLIMIT_CPU, &limit);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* The caller hears the terminal too, and then ends this. */
    signal(SIGINT, SIG_IGN);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
}

static gboolean serve(const char *file, const char *layer, NmcModuleFunc read)
{
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, NMC_TYPE_TABLE, NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    NmcModuleRequest request = {.path = g_str_equal(file, "-") ? NULL : file,
                                .layer = layer,
                                .remarks = remarks,
                                .job = job};
    limit_self(request.path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) input =
        request.path ? NULL : g_mapped_file_new_from_fd(STDIN_FILENO, FALSE, &error);
    g_autoptr(GBytes) bytes G_GNUC_UNUSED = request.bytes =
        input ? g_mapped_file_get_bytes(input) : NULL;
    g_autoptr(NmcValue) table = error ? NULL : read(&request, &error);
    g_autoptr(GOutputStream) stream = g_unix_output_stream_new(STDOUT_FILENO, FALSE);
    if (error) {
        const char *code = g_error_matches(error, NMC_ERROR, NMC_ERROR_LIMIT) ? "Limit" : "Data";
        return nmc_wire_put_strings(stream, (const char *const[]){code, error->message, NULL});
    }
    g_ptr_array_add(remarks, NULL);
    return nmc_wire_put_strings(stream, NULL) &&
           nmc_wire_put_strings(stream, (const char *const *)remarks->pdata) &&
           nmc_wire_put_table(stream, NMC_TABLE(table));
}

/* It leaves without the library's own clean-up, which after damage can crash or loop. */
void nmc_isolation_serve(int argc, char **argv, NmcModuleFunc read)
{
    _exit(argc >= 2 && serve(argv[1], argv[2], read) ? EXIT_SUCCESS : EXIT_FAILURE);
}
