#include "cca/structure.h"

#include <math.h>

#include "cca/strongest.h"

/* Joins each variable to those most correlated with it, with the correlation as the weight. This
 * looks at one view alone, so all folds may share it. */
static GArray *link_by_covariance(const NmcViews *views, gsize side, gsize neighbours,
                                  GError **error)
{
    g_autoptr(NmcTraining) training = nmc_training_new(views, nmc_rows_all(views));
    g_auto(NmcMatrix) matrix = {0};
    return nmc_matrix_of_view(&matrix, training, side, FALSE, error)
               ? nmc_strongest_links(&matrix, &matrix, 1, neighbours, error)
               : NULL;
}

/* Frees @more. Each source's weights are scaled to a mean size of 1, so that units do not matter.
 */
static gboolean add_links(GArray *links, GArray *more)
{
    if (!more)
        return FALSE;
    double mean = 0;
    for (guint e = 0; e < more->len; e++)
        mean += fabs(g_array_index(more, NmcLink, e).value) / more->len;
    for (guint e = 0; e < more->len; e++) {
        NmcLink link = g_array_index(more, NmcLink, e);
        link.value /= mean;
        if (isnormal(link.value))
            g_array_append_val(links, link);
    }
    g_array_unref(more);
    return TRUE;
}

/* @self starts as zeros. */
gboolean nmc_structure_init(NmcStructure *self, const NmcViews *views, gsize side,
                            NmcKnowledge knowledge, GError **error)
{
    const NmcView *view = &views->sides[side];
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(NmcLink));
    g_autoptr(GPtrArray) cliques =
        knowledge.groups ? nmc_sets_match(knowledge.groups, view->names, error) : NULL;
    if ((knowledge.groups && !cliques) ||
        (knowledge.graph && !add_links(links, nmc_edges_match_names(knowledge.graph, view->names,
                                                                    TRUE, views->job, error))) ||
        (knowledge.neighbours > 0 &&
         !add_links(links, link_by_covariance(views, side, knowledge.neighbours, error))))
        return FALSE;
    if (knowledge.graph || knowledge.neighbours > 0 || cliques)
        self->laplacian = nmc_laplacian_new(view->n_variables, links, cliques);
    if (!knowledge.pathways)
        return TRUE;

    g_autoptr(NmcLaplacian) graph = g_steal_pointer(&self->laplacian);
    self->pathways = nmc_pathways_new(knowledge.pathways, view, graph, views->job, error);
    if (!self->pathways)
        return FALSE;
    self->selecting = knowledge.selecting;
    if (self->selecting)
        return nmc_pathways_find_modes(self->pathways, views->job, error);
    self->laplacian = nmc_pathways_merge(self->pathways);
    return TRUE;
}

void nmc_structure_clear(NmcStructure *self)
{
    g_clear_pointer(&self->laplacian, nmc_laplacian_free);
    g_clear_pointer(&self->pathways, nmc_pathways_free);
}
