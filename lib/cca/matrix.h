/* A matrix in single precision, whose products use only the columns that are listed. Sparse weights
 * then cost only their own columns, and memory, which bounds the speed, is read half as much. */
#pragma once

#include "cca/training.h"

typedef struct {
    NmcJob *job;
    gsize n_rows;
    gsize stride; /* of a column, and the length of every vector of floats that meets one */
    gsize n_columns;
    float *cells;
    gboolean packed; /* as NmcColumns says */
} NmcMatrix;

typedef struct {
    gsize count;
    const guint32 *columns;
} NmcColumnList;

gboolean nmc_matrix_allocate(NmcMatrix *self, gsize n_rows, gsize n_columns, NmcJob *job,
                             GError **error);
gboolean nmc_matrix_of_view(NmcMatrix *self, NmcTraining *training, gsize side, gboolean packed,
                            GError **error);
void nmc_matrix_clear(NmcMatrix *self);
float *nmc_matrix_new_vector(const NmcMatrix *self);
void nmc_matrix_multiply(const NmcMatrix *self, NmcColumnList list, const float *in, double *values,
                         float *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcMatrix, nmc_matrix_clear)
