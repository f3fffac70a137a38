/* Tests each score against survival. The scores were made without the outcomes, and the only cut
 * point is the median. */
#include <math.h>
#include <string.h>

#include "core/distribution.h"
#include "core/memory.h"
#include "core/sort.h"
#include "core/text.h"
#include "modules/parts.h"
#include "operations.h"
#include "survival/cohort.h"
#include "survival/cox.h"

#define NOTED_FDR 0.05

typedef NmcSurvivalSettings Settings;

static const NmcParam params[] = {
    NMC_PARAM_STRING("time", time,
                     "The survival file's column of times, and after a comma one that fills its "
                     "gaps; by default found by name"),
    NMC_PARAM_STRING("event", event, "Its column of events; by default found by name"),
    NMC_PARAM_STRING("event-value", event_value,
                     "The values that mean an event, with commas between; by default 1, TRUE, dead "
                     "and the like"),
    NMC_PARAM_STRING("covariates", covariates,
                     "Its columns that the Cox model adjusts for, with commas between"),
    NMC_PARAM_STRING("survival-id", id,
                     "Its column of ids; by default the one that matches the most samples"),
};

typedef struct {
    double order; /* rises with the Cox p, also where that underflows */
    gsize column;
    NmcCox cox;
    double cox_p;
    double logrank_p;
    GArray *curves[2];
} Test;

typedef struct {
    const NmcCohort *cohort;
    NmcTable *scores;
    Test *tests;
    NmcJob *job;
} Testing;

static void test_clear(gpointer data)
{
    Test *test = data;
    g_clear_pointer(&test->curves[0], g_array_unref);
    g_clear_pointer(&test->curves[1], g_array_unref);
}

/* The last term is the score. A value is above the median if it is above the lower middle one. */
static void split_at_median(NmcFate *fates, gsize count, const double *terms, gsize n_terms)
{
    g_autofree double *sorted = g_new(double, count + 1);
    for (gsize i = 0; i < count; i++)
        sorted[i] = terms[(i + 1) * n_terms - 1];
    nmc_sort_records(sorted, count, sizeof(double), nmc_sort_leading_double);
    for (gsize i = 0; i < count; i++)
        fates[i].high = terms[(i + 1) * n_terms - 1] > sorted[(count - 1) / 2];
}

static void test_score(gsize column, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Testing *testing = data;
    const NmcCohort *cohort = testing->cohort;
    const double *score = nmc_table_get_column(testing->scores, column);
    const gsize p = cohort->n_terms + 1;
    g_autofree NmcFate *fates = g_new(NmcFate, cohort->count);
    g_autofree double *terms = g_new(double, cohort->count *p);
    gsize count = 0;
    for (gsize i = 0; i < cohort->count; i++) {
        if (!isfinite(score[cohort->samples[i]]))
            continue;
        memcpy(terms + count * p, cohort->terms + i * (p - 1), (p - 1) * sizeof(double));
        terms[count * p + p - 1] = score[cohort->samples[i]];
        fates[count++] = cohort->fates[i];
    }
    split_at_median(fates, count, terms, p);
    const NmcCox cox = nmc_cox_fit(fates, count, terms, p, testing->job);
    const double z = fabs(cox.coefficient / cox.error);
    testing->tests[column] =
        (Test){isnan(z) ? 1 : -z,
               column,
               cox,
               isnan(z) ? NAN : 2 * nmc_normal_tail(z),
               nmc_log_rank(fates, count),
               {nmc_kaplan_meier(fates, count, FALSE), nmc_kaplan_meier(fates, count, TRUE)}};
}

static NmcTable *list_curves(const GArray *tests, NmcTable *scores, GError **error)
{
    static const char *const names[] = {"group",    "time",  "at_risk", "events", "censored",
                                        "survival", "lower", "upper",   NULL};
    g_auto(NmcRows) rows = nmc_rows_new(names);
    for (gsize k = 0; k < 2 * (gsize)tests->len; k++) {
        const GArray *curve = g_array_index(tests, Test, k / 2).curves[k % 2];
        for (guint i = 0; i < curve->len; i++) {
            const NmcCurvePoint *at = &g_array_index(curve, NmcCurvePoint, i);
            nmc_rows_add(&rows, nmc_table_get_names(scores)[k / 2],
                         (double[]){(double)(k % 2), at->time, at->at_risk, at->events,
                                    at->censored, at->survival, at->lower, at->upper});
        }
    }
    NmcTable *table = nmc_rows_to_table(&rows, error);
    if (table)
        nmc_table_take_levels(table, 0, g_strsplit("low high", " ", -1));
    return table;
}

/* @overview describes the modules, if the scores come with one. Sorts @tests. */
static NmcTable *list_tests(GArray *tests, NmcTable *scores, NmcTable *overview, NmcJob *job,
                            GError **error)
{
    static const char *const names[] = {"size",      "hazard_ratio", "cox_p", "logrank_p",   "q",
                                        "nonlinear", "lower",        "upper", "concordance", NULL};
    nmc_sort_records(tests->data, tests->len, sizeof(Test), nmc_sort_leading_double);
    g_autofree double *p = g_new(double, tests->len + 1);
    g_autofree double *q = g_new(double, tests->len + 1);
    gsize n_tested = 0;
    for (; n_tested < tests->len && !isnan(g_array_index(tests, Test, n_tested).cox_p); n_tested++)
        p[n_tested] = g_array_index(tests, Test, n_tested).cox_p;
    nmc_benjamini_hochberg(p, n_tested, (double)n_tested, q);

    g_auto(NmcRows) rows = nmc_rows_new(names);
    g_autoptr(GString) unbounded = g_string_new(NULL);
    gsize n_unbounded = 0;
    gsize n_significant = 0;
    for (guint k = 0; k < tests->len; k++) {
        const Test *test = &g_array_index(tests, Test, k);
        const char *name = nmc_table_get_names(scores)[test->column];
        const double beta = test->cox.coefficient;
        const double margin = NMC_Z_95 * test->cox.error;
        nmc_rows_add(
            &rows, name,
            (double[]){overview ? nmc_table_find_column(overview, "size")[test->column] : NAN,
                       exp(beta), test->cox_p, test->logrank_p, k < n_tested ? q[k] : NAN,
                       overview ? nmc_table_find_column(overview, "nonlinear")[test->column] : NAN,
                       exp(beta - margin), exp(beta + margin), test->cox.concordance});
        n_significant += k < n_tested && q[k] <= NOTED_FDR;
        if (!test->cox.converged)
            nmc_text_list(unbounded, n_unbounded++, name);
    }
    nmc_text_list_end(unbounded, n_unbounded);
    if (n_unbounded > 0)
        nmc_job_note(job, "the hazard ratio has no finite estimate, and so no Cox p, for %s",
                     unbounded->str);
    if (n_tested > 0)
        nmc_job_note(job, "%zu of %zu scores predict survival with q ≤ %g", n_significant, n_tested,
                     NOTED_FDR);
    NmcTable *table = nmc_rows_to_table(&rows, error);
    if (table)
        nmc_table_take_levels(table, 5, nmc_parts_truth_levels());
    return table;
}

static NmcTable *find_scores(NmcValue *input, GError **error)
{
    NmcTable *scores =
        NMC_IS_TABLE(input) ? NMC_TABLE(input) : nmc_parts_find_table(input, "scores");
    if (nmc_parts_find_table(input, "survival")) {
        nmc_error_set(error, NMC_ERROR_USAGE, "a result can be tested against survival only once");
        return NULL;
    }
    if (!scores) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "there are no scores to test against survival; they come from nmc modules, "
                      "if it finds a module");
        return NULL;
    }
    for (gsize j = 0; j < nmc_table_get_n_columns(scores); j++) {
        if (nmc_table_get_levels(scores, j)) {
            nmc_error_set(error, NMC_ERROR_DATA, "%s is categorical, and a score must be a number",
                          nmc_table_get_names(scores)[j]);
            return NULL;
        }
    }
    return scores;
}

static NmcValue *pass_through(const Settings *settings, NmcValue *input, GError **error)
{
    if (NMC_IS_RESULT(input) && !settings->time && !settings->event && !settings->event_value &&
        !settings->covariates && !settings->id)
        return g_object_ref(input);
    nmc_error_set(error, NMC_ERROR_USAGE, "there is no survival file; give one with --survival");
    return NULL;
}

static NmcValue *run(gconstpointer settings, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    if (!inputs[1])
        return pass_through(settings, inputs[0], error);
    NmcTable *scores = find_scores(inputs[0], error);
    g_autoptr(GVariant) numbered = nmc_value_lookup_fact(inputs[0], "numbered_samples");
    g_auto(NmcCohort) cohort = {0};
    if (!scores || !nmc_cohort_build(&cohort, scores, numbered != NULL, NMC_TABLE(inputs[1]),
                                     settings, job, error))
        return NULL;
    const gsize n_scores = nmc_table_get_n_columns(scores);
    if (!nmc_memory_check(4.0 * sizeof(NmcCurvePoint) * (double)n_scores * (double)cohort.count,
                          "the survival curves", error))
        return NULL;
    g_autoptr(GArray) tests = g_array_new(FALSE, TRUE, sizeof(Test));
    g_array_set_clear_func(tests, test_clear);
    Testing testing = {&cohort, scores, (Test *)g_array_set_size(tests, n_scores)->data, job};
    if (!nmc_job_for_each(job, "testing survival", n_scores, test_score, &testing, error))
        return NULL;
    g_autoptr(NmcTable) curves = list_curves(tests, scores, error);
    g_autoptr(NmcTable) table =
        curves ? list_tests(tests, scores, nmc_parts_find_table(inputs[0], "overview"), job, error)
               : NULL;
    if (!table)
        return NULL;
    NmcResult *result = nmc_parts_copy(inputs[0]);
    nmc_result_add(result, "survival.tsv", NMC_VALUE(table));
    nmc_result_add(result, "kaplan_meier.tsv", NMC_VALUE(curves));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "survival",
    .summary = "Test scores against survival, by Cox regression and the log-rank test",
    .inputs = {{"sink", {nmc_result_get_type, nmc_table_get_type}, FALSE},
               {"survival", {nmc_table_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcSurvival, nmc_survival, info)
