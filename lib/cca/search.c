/* A full grid of up to five penalties is out of reach. The search goes down the first two ladders
 * together, tries every other rung of each ladder in turn, and then climbs by single rungs. */
#include "cca/search.h"

#include <math.h>
#include <string.h>

#include "cca/folds.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define USUAL_POINTS 25 /* for progress only */

typedef struct {
    NmcSplit split;
    NmcLearner learner;
} Fold;

typedef struct {
    NmcCcaMethod *method;
    NmcRows rows;
    gsize n_folds;
    Fold *folds;
    double *correlations; /* for each fold, at the point in hand */
    double *penalties;    /* of the point in hand */
    GArray *path;
    gsize best;
} Search;

gboolean nmc_search_is_needed(const NmcCcaMethod *method)
{
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++)
        if (method->ladders[i].n_rungs > 1)
            return TRUE;
    return FALSE;
}

static NmcPathPoint *point_at(const Search *search, gsize index)
{
    return &g_array_index(search->path, NmcPathPoint, index);
}

static void set_penalties(const Search *search, const NmcPathPoint *point)
{
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++)
        search->penalties[i] = search->method->ladders[i].rungs[point->rungs[i]];
}

static void try_fold(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Search *search = data;
    const NmcViews *views = search->method->views;
    Fold *fold = &search->folds[index];
    GError *error = NULL;
    if (!fold->learner.method) {
        fold->split = nmc_split_new(views, search->rows, search->n_folds, index, FALSE);
        nmc_learner_init(&fold->learner, search->method, fold->split.training, &error);
    }
    NmcHeldOut held_out = {0, 0};
    if (!error && nmc_learner_fit(&fold->learner, search->penalties, NMC_EFFORT_SEARCH, 1, &error))
        nmc_folds_judge(&fold->learner, fold->split.test, &held_out);
    else
        nmc_job_fail(views->job, error);
    search->correlations[index] = held_out.correlation;
}

static void visit(Search *search, NmcPathPoint point)
{
    NmcJob *job = search->method->views->job;
    for (guint i = 0; i < search->path->len; i++)
        if (memcmp(point_at(search, i)->rungs, point.rungs, sizeof point.rungs) == 0)
            return;
    set_penalties(search, &point);
    if (!nmc_job_for_each(job, NULL, search->n_folds, try_fold, search, NULL))
        return;
    const NmcMoments moments =
        nmc_kernels()->columns->moments(search->correlations, search->n_folds);
    point.held_out = moments.mean;
    point.error = sqrt(MAX(moments.variance, 0) / (moments.count - 1));
    g_array_append_val(search->path, point);
    if (point.held_out > point_at(search, search->best)->held_out)
        search->best = search->path->len - 1;
    if (search->rows.n == search->method->views->n_samples)
        nmc_job_progress(job, "choosing penalties", tanh((double)search->path->len / USUAL_POINTS));
}

/* Tries the best point so far with one penalty on another rung. */
static void vary(Search *search, gsize penalty, gsize rung)
{
    NmcPathPoint point = *point_at(search, search->best);
    point.rungs[penalty] = rung;
    if (rung < search->method->ladders[penalty].n_rungs)
        visit(search, point);
}

static void climb(Search *search)
{
    const NmcLadder *ladders = search->method->ladders;
    /* A link of a few variables shows only when both views are sparse. */
    NmcPathPoint point = *point_at(search, 0);
    for (gsize third = 1; third <= 3; third++) {
        for (gsize i = 0; i < 2 && ladders[1].n_rungs > 1; i++)
            point.rungs[i] =
                ladders[i].start + (ladders[i].n_rungs - 1 - ladders[i].start) * third / 3;
        visit(search, point);
    }
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++)
        for (gsize rung = ladders[i].start % 2; rung < ladders[i].n_rungs; rung += 2)
            vary(search, i, rung);
    for (gsize from = G_MAXSIZE; from != search->best;) {
        from = search->best;
        for (gsize i = 0; i < NMC_MAX_PENALTIES; i++) {
            const gsize rung = point_at(search, search->best)->rungs[i];
            vary(search, i, rung + 1);
            vary(search, i, rung > 0 ? rung - 1 : 0);
        }
    }
}

/* Sets a value in @penalties for each ladder, from @rows alone. @path, which starts empty, gets an
 * NmcPathPoint for each point that was tried. With too few rows, each ladder stays at its start. */
gboolean nmc_search_run(NmcCcaMethod *method, NmcRows rows, double *penalties, GArray *path,
                        GError **error)
{
    const gsize n_folds = nmc_folds_count(method->views, rows.n);
    g_autofree Fold *folds = g_new0(Fold, n_folds + 1);
    g_autofree double *correlations = g_new0(double, n_folds + 1);
    Search search = {method, rows, n_folds, folds, correlations, penalties, path, 0};
    NmcPathPoint start = {0};
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++)
        start.rungs[i] = method->ladders[i].start;
    set_penalties(&search, &start);
    if (nmc_search_is_needed(method) && n_folds >= 2)
        visit(&search, start);
    if (path->len > 0) {
        climb(&search);
        point_at(&search, search.best)->chosen = TRUE;
        set_penalties(&search, point_at(&search, search.best));
    }
    for (gsize f = 0; f < n_folds; f++) {
        nmc_learner_clear(&folds[f].learner);
        nmc_split_clear(&folds[f].split);
    }
    return nmc_job_check(method->views->job, error);
}
