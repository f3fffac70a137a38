/* Dense symmetric matrices, in tiles: on the job's threads, open to cancellation, and with the same
 * result on any number of threads. Callers hold nmc_blas_guard(). */
#pragma once

#include "core/job.h"

gboolean nmc_dense_cholesky(double *matrix, gsize n, NmcJob *job);
