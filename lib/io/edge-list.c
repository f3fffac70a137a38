/* A table whose first two columns name variables, with an optional weight. */
#include <math.h>

#include "core/error.h"
#include "io/cell.h"
#include "io/records.h"
#include "io/readers.h"

typedef struct {
    const NmcReadOptions *options;
    NmcLayout layout;
    gboolean started;
    gsize weight_column; /* 0 if there is none */
    GHashTable *indices; /* of the nodes, from 1 */
    GPtrArray *names;
    GArray *edges;
    GArray *weights;
} Reading;

static gboolean matches(const char *pattern, const char *field)
{
    return g_regex_match_simple(pattern, field, G_REGEX_CASELESS, 0);
}

/* A header that is not recognised reads as an edge between unknown names, which is reported. */
static gboolean looks_like_header(const NmcRecord *record)
{
    static const char *const ends =
        "^\\s*(source|target|from|to|regulator|tf|cause|effect|"
        "(node|gene|protein|variable|var)[ _.]?[12ab])\\s*$";
    double value;
    return (matches(ends, nmc_record_field(record, 0)) && matches(ends, nmc_record_field(record, 1))) ||
           (record->n_used > 2 && !nmc_cell_is_number(nmc_record_field(record, 2), &value) &&
            matches("weight|score|corr|value|type|interaction", nmc_record_field(record, 2)));
}

/* The column named "weight", or else the third of three, unless it is nmc's own output. */
static gsize find_weights(const NmcRecord *record, gboolean is_header)
{
    for (gsize f = 2; is_header && f < record->n_used; f++)
        if (matches("^\\s*weights?\\s*$", nmc_record_field(record, f)))
            return f;
    double value;
    const char *third = nmc_record_field(record, 2);
    const gboolean numeric = is_header ? matches("weight|score", third) : nmc_cell_is_number(third, &value);
    return record->n_used == 3 && numeric ? 2 : 0;
}

static guint32 find_node(Reading *reading, const char *field)
{
    g_autofree char *name = nmc_record_to_name(field);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(reading->indices, name));
    if (place == 0) {
        place = reading->names->len + 1;
        g_hash_table_insert(reading->indices, name, GUINT_TO_POINTER(place));
        g_ptr_array_add(reading->names, g_steal_pointer(&name));
    }
    return place - 1;
}

static gboolean add_edge(Reading *reading, const NmcRecord *record, GError **error)
{
    if (!*nmc_record_field(record, 0) || !*nmc_record_field(record, 1))
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu does not name two variables", record->line);
    if (record->n_used > MAX(reading->layout.n_fields, 2))
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu has %zu fields, but most lines have %zu",
                        record->line, record->n_used, reading->layout.n_fields);
    double weight = 1;
    const char *field = nmc_record_field(record, reading->weight_column);
    if (reading->weight_column > 0 && !(nmc_cell_is_number(field, &weight) && isfinite(weight)))
        return nmc_fail(error, NMC_ERROR_DATA, "line %zu: the weight '%.100s' is not a number",
                        record->line, field);
    NmcEdge edge;
    edge.source = find_node(reading, nmc_record_field(record, 0));
    edge.target = find_node(reading, nmc_record_field(record, 1));
    g_array_append_val(reading->edges, edge);
    g_array_append_val(reading->weights, weight);
    return TRUE;
}

static gboolean on_record(const NmcRecord *record, gpointer data, GError **error)
{
    Reading *reading = data;
    if (nmc_record_is_comment(record) && (!reading->started || record->n_fields != reading->layout.n_fields))
        return TRUE;
    if (reading->started)
        return add_edge(reading, record, error);
    if (record->n_filled < 2)
        return TRUE;
    const NmcHeader choice = reading->options->header;
    const gboolean is_header =
        choice == NMC_HEADER_AUTO ? looks_like_header(record) : choice == NMC_HEADER_YES;
    reading->started = TRUE;
    reading->weight_column = find_weights(record, is_header);
    return is_header || add_edge(reading, record, error);
}

/* Edges stay as they are listed. An operation that uses the graph merges repeated ones. */
NmcGraph *nmc_read_edge_list(NmcSource *source, const NmcReadOptions *options, GError **error)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(NmcEdge));
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(double));
    Reading reading = {
        .options = options, .indices = indices, .names = names, .edges = edges, .weights = weights};
    if (!nmc_records_sniff(source, options->separator, &reading.layout, error) ||
        !nmc_records_read(source, reading.layout.separator, on_record, &reading, error))
        return NULL;
    if (!reading.started) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "the edge list is empty: no line of it names two variables");
        return NULL;
    }

    const gboolean weighted = reading.weight_column > 0;
    const char *const columns[] = {weighted ? "weight" : NULL, NULL};
    g_autoptr(GBytes) cells = g_bytes_new(weights->data, weighted ? weights->len * sizeof(double) : 0);
    g_autoptr(NmcTable) attributes = nmc_table_new(cells, edges->len, columns);
    g_ptr_array_add(names, NULL);
    g_autoptr(NmcTable) nodes = nmc_graph_plain_nodes((GStrv)g_ptr_array_steal(names, NULL));
    return nmc_graph_new(nodes, g_array_steal(edges, NULL), attributes);
}
