/* Seeded random streams. GRand is not used: it takes microseconds to seed, which rules out one
 * stream per variable and start, and the environment can change its sequence. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 state;
} NmcRandom;

NmcRandom nmc_random_stream(guint64 seed, guint64 task);
double nmc_random_uniform(NmcRandom *random);
double nmc_random_normal(NmcRandom *random);
double nmc_random_chi_square(NmcRandom *random, double degrees);
