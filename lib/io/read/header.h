/* Finds the header among the first records of a text table. */
#pragma once

#include "io/read/readers.h"
#include "io/read/records.h"

typedef struct {
    GPtrArray *names; /* one for each column, or "" if it has none; NULL until they are found */
    gboolean given;   /* by the file */
    gsize line;       /* the first of the table */
    gsize n_required; /* fields in a row */
    gboolean one_short;
    gsize title_line; /* of a title that could be a header with too few fields, or 0 */
    gsize title_fields;
    gsize n_skipped;    /* lines above it */
    GPtrArray *comment; /* the last of those, if it is a comment of the table's width */
} NmcHeading;

typedef enum {
    NMC_HEADING_FAILED,
    NMC_HEADING_TOOK_IT,
    NMC_HEADING_LEFT_IT, /* the record is the first row */
} NmcHeadingAnswer;

NmcHeadingAnswer nmc_heading_offer(NmcHeading *heading, const NmcRecord *record,
                                   const NmcLayout *layout, NmcHeader choice, GPtrArray *remarks,
                                   GError **error);
gboolean nmc_heading_names_ids(const char *name);
void nmc_heading_clear(NmcHeading *heading);
