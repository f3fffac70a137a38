#include "support/process.h"

static void assert_writes(Outcome outcome, const char *file, const char *part)
{
    g_assert_cmpint(outcome.status, ==, 0);
    outcome_clear(&outcome);
    g_autofree char *contents = scratch_contents(file);
    assert_contains(contents, part);
}

static void test_commands(void)
{
    g_free(scratch_file("graph.txt", "4 3\n1 2 1\n2 3 -2\n1 3 1\n"));
    assert_writes(RUN("nmc", "maxcut", "graph.txt", "-o", "cut"), "cut/nodes.tsv",
                  "name\tside\n1\t0\n2\t1\n3\t1\n4\t0\n");
    g_free(scratch_file("r.csv", ",a,b\na,4,-1\nb,-1,1\n"));
    assert_writes(RUN("nmc", "gaussian", "r.csv", "-o", "signs"), "signs/nodes.tsv",
                  "name\tsign\th1\th2\na\t1\t1\t0\nb\t-1\t-1\t0\n");
    assert_writes(
        RUN("nmc", "launch",
            "nmctestsrc model=gaussian variables=8 samples=300 ! nmcwrite location=t.csv"),
        "t.csv", "v8");
    assert_writes(RUN("nmc", "graphical", "t.csv", "-o", "ours"), "ours/edges.tsv",
                  "source\ttarget\tpartial\tcorrelation\tp\tq\nv");
    assert_writes(RUN("nmc", "graphical-paper", "t.csv", "-o", "paper"), "paper/precision.tsv",
                  "name\tv1\tv2\t");
}

/* nmctestsrc gives a table or a graph, as the next element needs. */
static void test_scoring_pipeline(void)
{
    assert_writes(RUN("nmc", "launch",
                      "nmctestsrc ! nmcdiscretize ! nmcpairs top=5 ! nmcscore name=s ! "
                      "nmcwrite location=score.csv  nmctestsrc ! s.truth"),
                  "score.csv", "\n1,1,1,1,5,5,5\n");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/gaussian/commands", test_commands);
    g_test_add_func("/gaussian/scoring-pipeline", test_scoring_pipeline);
    return g_test_run();
}
