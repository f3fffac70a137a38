/* The steps of a shipped pipeline as operations, to run on one thread without GStreamer. */
#pragma once

#include "core/operation.h"

typedef struct NmcStep NmcStep;

struct NmcStep {
    char *name;
    NmcOperation *operation; /* NULL for a tee or a queue */
    const NmcOperationInfo *info;
    NmcStep *sources[NMC_MAX_INPUTS];
    NmcValue *given; /* what a reader gives in place of a file's contents */
    /* While it runs: */
    gboolean needed;
    gboolean done;
    NmcValue *value;
};

typedef struct {
    GPtrArray *steps;
    NmcStep *writer;
} NmcPlan;

NmcPlan *nmc_plan_new(const char *description, GError **error);
NmcStep *nmc_plan_find(const NmcPlan *self, gconstpointer operation);
GType nmc_plan_get_wanted_type(const NmcPlan *self, const NmcStep *step);
void nmc_plan_choose(NmcPlan *self, gboolean writes);
NmcValue *nmc_plan_run(NmcPlan *self, GCancellable *cancellable, GError **error);
void nmc_plan_free(NmcPlan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcPlan, nmc_plan_free)
