#include "core/sort.h"

#define INSERTION_LIMIT 24

static void insertion_sort(guint32 *indices, gsize count, const guint64 *keys)
{
    for (gsize i = 1; i < count; i++) {
        const guint32 moving = indices[i];
        gsize j = i;
        for (; j > 0 && keys[indices[j - 1]] > keys[moving]; j--)
            indices[j] = indices[j - 1];
        indices[j] = moving;
    }
}

/* Sorts @items by their @n_bytes bytes above bit 32. Returns the buffer that holds them. */
static guint64 *sort_by_bytes(guint64 *items, guint64 *spare, gsize count, guint n_bytes)
{
    guint32 starts[4][256] = {0};
    for (gsize i = 0; i < count; i++)
        for (guint byte = 0; byte < 4; byte++)
            if (byte < n_bytes)
                starts[byte][(items[i] >> (32 + 8 * byte)) & 255]++;
    for (guint byte = 0; byte < n_bytes; byte++) {
        guint32 *start = starts[byte];
        if (start[(items[0] >> (32 + 8 * byte)) & 255] == count)
            continue;
        for (guint32 digit = 0, total = 0; digit < 256; digit++) {
            const guint32 here = start[digit];
            start[digit] = total;
            total += here;
        }
        for (gsize i = 0; i < count; i++)
            spare[start[(items[i] >> (32 + 8 * byte)) & 255]++] = items[i];
        guint64 *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

/* Reorders @indices so that keys[indices[i]] rises. @scratch holds 2 * @count items.
 *
 * Only the leading bytes in which the keys differ are sorted. They settle nearly everything, and
 * the runs that they leave equal are sorted in turn, to a depth of three at most. */
void nmc_sort_indices(guint32 *indices, gsize count, const guint64 *keys, guint64 *scratch)
{
    if (count <= INSERTION_LIMIT) {
        insertion_sort(indices, count, keys);
        return;
    }
    guint64 low = G_MAXUINT64;
    guint64 high = 0;
    for (gsize i = 0; i < count; i++) {
        low = MIN(low, keys[indices[i]]);
        high = MAX(high, keys[indices[i]]);
    }
    if (low == high)
        return;

    const guint n_bytes = count <= 4096 ? 3 : 4;
    const guint width = 64 - (guint)__builtin_clzll(high - low);
    const guint shift = width > 8 * n_bytes ? width - 8 * n_bytes : 0;
    for (gsize i = 0; i < count; i++)
        scratch[i] = (keys[indices[i]] - low) >> shift << 32 | indices[i];
    guint64 *sorted = scratch + count;
    if (sort_by_bytes(scratch, sorted, count, n_bytes) != sorted)
        memcpy(sorted, scratch, count * sizeof *sorted);
    for (gsize i = 0; i < count; i++)
        indices[i] = (guint32)sorted[i];

    /* Sorting a run overwrites the scratch space no further than that run's own place in it. */
    for (gsize first = 0, end; shift > 0 && first < count; first = end) {
        for (end = first + 1; end < count && sorted[end] >> 32 == sorted[first] >> 32;)
            end++;
        if (end - first > 1)
            nmc_sort_indices(indices + first, end - first, keys, scratch);
    }
}

/* Sorts fewer than 2^32 records by rising key. To sort by several keys, take the last first. */
void nmc_sort_records(gpointer records, gsize count, gsize size, guint64 (*key)(gconstpointer))
{
    if (count < 2)
        return;
    guint8 *bytes = records;
    g_autofree guint32 *order = g_new(guint32, count);
    g_autofree guint64 *keys = g_new(guint64, 3 * count);
    for (gsize i = 0; i < count; i++) {
        order[i] = (guint32)i;
        keys[i] = key(bytes + i * size);
    }
    nmc_sort_indices(order, count, keys, keys + count);
    g_clear_pointer(&keys, g_free);
    g_autofree guint8 *copy = g_memdup2(records, count * size);
    for (gsize i = 0; i < count; i++)
        memcpy(bytes + i * size, copy + order[i] * size, size);
}
