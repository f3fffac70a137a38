/* Divides one column's samples into cells. */
#pragma once

#include "correlation/basis/ranking.h"

/* For numbers, consecutive runs of a ranking. Ties are never split. */
typedef struct {
    gsize n_cells;
    guint32 counts[NMC_MAX_CELLS];
} NmcCells;

void nmc_cells_by_value(NmcCells *cells, const NmcRanking *ranking);
void nmc_cells_by_rank(NmcCells *cells, const NmcRanking *ranking, gsize n_cells,
                       gboolean symmetric);
void nmc_cells_by_width(NmcCells *cells, const NmcRanking *ranking, gsize n_cells);
void nmc_cells_pool(NmcCells *cells, gsize min_count);
void nmc_cells_write_codes(const NmcCells *cells, const NmcRanking *ranking, NmcCode *codes);
void nmc_cells_coarsen_codes(const NmcCells *cells, const NmcCoding *fine, gsize n_samples,
                             NmcCode *codes);
void nmc_cells_write_cuts(const NmcCells *cells, const NmcRanking *ranking, double *cuts);

gsize nmc_cells_by_level(NmcCells *cells, const char *const *levels, const guint32 *level_counts,
                         gsize min_count, NmcCode *level_codes);
