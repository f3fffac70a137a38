/* A module, and its score: the first principal component of its members. */
#pragma once

#include "core/job.h"
#include "modules/network.h"

typedef struct {
    GArray *members;     /* of guint32: nodes, rising */
    double *weights;     /* of the members. NULL until it is scored. */
    double *memberships; /* each member's correlation with the score */
    double *score;       /* mean 0 and mean square 1; NaN where every member is missing */
    double explained;    /* the score's share of the members' variance */
} NmcModule;

NmcModule *nmc_module_new(void);
void nmc_module_forget_score(NmcModule *module);
gboolean nmc_module_score(NmcModule *module, const NmcNetwork *network, const double *weights,
                          GError **error);
void nmc_module_free(NmcModule *module);

static inline guint32 nmc_module_get_member(const NmcModule *module, gsize index)
{
    return g_array_index(module->members, guint32, index);
}
