/* Each fold is judged by a model whose transforms, penalties and weights were all learnt without
 * it.
 *
 * The folds' correlations are not independent, as each fold trains the others' models, so their
 * mean has no simple null law. The test instead judges each of the later folds by a model of the
 * folds before it. Given those, its statistic is standard normal, and so is any fixed weighted sum
 * of such statistics. */
#include "cca/analysis.h"

#include <math.h>

#include "cca/folds.h"
#include "cca/permute.h"
#include "cca/search.h"
#include "core/distribution.h"
#include "kernels/dispatch.h"

typedef struct {
    NmcCcaMethod *method;
    gsize n_components;
    gsize n_folds;
    /* [trial][component]. Trial f judges fold f by all others. Further trials judge folds
     * n_folds − 2, n_folds − 3 and so on, each by those before it. */
    NmcHeldOut *figures;
} Trials;

static gsize judged_fold(const Trials *trials, gsize trial)
{
    return trial < trials->n_folds ? trial : 2 * trials->n_folds - 2 - trial;
}

static void run_trial(gsize trial, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Trials *trials = data;
    const NmcViews *views = trials->method->views;
    g_auto(NmcSplit) split = nmc_split_new(views, nmc_rows_all(views), trials->n_folds,
                                           judged_fold(trials, trial), trial >= trials->n_folds);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(NmcPathPoint));
    g_auto(NmcLearner) learner = {0};
    double penalties[NMC_MAX_PENALTIES];
    GError *error = NULL;
    if (nmc_search_run(trials->method, split.training, penalties, path, &error) &&
        nmc_learner_init(&learner, trials->method, split.training, &error) &&
        nmc_learner_fit(&learner, penalties, NMC_EFFORT_FOLD, trials->n_components, &error))
        nmc_folds_judge(&learner, split.test, trials->figures + trial * trials->n_components);
    else
        nmc_job_fail(views->job, error);
}

/* A fold weighs as much as the number of folds that its model has seen. */
static double test_component(const Trials *trials, gsize n_trials, gsize component)
{
    double sum = 0;
    double squares = 0;
    for (gsize trial = trials->n_folds - 1; trial < n_trials; trial++) {
        const double weight = judged_fold(trials, trial);
        sum += weight * trials->figures[trial * trials->n_components + component].z;
        squares += weight * weight;
    }
    return nmc_normal_tail(sum / sqrt(squares));
}

/* Where there are two tests, the smaller p is doubled. No component is more significant than the
 * one before it, so testing them in turn holds the level over all. */
static gboolean test(NmcAnalysis *self, const Trials *trials, gsize n_trials, GError **error)
{
    self->p = g_new(double, trials->n_components);
    self->p[0] = test_component(trials, n_trials, 0);
    if (nmc_permute_applies(trials->method->views)) {
        if (!nmc_permute_test(trials->method, self->p, error))
            return FALSE;
        self->p[0] = fmin(2 * self->p[0], 1);
    }
    for (gsize k = 1; k < trials->n_components; k++)
        self->p[k] = fmax(test_component(trials, n_trials, k), self->p[k - 1]);
    return TRUE;
}

static gboolean validate(NmcAnalysis *self, NmcCcaMethod *method, gsize n_folds, GError **error)
{
    const gsize count = self->learner.fit.n_components;
    /* Models of less than 40% of the samples would add little to the test. */
    const gsize first_tested = (2 * n_folds + 4) / 5;
    const gsize n_trials = n_folds + (method->has_own_test ? 0 : n_folds - 1 - first_tested);
    g_autofree NmcHeldOut *figures = g_new0(NmcHeldOut, n_trials * count);
    Trials trials = {method, count, n_folds, figures};
    if (!nmc_job_for_each(method->views->job, "cross-validating", n_trials, run_trial, &trials,
                          error))
        return FALSE;
    self->held_out = g_new0(double, count);
    for (gsize k = 0; k < count; k++)
        for (gsize fold = 0; fold < n_folds; fold++)
            self->held_out[k] += figures[fold * count + k].correlation / n_folds;
    nmc_job_record(method->views->job, "folds", g_variant_new_uint64(n_folds));
    return method->has_own_test || test(self, &trials, n_trials, error);
}

static void record(const NmcAnalysis *self, const NmcCcaMethod *method)
{
    const NmcViews *views = method->views;
    const NmcCcaFit *fit = &self->learner.fit;
    g_autoptr(GString) chosen = g_string_new(NULL);
    for (gsize i = 0; i < NMC_MAX_PENALTIES; i++) {
        const NmcLadder *ladder = &method->ladders[i];
        if (ladder->name)
            nmc_job_record(views->job, ladder->name, g_variant_new_double(self->penalties[i]));
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        if (ladder->n_rungs > 1)
            g_string_append_printf(
                chosen, " --%s %s", ladder->name,
                g_ascii_formatd(number, sizeof number, "%g", self->penalties[i]));
    }
    if (chosen->len > 0)
        nmc_job_note(views->job, "cross-validation chose%s", g_strdelimit(chosen->str, "_", '-'));
    if (fit->n_components < (gsize)views->settings->components)
        nmc_job_note(views->job, "these tables have only %zu component%s", fit->n_components,
                     fit->n_components == 1 ? "" : "s");
    if (!fit->converged)
        nmc_job_note(views->job, "the weights had not settled when the iterations ran out");
    nmc_job_record(views->job, "components", g_variant_new_uint64(fit->n_components));
    nmc_job_record(views->job, "converged", g_variant_new_boolean(fit->converged));
}

gboolean nmc_analysis_check(const NmcCcaSettings *settings, GError **error)
{
    if (settings->folds == 1)
        return nmc_fail(error, NMC_ERROR_USAGE, "--folds must be at least 2, or 0 for none");
    return nmc_kernels_check(error);
}

/* @self starts as zeros. Hold the BLAS guard. */
gboolean nmc_analysis_run(NmcAnalysis *self, NmcCcaMethod *method, GError **error)
{
    const NmcViews *views = method->views;
    const gsize n_folds = nmc_folds_count(views, views->n_samples);
    if (n_folds < 2 && nmc_search_is_needed(method))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "%zu samples are too few to choose penalties by cross-validation; give "
                        "each penalty as an option",
                        views->n_samples);
    self->path = g_array_new(FALSE, FALSE, sizeof(NmcPathPoint));
    if (!nmc_search_run(method, nmc_rows_all(views), self->penalties, self->path, error) ||
        !nmc_learner_init(&self->learner, method, nmc_rows_all(views), error) ||
        !nmc_learner_fit(&self->learner, self->penalties, NMC_EFFORT_FINAL,
                         views->settings->components, error))
        return FALSE;
    nmc_learner_rest(&self->learner);
    if (self->learner.fit.n_components == 0)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "there is no component: every correlation between X and Y is exactly 0");
    record(self, method);
    if (views->settings->folds > 0 && n_folds < 2)
        nmc_job_note(views->job, "there are too few samples to hold any out");
    return views->settings->folds == 0 || n_folds < 2 || validate(self, method, n_folds, error);
}

void nmc_analysis_clear(NmcAnalysis *self)
{
    nmc_learner_clear(&self->learner);
    g_clear_pointer(&self->path, g_array_unref);
    g_clear_pointer(&self->held_out, g_free);
    g_clear_pointer(&self->p, g_free);
}
