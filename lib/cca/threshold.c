#include "cca/threshold.h"

#include <math.h>

#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define MAX_STEPS 100
#define PRECISION 1e-12
/* Values this near the largest are its ties: no threshold parts them. */
#define TIED 1e-9

/* Newton's method inside a bracket. From the last iteration's threshold it takes about three steps.
 */
static double find_threshold(const double *values, const double *scales, gsize count, double bound,
                             double guess)
{
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    double low = -1; /* until 0 has been tried, or a larger value is known to be too low */
    double high = INFINITY;
    double at = guess;
    for (gsize step = 0; step < MAX_STEPS; step++) {
        const NmcExcess sums = kernels->excess(values, scales, count, at);
        const double norm = sqrt(sums.squares);
        const double ratio = norm > 0 ? sums.sum / norm : 0;
        const double top = sums.largest * (1 - TIED);
        if (at <= top &&
            (fabs(ratio - bound) <= PRECISION * bound || (ratio > bound ? at == top : at == 0)))
            break;
        if (ratio > bound && at < top)
            low = at;
        else
            high = at;
        const double slope = (ratio * sums.square_slope / norm - sums.slope) / norm;
        const double next = CLAMP(at - (ratio - bound) / slope, 0, top);
        at = next > low && next < high ? next : (MAX(low, 0) + MIN(high, top)) / 2;
    }
    return at;
}

/* Sets out = scales · sign(values) · max(|values| − τ, 0), with the τ ≥ 0 at which ‖out‖₁ comes
 * down to @bound · ‖out‖₂, and returns τ. @scales may be NULL for ones, and @out may be @values. */
double nmc_threshold(const double *values, const double *scales, gsize count, double bound,
                     double guess, double *out)
{
    const double threshold =
        bound * bound < (double)count ? find_threshold(values, scales, count, bound, guess) : 0;
    for (gsize j = 0; j < count; j++) {
        const double excess = fabs(values[j]) - threshold;
        out[j] = copysign((excess + fabs(excess)) / 2, values[j]) * (scales ? scales[j] : 1);
    }
    return threshold;
}

/* Scales @weights to length 1, or less if more tie for the largest than the L1 @bound has room for:
 * equal variables keep equal weights. Returns the length that they had. */
double nmc_threshold_normalise(double *weights, gsize count, double bound)
{
    const NmcExcess sums = nmc_kernels()->columns->excess(weights, NULL, count, 0);
    const double norm = sqrt(sums.squares);
    const double scale = norm > 0 ? 1 / MAX(norm, sums.sum / bound) : 0;
    for (gsize j = 0; j < count; j++) {
        const double weight = weights[j] * scale;
        weights[j] = fabs(weight) > 10 * PRECISION ? weight : 0;
    }
    return norm;
}
