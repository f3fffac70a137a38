/* What names show about which way round a table lies. */
#pragma once

#include "data/table.h"

const char *nmc_orientation_recognise(const GPtrArray *header, guint *key);
gboolean nmc_orientation_describes_rows(const char *heading);
const char *nmc_orientation_doubt(NmcTable *table);
