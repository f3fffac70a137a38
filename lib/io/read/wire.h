/* Strings and tables between two processes of the same build. */
#pragma once

#include <gio/gio.h>

#include "data/table.h"

gboolean nmc_wire_put_strings(GOutputStream *stream, const char *const *strings);
gboolean nmc_wire_put_table(GOutputStream *stream, NmcTable *table);
GStrv nmc_wire_get_strings(GInputStream *stream, GCancellable *cancellable, GError **error);
NmcTable *nmc_wire_get_table(GInputStream *stream, GCancellable *cancellable, GError **error);
