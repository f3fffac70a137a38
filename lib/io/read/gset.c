/* The form of the Gset and Biq Mac graphs: a line `n m`, then m lines `i j w` that count from 1. */
#include "core/error.h"
#include "core/memory.h"
#include "io/read/graph.h"

#define BYTES_FOR_A_NODE 48

typedef struct {
    NmcEdgePile pile;
    gboolean has_counts;
    guint64 n_nodes;
    guint64 n_edges;
    gsize n_fields;
} Reading;

static gboolean take_counts(Reading *reading, const NmcRecord *record, GError **error)
{
    reading->has_counts = record->n_used == 2 && nmc_record_count(record, 0, &reading->n_nodes) &&
                          nmc_record_count(record, 1, &reading->n_edges);
    if (!reading->has_counts)
        return TRUE;
    if (reading->n_nodes > NMC_MAX_VARIABLES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "line %zu claims %s nodes, and the limit is %d",
                        record->line, record->text, NMC_MAX_VARIABLES);
    return nmc_memory_check((double)reading->n_nodes * BYTES_FOR_A_NODE, "the graph", error);
}

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    if (nmc_record_is_comment(record))
        return TRUE;
    if (!reading->has_counts)
        return take_counts(reading, record, error);
    if (reading->n_fields == 0)
        reading->n_fields = CLAMP(record->n_used, 2, 3);
    if (record->n_used != reading->n_fields)
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu has %zu fields, where an edge has %zu",
                        record->line, record->n_used, reading->n_fields);
    guint64 ends[2];
    for (gsize f = 0; f < 2; f++)
        if (!nmc_record_count(record, f, &ends[f]) || ends[f] < 1 || ends[f] > reading->n_nodes)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "line %zu: '%.100s' is not a node, for the first line says that they "
                            "are 1 to %" G_GUINT64_FORMAT,
                            record->line, nmc_record_field(record, f), reading->n_nodes);
    double weight = 1;
    return (reading->n_fields == 2 ||
            nmc_edge_pile_read_weight(&reading->pile, record, 2, &weight, error)) &&
           nmc_edge_pile_add(&reading->pile, (NmcEdge){ends[0] - 1, ends[1] - 1}, weight, error);
}

/* The nodes are named 1 to n, whether they have edges or not. */
NmcGraph *nmc_read_gset(NmcSource *source, const NmcLayout *layout, const NmcReadOptions *options,
                        GError **error)
{
    Reading reading = {.pile = nmc_edge_pile_new(options->decimal)};
    NmcGraph *graph = NULL;
    if (nmc_records_read(source, layout->separator, 1, on_record, &reading, error)) {
        if (reading.pile.ends->len == reading.n_edges)
            graph = nmc_edge_pile_finish(
                &reading.pile, nmc_table_generate_names("", reading.n_nodes), TRUE, error);
        else
            nmc_error_set(error, NMC_ERROR_DATA,
                          "the first line says that there are %" G_GUINT64_FORMAT
                          " edges, but the file has %u",
                          reading.n_edges, reading.pile.ends->len);
    }
    nmc_edge_pile_clear(&reading.pile);
    return graph;
}
