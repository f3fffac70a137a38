#include "correlation/pair/grouping.h"

#include <string.h>

#include "kernels/dispatch.h"

#define N_SLOTS 32

typedef struct {
    const NmcVariable *variable;
    gsize skipped;    /* its largest cell */
    gsize n_listed;   /* the samples of the other cells, and then the missing ones */
    guint16 *samples; /* those */
    NmcCode *codes;   /* and their cells */
} Grouping;

struct NmcGroupings {
    const NmcBasis *basis;
    Grouping slots[N_SLOTS];
};

NmcGroupings *nmc_groupings_new(const NmcBasis *basis)
{
    NmcGroupings *self = g_new0(NmcGroupings, 1);
    self->basis = basis;
    return self;
}

void nmc_groupings_free(NmcGroupings *self)
{
    for (gsize slot = 0; slot < N_SLOTS; slot++) {
        g_free(self->slots[slot].samples);
        g_free(self->slots[slot].codes);
    }
    g_free(self);
}

static void list_samples(Grouping *grouping, const NmcVariable *variable, gsize n_samples)
{
    const NmcLookup *lookup = variable->full.lookup;
    if (!grouping->variable) {
        grouping->samples = g_new(guint16, n_samples);
        grouping->codes = g_new(NmcCode, n_samples);
    }
    gsize skipped = 0;
    for (gsize c = 1; c < lookup->n_cells; c++)
        skipped = lookup->counts[c] > lookup->counts[skipped] ? c : skipped;
    guint32 next[NMC_MAX_CELLS + 1];
    for (gsize c = 0, listed = 0; c <= lookup->n_cells; c++) {
        next[c] = listed;
        listed += c == skipped || c == lookup->n_cells ? 0 : lookup->counts[c];
    }
    grouping->variable = variable;
    grouping->skipped = skipped;
    grouping->n_listed = next[skipped] = n_samples - lookup->counts[skipped];
    guint16 *samples = grouping->samples;
    NmcCode *sorted = grouping->codes;
    const NmcCode *codes = variable->full.codes;
    for (gsize s = 0; s < n_samples; s++) {
        const NmcCode code = codes[s];
        const guint32 place = next[code]++;
        samples[place] = (guint16)s;
        sorted[place] = code;
    }
}

/* Sets sums[c][…], for each cell of @variable's full basis and one row more, to the sum of
 * @other's functions over that cell. Those sum to 0 over all samples, or else over the ones where
 * @variable is present. */
void nmc_groupings_sum(NmcGroupings *self, gsize variable, const NmcCoding *other,
                       gboolean centred_on_present, double *sums)
{
    const NmcVariable *own = &self->basis->variables[variable];
    const gsize n_samples = self->basis->n_samples;
    Grouping *grouping = &self->slots[variable % N_SLOTS];
    if (grouping->variable != own)
        list_samples(grouping, own, n_samples);
    const gsize n_missing = n_samples - own->n_present;
    const gboolean with_missing = n_missing > 0 && !centred_on_present;
    const NmcGroupedSamples grouped = {
        .samples = grouping->samples,
        .groups = grouping->codes,
        .count = grouping->n_listed - (with_missing ? 0 : n_missing),
        .n_groups = own->full.lookup->n_cells + with_missing,
        .skipped = grouping->skipped,
    };
    nmc_kernels()->pairs->sum_groups(sums, &grouped, other->lookup->values, other->codes,
                                     other->lookup->stride);
}
