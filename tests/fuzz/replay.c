/* Runs every file of the corpus, which holds the seeds and what the fuzzers have found. */
#include "targets.h"

static void test_target(gconstpointer data)
{
    const FuzzTarget *target = data;
    if (!target->run) {
        g_test_skip("this build has no such reader");
        return;
    }
    g_autofree char *folder =
        g_test_build_filename(G_TEST_DIST, "fuzz", "corpus", target->name, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    gsize count = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        char *contents;
        gsize size;
        g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
        g_autoptr(GBytes) input = g_bytes_new_take(contents, size);
        g_test_message("%s", name);
        target->run(input);
    }
    g_assert_cmpuint(count, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const FuzzTarget *target = fuzz_targets; target->name; target++) {
        g_autofree char *path = g_strconcat("/corpus/", target->name, NULL);
        g_test_add_data_func(path, target, test_target);
    }
    return g_test_run();
}
