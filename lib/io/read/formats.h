/* From a source in any format to a value. The content decides the format. */
#pragma once

#include "io/read/readers.h"

NmcValue *nmc_read_value(NmcSource *source, GType type, const NmcReadOptions *options,
                         GPtrArray *remarks, GError **error);
gboolean nmc_format_check(NmcSource *source, GType type, GError **error);

typedef struct {
    const char *name; /* also that of its build option */
    const char *file;
    gboolean isolated;  /* it is a program, not a module */
    const char *format; /* for messages */
} NmcFormatPlugin;

NmcValue *nmc_read_by_plugin(const NmcFormatPlugin *plugin, NmcSource *source,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error);
