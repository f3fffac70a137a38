#include "survival/curves.h"

#include <math.h>

#include "core/distribution.h"

/* Those who leave at one time, by group. */
typedef struct {
    double events[2];
    double all[2];
} Leaving;

/* Counts those at the time of *@next, and moves it past them. */
static Leaving take_time(const NmcFate *fates, gsize count, gsize *next)
{
    Leaving leaving = {{0, 0}, {0, 0}};
    for (const double time = fates[*next].time; *next < count && fates[*next].time == time;
         ++*next) {
        leaving.events[fates[*next].high] += fates[*next].event;
        leaving.all[fates[*next].high]++;
    }
    return leaving;
}

static double count_group(const NmcFate *fates, gsize count, gboolean high)
{
    double size = 0;
    for (gsize i = 0; i < count; i++)
        size += fates[i].high == high;
    return size;
}

/* An NmcCurvePoint for each time in one group. The band is Greenwood's, on the log scale. */
GArray *nmc_kaplan_meier(const NmcFate *fates, gsize count, gboolean high)
{
    GArray *curve = g_array_new(FALSE, FALSE, sizeof(NmcCurvePoint));
    double at_risk = count_group(fates, count, high);
    double survival = 1;
    double variance = 0;
    for (gsize next = 0; next < count;) {
        const double time = fates[next].time;
        const Leaving leaving = take_time(fates, count, &next);
        const double events = leaving.events[high];
        if (leaving.all[high] == 0)
            continue;
        survival *= 1 - events / at_risk;
        variance += events / (at_risk * (at_risk - events));
        const double width = survival > 0 ? exp(NMC_Z_95 * sqrt(variance)) : NAN;
        const double upper = survival * width;
        const NmcCurvePoint point = {time,
                                     at_risk,
                                     events,
                                     leaving.all[high] - events,
                                     survival,
                                     survival / width,
                                     upper > 1 ? 1 : upper};
        g_array_append_val(curve, point);
        at_risk -= leaving.all[high];
    }
    return curve;
}

/* The p-value, or NaN if no event happens while both groups are at risk. */
double nmc_log_rank(const NmcFate *fates, gsize count)
{
    double high = count_group(fates, count, TRUE);
    double excess = 0;
    double variance = 0;
    for (gsize next = 0; next + 1 < count;) {
        const double at_risk = (double)(count - next);
        const double share = high / at_risk;
        const Leaving leaving = take_time(fates, count, &next);
        const double events = leaving.events[0] + leaving.events[1];
        excess += leaving.events[1] - events * share;
        variance += events * share * (1 - share) * (at_risk - events) / (at_risk - 1);
        high -= leaving.all[1];
    }
    return variance > 0 ? nmc_chi_square_tail(excess * excess / variance, 1) : NAN;
}
