/* The launcher finds its files relative to itself, in a build tree or under any prefix. */
#pragma once

#include <glib.h>

GPtrArray *paths_list_pipelines(void);
gboolean paths_load_plugins(GError **error);
