/* Starts GStreamer with the plugins that belong to this launcher, whatever its own path holds. */
#pragma once

#include <glib.h>

gboolean plugins_start(gboolean wants_all_stock, GError **error);
gboolean plugins_load(const char *description, GError **error);
