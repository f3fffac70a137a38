#include "gaussian/samples.h"

#include <math.h>

#include "core/blas.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"
#include "relaxation/dense.h"

#define MIN_SAMPLES 3

/* Writes (x − center) / scale, and 0 for NaN, in any units. @out may be @x. */
NmcSpread nmc_standardise(double *out, const double *x, gsize n)
{
    double largest = 0;
    for (gsize s = 0; s < n; s++)
        largest = fabs(x[s]) > largest ? fabs(x[s]) : largest;
    if (isinf(largest))
        return (NmcSpread){n, NAN, NAN};
    const double factor = largest > 0 ? ldexp(1, -MAX(ilogb(largest), -1000)) : 1;
    for (gsize s = 0; s < n; s++)
        out[s] = x[s] * factor;
    const NmcMoments moments = nmc_kernels()->columns->moments(out, n);
    const double scale = sqrt(MAX(moments.variance, 0));
    nmc_kernels()->columns->to_doubles(out, out, n, moments.mean, scale > 0 ? 1 / scale : 0);
    return (NmcSpread){(gsize)moments.count, moments.mean / factor, scale / factor};
}

/* Whether a column's numbers mean something: it has no labels, or only two. */
gboolean nmc_levels_are_ordered(NmcTable *table, gsize column)
{
    const char *const *levels = nmc_table_get_levels(table, column);
    return !levels || g_strv_length((GStrv)levels) <= 2;
}

static gboolean add_columns(NmcSamples *self, NmcTable *table, NmcJob *job, GError **error)
{
    const gsize m = self->n_samples;
    g_autoptr(GString) left_out = g_string_new(NULL);
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++) {
        const char *name = nmc_table_get_names(table)[j];
        const double *column = nmc_table_get_column(table, j);
        const NmcSpread spread = nmc_standardise(self->values + self->n_variables * m, column, m);
        if (isnan(spread.scale))
            return nmc_fail(error, NMC_ERROR_DATA, "the column '%s' has an infinite value", name);
        const char *reason = spread.count == 0                   ? "empty"
                             : spread.scale == 0                 ? "constant"
                             : !nmc_levels_are_ordered(table, j) ? "categorical"
                                                                 : NULL;
        if (reason) {
            nmc_job_record_dropped(job, name, reason);
            nmc_text_list(left_out, j - self->n_variables, name);
            continue;
        }
        self->names[self->n_variables] = g_strdup(name);
        self->columns[self->n_variables] = j;
        self->raw[self->n_variables] = column;
        self->n_present[self->n_variables++] = spread.count;
        self->gaps = self->gaps || spread.count < m;
    }
    nmc_text_list_end(left_out, nmc_table_get_n_columns(table) - self->n_variables);
    if (left_out->len > 0)
        nmc_job_note(job, "left out as empty, constant or categorical: %s", left_out->str);
    if (self->n_variables < 2 || m < MIN_SAMPLES)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "at least %d samples and 2 numeric variables that vary are needed, and the "
                        "table has %zu and %zu",
                        MIN_SAMPLES, m, self->n_variables);
    return TRUE;
}

/* Leaves out, and names, the columns that are empty, constant or have more than two labels. */
NmcSamples *nmc_samples_new(NmcTable *table, NmcJob *job, GError **error)
{
    const gsize n_columns = nmc_table_get_n_columns(table);
    g_autoptr(NmcSamples) self = g_new0(NmcSamples, 1);
    self->n_samples = nmc_table_get_n_rows(table);
    self->names = g_new0(char *, n_columns + 1);
    self->columns = g_new0(guint32, n_columns + 1);
    self->raw = g_new0(const double *, n_columns + 1);
    self->n_present = g_new0(gsize, n_columns + 1);
    self->values = nmc_memory_try(n_columns, self->n_samples * sizeof(double),
                                  "the standardised table", error);
    if (!self->values || !add_columns(self, table, job, error))
        return NULL;
    nmc_job_record(job, "samples", g_variant_new_uint64(self->n_samples));
    nmc_job_record(job, "variables", g_variant_new_uint64(self->n_variables));
    return g_steal_pointer(&self);
}

/* The samples in which both variables are present. */
gsize nmc_samples_count_shared(const NmcSamples *self, gsize a, gsize b)
{
    if (MAX(self->n_present[a], self->n_present[b]) == self->n_samples)
        return MIN(self->n_present[a], self->n_present[b]);
    gsize count = 0;
    for (gsize s = 0; s < self->n_samples; s++)
        count += !isnan(self->raw[a][s]) && !isnan(self->raw[b][s]);
    return count;
}

void nmc_samples_free(NmcSamples *self)
{
    g_strfreev(self->names);
    g_free(self->columns);
    g_free(self->raw);
    g_free(self->n_present);
    g_free(self->values);
    g_free(self);
}

/* The correlations of @n centred @rows, which are positive semidefinite. @extra is NULL, or adds to
 * each row's sum of squares. A row of zeros is uncorrelated with the rest. */
gboolean nmc_correlate_rows(double *correlations, const double *rows, gsize n, gsize length,
                            const double *extra, NmcJob *job, GError **error)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    if (!nmc_dense_gram(correlations, rows, n, length, job, error))
        return FALSE;
    g_autofree double *scales = g_new(double, n);
    for (gsize i = 0; i < n; i++) {
        const double squares = correlations[i * n + i] + (extra ? extra[i] : 0);
        scales[i] = squares > 0 ? 1 / sqrt(squares) : 0;
    }
    for (gsize i = 0; i < n; i++) {
        for (gsize j = 0; j < n; j++)
            correlations[i * n + j] *= scales[i] * scales[j];
        correlations[i * n + i] = 1;
    }
    return TRUE;
}
