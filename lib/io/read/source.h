/* The bytes of a file, a pipe or a block of memory, decompressed if they are gzip. Errors do not
 * name the source: the reading operation does that once. */
#pragma once

#include "core/job.h"

typedef struct NmcSource NmcSource;

NmcSource *nmc_source_open(const char *path, NmcJob *job, GError **error);
NmcSource *nmc_source_from_bytes(GBytes *bytes, NmcJob *job, GError **error);
NmcJob *nmc_source_get_job(const NmcSource *source);
gboolean nmc_source_decode(NmcSource *source, const char *encoding, GError **error);
const char *nmc_source_peek(NmcSource *source, gsize wanted, gsize *available, GError **error);
gssize nmc_source_read(NmcSource *source, gpointer buffer, gsize size, GError **error);
void nmc_source_free(NmcSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSource, nmc_source_free)
