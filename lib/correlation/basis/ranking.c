/* A radix sort on each value's distance from a middling one, in single precision, which orders
 * nearly everything in three passes. Only the runs that it leaves equal are compared in full.
 * Samples at the middling value are not sorted at all, and in sparse data they are most. A long
 * column is first split into buckets that stay in cache. */
#include "correlation/basis/ranking.h"

#include <math.h>

#include "core/memory.h"
#include "core/sort.h"

#define PASSES 3
#define DIGIT_BITS 8
#define N_DIGITS (1 << DIGIT_BITS)
#define SLOT_BITS 14 /* the leading bits of a key, which choose its bucket */
#define N_SLOTS (1 << SLOT_BITS)
#define N_BUCKETS 64
#define BUCKETS_FROM 32768 /* samples */
#define PROBES 7
#define SHORT_RUN 16
#define MIDDLE_KEY 0x80000000U

gboolean nmc_ranking_init(NmcRanking *ranking, gsize n_samples, GError **error)
{
    ranking->n_samples = n_samples;
    ranking->buffer = nmc_memory_try(n_samples + 1, 3 * sizeof(guint64), "ranking", error);
    return ranking->buffer != NULL;
}

void nmc_ranking_clear(NmcRanking *ranking)
{
    g_clear_pointer(&ranking->buffer, g_free);
}

/* The median of a few of the finite values, or 0. */
static double find_pivot(const double *values, gsize n)
{
    double probes[PROBES] = {0};
    gsize count = 0;
    for (gsize p = 0; p < PROBES; p++) {
        const double value = values[p * n / PROBES];
        if (!isfinite(value))
            continue;
        gsize place = count++;
        for (; place > 0 && probes[place - 1] > value; place--)
            probes[place] = probes[place - 1];
        probes[place] = value;
    }
    return probes[count / 2];
}

/* It never falls as @value rises, and is below MIDDLE_KEY only for those below @pivot. */
static inline guint32 short_key(double value, double pivot)
{
    const float distance = (float)(value - pivot);
    guint32 bits;
    memcpy(&bits, &distance, sizeof bits);
    return bits ^ ((guint32)((gint32)bits >> 31) | MIDDLE_KEY);
}

static inline gsize digit_of(guint64 bits, guint pass)
{
    return (bits >> (pass * DIGIT_BITS)) & (N_DIGITS - 1);
}

/* Sorts @items into @spare, by the lowest PASSES digits of item >> @shift. */
static void sort_digits(guint64 *restrict items, guint64 *restrict spare, gsize n, guint shift)
{
    guint32 starts[PASSES][N_DIGITS] = {0};
    for (gsize i = 0; i < n; i++)
        for (guint pass = 0; pass < PASSES; pass++)
            starts[pass][digit_of(items[i] >> shift, pass)]++;
    guint32 totals[PASSES] = {0};
    for (gsize digit = 0; digit < N_DIGITS; digit++) {
        for (guint pass = 0; pass < PASSES; pass++) {
            const guint32 here = starts[pass][digit];
            starts[pass][digit] = totals[pass];
            totals[pass] += here;
        }
    }
#pragma GCC unroll 3
    for (guint pass = 0; pass < PASSES; pass++) {
        const guint64 *from = pass % 2 == 0 ? items : spare;
        guint64 *to = pass % 2 == 0 ? spare : items;
        const guint lowest = shift + pass * DIGIT_BITS;
#pragma GCC unroll 4
        for (gsize i = 0; i < n; i++) {
            const guint64 item = from[i];
            to[starts[pass][digit_of(item >> lowest, 0)]++] = item;
        }
    }
}

typedef struct {
    double value;
    guint32 sample;
} Entry;

static void sort_run(guint32 *order, gsize length, const double *values)
{
    if (length > SHORT_RUN) {
        g_autofree Entry *entries = g_new(Entry, length);
        for (gsize i = 0; i < length; i++)
            entries[i] = (Entry){values[order[i]], order[i]};
        nmc_sort_records(entries, length, sizeof(Entry), nmc_sort_leading_double);
        for (gsize i = 0; i < length; i++)
            order[i] = entries[i].sample;
        return;
    }
    for (gsize i = 1; i < length; i++) {
        const guint32 moving = order[i];
        gsize j = i;
        for (; j > 0 && values[order[j - 1]] > values[moving]; j--)
            order[j] = order[j - 1];
        order[j] = moving;
    }
}

static void mark_tie(NmcRanking *ranking, gsize first, gsize end)
{
    for (gsize place = first; place < end; place++)
        ranking->mid_ranks[place] = first + end - 1;
    ranking->n_distinct -= end - first - 1;
}

/* For places whose short keys are equal. */
static void settle_run(NmcRanking *ranking, gsize first, gsize end)
{
    const double *values = ranking->values;
    guint32 *order = ranking->order;
    gsize same = first + 1;
    while (same < end && values[order[same]] == values[order[first]])
        same++;
    if (same == end) {
        mark_tie(ranking, first, end);
        return;
    }
    sort_run(order + first, end - first, values);
    for (; first < end; first = same) {
        for (same = first + 1; same < end && values[order[same]] == values[order[first]];)
            same++;
        mark_tie(ranking, first, same);
    }
}

/* Gives @count sorted @items the places from @start. Their bits below @shift are not in order. */
static void place_items(NmcRanking *ranking, const guint64 *items, gsize count, gsize start,
                        guint shift)
{
    guint32 *restrict order = ranking->order + start;
    guint32 *restrict mid_ranks = ranking->mid_ranks + start;
    for (gsize i = 0; i < count; i++) {
        order[i] = (guint32)items[i];
        mid_ranks[i] = 2 * (guint32)(start + i);
    }
    for (gsize i = 1; i < count; i++) {
        if (G_LIKELY((items[i] ^ items[i - 1]) >> shift))
            continue;
        const gsize first = i - 1;
        while (i < count && !((items[i] ^ items[first]) >> shift))
            i++;
        settle_run(ranking, start + first, start + i);
    }
}

/* Items that are together in the order, and whose keys are below 2^width. */
typedef struct {
    guint64 *items;
    gsize first; /* the number of items that come before them */
    gsize count;
    guint width;
} Bucket;

/* The @n_tied samples at the pivot come after the first @n_below items. */
static void sort_bucket(NmcRanking *ranking, Bucket bucket, guint64 *spare, gsize n_below,
                        gsize n_tied)
{
    const guint shift = 32 + MAX(bucket.width, PASSES * DIGIT_BITS) - PASSES * DIGIT_BITS;
    sort_digits(bucket.items, spare, bucket.count, shift);
    const gsize below = CLAMP(n_below, bucket.first, bucket.first + bucket.count) - bucket.first;
    place_items(ranking, spare, below, bucket.first, shift);
    place_items(ranking, spare + below, bucket.count - below, bucket.first + below + n_tied, shift);
}

/* Moves @items into buckets of about equal count in @room, each with its lowest key taken off.
 * Returns how many there are. */
static gsize fill_buckets(Bucket *buckets, const guint64 *items, gsize count, guint64 *room)
{
    g_autofree guint32 *slots = g_new0(guint32, N_SLOTS);
    for (gsize i = 0; i < count; i++)
        slots[items[i] >> (64 - SLOT_BITS)]++;
    guint64 *next[N_BUCKETS];
    guint64 lowest[N_BUCKETS];
    gsize n_buckets = 0;
    for (gsize slot = 0, placed = 0; slot < N_SLOTS; slot++) {
        if (slots[slot] == 0)
            continue;
        if (placed * N_BUCKETS >= n_buckets * count) {
            next[n_buckets] = room + placed;
            lowest[n_buckets] = (guint64)slot << (64 - SLOT_BITS);
            buckets[n_buckets++] = (Bucket){room + placed, placed, 0, 0};
        }
        Bucket *last = &buckets[n_buckets - 1];
        last->count += slots[slot];
        last->width =
            32 - SLOT_BITS + g_bit_storage(slot - (lowest[n_buckets - 1] >> (64 - SLOT_BITS)));
        placed += slots[slot];
        slots[slot] = n_buckets - 1;
    }
    for (gsize i = 0; i < count; i++) {
        const guint32 bucket = slots[items[i] >> (64 - SLOT_BITS)];
        *next[bucket]++ = items[i] - lowest[bucket];
    }
    return n_buckets;
}

void nmc_ranking_sort(NmcRanking *ranking, const double *values)
{
    const gsize n_samples = ranking->n_samples;
    guint64 *items = ranking->buffer;
    guint64 *room = items + n_samples + 1;
    guint64 *spare = room + n_samples + 1;
    const double pivot = find_pivot(values, n_samples);
    gsize count = 0;
    gsize n_below = 0;
    gsize n_tied = 0;
    /* The pivot's samples wait at the far end of the room, which the others do not reach. */
    for (gsize s = 0; s < n_samples; s++) {
        const double value = values[s];
        items[count] = (guint64)short_key(value, pivot) << 32 | s;
        room[n_samples - n_tied] = s;
        n_below += value < pivot;
        n_tied += value == pivot;
        count += islessgreater(value, pivot);
    }

    ranking->values = values;
    ranking->n_present = ranking->n_distinct = count + n_tied;
    ranking->order = (guint32 *)items;
    ranking->mid_ranks = ranking->order + n_samples;
    Bucket buckets[N_BUCKETS];
    buckets[0] = (Bucket){items, 0, count, 32};
    const gsize n_buckets = count < BUCKETS_FROM ? 1 : fill_buckets(buckets, items, count, room);
    for (gsize b = 0; b < n_buckets; b++)
        sort_bucket(ranking, buckets[b], spare, n_below, n_tied);
    for (gsize i = 0; i < n_tied; i++)
        ranking->order[n_below + i] = (guint32)room[n_samples - i];
    if (n_tied > 0)
        mark_tie(ranking, n_below, n_below + n_tied);
}

/* Writes NmcVariable's `ranks`, and returns the sum of their squares. */
double nmc_ranking_write_ranks(const NmcRanking *ranking, gpointer ranks)
{
    const gsize n = ranking->n_present;
    const gsize size = nmc_rank_size(ranking->n_samples);
    const guint32 *order = ranking->order;
    const guint32 *mid_ranks = ranking->mid_ranks;
    const gint32 middle = (gint32)n - 1;
    if (n < ranking->n_samples)
        memset(ranks, 0, ranking->n_samples * size);
    for (gsize place = 0; place < n && size == sizeof(gint16); place++)
        ((gint16 *)ranks)[order[place]] = (gint16)((gint32)mid_ranks[place] - middle);
    for (gsize place = 0; place < n && size == sizeof(gint32); place++)
        ((gint32 *)ranks)[order[place]] = (gint32)mid_ranks[place] - middle;

    /* Each tie of t takes (t³ − t)/3 from the sum without ties. */
    double squares = ((double)n - 1) * (double)n * ((double)n + 1);
    for (gsize first = 0, tied; ranking->n_distinct < n && first < n; first += tied) {
        tied = mid_ranks[first] + 1 - 2 * first;
        squares -= ((double)tied - 1) * (double)tied * ((double)tied + 1);
    }
    return squares / 3;
}
