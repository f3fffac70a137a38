#include "core/random.h"

#include <math.h>

/* SplitMix64 (Steele, Lea and Flood 2014). */
static guint64 next(NmcRandom *random)
{
    guint64 z = random->state += G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * G_GUINT64_CONSTANT(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

/* A stream that depends on the seed and the task alone, never on the thread that runs it. */
NmcRandom nmc_random_stream(guint64 seed, guint64 task)
{
    NmcRandom random = {seed};
    random.state = next(&random) ^ task;
    random.state = next(&random);
    return random;
}

/* Uniform on the open interval (0, 1). */
double nmc_random_uniform(NmcRandom *random)
{
    return ((double)(next(random) >> 12) + 0.5) * 0x1p-52;
}

/* Standard normal, by Leva's (1992) ratio of uniforms, which rarely needs its logarithm. */
double nmc_random_normal(NmcRandom *random)
{
    for (;;) {
        const double u = nmc_random_uniform(random);
        const double v = 1.7156 * (nmc_random_uniform(random) - 0.5);
        const double x = u - 0.449871;
        const double y = fabs(v) + 0.386595;
        const double q = x * x + y * (0.196 * y - 0.25472 * x);
        if (q < 0.27597 || (q <= 0.27846 && v * v <= -4 * u * u * log(u)))
            return v / u;
    }
}

/* For @degrees of 1, or at least 2: the gamma method of Marsaglia and Tsang (2000). */
double nmc_random_chi_square(NmcRandom *random, double degrees)
{
    const double d = degrees / 2 - 1.0 / 3;
    for (;;) {
        const double x = nmc_random_normal(random);
        if (degrees < 2)
            return x * x;
        const double root = 1 + x / sqrt(9 * d);
        const double v = root * root * root;
        if (v > 0 && log(nmc_random_uniform(random)) < x * x / 2 + d * (1 - v + log(v)))
            return 2 * d * v;
    }
}
