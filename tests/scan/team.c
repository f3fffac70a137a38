/* Ranks as threads of one process, so that the sanitizers see the sharing of work. */
#include "core/team.h"

#include <pthread.h>

#include "support/support.h"

#define MAX_RANKS 4

typedef struct {
    pthread_barrier_t barrier;
    GBytes *posted[MAX_RANKS];
} Board;

typedef struct {
    NmcTeam team;
    Board *board;
    GType type;
    NmcValue *input;
    NmcValue *output;
    GError *error;
} Rank;

static GPtrArray *exchange(const NmcTeam *team, GBytes *own, G_GNUC_UNUSED NmcJob *job,
                           G_GNUC_UNUSED GError **error)
{
    Board *board = ((const Rank *)team)->board;
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    board->posted[team->rank] = own;
    pthread_barrier_wait(&board->barrier);
    for (guint r = 0; r < team->size; r++)
        g_ptr_array_add(all, g_bytes_new(g_bytes_get_data(board->posted[r], NULL),
                                         g_bytes_get_size(board->posted[r])));
    pthread_barrier_wait(&board->barrier);
    return all;
}

static gpointer run_rank(gpointer data)
{
    Rank *rank = data;
    g_autoptr(NmcOperation) operation = g_object_new(rank->type, "threads", 1, NULL);
    nmc_team_attach(operation, &rank->team, NULL);
    nmc_operation_run(operation, &rank->input, 1, &rank->output, NULL, &rank->error);
    return NULL;
}

/* The last rank gets @last_input. */
static void run_team(Rank *ranks, guint size, GType type, NmcValue *input, NmcValue *last_input)
{
    Board board;
    GThread *threads[MAX_RANKS];
    pthread_barrier_init(&board.barrier, NULL, size);
    for (guint r = 0; r < size; r++) {
        ranks[r] = (Rank){
            {r, size, exchange}, &board, type, r + 1 < size ? input : last_input, NULL, NULL};
        threads[r] = g_thread_new(NULL, run_rank, &ranks[r]);
    }
    for (guint r = 0; r < size; r++)
        g_thread_join(threads[r]);
    pthread_barrier_destroy(&board.barrier);
}

static void assert_teams_agree(GType type, NmcValue *input)
{
    g_autoptr(NmcResult) alone = run_operation(type, input, NULL, NULL);
    g_autofree char *expected = format_as(alone, "tsv");
    g_assert_cmpuint(count_edges(alone), >, 0);
    for (guint size = 2; size <= MAX_RANKS; size++) {
        Rank ranks[MAX_RANKS];
        run_team(ranks, size, type, input, input);
        for (guint r = 0; r < size; r++) {
            g_assert_no_error(ranks[r].error);
            g_autoptr(NmcValue) output = ranks[r].output;
            g_autofree char *found = format_as(output, "tsv");
            g_assert_cmpstr(found, ==, expected);
            g_assert_cmpfloat(number_fact(output, "ranks"), ==, size);
        }
    }
}

static NmcValue *basis_of(guint32 seed, gsize n_variables, DataKind kind)
{
    g_autoptr(NmcTable) table = random_table(seed, 80, n_variables, kind, 3);
    return run_operation(nmc_discretize_get_type(), table, NULL, NULL);
}

static void test_scan(void)
{
    g_autoptr(NmcValue) mixed = basis_of(1, 300, DATA_MIXED);
    g_autoptr(NmcValue) tiny = basis_of(2, 3, DATA_CONTINUOUS);
    assert_teams_agree(nmc_pairs_get_type(), mixed);
    assert_teams_agree(nmc_relevance_get_type(), tiny);
}

static void test_parts(void)
{
    g_autoptr(NmcValue) basis = basis_of(3, 60, DATA_CONTINUOUS);
    g_autoptr(GString) edges = g_string_new(NULL);
    for (int i = 1; i + 2 <= 60; i++)
        g_string_append_printf(edges, "v%d,v%d\nv%d,v%d\n", i, i + 1, i, i + 2);
    g_autoptr(NmcGraph) graph = parse_graph(edges->str);
    g_autoptr(NmcValue) q = run_operation(nmc_build_qmatrix_get_type(), basis, graph, NULL);
    g_autoptr(NmcValue) parted =
        run_operation(nmc_partition_get_type(), q, NULL, "partition", 0.4, NULL);
    g_assert_cmpfloat(number_fact(parted, "parts"), >, 2);
    assert_teams_agree(nmc_solve_get_type(), parted);
}

static void test_different_data_is_refused(void)
{
    g_autoptr(NmcValue) basis = basis_of(1, 30, DATA_CONTINUOUS);
    g_autoptr(NmcValue) other = basis_of(2, 30, DATA_CONTINUOUS);
    Rank ranks[3];
    run_team(ranks, 3, nmc_pairs_get_type(), basis, other);
    for (guint r = 0; r < 3; r++)
        assert_error_names(&ranks[r].error, "ranks 0 and 2 have read different data");
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/team/scan", test_scan);
    g_test_add_func("/team/parts", test_parts);
    g_test_add_func("/team/different-data-is-refused", test_different_data_is_refused);
    return g_test_run();
}
