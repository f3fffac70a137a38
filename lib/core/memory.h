/* Allocations whose size the data decides. All are released with g_free(). */
#pragma once

#include <glib.h>

#include "api.h"

NMC_API double nmc_memory_limit(void);
NMC_API double nmc_memory_address_limit(void);
NMC_API double nmc_memory_available(void);
NMC_API gboolean nmc_memory_check(double bytes, const char *purpose, GError **error);
NMC_API gpointer nmc_memory_try(gsize count, gsize size, const char *purpose, GError **error);
NMC_API gpointer nmc_memory_aligned(gsize count, gsize size) __attribute__((returns_nonnull));
