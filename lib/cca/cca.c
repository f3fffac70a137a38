/* Classical and ridge canonical correlation analysis. */
#include <math.h>

#include "cca/classical.h"
#include "cca/doubts.h"
#include "cca/output.h"
#include "core/blas.h"
#include "core/distribution.h"
#include "operations.h"

typedef struct {
    NmcCcaSettings common;
    double ridge;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("ridge", ridge, -1, 1e6, 0,
                     "Added to the diagonal of each table's correlations; auto chooses it by "
                     "cross-validation"),
    NMC_CCA_PARAMS,
};

typedef struct {
    double wilks;
    double rao;
    double bartlett;
} Test;

/* That the correlations from @first on are all 0. Bartlett's chi-square makes noise significant
 * once the variables are a fair share of the samples; Rao's F holds its level. */
static Test test_from(const NmcClassical *classical, gsize first)
{
    const NmcViews *views = classical->method.views;
    const gsize *ranks = classical->ranks;
    double log_wilks = 0;
    for (gsize k = first; k < MIN(ranks[0], ranks[1]); k++)
        log_wilks += log1p(-fmin(pow(classical->singular_values[k], 2), 1));
    const double p = ranks[0] - first;
    const double q = ranks[1] - first;
    const double size = views->n_samples - views->spent - (double)(ranks[0] + ranks[1] + 3) / 2;
    const double root = p * q > 2 ? sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) : 1;
    return (Test){exp(log_wilks),
                  nmc_beta_cdf(exp(log_wilks / root), (size * root - p * q / 2 + 1) / 2, p * q / 2),
                  nmc_chi_square_tail(-size * log_wilks, p * q)};
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    g_autoptr(NmcViews) views =
        nmc_views_new(NMC_TABLE(inputs[0]), NMC_TABLE(inputs[1]), &settings->common, job, error);
    if (!views)
        return NULL;
    g_auto(NmcClassical) classical = nmc_classical_new(views, settings->ridge);
    const gboolean has_wilks =
        settings->ridge == 0 && settings->common.transform != NMC_CCA_TRANSFORM_NMC;
    const char *doubt = !has_wilks          ? NULL
                        : views->share_gaps ? "the same samples have gaps in both tables"
                        : nmc_views_have_heavy_tails(views) ? "both tables have heavy tails"
                                                            : NULL;
    classical.method.has_own_test = has_wilks && !doubt;
    g_auto(NmcAnalysis) analysis = {0};
    if (!nmc_analysis_run(&analysis, &classical.method, error))
        return NULL;
    if (!has_wilks)
        return (NmcValue *)nmc_cca_output(&analysis, NULL, 0, error);
    if (doubt)
        nmc_job_note(job,
                     "%s, so p is from held-out or permuted samples, and not from Wilks's lambda",
                     doubt);

    const gsize count = analysis.learner.fit.n_components;
    g_autofree double *wilks = g_new(double, count);
    g_autofree double *bartlett = g_new(double, count);
    if (!doubt)
        analysis.p = g_new(double, count);
    for (gsize k = 0; k < count; k++) {
        const Test test = test_from(&classical, k);
        if (!doubt)
            analysis.p[k] = fmax(test.rao, k > 0 ? analysis.p[k - 1] : 0);
        wilks[k] = test.wilks;
        bartlett[k] = test.bartlett;
    }
    nmc_job_record(job, "x_rank", g_variant_new_uint64(classical.ranks[0]));
    nmc_job_record(job, "y_rank", g_variant_new_uint64(classical.ranks[1]));
    const NmcFigure extra[] = {{"wilks", wilks}, {"bartlett_p", bartlett}};
    return (NmcValue *)nmc_cca_output(&analysis, extra, G_N_ELEMENTS(extra), error);
}

static gboolean check(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    return nmc_penalty_check("ridge", settings->ridge, error) &&
           nmc_analysis_check(&settings->common, error);
}

static const NmcOperationInfo info = {
    .name = "cca",
    .summary = "Find the most correlated combinations of two tables' variables",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}, {"y", {nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcCca, nmc_cca, info)
