/* Reads model.json, of every released format version. docs/models.md defines the format. */
#pragma once

#include "data/model.h"

NmcModel *nmc_model_parse(GBytes *json, GError **error);
