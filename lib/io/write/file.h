/* Writes one file, whole or not at all. */
#pragma once

#include "io/write/writers.h"

/* Between tries for a lock or a pipe's reader. */
#define NMC_FILE_RETRY_US 20000

typedef struct {
    NmcValue *value;
    NmcFormat format;
    int digits;
} NmcContent;

gboolean nmc_file_check_not_input(const char *path, NmcValue *origin, GError **error);
gboolean nmc_file_create(const char *path, const NmcContent *content, gboolean durable, NmcJob *job,
                         GError **error);
gboolean nmc_file_is_stream(const char *path);
gboolean nmc_file_write(const char *path, const NmcContent *content, NmcJob *job, GError **error);
