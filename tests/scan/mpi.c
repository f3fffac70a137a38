/* Real ranks under Open MPI. mpirun listens on every interface, so it runs in a network namespace
 * that has only loopback. */
#include "support/process.h"

#define ISOLATED "unshare", "--map-root-user", "--net"
#define MPIRUN                                                                                     \
    ISOLATED, "sh", "-c", "ip link set lo up && exec \"$@\"", "sh", "mpirun",                      \
        "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-H", "localhost:4", "-np"
#define NMC g_getenv("NMC_TEST_LAUNCHER")

static gboolean prepare(void)
{
    g_auto(Outcome) isolated = RUN(ISOLATED, "true");
    if (isolated.status != 0) {
        g_test_skip("this system allows no network namespace");
        return FALSE;
    }
    g_auto(Outcome) made =
        RUN("nmc", "launch", "nmctestsrc samples=100 variables=300 ! nmcwrite location=table.csv");
    g_assert_cmpint(made.status, ==, 0);
    return TRUE;
}

static void assert_same_file(const char *name)
{
    g_autofree char *first = g_build_filename("alone", name, NULL);
    g_autofree char *second = g_build_filename("together", name, NULL);
    g_autofree char *expected = scratch_contents(first);
    g_autofree char *found = scratch_contents(second);
    g_assert_cmpstr(found, ==, expected);
}

static void assert_ranks_agree(const char *ranks, const char *command, const char *first,
                               const char *second)
{
    g_auto(Outcome) alone = RUN("nmc", command, "table.csv", first, second, "-o", "alone");
    g_auto(Outcome) together =
        RUN(MPIRUN, ranks, NMC, command, "table.csv", first, second, "-o", "together");
    g_assert_cmpint(alone.status, ==, 0);
    g_assert_cmpstr(together.err, ==, alone.err);
    g_assert_cmpint(together.status, ==, 0);
    assert_same_file("edges.tsv");
    g_autofree char *summary = scratch_contents("together/summary.json");
    g_autofree char *fact = g_strdup_printf("\"ranks\" : %s", ranks);
    assert_contains(summary, fact);
}

static void test_same_result(void)
{
    if (!prepare())
        return;
    assert_ranks_agree("2", "network", "--edges=40", "--seed=2");
    assert_same_file("transformed.tsv");
    assert_ranks_agree("3", "pairs", "--permutations=50", "--stability=7");
    g_autoptr(GString) chain = g_string_new(NULL);
    for (int i = 1; i < 300; i++)
        g_string_append_printf(chain, "v%d,v%d\n", i, i + 1);
    g_free(scratch_file("chain.csv", chain->str));
    assert_ranks_agree("4", "solve", "--graph=chain.csv", "--partition=0.2");
    assert_same_file("model.json");
}

static void test_one_rank_writes(void)
{
    if (!prepare())
        return;
    const char *line =
        "nmctestsrc samples=3 variables=2 ! nmcformat ! filesink append=true location=once.tsv";
    g_auto(Outcome) outcome = RUN(MPIRUN, "2", NMC, "launch", line);
    g_assert_cmpint(outcome.status, ==, 0);
    g_autofree char *text = scratch_contents("once.tsv");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 5);
}

/* The second rank starts in a folder that lacks the table. */
static void test_failing_rank(void)
{
    if (!prepare())
        return;
    g_autofree char *output = scratch_path("failed");
    g_auto(Outcome) outcome =
        RUN(MPIRUN, "2", "sh", "-c", "[ $OMPI_COMM_WORLD_RANK = 0 ] || cd /; exec \"$@\"", "sh",
            NMC, "pairs", "table.csv", "-o", output);
    g_assert_cmpint(outcome.status, ==, 1);
    assert_contains(outcome.err, "error: rank 1: table.csv");
    g_assert_false(g_file_test(output, G_FILE_TEST_EXISTS));
}

static void test_separate_jobs(void)
{
    if (!prepare())
        return;
    g_auto(Outcome) outcome = RUN(MPIRUN, "2", "sh", "-c",
                                  "exec \"$0\" pairs table.csv -o own$OMPI_COMM_WORLD_RANK", NMC);
    g_assert_cmpint(outcome.status, ==, 0);
    g_autofree char *first = scratch_contents("own0/edges.tsv");
    g_autofree char *second = scratch_contents("own1/edges.tsv");
    g_assert_cmpstr(first, ==, second);
}

/* Another MPI's launcher starts processes that cannot reach each other. */
static void test_foreign_launcher(void)
{
    if (!prepare())
        return;
    static const char *const places[] = {"PMI_RANK=1", "PMI_RANK=0"};
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        g_auto(Outcome) outcome =
            RUN(ISOLATED, "sh", "-c", "ip link set lo up && exec \"$@\"", "sh", "env", "PMI_SIZE=2",
                places[i], NMC, "pairs", "table.csv", "-o", "foreign");
        g_autofree char *output = scratch_path("foreign");
        g_assert_cmpint(outcome.status, ==, 0);
        g_assert_cmpint(g_file_test(output, G_FILE_TEST_EXISTS), ==, i == 1);
        if (i == 1)
            assert_contains(outcome.err, "rank 0 of 2 works alone");
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/mpi/same-result", test_same_result);
    g_test_add_func("/mpi/one-rank-writes", test_one_rank_writes);
    g_test_add_func("/mpi/failing-rank", test_failing_rank);
    g_test_add_func("/mpi/separate-jobs", test_separate_jobs);
    g_test_add_func("/mpi/foreign-launcher", test_foreign_launcher);
    return g_test_run();
}
