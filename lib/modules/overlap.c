/* Two searches of one network already disagree on where related modules end. So a member counts
 * as recovered by another module if it is in it, or follows its score as a member would have to. */
#include "modules/overlap.h"

#include <math.h>

#include "kernels/dispatch.h"

#define MEMBERSHIP 0.3

typedef struct {
    const NmcPartition *own;
    const NmcPartition *other;
    const NmcNetwork *network;
    double *overlaps;
} Measuring;

/* The modules of @other that share a member with @module. */
static GArray *list_sharing(const NmcModule *module, const NmcPartition *other)
{
    GArray *sharing = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree guint8 *listed = g_new0(guint8, other->modules->len + 1);
    for (guint i = 0; i < module->members->len; i++) {
        const double label = other->labels[nmc_module_get_member(module, i)];
        const guint k = isnan(label) ? other->modules->len : (guint)label;
        g_array_append_vals(sharing, &k, !isnan(label) && !listed[k]);
        listed[k] = TRUE;
    }
    return sharing;
}

static void measure_module(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Measuring *measuring = data;
    const NmcModule *module = measuring->own->modules->pdata[index];
    const gsize m = measuring->network->n_samples;
    g_autoptr(GArray) sharing = list_sharing(module, measuring->other);
    g_autofree double *scores = g_new(double, (sharing->len + 1) * m);
    g_autofree guint *counts = g_new0(guint, sharing->len + 1);
    for (guint c = 0; c < sharing->len; c++) {
        const NmcModule *rival = measuring->other->modules->pdata[g_array_index(sharing, guint, c)];
        for (gsize s = 0; s < m; s++)
            scores[c * m + s] = isnan(rival->score[s]) ? 0 : rival->score[s];
    }
    double *values = scores + sharing->len * m;
    guint most = 0;
    for (guint i = 0; i < module->members->len; i++) {
        const guint32 node = nmc_module_get_member(module, i);
        nmc_network_standardise(measuring->network, node, values);
        const double length = sqrt(nmc_kernels()->dot(values, values, m) * (double)m);
        for (guint c = 0; c < sharing->len; c++) {
            counts[c] += measuring->other->labels[node] == g_array_index(sharing, guint, c) ||
                         fabs(nmc_kernels()->dot(values, scores + c * m, m)) > MEMBERSHIP * length;
            most = MAX(most, counts[c]);
        }
    }
    measuring->overlaps[index] = (double)most / module->members->len;
}

/* For each module of @own, the largest share of its members that one module of @other recovers. */
gboolean nmc_overlap_measure(const NmcPartition *own, const NmcPartition *other,
                             const NmcNetwork *other_network, double *overlaps, NmcJob *job,
                             GError **error)
{
    Measuring measuring = {own, other, other_network, overlaps};
    return nmc_job_for_each(job, "comparing modules", own->modules->len, measure_module, &measuring,
                            error);
}
