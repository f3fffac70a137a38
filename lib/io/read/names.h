/* Lists of names as files have them. */
#pragma once

#include <glib.h>

GStrv nmc_names_steal(GPtrArray **names);
void nmc_names_make_unique(GStrv names, GPtrArray *remarks);
gboolean nmc_name_is_one_of(const char *name, const char *const *words);
