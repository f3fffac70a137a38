/* Figures as files. */
#pragma once

#include "core/job.h"
#include "data/result.h"
#include "figure.h"

gboolean figure_files_choose(const char *list, guint *formats, GError **error);
gboolean figure_files_add(const GPtrArray *figures, guint formats, NmcResult *result, NmcJob *job,
                          GError **error);
