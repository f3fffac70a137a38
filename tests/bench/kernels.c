/* Times each kernel on data in the cache, beside the least time that its scarcest instruction
 * allows. That limit is measured too, by a loop of nothing else. Prints lines of name,
 * instructions, nanoseconds and limit. The build makes one program for each instruction set. */
#include <stdio.h>
#include <string.h>

#include "core/memory.h"
#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"
#include "kernels/sparse.h"
#include "kernels/vector.h"

#define SAMPLES 512
#define CELLS 128
#define CHAINS 12
#define ROUNDS 7
#define ROUND_MICROSECONDS 10000
#define DEGREE 32
#define RANK 32
/* Multiply-adds for one vector of pairs: 16 × 5 × 5 to project, 5 × 15 to whiten, 90 to bound. */
#define BOUND_PRODUCTS 565

static const NmcKernels *kernels;
static double *numbers; /* enough for any use here */
static double *output;
static guint8 codes[NMC_SCREEN_MAX_LANES][SAMPLES];
static guint8 fine_codes[SAMPLES];
static guint32 indices[SAMPLES];
static NmcScreenRow row;
static guint8 *panel;
static guint8 *table;

/* Keeps a value alive, and hides it from the optimiser. */
#if defined(__x86_64__)
#define KEEP(value) __asm__ volatile("" : "+x"(value))
#else
#define KEEP(value) __asm__ volatile("" : "+w"(value))
#endif

static void only_lookups(void)
{
    U8s sums[CHAINS / 2] = {0};
    U8s index = {1};
    for (gsize i = 0; i < SAMPLES; i++) {
        UNROLL
        for (gsize c = 0; c < CHAINS / 2; c++) {
            KEEP(index);
#if HAVE_BYTE_LOOKUP
            sums[c] += lookup_bytes(index, index);
#else
            sums[c] += index;
#endif
            KEEP(sums[c]);
        }
    }
}

static void only_products(void)
{
    Floats sums[CHAINS] = {0};
    Floats term = {0};
    for (gsize i = 0; i < SAMPLES; i++) {
        UNROLL
        for (gsize c = 0; c < CHAINS; c++) {
            KEEP(term);
            sums[c] += term * term;
            KEEP(sums[c]);
        }
    }
}

static void only_loads(void)
{
    UNROLL
    for (gsize i = 0; i < SAMPLES; i++)
        (void)((const volatile Doubles *)numbers)[i];
}

static void only_stores(void)
{
    UNROLL
    for (gsize i = 0; i < SAMPLES; i++)
        ((volatile guint64 *)output)[i] = 0;
}

static void run_count(void)
{
    kernels->count(table, panel, &row, 0);
}

static void run_bound(void)
{
    kernels->bound((float *)output, table, panel, &row);
}

static void run_multiply(void)
{
    kernels->multiply(output, numbers, 1, NMC_ROW_UNIT, numbers, NMC_ROW_UNIT, CELLS, NMC_ROW_UNIT);
}

static void run_dot(void)
{
    output[0] = kernels->dot(numbers, numbers + SAMPLES, SAMPLES);
}

static void run_pull(void)
{
    static NmcNeighbour neighbours[DEGREE];
    for (gsize k = 0; !neighbours[DEGREE - 1].block; k++)
        neighbours[k] = (NmcNeighbour){numbers + k * 64, k * NMC_ROW_UNIT, 1, NMC_ROW_UNIT, 0};
    kernels->pull(output, NMC_ROW_UNIT, neighbours, DEGREE, numbers, NMC_OBJECTIVE_SUM, NULL);
}

static void run_project(void)
{
    kernels->project(output, numbers, CELLS, NMC_ROW_UNIT, numbers, fine_codes, SAMPLES);
}

static void run_add_coded(void)
{
    kernels->add_coded(output, numbers, CELLS, fine_codes, SAMPLES);
}

static void run_tabulate(void)
{
    kernels->pairs->tabulate((guint32 *)output, codes[0], codes[1], NMC_TEST_CELLS, SAMPLES);
}

static void run_dots(void)
{
    const NmcColumns columns = {(float *)numbers, SAMPLES, false};
    kernels->columns->dots(output, columns, indices, 8, (const float *)numbers);
}

static void run_field(void)
{
    guint32 rows[] = {0, 1};
    gsize first[] = {0, CELLS};
    const NmcSparse matrix = {1, 1, rows, first, indices, (float *)numbers};
    nmc_sparse_kernels()->field((float *)output, &matrix, 0, (const float *)numbers, RANK);
}

static double nanoseconds(void (*run)(void))
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const gint64 start = g_get_monotonic_time();
        double calls = 0;
        for (; g_get_monotonic_time() - start < ROUND_MICROSECONDS; calls += 100)
            for (int i = 0; i < 100; i++)
                run();
        least = fmin(least, 1000 * (double)(g_get_monotonic_time() - start) / calls);
    }
    return least;
}

/* Every column has the same count in each cell. */
static void prepare(void)
{
    static guint32 counts[NMC_TEST_CELLS];
    static guint32 starts[NMC_TEST_CELLS + 2];
    static guint16 samples[SAMPLES];
    const guint32 each = SAMPLES / NMC_TEST_CELLS;
    NmcScreenColumns columns = {SAMPLES,        NMC_TEST_CELLS, TRUE,  FALSE,
                                kernels->lanes, {NULL},         {NULL}};
    for (guint32 s = 0; s < SAMPLES; s++) {
        indices[s] = s % CELLS;
        fine_codes[s] = (guint8)g_random_int_range(0, CELLS);
        samples[s] = s * 77 % SAMPLES * NMC_SCREEN_SCALE;
        counts[s / each] = each;
        starts[s / each + 1] = MIN(s + 1, SAMPLES - each);
    }
    starts[NMC_TEST_CELLS + 1] = SAMPLES - each;
    for (gsize lane = 0; lane < NMC_SCREEN_MAX_LANES; lane++) {
        for (guint32 s = 0; s < SAMPLES; s++) {
            const gint32 other = g_random_int_range(0, (gint32)s + 1);
            codes[lane][s] = codes[lane][other];
            codes[lane][other] = s % NMC_TEST_CELLS;
        }
        columns.codes[lane] = codes[lane];
        columns.counts[lane] = counts;
    }
    numbers = nmc_memory_aligned((gsize)SAMPLES * 16, sizeof(double));
    output = nmc_memory_aligned(SAMPLES, sizeof(double));
    row =
        (NmcScreenRow){NMC_TEST_CELLS, TRUE, NMC_TEST_CELLS - 1, counts, numbers, starts, samples};
    panel = nmc_memory_aligned(1, kernels->panel_size(&columns));
    table = nmc_memory_aligned(1, kernels->table_size(&columns, NMC_TEST_CELLS));
    kernels->pack(panel, &columns);
}

static void show(const char *name, const char *instructions, void (*run)(void), double limit)
{
    printf("%s\t%s\t%g\t%g\n", name, instructions, nanoseconds(run), limit);
}

int main(void)
{
    kernels = nmc_kernels();
    g_return_val_if_fail(kernels->lanes == VECTOR_BYTES, 1);
    g_random_set_seed(1);
    prepare();
    const double lookup = nanoseconds(only_lookups) / (SAMPLES * CHAINS / 2.0);
    const double product = nanoseconds(only_products) / (SAMPLES * CHAINS);
    const double load = nanoseconds(only_loads) / SAMPLES;
    const double store = nanoseconds(only_stores) / SAMPLES;
    const double doubles = VECTOR_BYTES / 8.0;
    show("Screen: sums by cell", "byte lookups and additions", run_count,
         lookup * NMC_TEST_DIM * row.starts[NMC_TEST_CELLS]);
    show("Screen: bound", "multiply-adds", run_bound, product * BOUND_PRODUCTS * 4);
    show("Pair: contingency table", "stores", run_tabulate, store * SAMPLES);
    show("Pair: small product", "multiply-adds", run_multiply, product * 64 * CELLS / doubles);
    show("Solver: field on blocks", "loads", run_pull, load * DEGREE * (8 + 64 / doubles));
    show("Solver: samples to cells", "stores", run_project, store * SAMPLES);
    show("Solver: cells to samples", "loads", run_add_coded, load * SAMPLES * 1.5);
    show("Inner product", "loads", run_dot, load * 2 * SAMPLES / doubles);
    show("Relaxation: field", "loads", run_field, load * CELLS * (1 + RANK / (2 * doubles)));
    show("CCA: columns' products", "loads", run_dots, load * 9 * SAMPLES / (2 * doubles));
    return 0;
}
