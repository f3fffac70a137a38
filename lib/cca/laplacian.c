#include "cca/laplacian.h"

#include <math.h>

static void list_neighbours(NmcLaplacian *self, const NmcLink *links, gsize n_links)
{
    self->starts = g_new0(gsize, self->n + 2);
    self->neighbours = g_new(guint32, 2 * n_links + 1);
    self->weights = g_new(double, 2 * n_links + 1);
    gsize *next = self->starts + 1;
    for (gsize e = 0; e < n_links; e++) {
        next[links[e].ends.source + 1]++;
        next[links[e].ends.target + 1]++;
    }
    for (gsize i = 0; i < self->n; i++)
        next[i + 1] += next[i];
    for (gsize e = 0; e < n_links; e++) {
        const guint32 ends[] = {links[e].ends.source, links[e].ends.target};
        for (gsize end = 0; end < 2; end++) {
            self->neighbours[next[ends[end]]] = ends[1 - end];
            self->weights[next[ends[end]]++] = links[e].value;
            self->degrees[ends[end]] += fabs(links[e].value);
        }
    }
}

/* @links holds NmcLink; repeated ones add up. Either it or @cliques may be NULL. */
NmcLaplacian *nmc_laplacian_new(gsize n, const GArray *links, GPtrArray *cliques)
{
    NmcLaplacian *self = g_new0(NmcLaplacian, 1);
    self->n = n;
    self->degrees = g_new0(double, n + 1);
    self->cliques = cliques ? g_ptr_array_ref(cliques) : g_ptr_array_new();
    list_neighbours(self, links ? (const NmcLink *)links->data : NULL, links ? links->len : 0);
    for (guint c = 0; c < self->cliques->len; c++) {
        const GArray *members = self->cliques->pdata[c];
        for (guint i = 0; i < members->len; i++)
            self->degrees[g_array_index(members, guint32, i)] += 1 - 1.0 / members->len;
    }
    double total = 0;
    double joined = 0;
    for (gsize i = 0; i < n; i++) {
        total += self->degrees[i];
        joined += self->degrees[i] > 0;
    }
    self->mean_degree = joined > 0 ? total / joined : 1;
    return self;
}

void nmc_laplacian_free(NmcLaplacian *self)
{
    g_free(self->starts);
    g_free(self->neighbours);
    g_free(self->weights);
    g_ptr_array_unref(self->cliques);
    g_free(self->degrees);
    g_free(self);
}

/* A zero in @vector costs nothing of its edges. */
void nmc_laplacian_apply(const NmcLaplacian *self, const double *vector, double *product)
{
    for (gsize i = 0; i < self->n; i++)
        product[i] = self->degrees[i] * vector[i];
    for (gsize i = 0; i < self->n; i++) {
        const double value = vector[i];
        const gsize end = value != 0 ? self->starts[i + 1] : 0;
        for (gsize e = self->starts[i]; e < end; e++)
            product[self->neighbours[e]] -= self->weights[e] * value;
    }
    for (guint c = 0; c < self->cliques->len; c++) {
        const GArray *clique = self->cliques->pdata[c];
        const guint32 *members = (const guint32 *)clique->data;
        const double weight = 1.0 / clique->len;
        double sum = 0;
        for (guint i = 0; i < clique->len; i++)
            sum += vector[members[i]];
        for (guint i = 0; i < clique->len && sum != 0; i++)
            product[members[i]] -= weight * (sum - vector[members[i]]);
    }
}
