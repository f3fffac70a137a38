#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/column.h"
#include "io/read/graph.h"

#define MAX_EDGES ((guint)1 << 28)
#define FIRST_CHECK (1 << 16)
/* Its ends and weight, and the names of two new nodes. */
#define MOST_BYTES_FOR_AN_EDGE 64

NmcEdgePile nmc_edge_pile_new(char decimal)
{
    return (NmcEdgePile){g_array_new(FALSE, FALSE, sizeof(NmcEdge)),
                         g_array_sized_new(FALSE, FALSE, sizeof(double), 1),
                         nmc_cell_reader_new(decimal, 0, NULL)};
}

void nmc_edge_pile_clear(NmcEdgePile *pile)
{
    g_array_unref(pile->ends);
    g_array_unref(pile->weights);
    nmc_cell_reader_free(pile->reader);
}

gboolean nmc_edge_pile_add(NmcEdgePile *pile, NmcEdge ends, double weight, GError **error)
{
    const guint count = pile->ends->len;
    if (count >= MAX_EDGES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the graph has more than the limit of %u edges",
                        MAX_EDGES);
    /* The arrays double at each power of two. */
    if (count >= FIRST_CHECK && (count & (count - 1)) == 0 &&
        !nmc_memory_check((double)count * MOST_BYTES_FOR_AN_EDGE, "the graph", error))
        return FALSE;
    g_array_append_val(pile->ends, ends);
    g_array_append_val(pile->weights, weight);
    return TRUE;
}

gboolean nmc_edge_pile_read_weight(NmcEdgePile *pile, const NmcRecord *record, gsize field,
                                   double *weight, GError **error)
{
    const char *text = nmc_record_field(record, field);
    *weight = nmc_cell_read(pile->reader, text);
    double number;
    return isfinite(*weight) || (nmc_cell_is_number(text, &number) && isfinite(number)) ||
           nmc_fail(error, NMC_ERROR_DATA, "line %zu: the weight '%.100s' is not a number",
                    record->line, text);
}

/* Takes @names. Edges stay as they are listed: an operation that uses them merges repeated ones. */
NmcGraph *nmc_edge_pile_finish(NmcEdgePile *pile, GStrv names, gboolean weighted, GError **error)
{
    g_autoptr(NmcTable) nodes = nmc_graph_plain_nodes(names);
    const gsize count = pile->ends->len;
    gsize n_labels;
    const NmcLabel *labels = nmc_cell_reader_finish(pile->reader, &n_labels);
    double *weights = (double *)pile->weights->data;
    g_auto(GStrv) no_levels = NULL;
    const gssize stray = nmc_column_settle(weights, count, labels, FALSE, &no_levels);
    if (stray >= 0) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the decimal mark of the weight '%s' is not clear; write every weight with a "
                      "decimal point and no other mark",
                      labels[nmc_cell_label(weights[stray])].text);
        return NULL;
    }
    const char *const columns[] = {weighted ? "weight" : NULL, NULL};
    g_autoptr(GBytes) cells =
        g_bytes_new_take(g_array_steal(pile->weights, NULL), weighted ? count * sizeof(double) : 0);
    g_autoptr(NmcTable) attributes = nmc_table_new(cells, count, columns);
    return nmc_graph_new(nodes, g_array_steal(pile->ends, NULL), attributes);
}
