#pragma once

#include <glib.h>

void inspect_list(void);
gboolean inspect_element(const char *name, GError **error);
