#include "cca/folds.h"

#include <math.h>
#include <string.h>

#include "cca/partial.h"
#include "core/random.h"
#include "core/sort.h"
#include "kernels/dispatch.h"

#define MIN_FOLD 3
#define DEFAULT_FOLDS 5

/* As many as were asked for, if each can hold a few samples beyond what adjusting takes. Below 2
 * there are too few samples. */
gsize nmc_folds_count(const NmcViews *views, gsize n_rows)
{
    const gsize wanted = views->settings->folds > 1 ? views->settings->folds : DEFAULT_FOLDS;
    return MIN(wanted, n_rows / (MIN_FOLD + 3 * views->spent / 2));
}

/* The test rows are those of @fold. The training rows are those of all other folds, or of the
 * earlier ones only. A sample's fold follows from its key, not from the order of a file. */
NmcSplit nmc_split_new(const NmcViews *views, NmcRows rows, gsize n_folds, gsize fold,
                       gboolean earlier_only)
{
    g_autofree guint32 *order = g_memdup2(views->all, rows.n * sizeof(guint32));
    g_autofree guint64 *keys = g_new(guint64, 3 * rows.n);
    for (gsize i = 0; i < rows.n; i++)
        keys[i] = views->keys[rows.samples[i]];
    nmc_sort_indices(order, rows.n, keys, keys + rows.n);
    guint64 *folds = keys;
    for (gsize rank = 0; rank < rows.n; rank++)
        folds[order[rank]] = rank % n_folds;

    guint32 *storage = g_new(guint32, 2 * rows.n);
    NmcSplit split = {{0, storage, 0}, {0, storage + rows.n, 0}, storage};
    if (rows.n == views->n_samples && !earlier_only)
        split.training.lacks = fold + 1;
    for (gsize i = 0; i < rows.n; i++) {
        if (folds[i] == fold)
            storage[rows.n + split.test.n++] = rows.samples[i];
        else if (folds[i] < fold || !earlier_only)
            storage[split.training.n++] = rows.samples[i];
    }
    return split;
}

void nmc_split_clear(NmcSplit *self)
{
    g_clear_pointer(&self->storage, g_free);
}

/* 0 if either vector is. */
double nmc_cosine(const double *x, const double *y, gsize n)
{
    const NmcKernels *kernels = nmc_kernels();
    const double cosine =
        kernels->dot(x, y, n) / (sqrt(kernels->dot(x, x, n)) * sqrt(kernels->dot(y, y, n)));
    return isfinite(cosine) ? CLAMP(cosine, -1, 1) : 0;
}

/* Centred ranks. Ties are broken at random, and differently in the two views, so that the ranks of
 * independent scores are a uniform permutation however tied or skewed the scores are. */
static void find_ranks(const NmcViews *views, gsize side, NmcRows rows, const double *scores,
                       double *ranks)
{
    g_autofree guint32 *order = g_memdup2(views->all, rows.n * sizeof(guint32));
    g_autofree guint64 *keys = g_new(guint64, 3 * rows.n);
    for (gsize i = 0; i < rows.n; i++)
        keys[i] = nmc_random_stream(views->keys[rows.samples[i]], side + 1).state;
    nmc_sort_indices(order, rows.n, keys, keys + rows.n);
    for (gsize i = 0; i < rows.n; i++)
        keys[i] = nmc_sort_key(scores[i]);
    nmc_sort_indices(order, rows.n, keys, keys + rows.n);
    for (gsize rank = 0; rank < rows.n; rank++)
        ranks[order[rank]] = (double)rank - (double)(rows.n - 1) / 2;
}

/* Samples with many gaps have middle ranks in both views, which raises the product's variance. */
static double inflation(const double *x, const double *y, gsize n)
{
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += x[i] * x[i] * y[i] * y[i];
    return fmax(n * sum / pow(nmc_kernels()->dot(x, x, n), 2), 1);
}

/* Takes out of each later score the multiple of this pair that explains its covariance with the
 * pair. What is left is uncorrelated unless the views share a further dimension. */
static void eliminate(double *x, double *y, gsize n, gsize n_later)
{
    const NmcKernels *kernels = nmc_kernels();
    const double pivot = kernels->dot(x, y, n);
    for (gsize k = 1; k <= n_later; k++) {
        kernels->add_scaled(x + k * n, -kernels->dot(x + k * n, y, n) / pivot, x, n);
        kernels->add_scaled(y + k * n, -kernels->dot(y + k * n, x, n) / pivot, y, n);
    }
}

/* Fills @held_out for each component of the learner's latest fit. */
void nmc_folds_judge(const NmcLearner *learner, NmcRows test, NmcHeldOut *held_out)
{
    const NmcViews *views = learner->method->views;
    const gsize count = learner->fit.n_components;
    const gsize n = test.n;
    g_autofree double *x = g_new(double, 2 * (count + 1) * n);
    double *y = x + count * n;
    double *ranks = y + count * n;
    nmc_training_project(learner->training, 0, learner->fit.weights[0], count, test, x);
    nmc_training_project(learner->training, 1, learner->fit.weights[1], count, test, y);
    /* Residuals of the training rows carry a trace of these rows, along the covariates. */
    const gsize degrees = nmc_partial_remove(views, test.samples, n, x, 2 * count);
    for (gsize k = 0; k < count; k++)
        held_out[k] = (NmcHeldOut){nmc_cosine(x + k * n, y + k * n, n), 0};
    for (gsize k = 0; k < count && k + 1 < degrees; k++) {
        const double cosine = nmc_cosine(x + k * n, y + k * n, n);
        if (fabs(cosine) < 1e-9)
            continue;
        find_ranks(views, 0, test, x + k * n, ranks);
        find_ranks(views, 1, test, y + k * n, ranks + n);
        held_out[k].z =
            nmc_cosine(ranks, ranks + n, n) *
            sqrt((double)(degrees - k) / (views->share_gaps ? inflation(ranks, ranks + n, n) : 1));
        eliminate(x + k * n, y + k * n, n, count - k - 1);
    }
}
