/* Where nmc's own files are: beside the library, in a build tree or under any prefix. */
#pragma once

#include <glib.h>

#include "api.h"

typedef enum {
    NMC_FOLDER_PIPELINES,
    NMC_FOLDER_PLUGINS, /* GStreamer's */
    NMC_FOLDER_MODULES, /* what is opened on demand: libdir/nmc, or plugins/ in a build tree */
} NmcFolder;

NMC_API char *nmc_folder_build_path(NmcFolder folder, const char *name);
