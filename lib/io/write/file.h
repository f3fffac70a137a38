/* Writes one file, whole or not at all. */
#pragma once

#include "io/write/writers.h"

gboolean nmc_file_check_not_input(const char *path, NmcValue *origin, GError **error);
gboolean nmc_file_fill(int fd, NmcValue *value, NmcFormat format, int digits, gboolean durable,
                       NmcJob *job, GError **error);
gboolean nmc_file_is_stream(const char *path);
gboolean nmc_file_write(const char *path, NmcValue *value, NmcFormat format, int digits,
                        NmcJob *job, GError **error);
