/* Sorts one numeric column. */
#pragma once

#include "data/basis.h"

/* A column's present values, in order. The buffer serves one column after another. */
typedef struct {
    const double *values;
    gsize n_samples;
    gsize n_present;
    gsize n_distinct;
    guint32 *order;     /* the samples, by rising value */
    guint32 *mid_ranks; /* for each place in that order, twice its mid-rank counted from 0 */
    guint64 *buffer;
} NmcRanking;

gboolean nmc_ranking_init(NmcRanking *ranking, gsize n_samples, GError **error);
void nmc_ranking_sort(NmcRanking *ranking, const double *values);
double nmc_ranking_write_ranks(const NmcRanking *ranking, gpointer ranks);
void nmc_ranking_clear(NmcRanking *ranking);
