/* summary.json: a value's provenance, and the list of a result folder's files. */
#pragma once

#include "core/value.h"

#define NMC_SUMMARY_NAME "summary.json"

char *nmc_summary_format(NmcValue *value, const GPtrArray *files);
void nmc_summary_list_files(const char *path, GPtrArray *files);
