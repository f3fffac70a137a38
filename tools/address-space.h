#pragma once

#include <glib.h>

gboolean address_space_prepare(GError **error);
