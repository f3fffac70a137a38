/* Stops a writer at every step that changes a folder. The library is linked in statically, so the
 * functions below take the place of the C library's. */
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

typedef enum {
    FAULT_KILL,
    FAULT_FULL_DISK,
    FAULT_CANCEL,
} Fault;

static Fault fault;
static int steps_left = -1;
static GCancellable *cancellable;

static gboolean strike(void)
{
    if (steps_left < 0 || steps_left-- > 0)
        return FALSE;
    if (fault == FAULT_KILL)
        raise(SIGKILL);
    g_cancellable_cancel(fault == FAULT_CANCEL ? cancellable : NULL);
    errno = ENOSPC;
    return fault == FAULT_FULL_DISK;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return strike() ? -1 : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return strike() ? -1 : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int unlinkat(int folder, const char *path, int flags)
{
    return strike() ? -1 : (int)syscall(SYS_unlinkat, folder, path, flags);
}

int fdatasync(G_GNUC_UNUSED int fd)
{
    return strike() ? -1 : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Each of its files holds the word @age. One file is in no result of the other age. */
static gboolean write_result(const char *folder, const char *age)
{
    g_autoptr(NmcResult) result = nmc_result_new();
    g_autoptr(NmcBytes) part = bytes_of(age);
    g_autofree char *own = g_strconcat(age, ".txt", NULL);
    nmc_result_add(result, "a.txt", NMC_VALUE(part));
    nmc_result_add(result, own, NMC_VALUE(part));
    nmc_result_add(result, "b.txt", NMC_VALUE(part));
    g_autoptr(NmcOperation) writer =
        g_object_new(nmc_write_get_type(), "location", folder, "threads", 1, NULL);
    g_autoptr(GError) error = NULL;
    return nmc_operation_run(writer, (NmcValue *[]){NMC_VALUE(result)}, 1, NULL, cancellable,
                             &error);
}

/* Asserts that the folder is of one age, and whole if it has a summary. Returns that age, or NULL
 * if it has none. */
static const char *check_folder(const char *folder)
{
    static const char *const names[] = {"a.txt", "b.txt", "old.txt", "new.txt"};
    const char *age = NULL;
    gsize count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            continue;
        age = count++ > 0 ? age : *text == 'o' ? "old" : "new";
        g_assert_cmpstr(text, ==, age);
    }
    g_autofree char *mine = scratch_contents("out/mine.txt");
    g_assert_cmpstr(mine, ==, "mine");
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autofree char *summary = NULL;
    if (!g_file_get_contents(path, &summary, NULL, NULL))
        return NULL;
    g_assert_cmpuint(count, ==, 3);
    assert_contains(summary, g_strcmp0(age, "old") == 0 ? "old.txt" : "new.txt");
    return age;
}

static gsize count_entries(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    gsize count = 0;
    while (g_dir_read_name(dir))
        count++;
    return count;
}

static void test_every_step(gconstpointer data)
{
    enum {
        FAILED,
        SUCCEEDED,
        UNHARMED
    };
    g_autofree char *folder = scratch_path("out");
    g_mkdir(folder, 0700);
    g_free(scratch_file("out/mine.txt", "mine"));
    fault = GPOINTER_TO_INT(data);
    int step = 0;
    for (int outcome = FAILED; outcome != UNHARMED; step++) {
        g_assert_true(write_result(folder, "old"));
        g_assert_cmpstr(check_folder(folder), ==, "old");
        g_assert_cmpuint(count_entries(folder), ==, 5);
        const pid_t child = fork();
        if (child == 0) {
            steps_left = step;
            cancellable = g_cancellable_new();
            _exit(!write_result(folder, "new") ? FAILED : steps_left < 0 ? SUCCEEDED : UNHARMED);
        }
        int status;
        g_assert_cmpint(waitpid(child, &status, 0), ==, child);
        g_assert_true(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
        outcome = WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;
        const char *age = check_folder(folder);
        if (outcome != FAILED || fault == FAULT_CANCEL)
            g_assert_cmpstr(age, ==, outcome == FAILED ? "old" : "new");
        else
            g_assert_cmpstr(age, !=, "new");
    }
    g_assert_cmpint(step, >, 12);
}

/* A kill after the last move leaves the journal, whose old names may be the user's by now. */
static void test_journal_beside_a_summary(void)
{
    g_autofree char *folder = scratch_path("out");
    g_assert_true(write_result(folder, "new"));
    g_free(scratch_file("out/.nmc-journal", "mine.txt\n"));
    g_free(scratch_file("out/mine.txt", "mine"));
    g_assert_true(write_result(folder, "old"));
    g_assert_cmpstr(check_folder(folder), ==, "old");
    g_assert_cmpuint(count_entries(folder), ==, 5);
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_data_func("/faults/kill", GINT_TO_POINTER(FAULT_KILL), test_every_step);
    g_test_add_data_func("/faults/full-disk", GINT_TO_POINTER(FAULT_FULL_DISK), test_every_step);
    g_test_add_data_func("/faults/cancel", GINT_TO_POINTER(FAULT_CANCEL), test_every_step);
    g_test_add_func("/faults/journal-beside-a-summary", test_journal_beside_a_summary);
    return g_test_run();
}
