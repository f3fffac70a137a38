/* What cross-validation needs of a form of CCA. */
#pragma once

#include "cca/training.h"

#define NMC_MAX_PENALTIES 5
#define NMC_MAX_RUNGS 32

/* The values that one penalty may take. A given penalty has one rung. */
typedef struct {
    const char *name; /* NULL if the penalty has no part in this run */
    gsize n_rungs;
    gsize start; /* where it rests while the search first tries the others */
    double rungs[NMC_MAX_RUNGS];
} NmcLadder;

typedef enum {
    NMC_EFFORT_SEARCH, /* one component, roughly, to compare penalties */
    NMC_EFFORT_FOLD,   /* for held-out figures */
    NMC_EFFORT_FINAL,  /* the one fit that is reported; the method may keep details of it */
} NmcEffort;

typedef struct {
    gsize n_components; /* the caller's wish, which the method lowers if there are fewer */
    double *weights[2]; /* [component][variable], of standardised variables; they start as 0 */
    double objective;   /* of the first component, in a search */
    gboolean converged;
} NmcCcaFit;

/* The first member of a method's own structure. */
typedef struct NmcCcaMethod NmcCcaMethod;
struct NmcCcaMethod {
    const NmcViews *views;
    NmcLadder ladders[NMC_MAX_PENALTIES];
    gboolean has_own_test; /* so no test on held-out samples is needed */

    /* What all fits to one training set share. It also sets the set's centres and scales. */
    gpointer (*prepare)(NmcCcaMethod *self, NmcTraining *training, GError **error);
    /* @penalties has a value for each ladder. */
    gboolean (*fit)(NmcCcaMethod *self, gpointer prepared, const double *penalties,
                    NmcEffort effort, NmcCcaFit *fit, GError **error);
    GDestroyNotify release;
};

/* A method, ready to fit on some rows. */
typedef struct {
    NmcCcaMethod *method;
    NmcTraining *training;
    gpointer prepared;
    NmcCcaFit fit; /* the latest */
} NmcLearner;

gboolean nmc_learner_init(NmcLearner *self, NmcCcaMethod *method, NmcRows rows, GError **error);
gboolean nmc_learner_fit(NmcLearner *self, const double *penalties, NmcEffort effort,
                         gsize n_components, GError **error);
void nmc_learner_rest(NmcLearner *self);
void nmc_learner_clear(NmcLearner *self);

gboolean nmc_penalty_check(const char *option, double given, GError **error);
NmcLadder nmc_ladder_new(const char *name, double given, const double *rungs, gsize n_rungs,
                         gsize start);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcLearner, nmc_learner_clear)
