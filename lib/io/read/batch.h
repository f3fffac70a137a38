/* The fast way through delimited text: many lines at once, on all threads. It takes only plain
 * lines, whose fields any CSV parser would agree on, and leaves the others to records.c. */
#pragma once

#include "io/read/source.h"

typedef struct {
    const char *text;
    guint32 length; /* with its line end */
    gboolean plain;
    guint32 n_texts; /* cells that are not plain numbers, for nmc_batch_get_text() */
    guint32 key_start;
    guint32 key_length;
} NmcLine;

typedef struct {
    char separator;
    char line_end;
    char decimal; /* 0 while it is not known */
    gsize width;  /* likewise; until it is, a batch is one line, and not plain */
    gsize key;    /* the field whose text is kept too */

    NmcLine *lines;
    gsize n_lines;
    double *cells; /* [line][width] */
    gsize n_bytes;

    gsize most_lines;
    gsize wanted; /* bytes */
    gsize most_fields;
    gint32 *scratch;
} NmcBatch;

gboolean nmc_batch_next(NmcBatch *batch, NmcSource *source, GError **error);
const char *nmc_batch_get_text(const NmcLine *line, double cell, gsize *length);
void nmc_batch_clear(NmcBatch *batch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcBatch, nmc_batch_clear)
