#include "core/distribution.h"

#include <float.h>
#include <math.h>

#include "core/sort.h"

#define MAX_TERMS 100000
#define TINY 1e-300

/* lgamma() writes a global. */
double nmc_log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* P(Z > @z). */
double nmc_normal_tail(double z)
{
    return erfc(z / G_SQRT2) / 2;
}

/* The z with P(Z ≤ z) = @p, for 0 < @p < 1: Newton's method on the tail's concave logarithm. */
double nmc_normal_quantile(double p)
{
    const double tail = MIN(p, 1 - p);
    double z = sqrt(-2 * log(2 * tail));
    for (double step = 1; fabs(step) > 1e-8; z += step) {
        const double here = nmc_normal_tail(z);
        step = log(here / tail) * here * sqrt(2 * G_PI) * exp(z * z / 2);
    }
    return p < 0.5 ? -z : z;
}

/* The continued fraction b₀ + a₁/(b₁ + a₂/(b₂ + …)), by Lentz's method. */
typedef struct {
    double value;
    double c;
    double d;
} Fraction;

/* Returns whether the term still changed it. */
static gboolean extend(Fraction *f, double a, double b)
{
    const double d = b + a * f->d;
    const double c = b + a / f->c;
    f->d = 1 / (fabs(d) < TINY ? TINY : d);
    f->c = fabs(c) < TINY ? TINY : c;
    f->value *= f->c * f->d;
    return fabs(f->c * f->d - 1) > DBL_EPSILON;
}

/* P(χ² > @x). */
double nmc_chi_square_tail(double x, double degrees)
{
    if (x <= 0 || isinf(x))
        return x <= 0;
    const double a = degrees / 2;
    const double y = x / 2;
    const double front = exp(a * log(y) - y - nmc_log_gamma(a));
    if (y < a + 1) {
        double term = 1 / a;
        double sum = term;
        for (int k = 1; term > sum * DBL_EPSILON; k++)
            sum += term *= y / (a + k);
        return 1 - front * sum;
    }
    Fraction f = {y + 1 - a, y + 1 - a, 0};
    for (int k = 1; k < MAX_TERMS && extend(&f, k * (a - k), y + 1 - a + 2 * k); k++)
        continue;
    return front / f.value;
}

static double beta_below_mean(double x, double a, double b)
{
    Fraction f = {1, 1, 0};
    for (int k = 0; k < MAX_TERMS; k++) {
        const double s = a + 2 * k;
        if (!extend(&f, -(a + k) * (a + b + k) * x / (s * (s + 1)), 1))
            break;
        extend(&f, (k + 1) * (b - k - 1) * x / ((s + 1) * (s + 2)), 1);
    }
    const double log_beta = nmc_log_gamma(a) + nmc_log_gamma(b) - nmc_log_gamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * f.value);
}

/* P(X ≤ @x) for X ~ Beta(@a, @b). */
double nmc_beta_cdf(double x, double a, double b)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    return x < (a + 1) / (a + b + 2) ? beta_below_mean(x, a, b) : 1 - beta_below_mean(1 - x, b, a);
}

/* The two-sided p of a correlation of normal variables; @degrees is n − 2 less any partialled. */
double nmc_correlation_p(double r, double degrees)
{
    return degrees > 0 ? nmc_beta_cdf((1 - r) * (1 + r), degrees / 2, 0.5) : 1;
}

/* The q of each of the @count smallest p of @n_tests. A NaN stays NaN, and is left out of the
 * ranks; @n_tests should not count it. */
void nmc_benjamini_hochberg(const double *p, gsize count, double n_tests, double *q)
{
    typedef struct {
        double p;
        gsize index;
    } Test;
    g_autofree Test *tests = g_new(Test, count);
    gsize n = 0;
    for (gsize i = 0; i < count; i++) {
        if (isnan(q[i] = p[i]))
            continue;
        tests[n++] = (Test){p[i], i};
    }
    nmc_sort_records(tests, n, sizeof(Test), nmc_sort_leading_double);
    double least = 1;
    for (; n > 0; n--)
        q[tests[n - 1].index] = least = MIN(least, tests[n - 1].p * n_tests / (double)n);
}
