#include "cca/training.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "correlation/basis/lookup.h"
#include "kernels/dispatch.h"

#define CELLS_PER_TASK (1 << 18)
#define SHORT_COLUMN 16384

/* With a basis, each transform starts as the variable's rank. @rows must outlive the result. */
NmcTraining *nmc_training_new(const NmcViews *views, NmcRows rows)
{
    NmcTraining *self = g_new(NmcTraining, 1);
    *self = (NmcTraining){.views = views, .rows = rows};
    for (gsize side = 0; side < 2; side++) {
        self->centers[side] = g_new0(double, views->sides[side].n_variables);
        self->scales[side] = g_new0(double, views->sides[side].n_variables);
    }
    if (views->basis) {
        self->coefficients = g_new0(double, views->basis->n_coefficients);
        for (gsize i = 0; i < views->basis->n_variables; i++)
            self->coefficients[views->basis->variables[i].offset] = 1;
    }
    return self;
}

void nmc_training_free(NmcTraining *self)
{
    for (gsize side = 0; side < 2; side++) {
        g_free(self->centers[side]);
        g_free(self->scales[side]);
    }
    g_free(self->coefficients);
    g_free(self);
}

/* The variable's transform on @rows, with NaN where it is missing: in @buffer, or in the table. */
static const double *find_values(const NmcTraining *self, gsize side, gsize variable, NmcRows rows,
                                 double *buffer)
{
    const NmcView *view = &self->views->sides[side];
    if (view->bases) {
        const NmcCoding *coding = &view->bases[variable]->full;
        double values[NMC_MAX_CELLS + 1];
        nmc_lookup_evaluate(coding->lookup, self->coefficients + view->bases[variable]->offset,
                            values);
        values[coding->lookup->n_cells] = NAN;
        for (gsize i = 0; i < rows.n; i++)
            buffer[i] = values[coding->codes[rows.samples[i]]];
        return buffer;
    }
    const double *column = nmc_table_get_column(view->table, view->columns[variable]);
    if (rows.samples == self->views->all)
        return column;
    /* Mostly the next column is read next. A long one would not stay in the cache until then. */
    const gboolean ahead =
        variable + 1 < view->n_variables && self->views->n_samples <= SHORT_COLUMN;
    const double *next = ahead ? column + self->views->n_samples : column;
#pragma GCC unroll 4
    for (gsize i = 0; i < rows.n; i++) {
        if (i % 4 == 0)
            __builtin_prefetch(next + rows.samples[i]);
        buffer[i] = column[rows.samples[i]];
    }
    return buffer;
}

typedef struct {
    NmcTraining *training;
    gsize side;
    NmcDestination to;
    gsize per_task;
} Filling;

static void fill_columns(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Filling *filling = data;
    const NmcTraining *self = filling->training;
    const NmcView *view = &self->views->sides[filling->side];
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    const NmcColumns to = filling->to.floats;
    const gsize n = self->rows.n;
    const NmcRows rows = {
        n, filling->side == 1 && self->partners ? self->partners : self->rows.samples, 0};
    g_autofree double *buffer = g_new(double, n);
    g_autofree float *unpacked = nmc_memory_aligned(to.stride, sizeof(float));
    const gsize end = MIN((task + 1) * filling->per_task, view->n_variables);
    for (gsize j = task * filling->per_task; j < end; j++) {
        const double *values = find_values(self, filling->side, j, rows, buffer);
        const NmcMoments moments = kernels->moments(values, n);
        const gboolean varies = isnormal(moments.variance) && moments.variance > 0;
        if (!varies && !view->bases && n == self->views->n_samples)
            nmc_job_fail(self->views->job,
                         g_error_new(NMC_ERROR, NMC_ERROR_DATA,
                                     "'%s' has values that are infinite, or too large or too small "
                                     "to square; rescale it, or use --transform rank",
                                     view->names[j]));
        const double center = self->centers[filling->side][j] = varies ? moments.mean : 0;
        const double scale = self->scales[filling->side][j] =
            varies ? 1 / sqrt(moments.variance) : 0;
        if (filling->to.doubles)
            kernels->to_doubles(filling->to.doubles + j * n, values, n, center, scale / sqrt(n));
        if (!to.cells)
            continue;
        float *column = to.packed ? unpacked : to.cells + j * to.stride;
        kernels->to_floats(column, values, n, center, scale / sqrt(n));
        memset(column + n, 0, (to.stride - n) * sizeof(float));
        if (to.packed)
            kernels->pack(to.cells + j * to.stride / 2, column, to.stride);
    }
}

/* Writes a view's standardised variables over √n, so that products of columns are correlations. A
 * missing cell is 0, the mean, and so is all of a variable that is constant on these rows. */
gboolean nmc_training_fill(NmcTraining *self, gsize side, NmcDestination destination,
                           GError **error)
{
    Filling filling = {self, side, destination, CELLS_PER_TASK / self->rows.n + 1};
    const gsize n_tasks = (self->views->sides[side].n_variables - 1) / filling.per_task + 1;
    return nmc_job_for_each(self->views->job, NULL, n_tasks, fill_columns, &filling, error);
}

/* One standardised variable on any @rows, with 0 where it is missing. */
void nmc_training_read(const NmcTraining *self, gsize side, gsize variable, NmcRows rows,
                       double *values)
{
    nmc_kernels()->columns->to_doubles(values, find_values(self, side, variable, rows, values),
                                       rows.n, self->centers[side][variable],
                                       self->scales[side][variable]);
}

/* @weights is [component][variable], and @scores becomes [component][row]. */
void nmc_training_project(const NmcTraining *self, gsize side, const double *weights,
                          gsize n_components, NmcRows rows, double *scores)
{
    const gsize p = self->views->sides[side].n_variables;
    g_autofree double *values = g_new(double, rows.n);
    memset(scores, 0, n_components * rows.n * sizeof(double));
    for (gsize j = 0; j < p; j++) {
        gboolean read = FALSE;
        for (gsize k = 0; k < n_components; k++) {
            if (weights[k * p + j] == 0)
                continue;
            if (!read)
                nmc_training_read(self, side, j, rows, values);
            read = TRUE;
            nmc_kernels()->add_scaled(scores + k * rows.n, weights[k * p + j], values, rows.n);
        }
    }
}
