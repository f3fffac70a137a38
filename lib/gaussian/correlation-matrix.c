#include "gaussian/correlation-matrix.h"

#include <math.h>
#include <string.h>

#include "core/blas.h"
#include "core/error.h"
#include "core/memory.h"
#include "gaussian/samples.h"
#include "relaxation/dense.h"

/* The error that is forgiven in a correlation, as from saving it with six digits. */
#define ROUNDING 1e-6
#define PURPOSE "the correlation matrix"

static gboolean check_shape(NmcTable *table, GError **error)
{
    const gsize n = nmc_table_get_n_columns(table);
    for (gsize j = 0; j < n; j++)
        if (nmc_table_get_levels(table, j))
            return nmc_fail(
                error, NMC_ERROR_DATA,
                "the matrix has text in the column '%s'; if this is a table of samples, "
                "add --samples",
                nmc_table_get_names(table)[j]);
    if (nmc_table_get_n_rows(table) == n + 1 && nmc_table_get_ids(table))
        return nmc_fail(error, NMC_ERROR_DATA,
                        "the matrix is not square: it has %zu rows and %zu columns; if its first "
                        "column is not names, add --id none",
                        n + 1, n);
    if (nmc_table_get_n_rows(table) != n || n < 2)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "a correlation or covariance matrix is square, with at least 2 variables, "
                        "and this has %zu rows and %zu columns; if it is a table of samples, add "
                        "--samples",
                        nmc_table_get_n_rows(table), n);
    return TRUE;
}

/* Each column's row: by name if the rows have the columns' names, and otherwise by position. */
static gsize *match_rows(NmcTable *table)
{
    const gsize n = nmc_table_get_n_columns(table);
    const char *const *ids = nmc_table_get_ids(table);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; ids && i < n; i++)
        g_hash_table_insert(rows, (gpointer)ids[i], GSIZE_TO_POINTER(i + 1));
    gsize *found = g_new0(gsize, n);
    gboolean named = TRUE;
    for (gsize j = 0; j < n; j++) {
        found[j] = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, nmc_table_get_names(table)[j])) - 1;
        named = named && found[j] < n;
    }
    for (gsize j = 0; !named && j < n; j++)
        found[j] = j;
    return found;
}

/* A cell that is missing takes its mirror image, so one triangle is enough. */
static gboolean fill_row(NmcCorrelationMatrix *self, NmcTable *table, const gsize *rows,
                         const double *deviations, gsize i, GError **error)
{
    const double *column = nmc_table_get_column(table, i);
    for (gsize j = 0; j < i; j++) {
        const double lower = nmc_table_get_column(table, j)[rows[i]];
        const double upper = column[rows[j]];
        const double a = (isnan(lower) ? upper : lower) / deviations[i] / deviations[j];
        const double b = (isnan(upper) ? lower : upper) / deviations[i] / deviations[j];
        if (isnan(a))
            return nmc_fail(error, NMC_ERROR_DATA, "the matrix has no value for '%s' and '%s'",
                            self->names[j], self->names[i]);
        if (fabs(a - b) > 10 * ROUNDING)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "the matrix is not symmetric: '%s' and '%s' have both %.9g and %.9g",
                            self->names[j], self->names[i], upper, lower);
        if (fabs(a) > 1 + 10 * ROUNDING)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "the matrix is not positive semidefinite: it gives '%s' and '%s' a "
                            "correlation of %.9g",
                            self->names[j], self->names[i], a);
        self->cells[i * self->n + j] = CLAMP((a + b) / 2, -1, 1);
    }
    self->cells[i * self->n + i] = 1;
    return TRUE;
}

static gboolean check_definite(const NmcCorrelationMatrix *self, NmcJob *job, GError **error)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    const gsize n = self->n;
    g_autofree double *factor = nmc_memory_try(n * n, sizeof(double), PURPOSE, error);
    if (!factor)
        return FALSE;
    /* Independent rounding errors move an eigenvalue by about √n times their size. */
    const double slack = 4 * ROUNDING * sqrt((double)n);
    memcpy(factor, self->cells, n * n * sizeof(double));
    for (gsize i = 0; i < n; i++)
        factor[i * n + i] += slack;
    if (nmc_dense_cholesky(factor, n, job))
        return TRUE;
    return nmc_job_check(job, error) &&
           nmc_fail(
               error, NMC_ERROR_DATA,
               "the matrix is not positive semidefinite, so no variables have these "
               "correlations: an eigenvalue is below %.2g. Rounding, or leaving out missing "
               "cells pair by pair, can do that; give more digits, or the samples and --samples",
               -slack);
}

/* From a correlation or covariance matrix. It refuses one that no variables could have. */
gboolean nmc_correlation_matrix_read(NmcCorrelationMatrix *self, NmcTable *table, NmcJob *job,
                                     GError **error)
{
    const gsize n = self->n = nmc_table_get_n_columns(table);
    if (!check_shape(table, error) ||
        !(self->cells = nmc_memory_try(n * n, sizeof(double), PURPOSE, error)))
        return FALSE;
    self->names = g_strdupv((GStrv)nmc_table_get_names(table));
    g_autofree gsize *rows = match_rows(table);
    g_autofree double *deviations = g_new(double, n);
    for (gsize i = 0; i < n; i++) {
        const double variance = nmc_table_get_column(table, i)[rows[i]];
        if (!(variance > 0 && isfinite(variance)))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "the diagonal gives '%s' a variance of %g, and it must be positive%s",
                            self->names[i], variance,
                            variance < 0 ? ": the matrix is not positive semidefinite" : "");
        deviations[i] = sqrt(variance);
    }
    for (gsize i = 0; i < n; i++)
        if (!fill_row(self, table, rows, deviations, i, error))
            return FALSE;
    nmc_dense_mirror(self->cells, n);
    nmc_job_record(job, "variables", g_variant_new_uint64(n));
    return check_definite(self, job, error);
}

typedef struct {
    NmcCorrelationMatrix *matrix;
    const NmcSamples *samples;
} Pairing;

static double correlate_shared(const NmcSamples *samples, gsize a, gsize b)
{
    const double *xs = samples->values + a * samples->n_samples;
    const double *ys = samples->values + b * samples->n_samples;
    double count = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
#pragma omp simd reduction(+ : count, x, y, xx, yy, xy)
    for (gsize s = 0; s < samples->n_samples; s++) {
        const double both = isunordered(samples->raw[a][s], samples->raw[b][s]) ? 0 : 1;
        count += both;
        x += both * xs[s];
        y += both * ys[s];
        xx += both * xs[s] * xs[s];
        yy += both * ys[s] * ys[s];
        xy += xs[s] * ys[s];
    }
    const double across = count * xx - x * x;
    const double down = count * yy - y * y;
    if (count < 3 || across <= 1e-12 * count * xx || down <= 1e-12 * count * yy)
        return 0;
    const double r = (count * xy - x * y) / sqrt(across * down);
    return CLAMP(r, -1, 1);
}

static void redo_gaps(gsize i, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Pairing *pairing = data;
    const NmcSamples *samples = pairing->samples;
    for (gsize j = 0; j < i; j++)
        if (MIN(samples->n_present[i], samples->n_present[j]) < samples->n_samples)
            pairing->matrix->cells[i * samples->n_variables + j] = correlate_shared(samples, i, j);
}

/* Pearson's correlations. A pair uses the rows that have both, and is 0 if there are under three.
 */
gboolean nmc_correlation_matrix_estimate(NmcCorrelationMatrix *self, NmcTable *table, NmcJob *job,
                                         GError **error)
{
    g_autoptr(NmcSamples) samples = nmc_samples_new(table, job, error);
    if (!samples)
        return FALSE;
    const gsize n = self->n = samples->n_variables;
    self->names = g_strdupv(samples->names);
    self->cells = nmc_memory_try(n * n, sizeof(double), PURPOSE, error);
    Pairing pairing = {self, samples};
    if (!self->cells ||
        !nmc_correlate_rows(self->cells, samples->values, n, samples->n_samples, NULL, job,
                            error) ||
        !nmc_job_for_each(job, "correlating", samples->gaps ? n : 0, redo_gaps, &pairing, error))
        return FALSE;
    if (samples->gaps) {
        nmc_dense_mirror(self->cells, n);
        nmc_job_note(job, "cells are missing, so each pair uses the samples that have both");
    }
    return TRUE;
}

void nmc_correlation_matrix_clear(NmcCorrelationMatrix *self)
{
    g_strfreev(self->names);
    g_free(self->cells);
}
