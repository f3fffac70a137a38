/* Fields of text that describe the samples, as a table's annotations. */
#pragma once

#include "data/table.h"

gboolean nmc_annotations_attach(NmcTable *table, const GPtrArray *rows, gsize first_field,
                                const char *missing, GError **error);
