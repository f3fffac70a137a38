#include "correlation/basis/cells.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double value_at(const NmcRanking *ranking, gsize place)
{
    return ranking->values[ranking->order[place]];
}

/* A cell for each distinct value, of which there are at most NMC_MAX_CELLS. */
void nmc_cells_by_value(NmcCells *cells, const NmcRanking *ranking)
{
    cells->n_cells = 0;
    for (gsize first = 0, end; first < ranking->n_present; first = end) {
        end = ranking->mid_ranks[first] + 1 - first;
        cells->counts[cells->n_cells++] = end - first;
    }
}

/* The place after the tie that holds @place. */
static gsize find_tie_end(const NmcRanking *ranking, gsize place)
{
    gsize end = ranking->n_present;
    for (gsize inside = place; end - inside > 1;) {
        const gsize middle = (inside + end) / 2;
        *(ranking->mid_ranks[middle] == ranking->mid_ranks[place] ? &inside : &end) = middle;
    }
    return end;
}

/* Cells of equal count, some of which ties may leave empty. A sample with mid-rank r, from 0, is
 * in cell ⌊r·cells/n⌋. @symmetric takes r + ½ and rounds towards the middle, so that negating a
 * variable mirrors its cells. */
void nmc_cells_by_rank(NmcCells *cells, const NmcRanking *ranking, gsize n_cells,
                       gboolean symmetric)
{
    const guint64 n = ranking->n_present;
    cells->n_cells = n_cells;
    for (gsize c = 1, first = 0, end = 0; c <= n_cells; c++, first = end) {
        const guint64 border = 2 * c * n + (symmetric && 2 * c > n_cells);
        const guint64 limit = (border + n_cells - 1) / n_cells - (symmetric ? 1 : 0);
        /* Half the limit is the place, unless a tie lies across it. */
        end = CLAMP((limit + 1) / 2, first, n);
        if (end < n && ranking->mid_ranks[end] < limit)
            end = find_tie_end(ranking, end);
        else if (end > first && ranking->mid_ranks[end - 1] >= limit)
            end = ranking->mid_ranks[end - 1] + 1 - find_tie_end(ranking, end - 1);
        cells->counts[c - 1] = end - first;
    }
}

/* Cells of equal width, some of which may be empty. Infinities join the outer ones. */
void nmc_cells_by_width(NmcCells *cells, const NmcRanking *ranking, gsize n_cells)
{
    const gsize n = ranking->n_present;
    gsize lowest = 0;
    gsize highest = n - 1;
    while (lowest < highest && isinf(value_at(ranking, lowest)))
        lowest++;
    while (highest > lowest && isinf(value_at(ranking, highest)))
        highest--;
    const double low = value_at(ranking, lowest);
    const double width = value_at(ranking, highest) / (double)n_cells - low / (double)n_cells;
    cells->n_cells = n_cells;
    for (gsize c = 1, first = 0, end = 0; c <= n_cells; c++, first = end) {
        /* A value on a border goes up, whatever rounding its units have brought. */
        const double border = low + ((double)c - 1e-9) * width;
        while (end < n && (c == n_cells || value_at(ranking, end) < border))
            end++;
        cells->counts[c - 1] = end - first;
    }
}

static void remove_cell(NmcCells *cells, gsize cell)
{
    cells->n_cells--;
    memmove(cells->counts + cell, cells->counts + cell + 1,
            (cells->n_cells - cell) * sizeof *cells->counts);
}

/* Removes empty cells, then joins each cell of fewer than @min_count samples to its smaller
 * neighbour. Two cells always remain, so that no variable is made constant. */
void nmc_cells_pool(NmcCells *cells, gsize min_count)
{
    guint32 *counts = cells->counts;
    gsize kept = 0;
    for (gsize c = 0; c < cells->n_cells; c++)
        if (counts[c] > 0)
            counts[kept++] = counts[c];
    cells->n_cells = kept;
    while (min_count > 1 && cells->n_cells > 2) {
        gsize rare = 0;
        for (gsize c = 1; c < cells->n_cells; c++)
            rare = counts[c] < counts[rare] ? c : rare;
        if (counts[rare] >= min_count)
            break;
        const gboolean down =
            rare + 1 == cells->n_cells || (rare > 0 && counts[rare - 1] <= counts[rare + 1]);
        counts[down ? rare - 1 : rare + 1] += counts[rare];
        remove_cell(cells, rare);
    }
}

void nmc_cells_write_codes(const NmcCells *cells, const NmcRanking *ranking, NmcCode *codes)
{
    const guint32 *sample = ranking->order;
    if (ranking->n_present < ranking->n_samples)
        memset(codes, (int)cells->n_cells, ranking->n_samples);
    for (gsize c = 0; c < cells->n_cells; c++)
        for (const guint32 *end = sample + cells->counts[c]; sample < end; sample++)
            codes[*sample] = c;
}

/* The same codes, without the order, for cells that each join some of the cells of @fine. */
void nmc_cells_coarsen_codes(const NmcCells *cells, const NmcCoding *fine, gsize n_samples,
                             NmcCode *codes)
{
    NmcCode coarse[NMC_MAX_CELLS + 1];
    gsize next = 0;
    for (gsize c = 0; c < cells->n_cells; c++)
        for (gsize left = cells->counts[c]; left > 0; left -= fine->lookup->counts[next++])
            coarse[next] = c;
    coarse[next] = cells->n_cells;
    const NmcCode *from = fine->codes;
#pragma GCC unroll 8
    for (gsize s = 0; s < n_samples; s++)
        codes[s] = coarse[from[s]];
}

/* Writes NmcVariable's `cuts`, for cells that are not empty. All of them are finite. */
void nmc_cells_write_cuts(const NmcCells *cells, const NmcRanking *ranking, double *cuts)
{
    cuts[0] = MAX(value_at(ranking, 0), -DBL_MAX);
    cuts[cells->n_cells] = MIN(value_at(ranking, ranking->n_present - 1), DBL_MAX);
    for (gsize c = 1, first = 0; c < cells->n_cells; c++) {
        first += cells->counts[c - 1];
        const double below = MAX(value_at(ranking, first - 1), -DBL_MAX);
        const double above = value_at(ranking, first);
        const double middle = below / 2 + above / 2;
        cuts[c] = middle < above ? middle : below;
    }
}

typedef struct {
    const char *label;
    guint32 count;
    guint32 index;
} Level;

static int compare_levels(const void *a, const void *b)
{
    const Level *x = a;
    const Level *y = b;
    return x->count != y->count ? (x->count < y->count ? 1 : -1) : strcmp(x->label, y->label);
}

/* A cell for each level, commonest first. Levels with fewer than @min_count samples, and those for
 * which there is no room, share the last cell; if they are still too few, the next level up joins
 * them. At least two levels have samples. Returns the number of levels that were pooled. */
gsize nmc_cells_by_level(NmcCells *cells, const char *const *levels, const guint32 *level_counts,
                         gsize min_count, NmcCode *level_codes)
{
    const gsize n_levels = g_strv_length((GStrv)levels);
    g_autofree Level *sorted = g_new(Level, n_levels);
    gsize n_seen = 0;
    for (gsize l = 0; l < n_levels; l++) {
        sorted[l] = (Level){levels[l], level_counts[l], l};
        n_seen += level_counts[l] > 0;
    }
    qsort(sorted, n_levels, sizeof *sorted, compare_levels);

    gsize last = n_seen - 1;
    gsize pooled = sorted[last].count;
    while (last > 1 &&
           (last >= NMC_MAX_CELLS || pooled < min_count || sorted[last - 1].count < min_count))
        pooled += sorted[--last].count;

    *cells = (NmcCells){.n_cells = last + 1};
    for (gsize l = 0; l < n_levels; l++) {
        level_codes[sorted[l].index] = l < n_seen ? MIN(l, last) : cells->n_cells;
        cells->counts[MIN(l, last)] += sorted[l].count;
    }
    return n_seen > cells->n_cells ? n_seen - last : 0;
}
