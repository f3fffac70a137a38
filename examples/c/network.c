/* The network of numbers in this program's own memory, with libnmc alone.
 *
 *     cc network.c $(pkg-config --cflags --libs nmc-1.0) -lm
 */
#include <math.h>
#include <nmc/nmc.h>
#include <stdio.h>

#define N_SAMPLES 300

static NmcResult *find_network(NmcTable *table, GError **error)
{
    g_autoptr(NmcMethod) method = nmc_method_new("network", error);
    if (!method || !nmc_method_set_input(method, "table", NMC_VALUE(table), error) ||
        !nmc_method_set_number(method, "fdr", 0.001, error))
        return NULL;
    return nmc_method_run(method, NULL, error);
}

static void print_edges(NmcGraph *graph)
{
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    const char *const *nodes = nmc_table_get_ids(nmc_graph_get_nodes(graph));
    const double *mc = nmc_table_find_column(nmc_graph_get_attributes(graph), "mc");
    for (gsize e = 0; e < n_edges; e++)
        printf("%s - %s: %.2f\n", nodes[edges[e].source], nodes[edges[e].target], mc[e]);
}

int main(void)
{
    static const char *const names[] = {"dose", "response", "noise", NULL};
    static double cells[3][N_SAMPLES];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < N_SAMPLES; i++) {
        cells[0][i] = g_rand_double_range(random, -3, 3);
        cells[1][i] = cos(cells[0][i]) + g_rand_double_range(random, -0.2, 0.2);
        cells[2][i] = g_rand_double(random);
    }

    g_autoptr(GError) error = NULL;
    g_autoptr(NmcTable) table = nmc_table_new_from_memory(cells, N_SAMPLES, 3, NMC_ORDER_COLUMNS,
                                                          names, NULL, NULL, &error);
    g_autoptr(NmcResult) result = table ? find_network(table, &error) : NULL;
    if (!result) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    print_edges(NMC_GRAPH(nmc_result_find(result, "edges")));
    return 0;
}
