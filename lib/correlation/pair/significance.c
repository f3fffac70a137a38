/* The reference is the law of the statistic when one variable's samples are permuted. The Gaussian
 * law is its limit, and the statistic is mapped to the Gaussian one that would be as rare.
 *
 * The shape of the map follows from the cumulants of the two transforms that the test chose. Its
 * few constants were fitted to simulations of 12 to 400 samples with ties, zeros, levels and gaps,
 * with a p that is too small weighing several times more than one that is too large. */
#include "correlation/pair/significance.h"

#include <math.h>
#include <string.h>

#include "kernels/dispatch.h"

typedef struct {
    double typical;      /* times the law's median: where the body of the law ends */
    double heavy_refund; /* the share of each correction that is returned within the body */
    double light_refund;
    double jump;      /* times what the cumulants give */
    double lightness; /* likewise */
    double max_lightness;
    double steepness; /* what is added to the lightness as the statistic nears 1 */
} Tuning;

/* By the number of smooth sides. */
static const Tuning tunings[] = {
    {1.12, 0.86, 0.15, 0.72, 0.8, 0.52, 0},
    {1.07, 0.85, 0.65, 1.1, 0.8, 0.8, 0},
    {1.07, 0.85, 0.65, 1.15, 1, 0.9, NMC_TEST_STEEPNESS},
};

#define RARE_STEPS 20     /* past this many steps per sample, the jump is that of the cumulants */
#define LARGE_LAW 400     /* the squared median for about 100 levels a side */
#define LIGHT_FADING 0.13 /* rare values are not held back by the bound on a correlation */
#define LATTICE_POWER 0.8
#define SMALL_TABLE 16 /* cells */

typedef struct {
    double length; /* of the weighted direction */
    double skewness;
    double excess; /* kurtosis */
} Moments;

static Moments find_moments(const NmcFinding *side, gsize n)
{
    const NmcLookup *lookup = side->lookup;
    double direction[NMC_MAX_CELLS + 1];
    double squares = 0;
    for (gsize k = 0; k < lookup->dim; k++) {
        direction[k] = side->vector[k] * (lookup->smooth ? nmc_test_weights[k] : 1);
        squares += direction[k] * direction[k];
    }
    const gsize dim = lookup->dim;
    double third = 0;
    double fourth = 0;
    for (gsize c = 0; c < lookup->n_cells; c++) {
        const double *row = lookup->values + c * lookup->stride;
        double value = 0;
        if (dim == NMC_TEST_DIM)
            value = row[0] * direction[0] + row[1] * direction[1] + row[2] * direction[2] +
                    row[3] * direction[3] + row[4] * direction[4];
        for (gsize k = 0; dim != NMC_TEST_DIM && k < dim; k++)
            value += row[k] * direction[k];
        const double cube = lookup->counts[c] * value * value * value;
        third += cube;
        fourth += cube * value;
    }
    const double scale = (double)n / squares;
    return (Moments){sqrt(squares), third * sqrt(scale) / squares, fourth * scale / squares - 3};
}

/* A sum of products of skewed or heavy-tailed transforms has a Poisson-type tail: a few rare values
 * that coincide are little evidence. Against that, a correlation is bounded, which makes the tail
 * lighter in a small sample. */
typedef struct {
    double lengths; /* a singular value is the transforms' correlation times this */
    double jump;    /* the size of the steps of two Poisson counts, one up and one down */
    double balance; /* from 0, if they are equally frequent, to 1, if all steps are up */
    double lightness;
    const Tuning *tuning;
} Tail;

/* The counts' difference has the third and fourth cumulants of the permutation law. */
static Tail find_tail(const NmcEvidence *evidence, const Tuning *tuning)
{
    const Moments a = find_moments(&evidence->sides[0], evidence->n);
    const Moments b = find_moments(&evidence->sides[1], evidence->n);
    const double third = MAX(a.skewness * b.skewness, 0);
    const double fourth = a.excess * b.excess - 6;
    const double jump = sqrt(MAX(fourth, third * third));
    const double lightness = tuning->lightness * (third * third - fourth) / 12;
    return (Tail){.lengths = a.length * b.length,
                  .jump = jump,
                  .balance = jump > 0 ? MIN(third / jump, 1) : 0,
                  .lightness = CLAMP(lightness, 0, tuning->max_lightness),
                  .tuning = tuning};
}

/* The counts' rate of large deviations over the Gaussian one, @x steps per sample from the mean. */
static double heavy_factor(double x, double balance)
{
    if (x < 1e-2)
        return 1 - balance * x / 3;
    const double y = x + balance;
    const double root = sqrt(y * y + 1 - balance * balance);
    return 2 * (y * log((y + root) / (1 + balance)) - root + 1) / (x * x);
}

typedef struct {
    double heavy; /* at most 1 */
    double light; /* at least 1 */
} Factors;

static Factors factors_at(const Tail *tail, double value)
{
    const double correlation = MIN(value / tail->lengths, 1);
    const double x = correlation * tail->jump;
    const double scale = (tail->tuning->jump * RARE_STEPS + x) / (RARE_STEPS + x);
    const double fading = 1 + LIGHT_FADING * x;
    const double fourth = value * value * value * value;
    const double bounded =
        tail->lightness * correlation * correlation + tail->tuning->steepness * fourth * fourth;
    return (Factors){heavy_factor(x * scale, tail->balance), fading / MAX(fading - bounded, 0.1)};
}

static gboolean has_equal_counts(const NmcLookup *lookup)
{
    for (gsize c = 1; c < lookup->n_cells; c++)
        if (lookup->counts[c] != lookup->counts[0])
            return FALSE;
    return TRUE;
}

/* Between levels whose counts are all alike, many tables share each value of the statistic. This
 * continuity correction is Yates's for two levels of equal count, and less for more. */
static double lattice_step(const NmcLookup *a, const NmcLookup *b, gsize n)
{
    const gboolean same = a->n_cells == b->n_cells && a->n_cells > 2 &&
                          memcmp(a->counts, b->counts, a->n_cells * sizeof *a->counts) == 0;
    if (!same && !(has_equal_counts(a) && has_equal_counts(b)))
        return 0;
    return sqrt((double)(a->n_cells * b->n_cells)) / (double)n /
           pow((double)(a->dim * b->dim), LATTICE_POWER);
}

/* Stirling's series, to within 0.003. */
static double log_factorial(double k)
{
    return k < 2 ? 0 : (k + 0.5) * log(k) - k + 0.9189385332046727 + 1 / (12 * k);
}

/* The chance of the very table that was seen, given its margins. No p can be less, and for a few
 * rare values that coincide it is nearly all of p. */
static double log_chance_of_table(const NmcEvidence *evidence)
{
    const NmcLookup *a = evidence->sides[0].lookup;
    const NmcLookup *b = evidence->sides[1].lookup;
    double sum = -log_factorial((double)evidence->n);
    for (gsize c = 0; c < b->n_cells; c++)
        sum += log_factorial(b->counts[c]);
    for (gsize r = 0; r < a->n_cells; r++) {
        sum += log_factorial(a->counts[r]);
        for (gsize c = 0; c < b->n_cells; c++)
            sum -= log_factorial(evidence->table[r * (b->n_cells + 1) + c]);
    }
    return MIN(sum, 0);
}

/* The logarithm of p. It is never below the bound that kernels.h promises to the screen.
 *
 * The factors describe one fixed pair of transforms. But the test takes the best of many, and
 * whichever it finds, a typical best is not rare. So most of what they change within the body of
 * the law is returned. In the far tail that is a constant, and the rate stays theirs. */
double nmc_significance_log_p(const NmcEvidence *evidence)
{
    const NmcLookup *a = evidence->sides[0].lookup;
    const NmcLookup *b = evidence->sides[1].lookup;
    const gboolean levels = !a->smooth && !b->smooth;
    const double n = (double)evidence->n;
    const Tuning *tuning = &tunings[!!a->smooth + !!b->smooth];
    const Tail tail = find_tail(evidence, tuning);
    const double value = MAX(evidence->value - (levels ? lattice_step(a, b, evidence->n) : 0), 0);
    const double median = nmc_law_median(evidence->law);
    const double body = MIN(value, tuning->typical * median / sqrt(n - 1));
    const Factors far = factors_at(&tail, value);
    const Factors near = body < value ? factors_at(&tail, body) : far;
    /* The law of many levels is narrow, so a small error would be a large one in p. */
    const double caution = median * median / (median * median + LARGE_LAW);
    const double refund = tuning->heavy_refund * (1 - caution) * (1 - near.heavy) -
                          (tuning->light_refund + caution / 4) * near.heavy * (near.light - 1);
    const double square = value * value * far.heavy * far.light + body * body * refund;
    const double y = value * value;
    const double most = y / (1 - NMC_TEST_LIGHTNESS * y - NMC_TEST_STEEPNESS * y * y * y * y);
    const double log_p =
        nmc_law_log_p(evidence->law, MIN((n - 1) * square, n * most) * evidence->free_share);
    if (!levels || a->n_cells * b->n_cells > SMALL_TABLE)
        return log_p;
    const double least = log_chance_of_table(evidence);
    return MAX(log_p, least);
}
