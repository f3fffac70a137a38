/* Passes over every pair with the SIMD kernels, and finds how significant each could be at best.
 * Nothing that it holds grows with the number of pairs. */
#pragma once

#include "core/job.h"
#include "data/basis.h"
#include "data/graph.h"
#include "kernels/kernels.h"

/* A grade is a step on a logarithmic scale of −log p. Smaller p never has a lower grade. */
#define NMC_N_GRADES 4864

guint nmc_grade_of(double log_p);
double nmc_grade_log_p(guint grade);

typedef struct {
    NmcEdge ends;
    guint32 grade; /* the pair's true grade is no higher */
} NmcCandidate;

/* What one thread has found. */
typedef struct {
    guint floor;                     /* pairs of this grade or higher become candidates */
    GArray *candidates;              /* of NmcCandidate */
    guint64 histogram[NMC_N_GRADES]; /* of all its pairs */
} NmcSieve;

/* Called between tasks. It may take candidates away, and raise the floor. */
typedef void (*NmcDrainFunc)(NmcSieve *sieve, guint thread, gpointer data);

/* One of @count shares of the pairs. They are the same on every instruction set. */
typedef struct {
    guint index;
    guint count;
} NmcPortion;

#define NMC_ALL_PAIRS ((NmcPortion){0, 1})

typedef struct NmcScreen NmcScreen;

NmcScreen *nmc_screen_new(const NmcBasis *basis, const NmcKernels *kernels, NmcJob *job,
                          GError **error);
gboolean nmc_screen_run(NmcScreen *screen, NmcPortion portion, NmcSieve *sieves, NmcDrainFunc drain,
                        gpointer data, NmcJob *job, GError **error);
void nmc_screen_free(NmcScreen *screen);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcScreen, nmc_screen_free)
