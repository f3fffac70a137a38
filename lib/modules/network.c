#include "modules/network.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "correlation/pair/edges.h"

#define FAMILY_LEVEL 0.05

static int compare_names(gconstpointer a, gconstpointer b, gpointer data)
{
    const char *const *names = data;
    return strcmp(names[*(const guint32 *)a], names[*(const guint32 *)b]);
}

/* The columns of @table, which must outlive it, with no ties yet. */
NmcNetwork *nmc_network_new(NmcTable *table)
{
    const gsize n = nmc_table_get_n_columns(table);
    NmcNetwork *network = g_new(NmcNetwork, 1);
    *network = (NmcNetwork){nmc_table_get_n_rows(table),
                            n,
                            g_new(guint32, n),
                            g_new(const double *, n),
                            g_array_new(FALSE, FALSE, sizeof(NmcTie)),
                            g_ptr_array_new_with_free_func(g_free)};
    for (gsize i = 0; i < n; i++)
        network->places[i] = (guint32)i;
    g_qsort_with_data(network->places, (int)n, sizeof(guint32), compare_names,
                      (gpointer)nmc_table_get_names(table));
    for (gsize i = 0; i < n; i++)
        network->columns[i] = nmc_table_get_column(table, network->places[i]);
    return network;
}

/* The nodes of @graph are the columns of @transformed. Edges with no `p` are taken as certain. */
NmcNetwork *nmc_network_from_graph(NmcGraph *graph, NmcTable *transformed, GError **error)
{
    NmcTable *attributes = nmc_graph_get_attributes(graph);
    const double *correlations = nmc_table_find_column(attributes, "correlation");
    const double *p = nmc_table_find_column(attributes, "p");
    if (!g_strv_contains(nmc_table_get_names(attributes), "correlation") ||
        !g_strv_equal(nmc_table_get_ids(nmc_graph_get_nodes(graph)),
                      nmc_table_get_names(transformed))) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "modules need edges with a correlation, as nmcrelevance and nmcsolve give");
        return NULL;
    }
    NmcNetwork *network = nmc_network_new(transformed);
    g_autofree guint32 *nodes = g_new(guint32, network->n_nodes);
    for (gsize i = 0; i < network->n_nodes; i++)
        nodes[network->places[i]] = (guint32)i;
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    for (gsize e = 0; e < n_edges; e++) {
        const guint32 a = nodes[edges[e].source];
        const guint32 b = nodes[edges[e].target];
        const NmcTie tie = {{MIN(a, b), MAX(a, b)}, fabs(correlations[e]), p ? p[e] : 0};
        if (tie.weight > 0)
            g_array_append_val(network->ties, tie);
    }
    return network;
}

/* A node's samples with mean 0 and mean square 1 where they are finite, and 0 elsewhere. */
void nmc_network_standardise(const NmcNetwork *network, gsize node, double *values)
{
    const double *column = network->columns[node];
    const gsize m = column ? network->n_samples : 0;
    double count = 0;
    double largest = 0;
    for (gsize s = 0; s < m; s++)
        largest = isfinite(column[s]) ? fmax(largest, fabs(column[s])) : largest;
    double sum = 0;
    for (gsize s = 0; s < m; s++) {
        values[s] = column[s] / largest;
        count += isfinite(values[s]) ? 1 : 0;
        sum += isfinite(values[s]) ? values[s] : 0;
    }
    const double mean = sum / count;
    double squares = 0;
    for (gsize s = 0; s < m; s++) {
        values[s] = isfinite(values[s]) ? values[s] - mean : 0;
        squares += values[s] * values[s];
    }
    const double scale = squares > 0 ? sqrt(count / squares) : 0;
    for (gsize s = 0; s < network->n_samples; s++)
        values[s] = s < m ? values[s] * scale : 0;
}

/* Marks the ties of every triangle, each found from its lowest node. @ties are sorted by ends. */
static void mark_triangles(const NmcTie *ties, gsize n_ties, gsize n_nodes, guint8 *marked)
{
    g_autofree gsize *starts = g_new0(gsize, n_nodes + 1);
    g_autofree gsize *tie_to = g_new0(gsize, n_nodes + 1); /* from 1 */
    for (gsize e = 0; e < n_ties; e++)
        starts[ties[e].ends.source + 1]++;
    for (gsize i = 0; i < n_nodes; i++)
        starts[i + 1] += starts[i];
    for (gsize i = 0; i < n_nodes; i++) {
        for (gsize e = starts[i]; e < starts[i + 1]; e++)
            tie_to[ties[e].ends.target] = e + 1;
        for (gsize e = starts[i]; e < starts[i + 1]; e++) {
            const guint32 middle = ties[e].ends.target;
            for (gsize f = starts[middle]; f < starts[middle + 1]; f++)
                if (tie_to[ties[f].ends.target] > starts[i])
                    marked[e] = marked[f] = marked[tie_to[ties[f].ends.target] - 1] = TRUE;
        }
    }
}

/* The ties that pass Bonferroni's bound or lie in a triangle, sorted by their ends. The false edges
 * that an FDR allows would otherwise string unrelated variables into modules. */
GArray *nmc_network_firm_ties(const NmcNetwork *network)
{
    GArray *firm = g_array_copy(network->ties);
    nmc_edges_sort(firm, nmc_edges_key_by_ends);
    NmcTie *ties = (NmcTie *)firm->data;
    const double n = (double)network->n_nodes;
    const double level = FAMILY_LEVEL / (n * (n - 1) / 2);
    g_autofree guint8 *marked = g_new0(guint8, firm->len + 1);
    gboolean in_doubt = FALSE;
    for (gsize e = 0; e < firm->len; e++)
        in_doubt = in_doubt || ties[e].p > level;
    if (in_doubt)
        mark_triangles(ties, firm->len, network->n_nodes, marked);
    guint kept = 0;
    for (gsize e = 0; e < firm->len; e++)
        if (marked[e] || ties[e].p <= level)
            ties[kept++] = ties[e];
    return g_array_set_size(firm, kept);
}

void nmc_network_free(NmcNetwork *network)
{
    g_free(network->places);
    g_free(network->columns);
    g_array_unref(network->ties);
    g_ptr_array_unref(network->storage);
    g_free(network);
}
