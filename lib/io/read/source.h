/* The bytes of a file, a pipe or a block of memory, decompressed if they are gzip. Errors do not
 * name the source: the reading operation does that once. */
#pragma once

#include "core/job.h"

/* Peeked bytes have this many readable ones on either side, for vector loads. */
#define NMC_SOURCE_MARGIN 64
#define NMC_SOURCE_MAGIC_SIZE 32

typedef struct NmcSource NmcSource;

NmcSource *nmc_source_open(const char *path, NmcJob *job, GError **error);
NmcSource *nmc_source_from_bytes(GBytes *bytes, NmcJob *job, GError **error);
NmcJob *nmc_source_get_job(const NmcSource *source);
const char *nmc_source_get_path(const NmcSource *source);
gboolean nmc_source_is_compressed(const NmcSource *source);
gboolean nmc_source_has_magic(const NmcSource *source, const char *magic);
gboolean nmc_source_start_text(NmcSource *source, const char *encoding, GError **error);
const char *nmc_source_peek(NmcSource *source, gsize wanted, gsize *available, GError **error);
const char *nmc_source_peek_lines(NmcSource *source, gsize n_lines, gsize most_bytes,
                                  gsize *available, GError **error);
gboolean nmc_source_is_all_peeked(const NmcSource *source);
void nmc_source_skip(NmcSource *source, gsize size);
gssize nmc_source_read(NmcSource *source, gpointer buffer, gsize size, GError **error);
GBytes *nmc_source_read_all(NmcSource *source, GError **error);
double nmc_source_estimate_rest(const NmcSource *source);
void nmc_source_free(NmcSource *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcSource, nmc_source_free)
