/* Readers that need a heavy library are plugins, which libnmc turns to only for a file of theirs.
 */
#pragma once

#include "../../core/job.h"
#include "../../core/value.h"

typedef struct {
    const char *path; /* of a regular file, or NULL if there are only @bytes */
    GBytes *bytes;
    const char *sheet;
    const char *layer;
    char decimal;       /* the mark for numbers in text */
    GPtrArray *remarks; /* for strings that the user should see */
    NmcJob *job;
} NmcModuleRequest;

/* Gives a table, or the NmcBytes of tab-separated text. */
typedef NmcValue *(*NmcModuleFunc)(const NmcModuleRequest *request, GError **error);

/* What a plugin that is a module defines. For one that is a program, see isolation.h. */
NMC_API NmcValue *nmc_module_read(const NmcModuleRequest *request, GError **error);
