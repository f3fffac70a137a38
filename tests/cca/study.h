/* Two tables to analyse, and ways to look at the result. */
#pragma once

#include "data/sets.h"
#include "operations.h"
#include "support/support.h"

typedef struct {
    gsize n;
    gsize widths[2];
    double *cells[2];   /* by columns */
    gpointer others[5]; /* scca's graph, graph_y, groups, groups_y and pathways; owned */
} Study;

/* Noise, with a factor of this @strength in the first @linked variables of each table. */
static inline Study study_new(guint32 seed, gsize n, gsize p, gsize q, gsize linked,
                              double strength)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Study study = {n, {p, q}, {g_new0(double, n *p), g_new0(double, n *q)}, {NULL}};
    for (gsize s = 0; s < n; s++) {
        const double factor = strength * random_normal(random);
        for (gsize side = 0; side < 2; side++)
            for (gsize j = 0; j < study.widths[side]; j++)
                study.cells[side][j * n + s] = random_normal(random) + (j < linked ? factor : 0);
    }
    return study;
}

static inline void study_clear(Study *study)
{
    g_free(study->cells[0]);
    g_free(study->cells[1]);
    for (gsize i = 0; i < G_N_ELEMENTS(study->others); i++)
        g_clear_object(&study->others[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)

/* @options is such as "l1-x=0.3 folds=0". One thread, unless it says otherwise. */
static inline NmcResult *try_inputs(GError **error, const char *method, NmcValue *const *inputs,
                                    gsize n_inputs, const char *options)
{
    g_autoptr(NmcOperation) operation = nmc_operation_new(method, NULL);
    g_object_set(operation, "threads", 1, NULL);
    g_auto(GStrv) words = g_strsplit_set(options, " =", -1);
    for (gsize i = 0; words[i]; i += 2)
        g_assert_true(nmc_operation_set(operation, words[i], words[i + 1], NULL));
    NmcValue *result = NULL;
    nmc_operation_run(operation, inputs, n_inputs, &result, NULL, error);
    return (NmcResult *)result;
}

static inline NmcResult *try_study(GError **error, const char *method, const Study *study,
                                   const char *options)
{
    g_autoptr(NmcTable) x = table_of(study->cells[0], study->n, study->widths[0]);
    g_autoptr(NmcTable) y = table_of(study->cells[1], study->n, study->widths[1]);
    NmcValue *inputs[2 + G_N_ELEMENTS(study->others)] = {NMC_VALUE(x), NMC_VALUE(y)};
    memcpy(inputs + 2, study->others, sizeof study->others);
    return try_inputs(error, method, inputs, g_str_equal(method, "cca") ? 2 : G_N_ELEMENTS(inputs),
                      options);
}

static inline NmcResult *analyse(const char *method, const Study *study, const char *options)
{
    g_autoptr(GError) error = NULL;
    NmcResult *result = try_study(&error, method, study, options);
    g_assert_no_error(error);
    return result;
}

static inline const double *figures(NmcResult *result, const char *column)
{
    return nmc_table_find_column(NMC_TABLE(nmc_result_find(result, "components")), column);
}

static inline const double *component(NmcResult *result, const char *part, gsize k)
{
    return nmc_table_get_column(NMC_TABLE(nmc_result_find(result, part)), k);
}

static inline double dot(const double *x, const double *y, gsize n)
{
    double sum = 0;
    for (gsize i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static inline double pearson(const double *x, const double *y, gsize n)
{
    double sums[2] = {0, 0};
    for (gsize i = 0; i < n; i++) {
        sums[0] += x[i];
        sums[1] += y[i];
    }
    return (n * dot(x, y, n) - sums[0] * sums[1]) /
           sqrt((n * dot(x, x, n) - sums[0] * sums[0]) * (n * dot(y, y, n) - sums[1] * sums[1]));
}

/* The covariance of each standardised variable of one table with a @score of mean 0. */
static inline double *covariances(const Study *study, gsize side, const double *score)
{
    const gsize n = study->n;
    double *field = g_new0(double, study->widths[side] + 1);
    for (gsize j = 0; j < study->widths[side]; j++)
        field[j] = pearson(study->cells[side] + j * n, score, n) * sqrt(dot(score, score, n) / n);
    return field;
}

static inline void assert_all_finite(NmcResult *result)
{
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++) {
        NmcValue *part = nmc_result_get_part(result, i);
        for (gsize j = 0; NMC_IS_TABLE(part) && j < nmc_table_get_n_columns(NMC_TABLE(part)); j++)
            for (gsize row = 0; row < nmc_table_get_n_rows(NMC_TABLE(part)); row++)
                g_assert_true(isfinite(nmc_table_get_column(NMC_TABLE(part), j)[row]));
    }
}
