/* Operations by name, whether they are in the library or in one of nmc's optional plugins. */
#pragma once

#include "core/operation.h"

typedef struct {
    const char *operation;
    const char *plugin;
    const char *remedy;
} NmcPluginEntry;

NMC_API const NmcPluginEntry *nmc_catalog_get_plugins(void);
NMC_API GType nmc_catalog_find(const char *name, GError **error);
