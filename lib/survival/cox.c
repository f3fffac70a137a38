/* Newton's method on the partial likelihood, with halved steps where one overshoots. */
#include "survival/cox.h"

#include <math.h>
#include <string.h>

#include "core/sort.h"

#define MAX_STEPS 60
#define TOLERANCE 1e-11 /* of the log likelihood, relative */
#define ALIASED 1e-10   /* of a term's information, what the earlier ones may leave of it */
#define DRIFT 1e-3      /* a coefficient whose next step is this long is not settling */

typedef struct {
    const NmcFate *fates;
    gsize count;
    const double *terms; /* [count][p] */
    gsize p;
    double *predictor;
    double *gradient;
    double *information; /* [p][p], the lower half */
    double *sums;        /* scratch: the moments of those at risk, and of those who die */
} Fit;

/* The moments are a weight, p first moments, and the lower half of p × p second moments. */
static gsize count_moments(gsize p)
{
    return 1 + p + p * p;
}

static void add_moments(double *moments, double weight, const double *x, gsize p)
{
    moments[0] += weight;
    for (gsize a = 0; a < p; a++) {
        moments[1 + a] += weight * x[a];
        for (gsize b = 0; b <= a; b++)
            moments[1 + p + a * p + b] += weight * x[a] * x[b];
    }
}

/* Each of @deaths at one time meets the others at risk, and a falling share of those who die. */
static double add_deaths(const Fit *fit, const double *others, const double *dying, gsize deaths)
{
    const gsize p = fit->p;
    double *mean = fit->sums + 2 * count_moments(p);
    double loss = 0;
    for (gsize d = 1; d <= deaths; d++) {
        const double share = (double)d / (double)deaths;
        const double weight = others[0] + share * dying[0];
        loss += log(weight);
        for (gsize a = 0; a < p; a++) {
            mean[a] = (others[1 + a] + share * dying[1 + a]) / weight;
            fit->gradient[a] -= mean[a];
            for (gsize b = 0, at = a * p; b <= a; b++, at++)
                fit->information[at] +=
                    (others[1 + p + at] + share * dying[1 + p + at]) / weight - mean[a] * mean[b];
        }
    }
    return loss;
}

/* The log likelihood at @beta, with its derivatives. */
static double evaluate(const Fit *fit, const double *beta)
{
    const gsize p = fit->p;
    const gsize n_moments = count_moments(p);
    double *others = memset(fit->sums, 0, 2 * n_moments * sizeof(double));
    double *dying = others + n_moments;
    memset(fit->gradient, 0, p * sizeof(double));
    memset(fit->information, 0, p * p * sizeof(double));
    double likelihood = 0;
    gsize deaths = 0;
    for (gsize i = fit->count; i-- > 0;) {
        const double *x = fit->terms + i * p;
        double predictor = 0;
        for (gsize a = 0; a < p; a++) {
            predictor += beta[a] * x[a];
            fit->gradient[a] += fit->fates[i].event ? x[a] : 0;
        }
        fit->predictor[i] = predictor;
        add_moments(fit->fates[i].event ? dying : others, exp(predictor), x, p);
        likelihood += fit->fates[i].event ? predictor : 0;
        deaths += fit->fates[i].event ? 1 : 0;
        if (deaths == 0 || (i > 0 && fit->fates[i - 1].time == fit->fates[i].time))
            continue;
        likelihood -= add_deaths(fit, others, dying, deaths);
        for (gsize k = 0; k < n_moments; dying[k++] = 0)
            others[k] += dying[k];
        deaths = 0;
    }
    return likelihood;
}

/* Solves for Newton's @step by LDLᵀ in place, in the terms' order, so that an aliased term is the
 * later one, and stays where it is. Returns the last pivot: 1 over that term's variance, or 0. */
static double find_step(const Fit *fit, double *step)
{
    const gsize p = fit->p;
    double *l = fit->information;
    for (gsize a = 0; a < p; a++) {
        const double own = l[a * p + a];
        step[a] = fit->gradient[a];
        for (gsize b = 0; b <= a; b++) {
            for (gsize c = 0; c < b; c++)
                l[a * p + b] -= l[a * p + c] * l[b * p + c] * l[c * p + c];
            if (b < a) {
                l[a * p + b] = l[b * p + b] > 0 ? l[a * p + b] / l[b * p + b] : 0;
                step[a] -= l[a * p + b] * step[b];
            }
        }
        if (!(l[a * p + a] > ALIASED * MAX(own, 1e-3)))
            l[a * p + a] = 0;
    }
    for (gsize a = p; a-- > 0;) {
        step[a] = l[a * p + a] > 0 ? step[a] / l[a * p + a] : 0;
        for (gsize b = a + 1; b < p; b++)
            step[a] -= l[b * p + a] * step[b];
    }
    return l[p * p - 1];
}

/* Gives each term mean 0 and mean square 1, or makes it 0. Returns the last one's old scale. */
static double standardise(double *terms, gsize count, gsize p)
{
    double scale = 0;
    for (gsize a = 0; a < p; a++) {
        const double first = terms[a];
        double mean = 0;
        double squares = 0;
        for (gsize i = 0; i < count; i++)
            mean += (terms[i * p + a] -= first) / (double)count;
        for (gsize i = 0; i < count; i++)
            squares += pow(terms[i * p + a] -= mean, 2);
        scale = sqrt(squares / (double)count);
        for (gsize i = 0; i < count && scale > 0; i++)
            terms[i * p + a] /= scale;
    }
    return scale;
}

/* How many of those counted in the Fenwick @tree have a rank below @end. */
static double count_below(const guint32 *tree, gsize end)
{
    double count = 0;
    for (; end > 0; end &= end - 1)
        count += tree[end];
    return count;
}

/* The share of pairs in which the one who dies first has the higher @risk. Equal risks count half,
 * deaths at one time are not compared, and a censoring at the time of a death comes after it. */
static double find_concordance(const NmcFate *fates, const double *risk, gsize count)
{
    g_autofree guint32 *order = g_new(guint32, 2 * count);
    g_autofree guint64 *keys = g_new(guint64, 3 * count);
    guint32 *ranks = order + count;
    for (gsize i = 0; i < count; i++) {
        order[i] = (guint32)i;
        keys[i] = nmc_sort_key(risk[i]);
    }
    nmc_sort_indices(order, count, keys, keys + count);
    for (gsize i = 0; i < count; i++)
        ranks[order[i]] =
            i > 0 && keys[order[i]] == keys[order[i - 1]] ? ranks[order[i - 1]] : (guint32)i;

    g_autofree guint32 *tree = g_new0(guint32, count + 1);
    double agreeing = 0;
    double pairs = 0;
    for (gsize i = count, later = count; i-- > 0;) {
        if (!fates[i].event)
            continue;
        for (; later > i + 1 && (fates[later - 1].time > fates[i].time || !fates[later - 1].event);
             later--)
            for (gsize at = ranks[later - 1] + 1; at <= count; at += at & -at)
                tree[at]++;
        agreeing += (count_below(tree, ranks[i]) + count_below(tree, ranks[i] + 1)) / 2;
        pairs += (double)(count - later);
    }
    return agreeing / pairs;
}

/* @terms has a row of @n_terms for each of @fates, which are sorted. It is overwritten. */
NmcCox nmc_cox_fit(const NmcFate *fates, gsize count, double *terms, gsize n_terms,
                   const NmcJob *job)
{
    const gsize p = n_terms;
    const NmcCox unknown = {NAN, NAN, NAN, TRUE};
    if (count < 2)
        return unknown;
    g_autofree double *predictor = g_new(double, count);
    g_autofree double *sums = g_new(double, 2 * count_moments(p) + p);
    g_autofree double *beta = g_new0(double, 3 * p + p * p);
    double *step = beta + p;
    const Fit fit = {fates, count, terms, p, predictor, beta + 2 * p, beta + 3 * p, sums};
    const double scale = standardise(terms, count, p);
    double likelihood = evaluate(&fit, beta);
    double pivot = find_step(&fit, step);
    if (pivot == 0)
        return unknown;

    gboolean settled = FALSE;
    for (int i = 0; i < MAX_STEPS && !settled && !nmc_job_is_stopped(job); i++) {
        for (gsize a = 0; a < p; a++)
            beta[a] += step[a];
        const double next = evaluate(&fit, beta);
        settled = fabs(next - likelihood) <= TOLERANCE * MAX(fabs(likelihood), 1);
        if (settled || (isfinite(next) && next > likelihood)) {
            likelihood = next;
            pivot = find_step(&fit, step);
            continue;
        }
        for (gsize a = 0; a < p; step[a++] /= 2)
            beta[a] -= step[a];
    }
    if (!settled || pivot == 0 || fabs(step[p - 1]) > DRIFT)
        return (NmcCox){copysign(INFINITY, beta[p - 1]), NAN, NAN, FALSE};
    return (NmcCox){beta[p - 1] / scale, 1 / sqrt(pivot) / scale,
                    find_concordance(fates, predictor, count), TRUE};
}
