#include "correlation/pair/spearman.h"

#include <math.h>
#include <string.h>

#include "kernels/dispatch.h"

/* Ranks @own again among the rows where @other is present too, with 0 elsewhere. The old ranks
 * already give the order, so counting replaces sorting. @slots has room for one per sample, and
 * one more for the other rows. */
static void rank_again(const NmcVariable *own, const NmcVariable *other, gsize n_samples,
                       gint32 *restrict slots, gint32 *restrict ranks)
{
    const gint32 n_slots = (gint32)own->n_present;
    const NmcCode own_gap = own->full.lookup->n_cells;
    const NmcCode other_gap = other->full.lookup->n_cells;
    const NmcCode *own_codes = own->full.codes;
    const NmcCode *other_codes = other->full.codes;
    const gint16 *narrow = own->ranks;
    if (nmc_rank_size(n_samples) == sizeof(gint32))
        memcpy(ranks, own->ranks, n_samples * sizeof *ranks);
    else
        for (gsize s = 0; s < n_samples; s++)
            ranks[s] = narrow[s];
    gint32 n = 0;
    for (gsize s = 0; s < n_samples; s++) {
        const gint32 shared = (own_codes[s] != own_gap) & (other_codes[s] != other_gap);
        const gint32 slot = (ranks[s] + n_slots - 1) >> 1;
        ranks[s] = shared ? slot : n_slots;
        n += shared;
    }
    memset(slots, 0, (own->n_present + 1) * sizeof *slots);
    for (gsize s = 0; s < n_samples; s++)
        slots[ranks[s]]++;
    for (gint32 slot = 0, before = 0; slot < n_slots; slot++) {
        const gint32 tied = slots[slot];
        slots[slot] = 2 * before + tied - n;
        before += tied;
    }
    slots[n_slots] = 0;
    for (gsize s = 0; s < n_samples; s++)
        ranks[s] = slots[ranks[s]];
}

/* Spearman's correlation on the rows where both are present, with mid-ranks for ties. It is NaN
 * for a category. *@scratch starts as NULL, and the caller frees it after the last call. */
double nmc_spearman(const NmcBasis *basis, NmcEdge ends, gint32 **scratch)
{
    const NmcVariable *a = &basis->variables[ends.source];
    const NmcVariable *b = &basis->variables[ends.target];
    const gsize m = basis->n_samples;
    const NmcKernels *kernels = nmc_kernels();
    if (!a->ranks || !b->ranks)
        return NAN;
    if (!nmc_basis_has_gaps(basis, a) && !nmc_basis_has_gaps(basis, b)) {
        const double products = nmc_rank_size(m) == sizeof(gint16)
                                    ? kernels->pairs->dot_short_ranks(a->ranks, b->ranks, m)
                                    : kernels->dot_ranks(a->ranks, b->ranks, m);
        const double correlation = products / sqrt(a->rank_squares * b->rank_squares);
        return CLAMP(correlation, -1, 1);
    }

    if (!*scratch)
        *scratch = g_new(gint32, 3 * m + 1);
    gint32 *x = *scratch;
    gint32 *y = x + m;
    rank_again(a, b, m, y + m, x);
    rank_again(b, a, m, y + m, y);
    return kernels->dot_ranks(x, y, m) /
           sqrt(kernels->dot_ranks(x, x, m) * kernels->dot_ranks(y, y, m));
}
