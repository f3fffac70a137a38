/* The writers of each format. */
#pragma once

#include <json-glib/json-glib.h>

#include "data/model.h"
#include "data/result.h"
#include "io/write/output.h"

typedef enum {
    NMC_FORMAT_AUTO,
    NMC_FORMAT_TSV,
    NMC_FORMAT_CSV,
    NMC_FORMAT_JSON,
    NMC_FORMAT_GRAPHML,
    NMC_FORMAT_DOT,
    NMC_FORMAT_FOLDER,
} NmcFormat;

NmcFormat nmc_format_from_name(const char *path);
gboolean nmc_format_write(NmcValue *value, NmcFormat format, int digits, GOutputStream *stream,
                          NmcJob *job, GError **error);

void nmc_write_delimited(NmcOutput *output, NmcValue *value, char separator);
void nmc_write_json(NmcOutput *output, NmcValue *value);
void nmc_write_model(NmcOutput *output, NmcModel *model);
void nmc_write_graphml(NmcOutput *output, NmcGraph *graph);
void nmc_write_dot(NmcOutput *output, NmcGraph *graph);
char *nmc_write_preview(NmcResult *result);
char *nmc_json_format(JsonNode *node, gboolean indented);
char *nmc_json_quote(const char *text);
