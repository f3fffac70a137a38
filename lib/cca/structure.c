#include "cca/structure.h"

#include <cblas.h>
#include <math.h>

#include "cca/matrix.h"

#define COLUMNS_PER_TASK 256

typedef struct {
    const NmcMatrix *matrix;
    gsize neighbours;
    NmcLink *links; /* [variable][neighbour], strongest first; the value 0 is no link */
} Neighbouring;

static void find_neighbours(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Neighbouring *work = data;
    const NmcMatrix *matrix = work->matrix;
    const gsize p = matrix->n_columns;
    const gsize first = task * COLUMNS_PER_TASK;
    const gsize count = MIN(COLUMNS_PER_TASK, p - first);
    g_autofree float *correlations = g_new(float, count *p);
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)p, (int)count, (int)matrix->n_rows, 1,
                matrix->cells, (int)matrix->stride, matrix->cells + first * matrix->stride,
                (int)matrix->stride, 0, correlations, (int)p);
    for (guint32 i = first; i < first + count; i++) {
        NmcLink *best = work->links + i * work->neighbours;
        for (guint32 j = 0; j < p; j++) {
            const double r = correlations[(i - first) * p + j];
            gsize place = work->neighbours - 1;
            if (fabs(r) <= fabs(best[place].value) || i == j)
                continue;
            for (; place > 0 && fabs(best[place - 1].value) < fabs(r); place--)
                best[place] = best[place - 1];
            best[place] = (NmcLink){{i, j}, r};
        }
    }
}

/* Joins each variable to those most correlated with it, with the correlation as the weight. This
 * looks at one view alone, so all folds may share it. */
static GArray *link_by_covariance(const NmcViews *views, gsize side, gsize neighbours,
                                  GError **error)
{
    g_autoptr(NmcTraining) training = nmc_training_new(views, nmc_rows_all(views));
    g_auto(NmcMatrix) matrix = {0};
    if (!nmc_matrix_of_view(&matrix, training, side, error))
        return NULL;
    g_autoptr(GArray) links = g_array_new(FALSE, TRUE, sizeof(NmcLink));
    g_array_set_size(links, matrix.n_columns * neighbours);
    Neighbouring work = {&matrix, neighbours, (NmcLink *)links->data};
    return nmc_job_for_each(views->job, "finding neighbours",
                            (matrix.n_columns - 1) / COLUMNS_PER_TASK + 1, find_neighbours, &work,
                            error)
               ? g_steal_pointer(&links)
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
