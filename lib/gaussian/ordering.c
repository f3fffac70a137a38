/* Three orders compete, by their likelihood less a price for what they are free to choose:
 *
 * - the cells' own;
 * - that of the best function in the variable's basis, which suits a link that is not one-to-one;
 * - a shuffle, which cuts the cells into a few runs and puts those in any order and direction.
 * Every one-to-one link with a few jumps is undone by a shuffle, and no smooth curve can follow a
 * jump.
 */
#include "gaussian/ordering.h"

#include <math.h>
#include <string.h>

#include "core/distribution.h"
#include "correlation/basis/lookup.h"

#define MOST_RUNS 8
#define FEWEST_RUN_SAMPLES 8
#define NUDGE 4
#define MOST_PASSES 8
/* Prices, in twice the log-likelihood. */
#define CUT_PRICE 12.0
#define FUNCTION_PRICE 3.0
#define DEPARTURE_PRICE 6.0
/* With many samples some bend always fits real data a little better, and helps no graph. So another
 * order must also gain this much more than the cells' own. */
#define DEPARTURE_MARGIN 0.3
#define GRID 4096

/* The normal density at each quantile. Its fall across a cell, over the cell's share of the
 * samples, is the mean of the normal scores there. */
static const double *get_densities(void)
{
    static double densities[GRID + 2];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (gsize k = 1; k < GRID; k++) {
            const double z = nmc_normal_quantile((double)k / GRID);
            densities[k] = exp(-z * z / 2) / sqrt(2 * G_PI);
        }
        g_once_init_leave(&ready, 1);
    }
    return densities;
}

static inline double density_at(const double *densities, double place)
{
    const int k = (int)place;
    return densities[k] + (place - k) * (densities[k + 1] - densities[k]);
}

static double count_samples(const NmcLookup *lookup)
{
    double total = 0;
    for (gsize c = 0; c < lookup->n_cells; c++)
        total += lookup->counts[c];
    return total;
}

/* The cells' normal scores in an @order, or in their own if that is NULL, with mean 0 and mean
 * square 1 over the samples. */
void nmc_ordering_score(const NmcLookup *lookup, const guint8 *order, double *values)
{
    const double *densities = get_densities();
    const double total = count_samples(lookup);
    double below = 0;
    double before = 0;
    double squares = 0;
    for (gsize k = 0; k < lookup->n_cells; k++) {
        const gsize c = order ? order[k] : k;
        below += lookup->counts[c];
        const double after = density_at(densities, below / total * GRID);
        values[c] = (before - after) / lookup->counts[c];
        squares += values[c] * (before - after);
        before = after;
    }
    const double scale = sqrt(total / squares);
    for (gsize c = 0; c < lookup->n_cells; c++)
        values[c] *= scale;
}

/* The share of a transform's variance that the predictors explain. @target, unless NULL, gets each
 * cell's sum of their prediction, scaled to length 1. */
static double explain(const NmcEvidence *evidence, const double *values, double total,
                      double *target)
{
    double slopes[NMC_MOST_PREDICTORS] = {0};
    for (gsize c = 0; c < evidence->lookup->n_cells; c++)
        for (gsize k = 0; k < NMC_MOST_PREDICTORS; k++)
            slopes[k] += values[c] * evidence->sums[c][k];
    double squares = 0;
    for (gsize k = 0; k < NMC_MOST_PREDICTORS; k++)
        squares += slopes[k] * slopes[k];
    for (gsize c = 0; target && c < evidence->lookup->n_cells; c++) {
        target[c] = 0;
        for (gsize k = 0; k < NMC_MOST_PREDICTORS; k++)
            target[c] += slopes[k] * evidence->sums[c][k];
        target[c] /= sqrt(MAX(squares, 1e-300));
    }
    return squares / total;
}

/* Twice the log-likelihood that explaining this @share of the variance gains. */
static double gain_of(double share, double total)
{
    return -total * log(MAX(1 - share, 1e-4));
}

/* A stable order of @count places by rising key. */
static void sort_places(guint8 *order, const double *keys, gsize count)
{
    for (gsize k = 0; k < count; k++) {
        gsize place = k;
        for (; place > 0 && keys[order[place - 1]] > keys[k]; place--)
            order[place] = order[place - 1];
        order[place] = (guint8)k;
    }
}

/* The cells' normal scores in the order of a @curve. */
void nmc_ordering_follow(const NmcLookup *lookup, const double *curve, double *values)
{
    guint8 order[NMC_MAX_CELLS] = {0};
    sort_places(order, curve, lookup->n_cells);
    nmc_ordering_score(lookup, order, values);
}

static void follow_basis(const NmcLookup *lookup, const double *target, double *values)
{
    double coefficients[NMC_MAX_CELLS] = {0};
    for (gsize c = 0; c < lookup->n_cells; c++)
        for (gsize k = 0; k < lookup->dim; k++)
            coefficients[k] += target[c] * lookup->values[c * lookup->stride + k];
    double curve[NMC_MAX_CELLS + 1];
    nmc_lookup_evaluate(lookup, coefficients, curve);
    nmc_ordering_follow(lookup, curve, values);
}

typedef struct {
    gsize n_runs;
    gsize cuts[MOST_RUNS + 1]; /* each run's first cell, and the end */
    guint8 order[MOST_RUNS];
    gboolean reversed[MOST_RUNS];
} Shuffle;

/* Running sums over the cells: of samples, of the target, and of it times the mid-rank. */
typedef struct {
    const NmcLookup *lookup;
    const double *target;
    double counts[NMC_MAX_CELLS + 1];
    double sums[NMC_MAX_CELLS + 1];
    double moments[NMC_MAX_CELLS + 1];
} Profile;

static gboolean has_room(const Shuffle *shuffle, const Profile *profile)
{
    for (gsize r = 0; r < shuffle->n_runs; r++)
        if (shuffle->cuts[r + 1] <= shuffle->cuts[r] ||
            profile->counts[shuffle->cuts[r + 1]] - profile->counts[shuffle->cuts[r]] <
                FEWEST_RUN_SAMPLES)
            return FALSE;
    return TRUE;
}

/* With ranks in place of normal scores, the best order of given runs is that of their mean targets,
 * and each one's direction is that of its slope. Returns the target's product with those ranks. */
static double arrange(Shuffle *shuffle, const Profile *profile)
{
    double means[MOST_RUNS];
    double sizes[MOST_RUNS];
    double product = 0;
    for (gsize r = 0; r < shuffle->n_runs; r++) {
        const gsize a = shuffle->cuts[r];
        const gsize b = shuffle->cuts[r + 1];
        const double sum = profile->sums[b] - profile->sums[a];
        const double slope = profile->moments[b] - profile->moments[a] -
                             sum * (profile->counts[a] + profile->counts[b]) / 2;
        sizes[r] = profile->counts[b] - profile->counts[a];
        means[r] = sum / sizes[r];
        shuffle->reversed[r] = slope < 0;
        product += fabs(slope);
    }
    sort_places(shuffle->order, means, shuffle->n_runs);
    double below = 0;
    for (gsize k = 0; k < shuffle->n_runs; k++) {
        const gsize r = shuffle->order[k];
        product += means[r] * sizes[r] * (below + sizes[r] / 2);
        below += sizes[r];
    }
    return product;
}

/* Adds the best cut by arrange(), and returns FALSE if there is no room for one. */
static gboolean add_cut(Shuffle *shuffle, const Profile *profile)
{
    const Shuffle old = *shuffle;
    double best = -INFINITY;
    for (gsize r = 0; r < old.n_runs; r++) {
        Shuffle trial = old;
        memcpy(trial.cuts + r + 2, old.cuts + r + 1, (trial.n_runs++ - r) * sizeof(gsize));
        for (trial.cuts[r + 1] = old.cuts[r] + 1; trial.cuts[r + 1] < old.cuts[r + 1];
             trial.cuts[r + 1]++) {
            const double product = has_room(&trial, profile) ? arrange(&trial, profile) : -INFINITY;
            if (product > best) {
                best = product;
                *shuffle = trial;
            }
        }
    }
    return isfinite(best);
}

/* Takes each cut out in turn and puts the best one in, since a greedy cut is rarely where it
 * belongs once there are more. */
static void replace_cuts(Shuffle *shuffle, const Profile *profile)
{
    for (gsize r = 1; shuffle->n_runs > 2 && r < shuffle->n_runs; r++) {
        memmove(shuffle->cuts + r, shuffle->cuts + r + 1, (shuffle->n_runs-- - r) * sizeof(gsize));
        add_cut(shuffle, profile);
    }
}

/* Sets @values to the shuffle's normal scores, and returns their product with the target. */
static double evaluate(const Shuffle *shuffle, const Profile *profile, double *values)
{
    guint8 order[NMC_MAX_CELLS] = {0};
    gsize place = 0;
    for (gsize k = 0; k < shuffle->n_runs; k++) {
        const gsize r = shuffle->order[k];
        for (gsize c = shuffle->cuts[r]; c < shuffle->cuts[r + 1]; c++)
            order[place++] =
                (guint8)(shuffle->reversed[r] ? shuffle->cuts[r] + shuffle->cuts[r + 1] - 1 - c
                                              : c);
    }
    nmc_ordering_score(profile->lookup, order, values);
    double product = 0;
    for (gsize c = 0; c < place; c++)
        product += values[c] * profile->target[c];
    return product;
}

/* A move reverses a run, swaps it with the next in order, or nudges its first cut. */
static Shuffle make_move(Shuffle shuffle, gsize r, int move)
{
    if (move == 0) {
        shuffle.reversed[r] = !shuffle.reversed[r];
    } else if (move > NUDGE && r > 0) {
        const guint8 first = shuffle.order[r - 1];
        shuffle.order[r - 1] = shuffle.order[r];
        shuffle.order[r] = first;
    } else if (r > 0 && (gssize)shuffle.cuts[r] + move > 0) {
        shuffle.cuts[r] = MIN(shuffle.cuts[r] + move, shuffle.cuts[r + 1]);
    }
    return shuffle;
}

/* Climbs on the normal scores themselves, whose tails decide exactly where a jump is. */
static void polish(Shuffle *shuffle, const Profile *profile, double *values)
{
    double best = evaluate(shuffle, profile, values);
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        const double before = best;
        for (gsize r = 0; r < shuffle->n_runs; r++) {
            for (int move = r > 0 ? -NUDGE : 0; move <= (r > 0 ? NUDGE + 1 : 0); move++) {
                const Shuffle trial = make_move(*shuffle, r, move);
                const double product =
                    has_room(&trial, profile) ? evaluate(&trial, profile, values) : -INFINITY;
                if (product > best) {
                    best = product;
                    *shuffle = trial;
                }
            }
        }
        if (best == before)
            break;
    }
    evaluate(shuffle, profile, values);
}

/* The order that leads so far. */
typedef struct {
    const NmcEvidence *evidence;
    double total;
    double merit;
    double values[NMC_MAX_CELLS];
} Contest;

static gboolean enter(Contest *contest, const double *values, double price)
{
    const double gain =
        gain_of(explain(contest->evidence, values, contest->total, NULL), contest->total);
    if (!(gain - price > contest->merit))
        return FALSE;
    contest->merit = gain - price;
    memcpy(contest->values, values, contest->evidence->lookup->n_cells * sizeof(double));
    return TRUE;
}

static void enter_shuffles(Contest *contest, const double *target)
{
    const NmcLookup *lookup = contest->evidence->lookup;
    Profile profile = {.lookup = lookup, .target = target};
    for (gsize c = 0; c < lookup->n_cells; c++) {
        profile.counts[c + 1] = profile.counts[c] + lookup->counts[c];
        profile.sums[c + 1] = profile.sums[c] + target[c];
        profile.moments[c + 1] =
            profile.moments[c] + target[c] * (profile.counts[c] + profile.counts[c + 1]) / 2;
    }
    Shuffle shuffle = {1, {0, lookup->n_cells}, {0}, {0}};
    Contest own = {contest->evidence, contest->total, -INFINITY, {0}};
    for (int failures = 0;
         failures < 2 && shuffle.n_runs < MOST_RUNS && add_cut(&shuffle, &profile);) {
        double values[NMC_MAX_CELLS];
        replace_cuts(&shuffle, &profile);
        polish(&shuffle, &profile, values);
        const double price = DEPARTURE_PRICE + CUT_PRICE * (double)(shuffle.n_runs - 1);
        failures = enter(&own, values, price) ? 0 : failures + 1;
    }
    if (own.merit > contest->merit)
        *contest = own;
}

/* Replaces a transform's @values with better ones. Returns whether they are in the cells' own
 * order. */
gboolean nmc_ordering_improve(const NmcEvidence *evidence, double *values)
{
    const NmcLookup *lookup = evidence->lookup;
    Contest contest = {evidence, count_samples(lookup), -INFINITY, {0}};
    double target[NMC_MAX_CELLS];
    double plain[NMC_MAX_CELLS];
    explain(evidence, values, contest.total, target);
    nmc_ordering_score(lookup, NULL, plain);
    enter(&contest, plain, 0);
    const double to_beat = contest.merit * (evidence->ordered ? 1 + DEPARTURE_MARGIN : 1);
    if (evidence->n_predictors > 0 && lookup->n_cells > 2) {
        follow_basis(lookup, target, values);
        enter(&contest, values,
              evidence->ordered ? DEPARTURE_PRICE + FUNCTION_PRICE * (double)(lookup->dim - 1) : 0);
        if (evidence->ordered)
            enter_shuffles(&contest, target);
    }
    const gboolean monotone = !(contest.merit > to_beat);
    double lean = 0;
    for (gsize c = 0; c < lookup->n_cells; c++)
        lean += contest.values[c] * plain[c] * lookup->counts[c];
    for (gsize c = 0; c < lookup->n_cells; c++)
        values[c] = monotone ? plain[c] : lean < 0 ? -contest.values[c] : contest.values[c];
    return monotone;
}
