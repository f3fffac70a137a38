/* Subtracting a fitted mean is not enough for a test that sees every kind of dependence. Spreads
 * and shapes would still follow the covariates, and each batch's zeros would become a value that
 * names the batch. So each sample gets its quantile among samples with the same covariates, with
 * ties broken at random, which is uniform whatever the covariates are. The variable's values are
 * then dealt out again in the order of those quantiles. */
#include "prepare/residual.h"

#include <math.h>

#include "core/distribution.h"
#include "core/sort.h"
#include "prepare/regression.h"
#include "prepare/row-order.h"

#define TIED_SHARE 0.1 /* with more in one value, a variable keeps its own values */
#define SAMPLES_PER_TERM 7
#define SAMPLES_PER_SPREAD 15
#define SCORING_STEPS 4
#define MAX_GAIN 4
#define MIN_VARIANCE 1e-9

/* Every array has an entry for each sample that the variable has. */
struct NmcResidual {
    const NmcCovariates *covariates;
    NmcRegression regression;
    NmcRandom random;
    gsize n;
    gsize n_informative; /* samples outside the commonest value */
    guint32 *rows;       /* places among the covariates' rows */
    guint32 *order;
    guint32 *blocks;
    guint32 *counts; /* two for each group */
    guint64 *keys;
    double *values;
    double *dealt; /* rising */
    double *quantiles;
    double *fit;
    double *low; /* the normal scores that a sample's ties span */
    double *high;
    double *spare[2];
};

NmcResidual *nmc_residual_new(const NmcCovariates *covariates)
{
    const gsize n = covariates->n_rows;
    NmcResidual *self = g_new0(NmcResidual, 1);
    self->covariates = covariates;
    nmc_regression_init(&self->regression, covariates);
    self->rows = g_new(guint32, 5 * n);
    self->order = self->rows + n;
    self->blocks = self->order + n;
    self->counts = self->blocks + n;
    self->keys = g_new(guint64, 3 * n);
    double **const arrays[] = {&self->dealt, &self->quantiles, &self->fit,     &self->low,
                               &self->high,  &self->spare[0],  &self->spare[1]};
    self->values = g_new(double, (G_N_ELEMENTS(arrays) + 1) * n);
    for (gsize a = 0; a < G_N_ELEMENTS(arrays); a++)
        *arrays[a] = self->values + (a + 1) * n;
    return self;
}

void nmc_residual_free(NmcResidual *self)
{
    nmc_regression_clear(&self->regression);
    g_free(self->rows);
    g_free(self->keys);
    g_free(self->values);
    g_free(self);
}

/* Sets the order. Ties fall at random. */
static void sort_by(NmcResidual *self, const double *values)
{
    for (gsize i = 0; i < self->n; i++) {
        self->order[i] = i;
        self->keys[i] = nmc_sort_key(values[i]);
    }
    nmc_shuffle(self->order, self->n, &self->random);
    nmc_sort_indices(self->order, self->n, self->keys, self->keys + self->n);
}

/* Sets the quantiles to those of the order within each group. A rank is spread over its share of
 * (0, 1), because exact ranks would tell the size of the group. */
static void rank_within(NmcResidual *self, const guint32 *groups, gsize n_groups)
{
    guint32 *sizes = memset(self->counts, 0, 2 * n_groups * sizeof(guint32));
    guint32 *seen = sizes + n_groups;
    for (gsize i = 0; i < self->n; i++)
        sizes[groups[i]]++;
    for (gsize place = 0; place < self->n; place++) {
        const guint32 i = self->order[place];
        self->quantiles[i] =
            (seen[groups[i]]++ + nmc_random_uniform(&self->random)) / sizes[groups[i]];
    }
}

static gsize count_blocks(gsize n_informative)
{
    return MAX((gsize)sqrt((double)n_informative / 8), 1);
}

/* Takes the quantiles again among samples that are close in @index. Single precision keeps ties of
 * the index that rounding would break. */
static void rank_along(NmcResidual *self, double *index, gsize n_blocks)
{
    for (gsize i = 0; i < self->n; i++)
        index[i] = (float)index[i];
    sort_by(self, index);
    for (gsize place = 0; place < self->n; place++)
        self->blocks[self->order[place]] = place * n_blocks / self->n;
    sort_by(self, self->quantiles);
    rank_within(self, self->blocks, n_blocks);
}

static double score_at(const NmcResidual *self, double place)
{
    return nmc_covariates_quantile(self->covariates, place / (double)self->n);
}

/* From the values in order. Returns the variance of the scores that they would have untied. */
static double find_spans(NmcResidual *self)
{
    double squares = 0;
    for (gsize first = 0, end; first < self->n; first = end) {
        for (end = first + 1; end < self->n && self->dealt[end] == self->dealt[first];)
            end++;
        for (gsize place = first; place < end; place++) {
            const guint32 i = self->order[place];
            const double score = score_at(self, (double)place + 0.5);
            squares += score * score;
            self->low[i] = self->high[i] = score;
            if (end - first > 1) {
                self->low[i] = first > 0 ? score_at(self, (double)first) : -INFINITY;
                self->high[i] = end < self->n ? score_at(self, (double)end) : INFINITY;
            }
        }
    }
    return squares / (double)self->n;
}

static double normal_density(double z)
{
    return isinf(z) ? 0 : exp(-z * z / 2) / sqrt(2 * G_PI);
}

static double normal_below(double z)
{
    return isinf(z) ? z > 0 : nmc_normal_tail(-z);
}

/* The mean of a standard normal variable that lies between @low and @high. */
static double mean_between(double low, double high)
{
    const double mass = low == high ? 0 : normal_below(high) - normal_below(low);
    return mass > 1e-9 ? (normal_density(low) - normal_density(high)) / mass : CLAMP(0, low, high);
}

static double mean_square(const double *values, gsize n)
{
    double squares = 0;
    for (gsize i = 0; i < n; i++)
        squares += values[i] * values[i];
    return squares / (double)n;
}

/* Fits the normal scores, of which ties give only a span, by Fisher's scoring. Returns the standard
 * deviation about the fit, or 0 if nothing is left. */
static double fit_scores(NmcResidual *self, gsize n_terms)
{
    const double total = find_spans(self);
    double *errors = self->spare[0];
    double *step = self->spare[1];
    memset(self->fit, 0, self->n * sizeof(double));
    double variance = total;
    for (gsize round = 0; round < (self->n_informative + 1 < self->n ? SCORING_STEPS : 1);
         round++) {
        const double sigma = sqrt(variance);
        for (gsize i = 0; i < self->n; i++)
            errors[i] = sigma * mean_between((self->low[i] - self->fit[i]) / sigma,
                                             (self->high[i] - self->fit[i]) / sigma);
        nmc_regression_fit(&self->regression, errors, n_terms, step);
        const double seen = mean_square(errors, self->n);
        const double left = seen - mean_square(step, self->n);
        if (round == 0 && left < MIN_VARIANCE * seen)
            return 0;
        const double gain = CLAMP(variance / seen, 1, MAX_GAIN);
        for (gsize i = 0; i < self->n; i++)
            self->fit[i] += gain * step[i];
        /* A lengthened step may overshoot, so it must not take all of the variance. */
        const double least = MAX(left, variance * (gain - 1) / (4 * gain));
        variance = MAX(total - mean_square(self->fit, self->n), least);
        variance = MAX(variance, MIN_VARIANCE);
    }
    return sqrt(variance);
}

/* Divides the residuals by their fitted spread. */
static void level_spread(NmcResidual *self, gsize n_terms)
{
    double *sizes = self->spare[0];
    double *spread = self->spare[1];
    sort_by(self, self->quantiles);
    for (gsize place = 0; place < self->n; place++) {
        const guint32 i = self->order[place];
        self->quantiles[i] = score_at(self, (double)place + 0.5);
        sizes[i] = fabs(self->quantiles[i]) * sqrt(G_PI / 2);
    }
    nmc_regression_fit(&self->regression, sizes, n_terms, spread);
    for (gsize i = 0; i < self->n; i++)
        self->quantiles[i] /= spread[i] > 0.5 ? spread[i] : 0.5 * exp(2 * spread[i] - 1);
}

/* A regression takes out the trend in location and spread. Ranking within blocks of similar fit
 * then takes out what it got wrong. Categories have no order for one fit to follow, so their blocks
 * run along each covariate. Returns FALSE if the covariates determine the variable. */
static gboolean remove_trends(NmcResidual *self, gboolean categorical)
{
    const NmcCovariates *covariates = self->covariates;
    const gsize n_terms = MAX(covariates->n_plain, self->n_informative / SAMPLES_PER_TERM);
    const double sigma = fit_scores(self, n_terms);
    if (sigma == 0)
        return FALSE;
    for (gsize i = 0; i < self->n; i++) {
        const double low = normal_below((self->low[i] - self->fit[i]) / sigma);
        const double high = self->low[i] == self->high[i]
                                ? low
                                : normal_below((self->high[i] - self->fit[i]) / sigma);
        self->quantiles[i] = low + nmc_random_uniform(&self->random) * (high - low);
    }
    if (self->n_informative >= SAMPLES_PER_SPREAD * (covariates->n_plain + covariates->n_strata))
        level_spread(self, n_terms);
    const gsize n_blocks = count_blocks(self->n_informative);
    rank_along(self, self->fit, n_blocks);
    for (guint c = 0; categorical && c < covariates->numbers->len; c++) {
        const double *number = covariates->numbers->pdata[c];
        for (gsize i = 0; i < self->n; i++)
            self->fit[i] = number[self->rows[i]];
        rank_along(self, self->fit, n_blocks);
    }
    sort_by(self, self->quantiles);
    return TRUE;
}

static gboolean varies_within_strata(NmcResidual *self)
{
    const guint32 *strata = self->regression.strata;
    double *last = self->regression.means;
    for (gsize i = 0; i < self->n; i++)
        last[strata[i]] = self->values[i];
    for (gsize i = 0; i < self->n; i++)
        if (self->values[i] != last[strata[i]])
            return TRUE;
    return FALSE;
}

/* Linear methods need values from which the batches' means have gone, too. */
static void deal_residuals(NmcResidual *self)
{
    double *residuals = self->spare[0];
    nmc_regression_fit(&self->regression, self->values, G_MAXSIZE, residuals);
    double mean = 0;
    for (gsize i = 0; i < self->n; i++)
        mean += self->values[i] / (double)self->n;
    for (gsize i = 0; i < self->n; i++) {
        residuals[i] = self->values[i] - residuals[i] + mean;
        if (!isfinite(residuals[i]))
            return;
    }
    sort_by(self, residuals);
    /* Rounding would decide which residuals tie, so none do. */
    for (gsize place = 0; place < self->n; place++) {
        const double value = residuals[self->order[place]];
        self->dealt[place] = place == 0 || value > self->dealt[place - 1]
                                 ? value
                                 : nextafter(self->dealt[place - 1], INFINITY);
    }
}

/* Sets the order and the values to deal. Returns the size of the largest tie. */
static gsize sort_values(NmcResidual *self)
{
    sort_by(self, self->values);
    gsize largest = 0;
    for (gsize place = 0, run = 0; place < self->n; place++) {
        self->dealt[place] = self->values[self->order[place]];
        run = place > 0 && self->dealt[place] == self->dealt[place - 1] ? run + 1 : 1;
        largest = MAX(largest, run);
    }
    return largest;
}

/* Adjusts @values, one for each of the covariates' rows, in place. Missing cells stay missing, and
 * a constant stays as it is. Returns FALSE if the covariates determine the variable. */
gboolean nmc_residual_adjust(NmcResidual *self, double *values, gboolean categorical,
                             NmcRandom random)
{
    const NmcCovariates *covariates = self->covariates;
    self->random = random;
    self->n = 0;
    for (gsize row = 0; row < covariates->n_rows; row++) {
        self->rows[self->n] = row;
        self->values[self->n] = values[row];
        self->n += !isnan(values[row]);
    }
    const gsize largest = sort_values(self);
    self->n_informative = self->n - largest;
    if (self->n_informative == 0)
        return TRUE;
    nmc_regression_set_rows(&self->regression, self->rows, self->n);
    if (!varies_within_strata(self) ||
        (self->regression.n_terms > 0 && !remove_trends(self, categorical)))
        return FALSE;
    rank_within(self, self->regression.strata, covariates->n_strata);
    if (!categorical && (double)largest <= MAX(TIED_SHARE * (double)self->n, 1))
        deal_residuals(self);
    sort_by(self, self->quantiles);
    for (gsize place = 0; place < self->n; place++)
        values[self->rows[self->order[place]]] = self->dealt[place];
    return TRUE;
}

/* The most degrees of freedom that a variable loses, beyond its mean. A stratum costs a little less
 * than one, as its quantiles are spread at random. */
gsize nmc_residual_degrees(const NmcCovariates *covariates)
{
    g_autofree guint32 *sizes = g_new0(guint32, covariates->n_strata);
    for (gsize row = 0; row < covariates->n_rows; row++)
        sizes[covariates->strata[row]]++;
    double degrees = 0;
    for (gsize s = 0; s < covariates->n_strata; s++) {
        const double size = sizes[s];
        const double fixed = 1 - 1 / (size * size); /* the ranks' share of the variance */
        degrees += size > 1 ? size * fixed * fixed / (size - 1 + fixed * fixed) : 0;
    }
    const gsize n_terms = covariates->terms->len;
    return (gsize)MAX(round(degrees) - 1, 0) +
           (n_terms > 0 ? MAX(n_terms, count_blocks(covariates->n_rows)) : 0);
}
