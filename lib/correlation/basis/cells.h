/* Divides one column's samples into cells. */
#pragma once

#include "data/basis.h"

/* A numeric column's present values, in order. The buffers serve one column after another. */
typedef struct {
    const double *values;
    gsize n_samples;
    gsize n_present;
    gsize n_distinct;
    guint32 *order;     /* the samples, by rising value */
    guint32 *mid_ranks; /* for each place in that order, twice its mid-rank counted from 0 */
    guint64 *keys;
} NmcRanking;

/* For numbers, consecutive runs of a ranking. Ties are never split. */
typedef struct {
    gsize n_cells;
    guint32 counts[NMC_MAX_CELLS];
} NmcCells;

void nmc_ranking_sort(NmcRanking *ranking, const double *values, gsize n_samples);
double nmc_ranking_write_ranks(const NmcRanking *ranking, gint32 *ranks);
void nmc_ranking_clear(NmcRanking *ranking);

void nmc_cells_by_value(NmcCells *cells, const NmcRanking *ranking);
void nmc_cells_by_rank(NmcCells *cells, const NmcRanking *ranking, gsize n_cells,
                       gboolean symmetric);
void nmc_cells_by_width(NmcCells *cells, const NmcRanking *ranking, gsize n_cells);
void nmc_cells_pool(NmcCells *cells, gsize min_count);
void nmc_cells_write_codes(const NmcCells *cells, const NmcRanking *ranking, NmcCode *codes);
void nmc_cells_write_cuts(const NmcCells *cells, const NmcRanking *ranking, double *cuts);

gsize nmc_cells_by_level(NmcCells *cells, const char *const *levels, const guint32 *level_counts,
                         gsize min_count, NmcCode *level_codes);
