#include "correlation/basis/cells.h"
#include "support/support.h"

#define N_KINDS 7

static double draw(GRand *random, int kind)
{
    static const double awkward[] = {-INFINITY, INFINITY, NAN,    0.0,     -0.0,
                                     1e-320,    -1e-320,  1e-300, 1.7e308, -1.7e308};
    const double z = random_normal(random);
    switch (kind) {
    case 0:
        return z;
    case 1:
        return z < 1 ? 0 : z;
    case 2:
        return z > 2 ? NAN : round(3 * z);
    case 3: /* two clusters, each too tight for single precision */
        return (z > 0) * 1e9 + z * 1e-3;
    case 4:
        return copysign(exp(200 * z), random_normal(random));
    case 5:
        return awkward[g_rand_int_range(random, 0, G_N_ELEMENTS(awkward))];
    default:
        return NAN;
    }
}

static void check_ranking(const NmcRanking *ranking, const double *values)
{
    g_autofree guint8 *seen = g_new0(guint8, ranking->n_samples);
    const guint32 *order = ranking->order;
    gsize n_distinct = 0;
    for (gsize first = 0, end; first < ranking->n_present; first = end, n_distinct++) {
        for (end = first; end < ranking->n_present && values[order[end]] == values[order[first]];)
            seen[order[end++]]++;
        g_assert_true(end > first &&
                      (first == 0 || values[order[first - 1]] < values[order[first]]));
        for (gsize place = first; place < end; place++)
            g_assert_true(ranking->mid_ranks[place] == first + end - 1);
    }
    g_assert_cmpuint(ranking->n_distinct, ==, n_distinct);
    for (gsize s = 0; s < ranking->n_samples; s++)
        g_assert_true(seen[s] == !isnan(values[s]));
}

static void check_ranks_and_cells(const NmcRanking *ranking)
{
    const gsize n = ranking->n_present;
    g_autofree gint32 *ranks = g_new(gint32, ranking->n_samples);
    double squares = nmc_ranking_write_ranks(ranking, ranks);
    NmcCells cells;
    nmc_cells_by_rank(&cells, ranking, 10, FALSE);
    for (gsize place = 0; place < n; place++) {
        const gint32 rank = nmc_rank_size(ranking->n_samples) == sizeof(gint32)
                                ? ranks[ranking->order[place]]
                                : ((const gint16 *)ranks)[ranking->order[place]];
        g_assert_true(rank + n - 1 == ranking->mid_ranks[place]);
        squares -= (double)rank * rank;
        cells.counts[(gsize)ranking->mid_ranks[place] * 10 / (2 * n)]--;
    }
    g_assert_cmpfloat(squares, ==, 0);
    for (gsize c = 0; c < 10; c++)
        g_assert_cmpuint(cells.counts[c], ==, 0);
}

static void test_any_column(void)
{
    static const gsize sizes[] = {1, 3, 17, 100, 1001, G_MAXINT16, 70000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        NmcRanking ranking = {0};
        g_assert_true(nmc_ranking_init(&ranking, sizes[i], NULL));
        g_autofree double *values = g_new0(double, sizes[i]);
        for (int kind = 0; kind < N_KINDS; kind++) {
            for (gsize s = 0; s < sizes[i]; s++)
                values[s] = draw(random, kind);
            nmc_ranking_sort(&ranking, values);
            check_ranking(&ranking, values);
            if (ranking.n_present > 0)
                check_ranks_and_cells(&ranking);
        }
        nmc_ranking_clear(&ranking);
    }
}

int main(int argc, char **argv)
{
    start_tests(&argc, &argv);
    g_test_add_func("/ranking/any-column", test_any_column);
    return g_test_run();
}
