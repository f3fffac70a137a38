/* Lists of names as files have them. */
#pragma once

#include <glib.h>

#include "core/api.h"

/* With the copies and the hash tables that reading makes. */
#define NMC_BYTES_FOR_A_NAME 160
#define NMC_BYTES_FOR_AN_ID 48
#define NMC_NAMES_BETWEEN_CHECKS 65536

NMC_API gboolean nmc_names_check(gsize n_ids, gsize n_variables, GError **error);
gsize nmc_names_count_repeats(const char *const *names, gsize count, const char **example);
GStrv nmc_names_steal(GPtrArray **names);
NMC_API void nmc_names_make_unique(GStrv names, GPtrArray *remarks);
gboolean nmc_name_is_one_of(const char *name, const char *const *words);
