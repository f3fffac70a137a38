#include <glib/gstdio.h>

#include "correlation/scan/shard.h"
#include "support/support.h"

static NmcValue *basis_of(guint32 seed, gsize n_variables, DataKind kind, double signal)
{
    g_autoptr(NmcTable) table = random_table(seed, 60, n_variables, kind, signal);
    return run_operation(nmc_discretize_get_type(), table, NULL, NULL);
}

static void write_shard(NmcValue *basis, const char *folder, const char *name, const char *shard)
{
    g_autoptr(NmcValue) part =
        run_operation(nmc_shard_get_type(), basis, NULL, "shard", shard, NULL);
    g_autoptr(NmcResult) result = run_operation(nmc_pairs_get_type(), part, NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_null(run_operation(nmc_write_get_type(), result, NULL, "location", path, NULL));
}

static void assert_same_result(GType type, NmcValue *whole, NmcValue *merged, const char *property,
                               int number, double fdr)
{
    g_autoptr(NmcResult) expected =
        run_operation(type, whole, NULL, property, number, "fdr", fdr, NULL);
    g_autoptr(NmcResult) found =
        run_operation(type, merged, NULL, property, number, "fdr", fdr, NULL);
    g_autofree char *expected_text = format_as(expected, "tsv");
    g_autofree char *found_text = format_as(found, "tsv");
    g_assert_cmpuint(count_edges(expected), >, 0);
    g_assert_cmpstr(found_text, ==, expected_text);
}

/* The shards are made for the default level, so the higher one needs a second pass. */
static void test_merge_is_exact(void)
{
    for (guint trial = 0; trial < 3; trial++) {
        const guint count = 1 + 3 * trial;
        g_autoptr(NmcValue) basis =
            basis_of(trial, trial == 1 ? 1500 : 400, trial == 2 ? DATA_MIXED : 0, 3);
        g_autofree char *name = g_strdup_printf("exact%u", trial);
        g_autofree char *folder = scratch_path(name);
        for (guint i = 1; i <= count; i++) {
            g_autofree char *shard = g_strdup_printf("%u/%u", i, count);
            g_autofree char *part = g_strdup_printf("%u", i);
            write_shard(basis, folder, part, shard);
        }
        g_autoptr(NmcValue) merged =
            run_operation(nmc_shard_get_type(), basis, NULL, "merge", folder, NULL);
        assert_same_result(nmc_pairs_get_type(), basis, merged, "top", 0, 0.05);
        assert_same_result(nmc_pairs_get_type(), basis, merged, "top", 20, 1);
        assert_same_result(nmc_pairs_get_type(), basis, merged, "top", 0, 0.6);
        assert_same_result(nmc_relevance_get_type(), basis, merged, "edges", 30, 0);
    }
}

static void assert_refused(NmcValue *basis, const char *folder, const char *cause)
{
    GError *error = NULL;
    g_assert_null(try_operation(&error, nmc_shard_get_type(), basis, NULL, "merge", folder, NULL));
    assert_error_names(&error, cause);
}

static void test_bad_sets_are_refused(void)
{
    g_autoptr(NmcValue) basis = basis_of(1, 200, DATA_CONTINUOUS, 3);
    g_autoptr(NmcValue) other = basis_of(2, 200, DATA_CONTINUOUS, 3);
    g_autofree char *folder = scratch_path("bad");
    g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
    assert_refused(basis, folder, "holds a shard");
    write_shard(basis, folder, "a", "1/3");
    write_shard(basis, folder, "b", "3/3");
    assert_refused(basis, folder, "2/3");
    write_shard(basis, folder, "c", "3/3");
    assert_refused(basis, folder, "shard 3 is there twice");
    write_shard(basis, folder, "c", "2/4");
    assert_refused(basis, folder, "is one of 4 shards");
    write_shard(other, folder, "c", "2/3");
    assert_refused(basis, folder, "does not match");
    write_shard(basis, folder, "c", "2/3");
    g_autofree char *path = g_build_filename(folder, "c", NMC_SHARD_FILE, NULL);
    for (off_t length = 1000; length >= 0; length -= 1000) {
        g_assert_cmpint(truncate(path, length), ==, 0);
        assert_refused(basis, folder, "damaged");
    }

    static const char *const malformed[] = {"0/3", "4/3", "3", "1/2/3", "-1/2", "1/999999"};
    for (gsize i = 0; i < G_N_ELEMENTS(malformed); i++) {
        GError *error = NULL;
        g_assert_null(
            try_operation(&error, nmc_shard_get_type(), basis, NULL, "shard", malformed[i], NULL));
        assert_error_names(&error, "is not I/N");
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/shards/merge-is-exact", test_merge_is_exact);
    g_test_add_func("/shards/bad-sets-are-refused", test_bad_sets_are_refused);
    return g_test_run();
}
