/* Finds a model's variables in a new table, by name. */
#pragma once

#include "core/job.h"
#include "model/transform.h"

typedef struct {
    const NmcTransform *transform;
    NmcColumn column;
} NmcMatched;

typedef struct {
    const char *view;  /* of the model, that the table is taken for; NULL if it has none */
    GArray *variables; /* of NmcMatched, in the model's order */
    gssize *places;    /* of each of the model's transforms in @variables, or -1 */
} NmcMatch;

gboolean nmc_match_find(NmcMatch *match, NmcModel *model, NmcTable *table, const char *view,
                        NmcJob *job, GError **error);
void nmc_match_clear(NmcMatch *match);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcMatch, nmc_match_clear)
