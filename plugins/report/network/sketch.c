/* Chooses what to draw. A network that is too dense keeps each node's strongest edges, and the most
 * nonlinear ones; one that is too large keeps the nodes whose best edge is strongest. */
#include "sketch.h"

#include <stdlib.h>

#define MAX_NODES 2500
#define MAX_LINKS 8000
#define LINKS_PER_NODE 5
#define FEW_LINKS 100
#define N_PARTNERS 6
#define PULL_BETWEEN_GROUPS 0.12F

/* A node's strongest edges. */
typedef struct {
    guint32 node;
    guint32 n;
    double strengths[N_PARTNERS];
    gsize edges[N_PARTNERS];
} Partners;

typedef enum {
    EDGE_HIDDEN,
    EDGE_LISTED,
    EDGE_WANTED,
} EdgeState;

static void offer(Partners *partners, gsize edge, double strength)
{
    if (partners->n == N_PARTNERS && strength <= partners->strengths[N_PARTNERS - 1])
        return;
    gsize place = partners->n < N_PARTNERS ? partners->n++ : N_PARTNERS - 1;
    for (; place > 0 && strength > partners->strengths[place - 1]; place--) {
        partners->strengths[place] = partners->strengths[place - 1];
        partners->edges[place] = partners->edges[place - 1];
    }
    partners->strengths[place] = strength;
    partners->edges[place] = edge;
}

/* The two ends of an edge stay together, so that a cut leaves few nodes without a partner. */
static int compare_partners(const void *first, const void *second)
{
    const Partners *a = first;
    const Partners *b = second;
    if ((a->n == 0) != (b->n == 0))
        return a->n == 0 ? 1 : -1;
    if (a->strengths[0] != b->strengths[0])
        return a->strengths[0] < b->strengths[0] ? 1 : -1;
    if (a->edges[0] != b->edges[0])
        return a->edges[0] > b->edges[0] ? 1 : -1;
    return (a->node > b->node) - (a->node < b->node);
}

static Partners *find_partners(const Network *network)
{
    Partners *partners = g_new0(Partners, network->n_nodes);
    for (gsize i = 0; i < network->n_nodes; i++)
        partners[i].node = i;
    for (gsize e = 0; e < network->n_edges; e++) {
        offer(&partners[network->edges[e].source], e, network_strength(network, e));
        offer(&partners[network->edges[e].target], e, network_strength(network, e));
    }
    qsort(partners, network->n_nodes, sizeof *partners, compare_partners);
    return partners;
}

static void add_node(Sketch *sketch, guint32 node)
{
    if (sketch->places[node] != NOT_DRAWN)
        return;
    sketch->places[node] = sketch->n_nodes;
    sketch->nodes[sketch->n_nodes++] = node;
}

/* Gives each edge's EdgeState. */
static guint8 *choose(Sketch *sketch, const Network *network)
{

    g_autofree Partners *partners = find_partners(network);
    const gboolean whole =
        network->n_edges <= CLAMP(LINKS_PER_NODE * network->n_linked, FEW_LINKS, MAX_LINKS);
    const gsize n_each = CLAMP(MAX_LINKS / MIN(network->n_linked, MAX_NODES), 3, 4);
    guint8 *states = g_malloc(network->n_edges);
    const gboolean listable = network->n_edges <= 2 * (gsize)MAX_LINKS;
    memset(states, whole ? EDGE_WANTED : listable ? EDGE_LISTED : EDGE_HIDDEN, network->n_edges);
    for (gsize i = 0; i < MIN(network->nonlinear.n, network->n_linked); i++) {
        const gsize edge = network->nonlinear.indices[i];
        states[edge] = EDGE_WANTED;
        add_node(sketch, network->edges[edge].source);
        add_node(sketch, network->edges[edge].target);
    }
    for (gsize i = 0; i < network->n_linked; i++) {
        for (gsize k = 0; k < partners[i].n; k++) {
            guint8 *state = &states[partners[i].edges[k]];
            *state = MAX(*state, k < n_each ? EDGE_WANTED : EDGE_LISTED);
        }
        if (sketch->n_nodes + 2 <= MAX_NODES || network->n_linked <= MAX_NODES) {
            add_node(sketch, network->edges[partners[i].edges[0]].source);
            add_node(sketch, network->edges[partners[i].edges[0]].target);
        }
    }
    return states;
}

/* Weak links give way to strong ones. */
static void weigh_links(const Sketch *sketch, const Network *network)
{
    Link *links = (Link *)sketch->links->data;
    double strongest = G_MINDOUBLE;
    for (guint l = 0; l < sketch->links->len; l++)
        strongest = MAX(strongest, network_strength(network, links[l].edge));
    for (guint l = 0; l < sketch->links->len; l++) {
        links[l].share = (float)fmin(network_strength(network, links[l].edge) / strongest, 1);
        links[l].pull *= 0.15F + links[l].share * links[l].share * links[l].share;
    }
}

static void size_nodes(Sketch *sketch, const Network *network)
{
    const double usual = CLAMP(32 / pow(sketch->n_nodes, 0.3), 2.3, 10);
    const double mean_degree = 2.0 * network->n_edges / network->n_linked;
    sketch->points = g_new0(Point, sketch->n_nodes);
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        const double relative = sqrt(network->degrees[sketch->nodes[i]] / mean_degree);
        sketch->points[i].radius = usual * MIN(0.6 + 0.45 * relative, 2.2);
    }
}

/* @network has an edge. Nodes with the same number in @groups, which may be NULL, draw together. */
Sketch sketch_new(const Network *network, const double *groups)
{
    Sketch sketch = {
        .nodes = g_new(guint32, MAX_NODES),
        .places = g_new(guint32, network->n_nodes),
        .links = g_array_new(FALSE, FALSE, sizeof(Link)),
        .listed = g_array_new(FALSE, FALSE, sizeof(gsize)),
    };
    memset(sketch.places, 0xff, network->n_nodes * sizeof(guint32));
    g_autofree guint8 *states = choose(&sketch, network);
    for (gsize e = 0; e < network->n_edges; e++) {
        if (states[e] == EDGE_HIDDEN)
            continue;
        const NmcEdge ends = network->edges[e];
        const gboolean apart = groups && groups[ends.source] >= 0 && groups[ends.target] >= 0 &&
                               groups[ends.source] != groups[ends.target];
        const Link link = {sketch.places[ends.source], sketch.places[ends.target],
                           apart ? PULL_BETWEEN_GROUPS : 1, 0, e};
        if (states[e] == EDGE_WANTED && link.source != NOT_DRAWN && link.target != NOT_DRAWN)
            g_array_append_val(sketch.links, link);
        else
            g_array_append_val(sketch.listed, e);
    }
    weigh_links(&sketch, network);
    size_nodes(&sketch, network);
    return sketch;
}

void sketch_clear(Sketch *sketch)
{
    g_free(sketch->nodes);
    g_free(sketch->places);
    g_free(sketch->points);
    g_array_unref(sketch->links);
    g_array_unref(sketch->listed);
}
