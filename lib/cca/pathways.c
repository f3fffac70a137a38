#include "cca/pathways.h"

#include <lapacke.h>
#include <math.h>

#include "core/memory.h"
#include "core/sort.h"
#include "kernels/column-kernels.h"

/* The eigenvectors of a set cost the cube of its size: about ten seconds at this one. */
#define MAX_GRAPH_SET 4000

static void pathway_clear(gpointer data)
{
    NmcPathway *pathway = data;
    g_array_unref(pathway->members);
    g_clear_pointer(&pathway->links, g_array_unref);
    g_free(pathway->roughness);
    g_free(pathway->modes);
}

static guint64 index_key(gconstpointer index)
{
    return *(const guint32 *)index;
}

/* @places is zero before and after, and holds each member's place from 1 in between. */
static GArray *find_links(const GArray *members, const NmcLaplacian *graph, guint32 *places)
{
    const guint32 *all = (const guint32 *)members->data;
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    for (guint32 i = 0; i < members->len; i++) {
        for (gsize e = graph->starts[all[i]]; e < graph->starts[all[i] + 1]; e++) {
            const NmcLink link = {{places[graph->neighbours[e]] - 1, i}, graph->weights[e]};
            if (places[graph->neighbours[e]] > 0)
                g_array_append_val(links, link);
        }
        places[all[i]] = i + 1;
    }
    for (guint i = 0; i < members->len; i++)
        places[all[i]] = 0;
    return links;
}

/* Without a @graph, each set is a clique. */
NmcPathways *nmc_pathways_new(NmcSets *sets, const NmcView *view, const NmcLaplacian *graph,
                              NmcJob *job, GError **error)
{
    g_autoptr(GPtrArray) matches = nmc_sets_match(sets, view->names, error);
    if (!matches)
        return NULL;
    NmcPathways *self = g_new(NmcPathways, 1);
    *self =
        (NmcPathways){g_object_ref(sets), view->n_variables,
                      g_array_new(FALSE, FALSE, sizeof(NmcPathway)), g_new(gssize, matches->len)};
    g_array_set_clear_func(self->distinct, pathway_clear);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree guint32 *places = g_new0(guint32, view->n_variables);
    g_autofree gboolean *covered = g_new0(gboolean, view->n_variables);
    gsize n_covered = 0;
    gsize n_used = 0;
    for (guint k = 0; k < matches->len; k++) {
        GArray *members = matches->pdata[k];
        nmc_sort_records(members->data, members->len, sizeof(guint32), index_key);
        g_autoptr(GBytes) key = g_bytes_new(members->data, members->len * sizeof(guint32));
        if (members->len > 0 && !g_hash_table_contains(seen, key)) {
            const NmcPathway pathway = {.members = g_array_ref(members),
                                        .links = graph ? find_links(members, graph, places) : NULL};
            g_array_append_val(self->distinct, pathway);
            g_hash_table_insert(seen, g_bytes_ref(key), GUINT_TO_POINTER(self->distinct->len));
        }
        self->of_set[k] = (gssize)GPOINTER_TO_UINT(g_hash_table_lookup(seen, key)) - 1;
        n_used += members->len > 0;
        for (guint i = 0; i < members->len; i++)
            n_covered += covered[g_array_index(members, guint32, i)]++ == 0;
    }
    nmc_job_note(job, "%zu of %u pathways have a variable of X; they hold %zu of its %zu", n_used,
                 matches->len, n_covered, view->n_variables);
    nmc_job_record(job, "pathways", g_variant_new_uint64(n_used));
    nmc_job_record(job, "in_pathways", g_variant_new_uint64(n_covered));
    return self;
}

void nmc_pathways_free(NmcPathways *self)
{
    g_object_unref(self->sets);
    g_array_unref(self->distinct);
    g_free(self->of_set);
    g_free(self);
}

/* The sum of the pathways' Laplacians. */
NmcLaplacian *nmc_pathways_merge(const NmcPathways *self)
{
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autoptr(GPtrArray) cliques = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint k = 0; k < self->distinct->len; k++) {
        const NmcPathway *pathway = nmc_pathways_get(self, k);
        const guint32 *members = (const guint32 *)pathway->members->data;
        if (!pathway->links)
            g_ptr_array_add(cliques, g_array_ref(pathway->members));
        for (guint e = 0; pathway->links && e < pathway->links->len; e++) {
            NmcLink link = g_array_index(pathway->links, NmcLink, e);
            link.ends = (NmcEdge){members[link.ends.source], members[link.ends.target]};
            g_array_append_val(links, link);
        }
    }
    nmc_edges_sort(links, nmc_edges_key_by_ends);
    NmcLink *all = (NmcLink *)links->data;
    guint kept = 0;
    for (guint e = 0; e < links->len; e++) {
        if (kept > 0 && nmc_edges_key_by_ends(&all[e]) == nmc_edges_key_by_ends(&all[kept - 1]))
            all[kept - 1].value += all[e].value;
        else
            all[kept++] = all[e];
    }
    return nmc_laplacian_new(self->n_variables, g_array_set_size(links, kept), cliques);
}

typedef struct {
    NmcPathways *pathways;
    NmcJob *job;
} Decomposing;

static void decompose(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Decomposing *decomposing = data;
    NmcPathway *pathway = nmc_pathways_get(decomposing->pathways, index);
    const gsize n = pathway->members->len;
    pathway->roughness = g_new0(double, n);
    for (gsize i = 1; !pathway->links && i < n; i++)
        pathway->roughness[i] = (double)n / (double)(n - 1);
    if (!pathway->links || pathway->links->len == 0)
        return;
    g_autoptr(NmcLaplacian) graph = nmc_laplacian_new(n, pathway->links, NULL);
    g_autofree double *dense = g_new0(double, n *n);
    for (gsize i = 0; i < n; i++) {
        dense[i * n + i] = graph->degrees[i] / graph->mean_degree;
        for (gsize e = graph->starts[i]; e < graph->starts[i + 1]; e++)
            dense[i * n + graph->neighbours[e]] -= graph->weights[e] / graph->mean_degree;
    }
    const lapack_int status = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)n, dense,
                                             (lapack_int)n, pathway->roughness);
    if (status != 0)
        nmc_job_fail(decomposing->job,
                     g_error_new(NMC_ERROR, NMC_ERROR_DATA, "LAPACK's dsyevd failed with status %d",
                                 status));
    const gsize stride = nmc_column_stride(n);
    pathway->modes = nmc_memory_aligned(n, stride * sizeof(float));
    for (gsize k = 0; k < n; k++) {
        pathway->roughness[k] = MAX(pathway->roughness[k], 0);
        for (gsize i = 0; i < n; i++)
            pathway->modes[k * stride + i] = (float)dense[k * n + i];
    }
}

/* Once for all folds and penalties. */
gboolean nmc_pathways_find_modes(NmcPathways *self, NmcJob *job, GError **error)
{
    for (gsize set = 0; set < nmc_sets_get_count(self->sets); set++) {
        const NmcPathway *pathway =
            self->of_set[set] >= 0 ? nmc_pathways_get(self, self->of_set[set]) : NULL;
        if (pathway && pathway->links && pathway->members->len > MAX_GRAPH_SET)
            return nmc_fail(
                error, NMC_ERROR_LIMIT,
                "the pathway '%s' has %u of the variables, and with a graph the limit is "
                "%d; leave it out, or use --penalty quadratic",
                nmc_sets_get_name(self->sets, set), pathway->members->len, MAX_GRAPH_SET);
    }
    Decomposing decomposing = {self, job};
    return nmc_job_for_each(job, "preparing pathways", self->distinct->len, decompose, &decomposing,
                            error);
}
