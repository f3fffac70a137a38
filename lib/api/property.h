/* Properties as users type them and read about them. */
#pragma once

#include "core/param.h"

/* Reads the types that only stock elements have. */
typedef gboolean (*NmcParseFunc)(GValue *value, const char *text);

gboolean nmc_property_set(GObject *object, GParamSpec *spec, const char *text, NmcParseFunc other,
                          GError **error);
NMC_API char *nmc_property_describe_value(GParamSpec *spec);
NMC_API char *nmc_property_describe(GParamSpec *spec, GObject *owner, const char *help);
