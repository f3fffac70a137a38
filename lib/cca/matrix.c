#include "cca/matrix.h"

#include <string.h>

#include "core/memory.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"

#define CELLS_PER_TASK (1 << 19)
#define MIN_COLUMNS_PER_TASK 64
/* When a call does both products, this many columns stay in the cache between them. */
#define COLUMNS_IN_CACHE 64

/* The cells are not set. */
gboolean nmc_matrix_allocate(NmcMatrix *self, gsize n_rows, gsize n_columns, NmcJob *job,
                             GError **error)
{
    *self = (NmcMatrix){job, n_rows, nmc_column_stride(n_rows), n_columns, NULL, FALSE};
    self->cells =
        nmc_memory_try(n_columns, self->stride * sizeof(float), "the standardised table", error);
    return self->cells != NULL;
}

/* As nmc_training_fill() writes it. */
gboolean nmc_matrix_of_view(NmcMatrix *self, NmcTraining *training, gsize side, gboolean packed,
                            GError **error)
{
    const NmcViews *views = training->views;
    const gsize n = training->rows.n;
    if (!nmc_matrix_allocate(self, packed ? (n + 1) / 2 : n, views->sides[side].n_variables,
                             views->job, error))
        return FALSE;
    self->n_rows = n;
    self->stride *= packed ? 2 : 1;
    self->packed = packed;
    return nmc_training_fill(
        training, side, (NmcDestination){.floats = {self->cells, self->stride, packed}}, error);
}

void nmc_matrix_clear(NmcMatrix *self)
{
    g_clear_pointer(&self->cells, g_free);
}

/* Zeros, with a place for each row. */
float *nmc_matrix_new_vector(const NmcMatrix *self)
{
    return nmc_memory_aligned(self->stride, sizeof(float));
}

typedef struct {
    const NmcMatrix *matrix;
    NmcColumnList list;
    gsize per_task;
    const float *in;
    double *values;
    float *out; /* a vector for each task, so that the sum does not depend on the threads */
} Product;

static void multiply_part(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Product *product = data;
    const NmcMatrix *matrix = product->matrix;
    const NmcColumnKernels *kernels = nmc_kernels()->columns;
    const gsize end = MIN((task + 1) * product->per_task, product->list.count);
    const NmcColumns cells = {matrix->cells, matrix->stride, matrix->packed};
    const gsize step = product->in && product->out ? COLUMNS_IN_CACHE : product->per_task;
    for (gsize first = task * product->per_task; first < end; first += step) {
        const guint32 *columns = product->list.columns + first;
        const gsize count = MIN(step, end - first);
        if (product->in)
            kernels->dots(product->values, cells, columns, count, product->in);
        if (product->out)
            kernels->combine(product->out + task * matrix->stride, cells, columns, count,
                             product->values);
    }
}

/* With @in, sets values[j] = column j · @in for each listed j. Then, with @out, sets it to the sum
 * of values[j] · column j. If the job is stopped the outputs mean nothing. */
void nmc_matrix_multiply(const NmcMatrix *self, NmcColumnList list, const float *in, double *values,
                         float *out)
{
    const gsize per_task = MAX(CELLS_PER_TASK / self->stride, MIN_COLUMNS_PER_TASK);
    const gsize n_tasks = (list.count + per_task - 1) / per_task;
    Product product = {self, list, per_task, in, values, out};
    if (out)
        memset(out, 0, self->stride * sizeof(float));
    if (n_tasks <= 1) {
        multiply_part(0, 0, &product);
        return;
    }
    g_autofree float *parts =
        out ? nmc_memory_aligned(n_tasks, self->stride * sizeof(float)) : NULL;
    product.out = parts;
    nmc_job_for_each(self->job, NULL, n_tasks, multiply_part, &product, NULL);
    for (gsize task = 0; out && task < n_tasks; task++)
        for (gsize i = 0; i < self->stride; i++)
            out[i] += parts[task * self->stride + i];
}
