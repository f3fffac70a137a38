/* Features of the data under which a test would find noise significant. None depends on whether the
 * views' values go together. */
#pragma once

#include "cca/views.h"

gboolean nmc_views_share_gaps(const NmcViews *views);
gboolean nmc_views_have_heavy_tails(const NmcViews *views);
