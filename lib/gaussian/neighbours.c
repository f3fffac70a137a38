#include "gaussian/neighbours.h"

#include <math.h>
#include <stdlib.h>

#include "core/sort.h"

/* @links are NmcLink. */
NmcNeighbours *nmc_neighbours_new(const GArray *links, gsize n_nodes)
{
    const NmcLink *all = (const NmcLink *)links->data;
    NmcNeighbours *self = g_new(NmcNeighbours, 1);
    self->first = g_new0(gsize, n_nodes + 2);
    self->others = g_new(guint32, 2 * (gsize)links->len + 1);
    self->links = g_new(guint32, 2 * (gsize)links->len + 1);
    for (guint e = 0; e < links->len; e++) {
        self->first[all[e].ends.source + 2]++;
        self->first[all[e].ends.target + 2]++;
    }
    for (gsize i = 0; i < n_nodes; i++)
        self->first[i + 2] += self->first[i + 1];
    for (guint e = 0; e < links->len; e++) {
        const guint32 ends[] = {all[e].ends.source, all[e].ends.target};
        for (gsize side = 0; side < 2; side++) {
            const gsize entry = self->first[ends[side] + 1]++;
            self->others[entry] = ends[1 - side];
            self->links[entry] = e;
        }
    }
    return self;
}

void nmc_neighbours_free(NmcNeighbours *self)
{
    g_free(self->first);
    g_free(self->others);
    g_free(self->links);
    g_free(self);
}

static guint64 key_by_size(gconstpointer link)
{
    return nmc_sort_key(-fabs(((const NmcLink *)link)->value));
}

/* A stable sort of records that start with an NmcLink, the largest absolute value first. */
void nmc_links_sort_by_size(GArray *links)
{
    nmc_edges_sort(links, key_by_size);
}

/* Sorts NmcLink by their ends, and keeps the largest in size of any that repeat. */
void nmc_links_merge(GArray *links)
{
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    NmcLink *all = (NmcLink *)links->data;
    guint kept = 0;
    for (guint e = 0; e < links->len; e++) {
        if (kept == 0 || nmc_edges_key_by_ends(&all[e]) != nmc_edges_key_by_ends(&all[kept - 1]))
            all[kept++] = all[e];
        else if (fabs(all[e].value) > fabs(all[kept - 1].value))
            all[kept - 1] = all[e];
    }
    g_array_set_size(links, kept);
}

static int compare_ends(gconstpointer a, gconstpointer b)
{
    const guint64 x = nmc_edges_key_by_ends(a);
    const guint64 y = nmc_edges_key_by_ends(b);
    return (x > y) - (x < y);
}

/* Among @records that start with their ends and are sorted by them; NULL if there is none. */
gconstpointer nmc_links_find(const GArray *records, NmcEdge ends)
{
    return records->len > 0 ? bsearch(&ends, records->data, records->len,
                                      g_array_get_element_size((GArray *)records), compare_ends)
                            : NULL;
}
