#include "correlation/pair/edges.h"

#include <math.h>

#include "core/error.h"
#include "core/sort.h"

guint64 nmc_edges_key_by_ends(gconstpointer record)
{
    const NmcEdge *ends = record;
    return (guint64)ends->source << 32 | ends->target;
}

guint64 nmc_edges_key_by_value(gconstpointer link)
{
    return nmc_sort_key(((const NmcLink *)link)->value);
}

/* A stable sort by rising key. */
void nmc_edges_sort(GArray *records, guint64 (*key)(gconstpointer))
{
    nmc_sort_records(records->data, records->len, g_array_get_element_size(records), key);
}

/* Every pair as an NmcLink of value 1, sorted by ends. The caller has checked that they fit. */
GArray *nmc_edges_complete(const NmcBasis *basis)
{
    GArray *links = g_array_sized_new(FALSE, FALSE, sizeof(NmcLink), nmc_basis_count_pairs(basis));
    NmcLink *link = (NmcLink *)g_array_set_size(links, nmc_basis_count_pairs(basis))->data;
    g_autofree guint32 *regulators = g_new(guint32, basis->n_regulators + 1);
    for (guint32 i = 0, count = 0; i < basis->n_variables; i++)
        if (basis->variables[i].regulator)
            regulators[count++] = i;
    for (guint32 i = 0, passed = 0; i < basis->n_variables; i++) {
        const gboolean target = basis->n_regulators > 0 && !basis->variables[i].regulator;
        passed += basis->variables[i].regulator;
        for (guint32 j = i + 1; !target && j < basis->n_variables; j++)
            *link++ = (NmcLink){{i, j}, 1};
        for (guint32 r = passed; target && r < basis->n_regulators; r++)
            *link++ = (NmcLink){{i, regulators[r]}, 1};
    }
    return links;
}

static gboolean merge_repeats(GArray *links, const char *const *variables, NmcJob *job,
                              GError **error)
{
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    NmcLink *all = (NmcLink *)links->data;
    guint kept = 1;
    for (guint e = 1; e < links->len; e++) {
        if (nmc_edges_key_by_ends(&all[e]) != nmc_edges_key_by_ends(&all[kept - 1]))
            all[kept++] = all[e];
        else if (all[e].value != all[kept - 1].value)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "the graph is undirected, but it gives the edge between '%s' and '%s' "
                            "two weights, %g and %g",
                            variables[all[e].ends.source], variables[all[e].ends.target],
                            all[kept - 1].value, all[e].value);
    }
    if (kept < links->len)
        nmc_job_note(job, "repeated or reversed edges counted once: %u", links->len - kept);
    g_array_set_size(links, kept);
    return TRUE;
}

/* The graph's edges as NmcLink between @variables, each once and sorted by ends. The value is the
 * edge's weight if
 * @weighted and it has one, and otherwise 1. Edges that cannot be used are left out with a note. */
GArray *nmc_edges_match_names(NmcGraph *graph, const char *const *variables, gboolean weighted,
                              NmcJob *job, GError **error)
{
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    const char *const *names = nmc_table_get_ids(nmc_graph_get_nodes(graph));
    const gsize n_nodes = nmc_table_get_n_rows(nmc_graph_get_nodes(graph));
    const double *weights =
        weighted ? nmc_table_find_column(nmc_graph_get_attributes(graph), "weight") : NULL;
    g_autofree gssize *found = g_new0(gssize, n_nodes + 1);
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize j = 0; variables[j]; j++)
        g_hash_table_insert(index, (gpointer)variables[j], GSIZE_TO_POINTER(j + 1));
    for (gsize i = 0; i < n_nodes; i++)
        found[i] = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(index, names[i])) - 1;

    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    const char *unknown = NULL;
    gsize n_unknown = 0;
    for (gsize e = 0; e < n_edges; e++) {
        const gssize a = found[edges[e].source];
        const gssize b = found[edges[e].target];
        /* The first may be a header that was not recognised, so a later one shows more. */
        if ((a < 0 || b < 0) && (n_unknown++ == 0 || (n_unknown == 2 && found[0] < 0)))
            unknown = names[a < 0 ? edges[e].source : edges[e].target];
        if (a < 0 || b < 0 || a == b)
            continue;
        const NmcLink link = {{MIN(a, b), MAX(a, b)}, weights ? weights[e] : 1};
        if (!isfinite(link.value)) {
            nmc_error_set(error, NMC_ERROR_DATA,
                          "the edge between '%s' and '%s' has a missing or infinite weight",
                          names[edges[e].source], names[edges[e].target]);
            return NULL;
        }
        g_array_append_val(links, link);
    }

    if (links->len == 0 && unknown) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "no edge of the graph joins two variables of the table: the graph has names "
                      "such as '%s', and the table has '%s'",
                      unknown, variables[0]);
        return NULL;
    }
    if (unknown)
        nmc_job_note(job, "edges left out for a name that is not a variable, such as '%s': %zu",
                     unknown, n_unknown);
    if (links->len + n_unknown < n_edges)
        nmc_job_note(job, "edges left out for joining a variable to itself: %zu",
                     n_edges - n_unknown - links->len);
    if (weights)
        nmc_job_note(job, "the graph's edges are weighted");
    if (links->len > 0 && !merge_repeats(links, variables, job, error))
        return NULL;
    return g_steal_pointer(&links);
}

/* The same for a basis. If it has regulators, each edge that is kept has one. */
GArray *nmc_edges_match(NmcGraph *graph, const NmcBasis *basis, gboolean weighted, NmcJob *job,
                        GError **error)
{
    g_autofree const char **names = g_new0(const char *, basis->n_variables + 1);
    for (gsize i = 0; i < basis->n_variables; i++)
        names[i] = basis->variables[i].name;
    GArray *links = nmc_edges_match_names(graph, names, weighted, job, error);
    if (!links)
        return NULL;
    NmcLink *all = (NmcLink *)links->data;
    guint kept = 0;
    for (guint e = 0; e < links->len; e++)
        if (nmc_basis_is_pair(basis, all[e].ends.source, all[e].ends.target))
            all[kept++] = all[e];
    if (kept < links->len)
        nmc_job_note(job, "edges left out for having no regulator: %u", links->len - kept);
    return g_array_set_size(links, kept);
}

/* The edges of a graph that was made from the variables of @basis, in their own order, as indices
 * into it with the smaller first. */
NmcEdge *nmc_edges_of_result(NmcGraph *graph, const NmcBasis *basis, gsize *n_edges, GError **error)
{
    const NmcEdge *edges = nmc_graph_get_edges(graph, n_edges);
    const char *const *names = nmc_table_get_ids(nmc_graph_get_nodes(graph));
    g_autofree guint32 *found = g_new0(guint32, g_strv_length((GStrv)names) + 1);
    for (gsize i = 0; names[i]; i++) {
        const gssize index = nmc_basis_find(basis, names[i]);
        if (index < 0) {
            nmc_error_set(error, NMC_ERROR_DATA, "the result's '%s' is not a variable of the basis",
                          names[i]);
            return NULL;
        }
        found[i] = index;
    }
    NmcEdge *ends = g_new(NmcEdge, *n_edges + 1);
    for (gsize e = 0; e < *n_edges; e++) {
        const guint32 a = found[edges[e].source];
        const guint32 b = found[edges[e].target];
        ends[e] = (NmcEdge){MIN(a, b), MAX(a, b)};
    }
    return ends;
}

/* A graph whose nodes are in the table's order, with the earlier end of each edge as its source.
 * @nodes is NULL if they have no attributes. Without a @basis, the ends are rows of @nodes. */
NmcGraph *nmc_edges_to_graph(GArray *records, const NmcEdgeColumn *columns, gsize n_columns,
                             const NmcBasis *basis, NmcTable *nodes, GError **error)
{
    g_autofree const char **names = g_new0(const char *, n_columns + 1);
    for (gsize c = 0; c < n_columns; c++)
        names[c] = columns[c].name;
    double *cells;
    g_autoptr(NmcTable) attributes = nmc_table_allocate(records->len, names, &cells, error);
    if (!attributes)
        return NULL;

    const gsize size = g_array_get_element_size(records);
    NmcEdge *edges = g_new(NmcEdge, records->len);
    for (gsize e = 0; e < records->len; e++) {
        const NmcEdge *ends = (const NmcEdge *)(records->data + e * size);
        const guint32 a = basis ? basis->variables[ends->source].place : ends->source;
        const guint32 b = basis ? basis->variables[ends->target].place : ends->target;
        edges[e] = (NmcEdge){MIN(a, b), MAX(a, b)};
        for (gsize c = 0; c < n_columns; c++)
            cells[c * records->len + e] = G_STRUCT_MEMBER(const double, ends, columns[c].offset);
    }
    g_autoptr(NmcTable) plain = nodes ? NULL : nmc_graph_plain_nodes(nmc_basis_copy_names(basis));
    return nmc_graph_new(nodes ? nodes : plain, edges, attributes);
}
