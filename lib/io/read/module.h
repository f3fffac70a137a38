/* Readers that need a heavy library are modules, which libnmc opens only for a file of theirs. */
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

/* What each module defines. It gives a table, or the NmcBytes of tab-separated text. */
NMC_API NmcValue *nmc_module_read(const NmcModuleRequest *request, GError **error);
