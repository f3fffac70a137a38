#pragma once

#include <glib.h>

#include "api.h"

G_BEGIN_DECLS

NMC_API char *nmc_text_printable(const char *text);
NMC_API void nmc_text_list(GString *list, gsize index, const char *name);
NMC_API void nmc_text_list_end(GString *list, gsize count);

G_END_DECLS
