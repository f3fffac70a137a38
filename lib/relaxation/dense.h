/* Dense symmetric matrices, in tiles: on the job's threads, open to cancellation, and with the same
 * result on any number of threads. Callers hold nmc_blas_guard(). */
#pragma once

#include "core/job.h"

gboolean nmc_dense_cholesky(double *matrix, gsize n, NmcJob *job);
gboolean nmc_dense_gram(double *gram, const double *rows, gsize n, gsize length, NmcJob *job,
                        GError **error);
void nmc_dense_mirror(double *matrix, gsize n);
