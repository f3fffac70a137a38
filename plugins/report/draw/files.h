/* Figures as files. */
#pragma once

#include "data/result.h"
#include "figure.h"

gboolean figure_files_choose(const char *list, guint *formats, GError **error);
gboolean figure_files_add(const Figure *figure, guint formats, NmcResult *result, GError **error);
