/* Two tables on the samples that they share, and the variables of each that can be used. */
#pragma once

#include "core/operation.h"
#include "data/basis.h"
#include "prepare/covariates.h"

#define NMC_CCA_MAX_COMPONENTS 1000

/* What every form of CCA is told. */
typedef struct {
    int components;
    int folds;
    enum {
        NMC_CCA_TRANSFORM_NONE,
        NMC_CCA_TRANSFORM_NMC,
        NMC_CCA_TRANSFORM_RANK,
    } transform;
    int basis;
    int bins;
    const char *adjust;
    int seed;
} NmcCcaSettings;

/* Their rows in a parameter table, for `Settings` whose member `common` they are. */
// clang-format off
#define NMC_CCA_PARAMS \
    NMC_PARAM_INT("components", common.components, 1, NMC_CCA_MAX_COMPONENTS, 3, \
                  "Pairs of scores to find, if there are that many"), \
    NMC_PARAM_INT("folds", common.folds, 0, 100, 5, \
                  "Folds of cross-validation; 0 leaves out the held-out figures"), \
    NMC_PARAM_CHOICE("transform", common.transform, "none|nmc|rank", \
                     "Use the variables as they are, on fitted transforms, or as ranks"), \
    NMC_PARAM_CHOICE("basis", common.basis, "smooth|bins", \
                     "What a transform is: a smooth curve of the rank, or steps on bins"), \
    NMC_PARAM_INT("bins", common.bins, 2, NMC_MAX_CELLS, 10, \
                  "Bins for each number, if the basis is bins"), \
    NMC_PARAM_STRING("adjust", common.adjust, \
                     "Batches and covariates in either table to take out of both, with commas " \
                     "between"), \
    NMC_PARAM_INT("seed", common.seed, 0, G_MAXINT, 1, "Seed for the folds")
// clang-format on

typedef struct {
    const char *name; /* "x" or "y" */
    NmcTable *table;  /* with a row for each shared sample */
    gsize n_variables;
    guint32 *columns;          /* each variable's, in the table */
    const char **names;        /* likewise, and then NULL */
    const NmcVariable **bases; /* likewise, or NULL without transforms */
} NmcView;

typedef struct {
    const NmcCcaSettings *settings;
    NmcJob *job;
    gsize n_samples;
    guint32 *all;  /* 0, 1, 2, …: as many as there are samples, or variables in a view */
    guint64 *keys; /* a random one for each sample, which follows from the seed and its id */
    GStrv ids;
    NmcView sides[2];
    NmcBasis *basis;           /* of both views, or NULL */
    NmcCovariates *covariates; /* or NULL */
    guint32 *places;           /* of each sample, among the covariates' rows */
    gboolean share_gaps;       /* see doubts.h */
    gsize spent;               /* degrees of freedom that adjusting took */
} NmcViews;

NmcViews *nmc_views_new(NmcTable *x, NmcTable *y, const NmcCcaSettings *settings, NmcJob *job,
                        GError **error);
void nmc_views_free(NmcViews *self);

/* The multiplications in XᵀY. */
static inline double nmc_views_count_products(const NmcViews *self)
{
    return (double)self->n_samples * self->sides[0].n_variables * self->sides[1].n_variables;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcViews, nmc_views_free)
