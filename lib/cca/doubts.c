/* Both are judged by what they do to the sum of the squared canonical correlations of p and q
 * independent variables, whose mean is pq/n and whose variance is 2pq/n² for n normal samples. */
#include "cca/doubts.h"

#include <math.h>

#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

/* Either takes a level of 5% to about 6%. */
#define MAX_SHIFT 0.1     /* of the mean, in standard deviations */
#define MAX_INFLATION 0.1 /* of the variance */
/* The mean over a view is taken on at most about this many of its cells. */
#define CELLS_SAMPLED 200000

static gsize sampling_step(const NmcViews *views, const NmcView *view)
{
    return MIN(view->n_variables * views->n_samples / CELLS_SAMPLED, view->n_variables / 20) + 1;
}

/* How many of its cells each sample has, relative to the mean. */
static double *weigh_samples(const NmcViews *views, const NmcView *view)
{
    const gsize n = views->n_samples;
    double *weights = g_new0(double, n);
    for (gsize j = 0; j < view->n_variables; j += sampling_step(views, view)) {
        const double *column = nmc_table_get_column(view->table, view->columns[j]);
        for (gsize s = 0; s < n; s++)
            weights[s] += isnan(column[s]) ? 0 : 1;
    }
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    const double mean = kernels->moments(weights, n).mean;
    kernels->to_doubles(weights, weights, n, mean, 1 / mean);
    return weights;
}

/* Samples that lack much of both views make the study smaller than it looks. */
gboolean nmc_views_share_gaps(const NmcViews *views)
{
    const NmcView *sides = views->sides;
    g_autofree double *x = weigh_samples(views, &sides[0]);
    g_autofree double *y = weigh_samples(views, &sides[1]);
    const double covariance = nmc_kernels()->dot(x, y, views->n_samples) / views->n_samples;
    return covariance * sqrt((double)sides[0].n_variables * sides[1].n_variables / 2) > MAX_SHIFT;
}

static double mean_excess_kurtosis(const NmcViews *views, const NmcView *view)
{
    const NmcKernels *kernels = nmc_kernels();
    const gsize n = views->n_samples;
    g_autofree double *values = g_new(double, n);
    double sum = 0;
    double count = 0;
    for (gsize j = 0; j < view->n_variables; j += sampling_step(views, view)) {
        const double *column = nmc_table_get_column(view->table, view->columns[j]);
        const NmcMoments moments = kernels->columns->moments(column, n);
        kernels->columns->to_doubles(values, column, n, moments.mean, 1 / sqrt(moments.variance));
        for (gsize s = 0; s < n; s++)
            values[s] *= values[s];
        sum += kernels->dot(values, values, n) / moments.count - 3;
        count++;
    }
    return fmax(sum / count, 0);
}

/* An outlier of X and one of Y may fall on the same sample by chance. */
gboolean nmc_views_have_heavy_tails(const NmcViews *views)
{
    return !views->basis && mean_excess_kurtosis(views, &views->sides[0]) *
                                    mean_excess_kurtosis(views, &views->sides[1]) /
                                    (2.0 * views->n_samples) >
                                MAX_INFLATION;
}
