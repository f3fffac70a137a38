#include "correlation/pair/spearman.h"

#include <math.h>
#include <string.h>

#include "kernels/dispatch.h"

/* Ranks @own again among the rows where @other is present too, with 0 elsewhere. The old ranks
 * already give the order, so counting replaces sorting. @slots has room for one per sample. */
static void rank_again(const NmcVariable *own, const NmcVariable *other, gsize n_samples,
                       gint32 *slots, gint32 *ranks)
{
    const gint32 shift = (gint32)own->n_present - 1;
    const gsize own_gap = own->full.lookup->n_cells;
    const gsize other_gap = other->full.lookup->n_cells;
    gint32 n = 0;
    memset(slots, 0, own->n_present * sizeof *slots);
    for (gsize s = 0; s < n_samples; s++) {
        ranks[s] = (own->full.codes[s] != own_gap) & (other->full.codes[s] != other_gap);
        n += ranks[s];
    }
    for (gsize s = 0; s < n_samples; s++)
        slots[(own->ranks[s] + shift) >> 1] += ranks[s];
    for (gint32 slot = 0, before = 0; slot <= shift; slot++) {
        const gint32 tied = slots[slot];
        slots[slot] = 2 * before + tied - n;
        before += tied;
    }
    for (gsize s = 0; s < n_samples; s++)
        ranks[s] *= slots[(own->ranks[s] + shift) >> 1];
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
    if (!nmc_basis_has_gaps(basis, a) && !nmc_basis_has_gaps(basis, b))
        return kernels->dot_ranks(a->ranks, b->ranks, m) / sqrt(a->rank_squares * b->rank_squares);

    if (!*scratch)
        *scratch = g_new(gint32, 3 * m);
    gint32 *x = *scratch;
    gint32 *y = x + m;
    rank_again(a, b, m, y + m, x);
    rank_again(b, a, m, y + m, y);
    return kernels->dot_ranks(x, y, m) /
           sqrt(kernels->dot_ranks(x, x, m) * kernels->dot_ranks(y, y, m));
}
