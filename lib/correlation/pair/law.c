/* Each law is tabulated once, from a fixed seed. Both methods sample only a smooth factor of the
 * density and take its steep part from a formula, so the far tail is as precise as the body. */
#include "correlation/pair/law.h"

#include <math.h>

#include "core/memory.h"
#include "core/random.h"
#include "correlation/pair/singular.h"
#include "kernels/kernels.h"

#define GRID 256
#define NODE_STEP 5
#define NODES ((GRID - 1) / NODE_STEP + 1)
#define WISHART_DRAWS 4096
#define TILTS 12
#define DRAWS_PER_TILT 512
#define RATIO_BINS 256
#define LOG_ZERO (-1e4)

struct NmcLaw {
    double first; /* the statistic at the grid's start; p is 1 below it */
    double step;
    double median;
    double log_p[GRID];
    double tail_power; /* past the grid, p falls as s^tail_power · exp(−s²/2) */
};

static double grid_point(const NmcLaw *law, gsize g)
{
    return law->first + (double)g * law->step;
}

/* WISHART_DRAWS of χ² with these @degrees, which all laws share. The two families, and different
 * degrees, are independent. */
static const float *get_draws(gsize family, gsize degrees)
{
    static float *tables[2][NMC_MAX_CELLS];
    if (g_once_init_enter(&tables[family][degrees])) {
        NmcRandom random = nmc_random_stream(family + 1, degrees);
        float *draws = g_new0(float, WISHART_DRAWS);
        for (gsize draw = 0; degrees > 0 && draw < WISHART_DRAWS; draw++)
            draws[draw] = (float)nmc_random_chi_square(&random, (double)degrees);
        g_once_init_leave(&tables[family][degrees], draws);
    }
    return tables[family][degrees];
}

/* E[det(I − W/@square)], where W comes from an (a−1) × (b−1) matrix and a draw counts only if
 * @square is above its eigenvalues. In tridiagonal form (Dumitriu and Edelman 2002) the pivots give
 * both the determinant and that condition. */
static double mean_determinant(gsize a, gsize b, float square)
{
    float pivots[WISHART_DRAWS];
    double products[WISHART_DRAWS];
    for (gsize draw = 0; draw < WISHART_DRAWS; draw++) {
        pivots[draw] = 1;
        products[draw] = 1;
    }
    const float inverse = 1 / square;
    for (gsize k = 0; k + 1 < a; k++) {
        const float *diagonal = get_draws(0, b - 1 - k);
        const float *before = get_draws(0, k > 0 ? b - k : 0);
        const float *below = get_draws(1, k > 0 ? a - 1 - k : 0);
        for (gsize draw = 0; draw < WISHART_DRAWS; draw++) {
            const float pivot =
                square - diagonal[draw] - below[draw] * (1 + before[draw] / pivots[draw]);
            /* Once a pivot is not positive the product stays 0, and the pivot only has to divide.
             */
            pivots[draw] = fabsf(pivot) + 1e-20F;
            products[draw] *= (pivot + fabsf(pivot)) * 0.5F * inverse;
        }
    }
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (gsize draw = 0; draw < WISHART_DRAWS; draw++)
        sum += products[draw];
    return sum / WISHART_DRAWS;
}

/* The logarithm at @position among @means: by a cubic where it can be taken, and else by a line. */
static double interpolate_log(const double *means, double position)
{
    const gsize below = MIN((gsize)position, NODES - 2);
    const gsize first = CLAMP(below, 1, NODES - 3) - 1;
    if (means[first] <= 0) {
        const double mean =
            means[below] + (position - (double)below) * (means[below + 1] - means[below]);
        return mean > 0 ? log(mean) : LOG_ZERO;
    }
    double sum = 0;
    for (gsize i = first; i < first + 4; i++) {
        double term = log(means[i]);
        for (gsize j = first; j < first + 4; j++)
            term *= j == i ? 1 : (position - (double)j) / ((double)i - (double)j);
        sum += term;
    }
    return sum;
}

/* Unweighted, a ≤ b. The joint law of Wishart eigenvalues gives the largest singular value the
 * density s^(a+b−2)·exp(−s²/2) times that mean, which is smooth enough for a coarser grid. */
static void wishart_density(const NmcLaw *law, gsize a, gsize b, double *log_density)
{
    double means[NODES];
    for (gsize node = 0; node < NODES; node++) {
        const double s = MAX(grid_point(law, node * NODE_STEP), 1e-6);
        means[node] = a > 1 ? mean_determinant(a, b, (float)(s * s)) : 1;
    }
    for (gsize g = 0; g < GRID; g++) {
        const double s = MAX(grid_point(law, g), 1e-6);
        log_density[g] = (double)(a + b - 2) * log(s) - s * s / 2 +
                         interpolate_log(means, (double)g / NODE_STEP);
    }
}

typedef struct {
    gsize rows;
    double scales[NMC_MAX_CELLS * NMC_TEST_DIM]; /* of each entry of WGW */
    double tilts[TILTS];
    double log_norms[TILTS];
} Proposal;

/* Tilt θ gives an entry of G whose scale is w the variance 1/(1 − θw²). The strongest reaches the
 * end of the grid. */
static void proposal_init(Proposal *proposal, gsize other_shape)
{
    const gboolean both = other_shape == NMC_SHAPE_SMOOTH;
    const double reach = 2 * log(1 + 13 / sqrt(both ? 1 : (double)other_shape));
    *proposal = (Proposal){.rows = both ? NMC_TEST_DIM : other_shape};
    for (gsize t = 0; t < TILTS; t++)
        proposal->tilts[t] = 1 - exp(-reach * (double)t / (TILTS - 1));
    for (gsize e = 0; e < proposal->rows * NMC_TEST_DIM; e++) {
        const double scale =
            nmc_test_weights[e % NMC_TEST_DIM] * (both ? nmc_test_weights[e / NMC_TEST_DIM] : 1);
        proposal->scales[e] = scale;
        for (gsize t = 0; t < TILTS; t++)
            proposal->log_norms[t] += log1p(-proposal->tilts[t] * scale * scale) / 2;
    }
}

/* Weighted. The statistic is ‖G‖, which has a χ law, times a ratio that depends on G's direction
 * alone. Directions are drawn from a mixture of tilts, and their ratios binned with the weights
 * that undo the tilting. */
static void sample_ratios(const Proposal *proposal, double *masses, double *ratios)
{
    const gsize n_entries = proposal->rows * NMC_TEST_DIM;
    NmcRandom random = nmc_random_stream(NMC_SHAPE_SMOOTH, proposal->rows);
    g_autofree double *matrix = nmc_memory_aligned(proposal->rows * NMC_ROW_UNIT, sizeof(double));
    g_autofree double *scratch =
        nmc_memory_aligned(nmc_singular_scratch(NMC_TEST_DIM), sizeof(double));
    for (gsize draw = 0; draw < (gsize)TILTS * DRAWS_PER_TILT; draw++) {
        double plain = 0;
        double weighted = 0;
        for (gsize e = 0; e < n_entries; e++) {
            const double scale = proposal->scales[e];
            const double entry = nmc_random_normal(&random) /
                                 sqrt(1 - proposal->tilts[draw % TILTS] * scale * scale);
            matrix[e / NMC_TEST_DIM * NMC_ROW_UNIT + e % NMC_TEST_DIM] = entry * scale;
            plain += entry * entry;
            weighted += entry * entry * scale * scale;
        }
        double likelihood = 0;
        for (gsize t = 0; t < TILTS; t++)
            likelihood +=
                exp(proposal->log_norms[t] -
                    (double)n_entries / 2 * log(1 - proposal->tilts[t] * weighted / plain));
        double left[NMC_MAX_CELLS];
        double right[NMC_TEST_DIM];
        const double ratio =
            nmc_singular_top(matrix, proposal->rows, NMC_TEST_DIM, left, right, scratch) /
            sqrt(plain);
        const gsize bin = MIN((gsize)(ratio * RATIO_BINS), RATIO_BINS - 1);
        masses[bin] += 1 / likelihood;
        ratios[bin] += ratio / likelihood;
    }
}

static void weighted_density(const NmcLaw *law, gsize other_shape, double *log_density)
{
    Proposal proposal;
    double masses[RATIO_BINS] = {0};
    double ratios[RATIO_BINS] = {0};
    proposal_init(&proposal, other_shape);
    sample_ratios(&proposal, masses, ratios);

    const double degrees = (double)(proposal.rows * NMC_TEST_DIM);
    const double log_peak = (degrees - 1) / 2 * (log(degrees - 1) - 1);
    double density[GRID] = {0};
    double logs[GRID];
    for (gsize g = 0; g < GRID; g++)
        logs[g] = log(MAX(grid_point(law, g), 1e-6));
    for (gsize bin = 0; bin < RATIO_BINS; bin++) {
        if (masses[bin] == 0)
            continue;
        const double ratio = ratios[bin] / masses[bin];
        const double offset = log(masses[bin]) - degrees * log(ratio) - log_peak;
        for (gsize g = 0; g < GRID; g++) {
            const double length = grid_point(law, g) / ratio;
            density[g] += exp(offset + (degrees - 1) * logs[g] - length * length / 2);
        }
    }
    for (gsize g = 0; g < GRID; g++)
        log_density[g] = density[g] > 0 ? log(density[g]) : LOG_ZERO;
}

/* Sums the density from the top down, taking it as exponential between grid points. */
static void integrate(NmcLaw *law, const double *log_density)
{
    double peak = -INFINITY;
    for (gsize g = 0; g < GRID; g++)
        peak = MAX(peak, log_density[g]);
    const double last = grid_point(law, GRID - 1);
    const double slope = (log_density[GRID - 2] - log_density[GRID - 1]) / law->step;
    law->tail_power = last * (last - law->step / 2 - slope) - 1;

    double mass = exp(log_density[GRID - 1] - peak) / (last - law->tail_power / last);
    for (gsize g = GRID - 1; g > 0; g--) {
        law->log_p[g] = log(mass);
        const double high = MAX(log_density[g], log_density[g - 1]);
        const double fall = fabs(log_density[g] - log_density[g - 1]) + 1e-12;
        mass += law->step * exp(high - peak) * -expm1(-fall) / fall;
    }
    for (gsize g = 1; g < GRID; g++)
        law->log_p[g] = MIN(law->log_p[g] - log(mass), 0);

    gsize g = 1;
    while (law->log_p[g] > -G_LN2)
        g++;
    law->median = grid_point(law, g) -
                  law->step * (law->log_p[g] + G_LN2) / (law->log_p[g] - law->log_p[g - 1]);
}

/* Kept for the life of the process. Safe on several threads. */
const NmcLaw *nmc_law_get(gsize shape_a, gsize shape_b)
{
    static NmcLaw *laws[NMC_MAX_CELLS][NMC_MAX_CELLS];
    const gsize a = MIN(shape_a, shape_b);
    const gsize b = MAX(shape_a, shape_b);
    if (g_once_init_enter(&laws[a][b])) {
        const double typical = sqrt((double)MAX(a, 1)) + sqrt((double)MAX(b, 1));
        NmcLaw *law = g_new0(NmcLaw, 1);
        law->first = MAX(typical - 6, 0);
        law->step = (typical + 10 - law->first) / (GRID - 1);
        double log_density[GRID];
        if (a == NMC_SHAPE_SMOOTH)
            weighted_density(law, b, log_density);
        else
            wishart_density(law, a, b, log_density);
        integrate(law, log_density);
        g_once_init_leave(&laws[a][b], law);
    }
    return laws[a][b];
}

/* Of the statistic, not of its square. */
double nmc_law_median(const NmcLaw *law)
{
    return law->median;
}

/* The logarithm of the chance that the squared statistic exceeds @square. It never rises. */
double nmc_law_log_p(const NmcLaw *law, double square)
{
    const double statistic = sqrt(square);
    const double position = (statistic - law->first) / law->step;
    if (position <= 0)
        return 0;
    if (position >= GRID - 1) {
        const double last = grid_point(law, GRID - 1);
        return law->log_p[GRID - 1] - (square - last * last) / 2 +
               law->tail_power * log(statistic / last);
    }
    const gsize g = (gsize)position;
    return law->log_p[g] + (position - (double)g) * (law->log_p[g + 1] - law->log_p[g]);
}
