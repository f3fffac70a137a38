/* Alternating conditional expectations (Breiman and Friedman 1985) take φ to E[E[φ(X) | Y] | X].
 * That map is symmetric, and its largest eigenvalue on centred functions is mc². Repeating it is
 * the power method; Lanczos's recurrence uses the same steps and needs far fewer. */
#include "correlation/pair/ace.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "core/random.h"
#include "correlation/pair/singular.h"
#include "kernels/dispatch.h"

#define MAX_STEPS 1000
#define STEPS_PER_CHECK 10
#define TOLERANCE 1e-12

typedef struct {
    const NmcAlphabet *x;
    const NmcAlphabet *y;
    gsize n_samples;
    double *x_scales; /* 1/√count on the shared rows, and 0 for a symbol that is not there */
    double *constant; /* the constant function, as a unit vector */
    double *y_counts;
    double *x_values;
    double *y_values;
} Ace;

/* From sums over Y's symbols to the values of the best function of Y. */
static void expect_given_y(const Ace *ace)
{
    const NmcLookup *lookup = ace->y->lookup;
    double *values = ace->y_values;
    double coefficients[NMC_MAX_CELLS + 1] = {0};
    for (gsize c = 0; lookup && c < lookup->n_cells; c++)
        nmc_kernels()->add_scaled(coefficients, values[c], lookup->values + c * lookup->stride,
                                  lookup->dim);
    for (gsize c = 0; c < ace->y->n_symbols; c++)
        values[c] = lookup ? nmc_kernels()->dot(coefficients, lookup->values + c * lookup->stride,
                                                lookup->dim)
                           : values[c] / MAX(ace->y_counts[c], 1);
    values[ace->y->n_symbols] = 0;
}

static void centre(const Ace *ace, double *vector)
{
    const gsize dim = ace->x->n_symbols;
    nmc_kernels()->add_scaled(vector, -nmc_kernels()->dot(vector, ace->constant, dim),
                              ace->constant, dim);
}

/* One round. A vector holds φ(symbol)·√count. */
static void alternate(const Ace *ace, const double *vector, double *next)
{
    const gsize dim = ace->x->n_symbols;
    const guint32 *x = ace->x->symbols;
    const guint32 *y = ace->y->symbols;
    for (gsize c = 0; c < dim; c++)
        ace->x_values[c] = vector[c] * ace->x_scales[c];
    memset(ace->y_values, 0, (ace->y->n_symbols + 1) * sizeof(double));
    for (gsize s = 0; s < ace->n_samples; s++)
        ace->y_values[y[s]] += ace->x_values[x[s]];
    expect_given_y(ace);
    memset(next, 0, (dim + 1) * sizeof(double));
    for (gsize s = 0; s < ace->n_samples; s++)
        next[x[s]] += ace->y_values[y[s]];
    for (gsize c = 0; c < dim; c++)
        next[c] *= ace->x_scales[c];
}

static double top_eigenvalue(const double *diagonal, const double *beside, gsize size)
{
    double values[MAX_STEPS];
    double spare[MAX_STEPS];
    memcpy(values, diagonal, size * sizeof(double));
    memcpy(spare, beside, size * sizeof(double));
    return LAPACKE_dsterf((lapack_int)size, values, spare) == 0 ? values[size - 1] : NAN;
}

/* @vectors has room for three. */
static double iterate(const Ace *ace, double *vectors)
{
    const NmcKernels *kernels = nmc_kernels();
    const gsize dim = ace->x->n_symbols;
    double *previous = vectors;
    double *current = previous + dim + 1;
    double *next = current + dim + 1;
    NmcRandom random = nmc_random_stream(0, 0);
    for (gsize c = 0; c < dim; c++)
        current[c] = ace->x_scales[c] > 0 ? nmc_random_normal(&random) : 0;
    centre(ace, current);
    nmc_normalise(current, dim);

    double diagonal[MAX_STEPS];
    double beside[MAX_STEPS];
    double best = -1;
    for (gsize step = 0;; step++) {
        alternate(ace, current, next);
        kernels->add_scaled(next, step > 0 ? -beside[step - 1] : 0, previous, dim);
        diagonal[step] = kernels->dot(next, current, dim);
        kernels->add_scaled(next, -diagonal[step], current, dim);
        centre(ace, next);
        beside[step] = nmc_normalise(next, dim);
        const gboolean last = beside[step] < TOLERANCE || step + 1 == MAX_STEPS;
        if (last || (step + 1) % STEPS_PER_CHECK == 0) {
            const double found = top_eigenvalue(diagonal, beside, step + 1);
            if (last || found - best < TOLERANCE)
                return found;
            best = found;
        }
        double *spare = previous;
        previous = current;
        current = next;
        next = spare;
    }
}

/* On the rows where both are present, of which there must be some. @x has no lookup. */
double nmc_ace_correlate(const NmcAlphabet *x, const NmcAlphabet *y, gsize n_samples)
{
    const gsize x_size = x->n_symbols + 1;
    const gsize y_size = y->n_symbols + 1;
    g_autofree double *x_space = g_new0(double, 6 * x_size);
    g_autofree double *y_space = g_new0(double, 2 * y_size);
    const Ace ace = {.x = x,
                     .y = y,
                     .n_samples = n_samples,
                     .x_scales = x_space,
                     .constant = x_space + x_size,
                     .x_values = x_space + 2 * x_size,
                     .y_counts = y_space,
                     .y_values = y_space + y_size};
    for (gsize s = 0; s < n_samples; s++) {
        ace.constant[x->symbols[s]] += y->symbols[s] != y->n_symbols;
        ace.y_counts[y->symbols[s]] += x->symbols[s] != x->n_symbols;
    }
    for (gsize c = 0; c < x->n_symbols; c++) {
        ace.constant[c] = sqrt(ace.constant[c]);
        ace.x_scales[c] = ace.constant[c] > 0 ? 1 / ace.constant[c] : 0;
    }
    nmc_normalise(ace.constant, x->n_symbols);
    const double square = iterate(&ace, x_space + 3 * x_size);
    return sqrt(CLAMP(square, 0, 1));
}
