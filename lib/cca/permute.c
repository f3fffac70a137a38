/* The statistic is the objective of a rough fit. Its penalties are those given, or those that the
 * search starts from, and a transform is the rank: nothing is chosen by the true pairing. */
#include "cca/permute.h"

#include "core/sort.h"
#include "prepare/row-order.h"

#define MAX_SAMPLES 200
#define PERMUTATIONS 999
#define FEWER_PERMUTATIONS 199
#define MANY_CELLS 500000
/* The test stops when this many permutations have done as well (Besag and Clifford 1991). */
#define ENOUGH 10
#define BATCH 20

/* Adjusted samples cannot be exchanged, and gaps that the views share would count as a link. */
gboolean nmc_permute_applies(const NmcViews *views)
{
    return views->n_samples <= MAX_SAMPLES && views->spent == 0 && !views->share_gaps;
}

typedef struct {
    NmcCcaMethod *method;
    double penalties[NMC_MAX_PENALTIES];
    const guint32 *order; /* the samples, by their keys */
    gsize first;          /* the batch's first permutation; 0 is the true pairing */
    double objectives[BATCH];
} Permuting;

static void fit_permuted(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    Permuting *permuting = data;
    NmcCcaMethod *method = permuting->method;
    const NmcViews *views = method->views;
    g_autofree guint32 *shuffled = g_memdup2(permuting->order, views->n_samples * sizeof(guint32));
    g_autofree guint32 *partners = g_new(guint32, views->n_samples);
    NmcRandom random = nmc_random_stream(views->settings->seed, permuting->first + task);
    if (permuting->first + task > 0)
        nmc_shuffle(shuffled, views->n_samples, &random);
    for (gsize i = 0; i < views->n_samples; i++)
        partners[permuting->order[i]] = shuffled[i];

    g_auto(NmcLearner) learner = {.method = method,
                                  .training = nmc_training_new(views, nmc_rows_all(views))};
    learner.training->partners = partners;
    GError *error = NULL;
    learner.prepared = method->prepare(method, learner.training, &error);
    if (!learner.prepared ||
        !nmc_learner_fit(&learner, permuting->penalties, NMC_EFFORT_SEARCH, 1, &error))
        nmc_job_fail(views->job, error);
    permuting->objectives[task] = learner.fit.objective;
}

/* Lowers @p to this test's, if that is smaller. The test is not run where it could not be. */
gboolean nmc_permute_test(NmcCcaMethod *method, double *p, GError **error)
{
    const NmcViews *views = method->views;
    const gsize n = views->n_samples;
    const gsize cells = n * (views->sides[0].n_variables + views->sides[1].n_variables);
    const gsize total = 1 + (cells > MANY_CELLS ? FEWER_PERMUTATIONS : PERMUTATIONS);
    g_autofree guint32 *order = g_memdup2(views->all, n * sizeof(guint32));
    g_autofree guint64 *scratch = g_new(guint64, 2 * n);
    nmc_sort_indices(order, n, views->keys, scratch);
    Permuting permuting = {.method = method, .order = order};
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++)
        permuting.penalties[i] = method->ladders[i].rungs[method->ladders[i].start];

    double observed = 0;
    gsize as_good = 0;
    for (; permuting.first < total; permuting.first += BATCH) {
        if ((double)(as_good + 1) / total >= *p)
            return TRUE;
        nmc_job_progress(views->job, "permuting", (double)permuting.first / total);
        if (!nmc_job_for_each(views->job, NULL, BATCH, fit_permuted, &permuting, error))
            return FALSE;
        observed = permuting.first == 0 ? permuting.objectives[0] : observed;
        for (gsize task = permuting.first == 0; task < BATCH; task++) {
            as_good += permuting.objectives[task] >= observed * (1 - 1e-5);
            if (as_good == ENOUGH) {
                *p = MIN(*p, (double)ENOUGH / (permuting.first + task));
                return TRUE;
            }
        }
    }
    *p = MIN(*p, (double)(as_good + 1) / total);
    return TRUE;
}
