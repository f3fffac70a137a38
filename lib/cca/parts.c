#include "cca/parts.h"

#include <math.h>

#include "cca/folds.h"
#include "kernels/dispatch.h"

/* Subtraction cannot tell a variance below this, of that on all samples, from none. */
#define MIN_VARIANCE 1e-9

/* With zeros for its products. */
static NmcCorrelations *new_blank(const NmcTraining *training)
{
    const NmcView *views = training->views->sides;
    NmcCorrelations *self = g_atomic_rc_box_new0(NmcCorrelations);
    self->training = training;
    for (gsize side = 0; side < 2; side++) {
        self->sides[side].dim = views[side].n_variables;
        self->sides[side].within = g_new0(double, views[side].n_variables *views[side].n_variables);
    }
    self->between = g_new0(double, views[0].n_variables *views[1].n_variables);
    return self;
}

static void add_part(NmcCorrelations *whole, const NmcCorrelations *part)
{
    const double share = 1.0 / whole->training->rows.n;
    for (gsize side = 0; side < 2; side++) {
        const gsize p = whole->sides[side].dim;
        for (gsize j = 0; j < p; j++)
            nmc_kernels()->add_scaled(whole->sides[side].within + j * p + j, share,
                                      part->sides[side].within + j * p + j, p - j);
    }
    nmc_kernels()->add_scaled(whole->between, share, part->between,
                              whole->sides[0].dim * whole->sides[1].dim);
}

/* As nmc_correlations_new() on @all samples, of which each fold has more than there are variables.
 */
NmcCorrelations *nmc_correlations_by_folds(NmcTraining *all, gsize n_folds, GError **error)
{
    if (!nmc_training_fill(all, 0, (NmcDestination){0}, error) ||
        !nmc_training_fill(all, 1, (NmcDestination){0}, error))
        return NULL;
    g_autoptr(NmcCorrelations) self = new_blank(all);
    self->parts = g_ptr_array_new_with_free_func((GDestroyNotify)nmc_correlations_unref);
    for (gsize fold = 0; fold < n_folds; fold++) {
        g_auto(NmcSplit) split = nmc_split_new(all->views, all->rows, n_folds, fold, FALSE);
        NmcCorrelations *part = nmc_correlations_sum(all, split.test, error);
        if (!part)
            return NULL;
        g_ptr_array_add(self->parts, part);
        add_part(self, part);
    }
    return g_steal_pointer(&self);
}

/* Not if a cell is missing, as a training set has its own means to put there. A variable with gaps
 * has a sum of squares below 1. */
gboolean nmc_correlations_can_shrink(const NmcCorrelations *whole)
{
    for (const NmcViewMoments *view = whole->sides; view < whole->sides + 2; view++)
        for (gsize j = 0; j < view->dim; j++)
            if (view->within[j * view->dim + j] < 1 - 0.5 / whole->training->rows.n)
                return FALSE;
    return TRUE;
}

/* A training set's means and inverse deviations, in the units of all samples. */
typedef struct {
    const double *means;
    const double *scales;
    gsize dim;
} Spread;

static void subtract(double *rest, const double *whole, const double *part,
                     const NmcTraining *training, Spread left, Spread right, gboolean lower)
{
    const double m = training->views->n_samples;
    const double share = 1.0 / training->rows.n;
    for (gsize j = 0; j < right.dim; j++) {
        for (gsize i = lower ? j : 0; i < left.dim; i++) {
            const gsize at = j * left.dim + i;
            const double mean = (m * whole[at] - part[at]) * share;
            rest[at] = (mean - left.means[i] * right.means[j]) * left.scales[i] * right.scales[j];
        }
    }
}

/* As nmc_correlations_new() on @training, which is all samples but those of @fold. */
NmcCorrelations *nmc_correlations_leave_out(const NmcCorrelations *whole, gsize fold,
                                            NmcTraining *training)
{
    const NmcCorrelations *part = whole->parts->pdata[fold];
    const double m = training->views->n_samples;
    const double n = training->rows.n;
    NmcCorrelations *self = new_blank(training);
    Spread spreads[2];
    for (gsize side = 0; side < 2; side++) {
        const gsize p = self->sides[side].dim;
        const double *all = whole->sides[side].within;
        const double *gone = part->sides[side].within;
        spreads[side] = (Spread){training->centers[side], training->scales[side], p};
        for (gsize j = 0; j < p; j++) {
            const double mean = training->centers[side][j] = -part->sides[side].sums[j] / n;
            const double variance = (m * all[j * p + j] - gone[j * p + j]) / n - mean * mean;
            training->scales[side][j] = variance > MIN_VARIANCE ? 1 / sqrt(variance) : 0;
        }
        subtract(self->sides[side].within, all, gone, training, spreads[side], spreads[side], TRUE);
    }
    subtract(self->between, whole->between, part->between, training, spreads[0], spreads[1], FALSE);
    for (gsize side = 0; side < 2; side++) {
        for (gsize j = 0; j < self->sides[side].dim; j++) {
            const double scale = whole->training->scales[side][j];
            training->centers[side][j] =
                whole->training->centers[side][j] + training->centers[side][j] / scale;
            training->scales[side][j] *= scale;
        }
    }
    return self;
}
