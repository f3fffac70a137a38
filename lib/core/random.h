/* Seeded random streams. GRand is not used: it takes microseconds to seed, which rules out one
 * stream per variable and start, and the environment can change its sequence. */
#pragma once

#include <glib.h>

#include "api.h"

typedef struct {
    guint64 state;
} NmcRandom;

NMC_API NmcRandom nmc_random_stream(guint64 seed, guint64 task);
NMC_API double nmc_random_uniform(NmcRandom *random);
NMC_API double nmc_random_normal(NmcRandom *random);
NMC_API double nmc_random_chi_square(NmcRandom *random, double degrees);
