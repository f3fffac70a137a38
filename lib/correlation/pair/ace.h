/* Maximal correlation of two variables without their block of the Q-matrix, for alphabets that are
 * too large for one. */
#pragma once

#include "data/basis.h"

/* One variable: every function of its symbols, or else those of a lookup. */
typedef struct {
    gsize n_symbols;
    const guint32 *symbols;  /* for each sample; n_symbols means "missing" */
    const NmcLookup *lookup; /* orthonormal on the rows that the pair shares, or NULL */
} NmcAlphabet;

double nmc_ace_correlate(const NmcAlphabet *x, const NmcAlphabet *y, gsize n_samples);
