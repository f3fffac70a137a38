/* The screen's first half: for each cell of one variable, the sums of every column's features over
 * that cell's samples. Part of kernels.c.
 *
 * A panel holds a byte for each sample and lane. One load, then a table lookup and a byte addition
 * for each feature, serves a whole vector of pairs; nothing is multiplied. The features are the
 * smooth test functions, or else the cells' indicators, which go two to a byte. Without a byte
 * lookup instruction, the lookups are done when the panel is packed. */
#pragma once

#include <string.h>

#include "kernels/whitening.h"

#define LANES VECTOR_BYTES
#define QUARTERS (LANES / FLOAT_LANES) /* vectors of sums for each vector of bytes */
#define MAX_TABLES NMC_TEST_DIM        /* lookups in one pass over the samples */
#define PASS_CELLS (2 * (size_t)MAX_TABLES)

typedef struct {
    size_t n_samples;
    size_t n_cells;
    bool smooth;
    bool gaps;
    bool indicators;
    size_t n_features;
    U8s tables[MAX_TABLES];
    I32s totals[NMC_SCREEN_MAX_CELLS][QUARTERS];
    /* For pairs that use every row, and so share the column's own counts: */
    Floats means[QUARTERS][NMC_SCREEN_MAX_CELLS];
    Floats scales[QUARTERS][NMC_SCREEN_MAX_CELLS];
    Whitening whitening[QUARTERS];
    U8s planes[]; /* [pass][sample], and [table] if looked up in advance */
} Panel;

static bool uses_indicators(const NmcScreenColumns *columns)
{
    return columns->gaps || !columns->smooth;
}

INLINE size_t features_of(bool functions, size_t n_cells)
{
    return functions ? NMC_TEST_DIM : (n_cells + 1) / 2 * 2;
}

static size_t count_features(const NmcScreenColumns *columns)
{
    return features_of(!uses_indicators(columns), columns->n_cells);
}

INLINE size_t count_tables(size_t n_features, bool indicators, size_t first_feature)
{
    const size_t left = indicators ? (n_features - first_feature) / 2 : n_features;
    return left < MAX_TABLES ? left : MAX_TABLES;
}

INLINE size_t vectors_per_sample(size_t n_tables)
{
    return HAVE_BYTE_LOOKUP ? 1 : n_tables;
}

static size_t panel_size(const NmcScreenColumns *columns)
{
    const size_t n_features = count_features(columns);
    size_t n_vectors = 0;
    for (size_t first = 0; first < n_features; first += PASS_CELLS)
        n_vectors += vectors_per_sample(count_tables(n_features, uses_indicators(columns), first));
    return sizeof(Panel) + n_vectors * columns->n_samples * sizeof(U8s);
}

/* A table is [row's code][feature][quarter]. */
static size_t table_size(const NmcScreenColumns *columns, size_t row_cells)
{
    return (row_cells + 1) * count_features(columns) * QUARTERS * sizeof(I32s);
}

static void pack_margins(Panel *panel, const NmcScreenColumns *columns)
{
    const Floats total = floats_of((float)panel->n_samples);
    for (size_t q = 0; q < QUARTERS; q++) {
        I32s whole[NMC_SCREEN_MAX_CELLS] = {0};
        Floats counts[NMC_SCREEN_MAX_CELLS] = {0};
        for (size_t c = 0; c < panel->n_cells; c++) {
            for (size_t i = 0; i < FLOAT_LANES && q * FLOAT_LANES + i < columns->n_lanes; i++)
                whole[c][i] = (int32_t)columns->counts[q * FLOAT_LANES + i][c];
            counts[c] = __builtin_convertvector(whole[c], Floats);
        }
        if (!panel->indicators)
            whitening_init(&panel->whitening[q], counts, total);
        for (size_t k = 0; k < panel->n_features; k++) {
            if (panel->indicators)
                panel->totals[k][q] = whole[k];
            for (size_t c = 0; c < panel->n_cells && !panel->indicators; c++)
                panel->totals[k][q] += whole[c] * (int32_t)nmc_test_functions[k][c];
            panel->means[q][k] = __builtin_convertvector(panel->totals[k][q], Floats) / total;
            panel->scales[q][k] = 1 / floats_sqrt(counts[k]);
        }
    }
}

/* Writes map[code] for every sample and lane. Widening takes every fourth byte, so lanes are
 * spread out here in order to come back in sequence. */
static void pack_plane(U8s *plane, size_t step, const NmcScreenColumns *columns, const uint8_t *map)
{
    const size_t block = 256;
    for (size_t first = 0; first < columns->n_samples; first += block) {
        const size_t end = first + block < columns->n_samples ? first + block : columns->n_samples;
        for (size_t s = first; s < end; s++)
            plane[s * step] = (U8s){0};
        for (size_t lane = 0; lane < columns->n_lanes; lane++) {
            uint8_t *bytes = (uint8_t *)plane + lane % FLOAT_LANES * QUARTERS + lane / FLOAT_LANES;
            const uint8_t *codes = columns->codes[lane];
            for (size_t s = first; s < end; s++)
                bytes[s * step * LANES] = map[codes[s]];
        }
    }
}

static void pack(void *memory, const NmcScreenColumns *columns)
{
    Panel *panel = memset(memory, 0, sizeof(Panel));
    panel->n_samples = columns->n_samples;
    panel->n_cells = columns->n_cells;
    panel->smooth = columns->smooth;
    panel->gaps = columns->gaps;
    panel->indicators = uses_indicators(columns);
    panel->n_features = count_features(columns);
    for (size_t t = 0; t < MAX_TABLES; t++)
        for (size_t i = 0; i < LANES; i++)
            panel->tables[t][i] = panel->indicators ? (i % 16 == 2 * t) + 16 * (i % 16 == 2 * t + 1)
                                                    : nmc_test_functions[t][i % 16];
    pack_margins(panel, columns);

    U8s *plane = panel->planes;
    for (size_t first = 0; first < panel->n_features; first += PASS_CELLS) {
        const size_t step =
            vectors_per_sample(count_tables(panel->n_features, panel->indicators, first));
        for (size_t t = 0; t < step; t++) {
            uint8_t map[NMC_SCREEN_MAX_CELLS + 1];
            memset(map, HAVE_BYTE_LOOKUP ? LOOKUP_NOTHING : 0, sizeof map);
            for (size_t i = 0; i < 16 && first + i < panel->n_cells; i++)
                map[first + i] = HAVE_BYTE_LOOKUP ? i : panel->tables[t][i];
            pack_plane(plane + t, step, columns, map);
        }
        plane += step * panel->n_samples;
    }
}

/* Adds @n samples in bytes, which the caller has made sure cannot overflow, then adds each shift
 * of the bytes to a 16-bit sum. The fields above a shifted one come along; store_sums() takes them
 * off again, which saves a mask for each field here. */
INLINE void add_burst(U16s sums[MAX_TABLES][4], const U8s *tables, const U8s *plane,
                      const uint16_t *samples, size_t n, size_t n_tables, size_t bits)
{
    U8s bytes[MAX_TABLES] = {0};
    const size_t step = vectors_per_sample(n_tables) * (LANES / NMC_SCREEN_SCALE);
    /* Unrolled any further, GCC does all the lookups first and spills them. */
#pragma GCC unroll 2
    for (size_t i = 0; i < n; i++) {
        const U8s *sample = (const U8s *)((const uint8_t *)plane + samples[i] * step);
        UNROLL
        for (size_t t = 0; t < n_tables; t++)
#if HAVE_BYTE_LOOKUP
            bytes[t] += lookup_bytes(tables[t], *sample);
#else
            bytes[t] += sample[t];
#endif
    }
    (void)tables;
    const size_t n_fields = 16 / bits;
    UNROLL
    for (size_t t = 0; t < n_tables; t++) {
        UNROLL
        for (size_t field = 0; field < n_fields; field++)
            sums[t][field] += (U16s)bytes[t] >> (field * bits);
    }
}

INLINE void store_sums(I32s *out, const U16s *sums, size_t bits, bool adding)
{
    const size_t n_fields = 16 / bits;
    const size_t per_byte = 8 / bits;
    UNROLL
    for (size_t field = 0; field < n_fields; field++) {
        U16s sum = sums[field];
        if (field + 1 < n_fields)
            sum -= sums[field + 1] << bits;
        I32s *low = out + field % per_byte * QUARTERS + field / per_byte;
        I32s *high = low + 2;
        *low = (I32s)((U32s)sum & 0xffff) + (adding ? *low : (I32s){0});
        *high = (I32s)((U32s)sum >> 16) + (adding ? *high : (I32s){0});
    }
}

INLINE void count_pass(I32s *out, const Panel *panel, const U8s *plane, const NmcScreenRow *row,
                       size_t chunk, size_t n_tables, size_t bits)
{
    const size_t burst = bits == 8 ? 16 : 15;
    const uint32_t *starts = row->starts + chunk * (row->n_cells + 1);
    const size_t n_codes = row->n_cells + panel->gaps;
    const size_t out_step = panel->n_features * QUARTERS;
    U8s tables[MAX_TABLES];
    memcpy(tables, panel->tables, sizeof tables);
    plane += chunk * NMC_SCREEN_CHUNK * vectors_per_sample(n_tables);

    for (size_t code = 0; code < n_codes; code++) {
        U16s sums[MAX_TABLES][4] = {0};
        const uint16_t *samples = row->samples + starts[code];
        size_t left = starts[code + 1] - starts[code];
        for (; left > burst; left -= burst, samples += burst)
            add_burst(sums, tables, plane, samples, burst, n_tables, bits);
        add_burst(sums, tables, plane, samples, left, n_tables, bits);
        UNROLL
        for (size_t t = 0; t < n_tables; t++)
            store_sums(out + code * out_step + t * (8 / bits) * QUARTERS, sums[t], bits, chunk > 0);
    }
}

static void count(void *table, const void *packed, const NmcScreenRow *row, size_t chunk)
{
    const Panel *panel = packed;
    const U8s *plane = panel->planes;
    if (!panel->indicators) {
        count_pass(table, panel, plane, row, chunk, NMC_TEST_DIM, 8);
        return;
    }
    for (size_t first = 0; first < panel->n_features; first += PASS_CELLS) {
        I32s *out = (I32s *)table + first * QUARTERS;
        const size_t n_tables = count_tables(panel->n_features, true, first);
        if (n_tables == 1)
            count_pass(out, panel, plane, row, chunk, 1, 4);
        else if (n_tables == 2)
            count_pass(out, panel, plane, row, chunk, 2, 4);
        else if (n_tables == 3)
            count_pass(out, panel, plane, row, chunk, 3, 4);
        else if (n_tables == 4)
            count_pass(out, panel, plane, row, chunk, 4, 4);
        else
            count_pass(out, panel, plane, row, chunk, MAX_TABLES, 4);
        plane += vectors_per_sample(n_tables) * panel->n_samples;
    }
}
