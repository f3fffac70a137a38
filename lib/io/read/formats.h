/* From a source in any format to a value. The content decides the format. */
#pragma once

#include "io/read/readers.h"

NmcValue *nmc_read_value(NmcSource *source, GType type, const NmcReadOptions *options,
                         GPtrArray *remarks, GError **error);
gboolean nmc_format_check(NmcSource *source, GType type, GError **error);
NmcValue *nmc_read_by_module(const char *name, const char *format, NmcSource *source,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error);
