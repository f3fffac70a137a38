/* A stable radix sort. Ranking every column with qsort() would take longer than the pair scan. */
#pragma once

#include <glib.h>
#include <string.h>

#include "api.h"

/* An integer that orders as @value does. The two zeros are equal; @value is not NaN. */
static inline guint64 nmc_sort_key(double value)
{
    const double plain = value + 0.0;
    guint64 bits;
    memcpy(&bits, &plain, sizeof bits);
    return bits ^ ((guint64)((gint64)bits >> 63) | (G_GUINT64_CONSTANT(1) << 63));
}

/* The key of a record whose first member is a double. */
static inline guint64 nmc_sort_leading_double(gconstpointer record)
{
    return nmc_sort_key(*(const double *)record);
}

NMC_API void nmc_sort_indices(guint32 *indices, gsize count, const guint64 *keys, guint64 *scratch);
NMC_API void nmc_sort_records(gpointer records, gsize count, gsize size,
                              guint64 (*key)(gconstpointer));
