#pragma once

#include "core/job.h"
#include "data/result.h"

gboolean nmc_folder_check(const char *path, GError **error);
gboolean nmc_folder_write(const char *path, NmcResult *result, NmcValue *origin, int digits,
                          NmcJob *job, GError **error);
