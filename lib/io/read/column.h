/* Decides whether a variable that was read from text holds numbers or categories. */
#pragma once

#include "io/read/cell.h"

gssize nmc_column_settle(double *cells, gsize count, const NmcLabel *labels, gboolean categorical,
                         GStrv *levels);
char *nmc_column_find_lookalikes(const char *const *levels);
