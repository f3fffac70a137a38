/* Partial CCA: batches and covariates are taken out of both views by least squares. */
#pragma once

#include "cca/views.h"

gboolean nmc_partial_adjust(NmcViews *views, NmcTable *const tables[2], GArray *rows[2],
                            GError **error);
gsize nmc_partial_remove(const NmcViews *views, const guint32 *rows, gsize n_rows, double *columns,
                         gsize n_columns);
