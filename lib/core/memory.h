/* Allocations whose size the data decides. All are released with g_free(). */
#pragma once

#include <glib.h>

double nmc_memory_limit(void);
gboolean nmc_memory_check(double bytes, const char *purpose, GError **error);
gpointer nmc_memory_try(gsize count, gsize size, const char *purpose, GError **error);
gpointer nmc_memory_aligned(gsize count, gsize size) __attribute__((returns_nonnull));
