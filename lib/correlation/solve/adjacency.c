#include "correlation/solve/adjacency.h"

/* Lists the edges that @chosen flags, or all if it is NULL. There is room for the others. An
 * edge of weight 0 is left out, since it ties nothing together. */
NmcAdjacency *nmc_adjacency_new(const NmcQMatrix *q, const guint8 *chosen)
{
    const gsize n = q->basis->n_variables;
    NmcAdjacency *adjacency = g_new0(NmcAdjacency, 1);
    adjacency->q = q;
    adjacency->first = g_new0(gsize, n + 1);
    adjacency->degrees = g_new0(guint32, n);
    if (q->complete && !q->edges) {
        for (gsize i = 0; i < n; i++)
            adjacency->degrees[i] = n - 1;
        return adjacency;
    }

    for (gsize e = 0; e < q->n_edges; e++) {
        adjacency->first[q->edges[e].source + 1]++;
        adjacency->first[q->edges[e].target + 1]++;
    }
    for (gsize i = 0; i < n; i++)
        adjacency->first[i + 1] += adjacency->first[i];
    adjacency->neighbours = g_new(NmcNeighbour, 2 * q->n_edges + 1);
    for (gsize e = 0; e < q->n_edges; e++)
        if ((!chosen || chosen[e]) && nmc_qmatrix_get_weight(q, e) != 0)
            nmc_adjacency_add(adjacency, e);
    return adjacency;
}

/* The far end of an edge, as the near end sees it. */
NmcNeighbour nmc_adjacency_describe(const NmcQMatrix *q, gsize edge, gboolean from_source)
{
    const guint32 node = from_source ? q->edges[edge].target : q->edges[edge].source;
    const NmcVariable *far = &q->basis->variables[node];
    return (NmcNeighbour){q->blocks ? nmc_qmatrix_get_block(q, edge, from_source) : NULL,
                          far->offset, nmc_qmatrix_get_weight(q, edge), far->full.lookup->dim,
                          node};
}

void nmc_adjacency_add(NmcAdjacency *adjacency, gsize edge)
{
    const NmcEdge ends = adjacency->q->edges[edge];
    adjacency->neighbours[adjacency->first[ends.source] + adjacency->degrees[ends.source]++] =
        nmc_adjacency_describe(adjacency->q, edge, TRUE);
    adjacency->neighbours[adjacency->first[ends.target] + adjacency->degrees[ends.target]++] =
        nmc_adjacency_describe(adjacency->q, edge, FALSE);
}

void nmc_adjacency_free(NmcAdjacency *adjacency)
{
    g_free(adjacency->first);
    g_free(adjacency->degrees);
    g_free(adjacency->neighbours);
    g_free(adjacency);
}

/* Each component's variables come breadth first, so that all but the first follow a neighbour. */
NmcComponents nmc_components_find(const NmcAdjacency *adjacency)
{
    const gsize n = adjacency->q->basis->n_variables;
    NmcComponents components = {0, g_new0(gsize, n + 1), g_new(guint32, n)};
    g_autofree guint8 *seen = g_new0(guint8, n);
    gsize end = 0;
    for (guint32 root = 0; root < n; root++) {
        if (seen[root] || adjacency->degrees[root] == 0)
            continue;
        seen[root] = TRUE;
        components.nodes[end++] = root;
        for (gsize next = end - 1; next < end && end < n; next++) {
            const guint32 node = components.nodes[next];
            for (gsize k = 0; k < adjacency->degrees[node]; k++) {
                const guint32 other = adjacency->neighbours
                                          ? adjacency->neighbours[adjacency->first[node] + k].node
                                          : k + 1;
                if (!seen[other])
                    components.nodes[end++] = other;
                seen[other] = TRUE;
            }
        }
        components.first[++components.count] = end;
    }
    return components;
}

void nmc_components_clear(NmcComponents *components)
{
    g_free(components->first);
    g_free(components->nodes);
}
