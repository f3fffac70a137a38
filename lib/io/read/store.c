#include "io/read/store.h"

#include <string.h>
#include <sys/mman.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/readers.h"
#include "io/read/transpose.h"

#define HUGE_PAGE_BYTES ((gsize)2 << 20)
/* From this many cells on, the size of the rest can be told from the size of the file. */
#define TELLING_CELLS (1 << 17)
#define LINE_CELLS 8

typedef struct {
    gpointer start;
    gsize size;
} Mapping;

static void mapping_free(gpointer data)
{
    Mapping *mapping = data;
    munmap(mapping->start, mapping->size);
    g_free(mapping);
}

/* Room for all rows if their number can be told, but first for a twelfth, to tell it better. */
static gsize choose_room(const NmcStore *store, gsize needed, double n_to_come)
{
    const double expected = (double)needed + 1.03 * n_to_come;
    double room = n_to_come < 0                    ? 1.25 * (double)needed
                  : expected > 16 * (double)needed ? expected / 12
                                                   : expected + 1;
    room = MAX(room, 1.125 * (double)store->room);
    const gsize rows = MAX((gsize)MIN(room, NMC_MAX_SAMPLES), needed);
    /* Columns that lie an odd number of cache lines apart do not compete for the same sets. */
    return rows < 256 ? rows : ((rows + LINE_CELLS - 1) / LINE_CELLS | 1) * LINE_CELLS;
}

static gboolean refuse(double bytes, GError **error)
{
    return nmc_fail(error, NMC_ERROR_LIMIT,
                    "not enough memory for the table, which takes %.3g GB or more; allow more, or "
                    "read fewer samples or variables",
                    bytes / 1e9);
}

static gboolean grow(NmcStore *store, gsize room, GError **error)
{
    const double bytes = (double)room * (double)store->width * sizeof(double);
    if (!nmc_memory_check(bytes - (double)store->mapped, "the table", NULL))
        return refuse(bytes, error);
    gsize size = room * store->width * sizeof(double);
    if (size > HUGE_PAGE_BYTES)
        size += -size % HUGE_PAGE_BYTES;
    double *cells =
        store->cells ? mremap(store->cells, store->mapped, size, MREMAP_MAYMOVE)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (cells == MAP_FAILED)
        return refuse(bytes, error);
    if (size > HUGE_PAGE_BYTES)
        madvise(cells, size, MADV_HUGEPAGE);
    for (gsize j = store->width - 1; j > 0 && store->turned && store->n_rows > 0; j--)
        memmove(cells + j * room, cells + j * store->room, store->n_rows * sizeof(double));
    store->cells = cells;
    store->mapped = size;
    store->room = room;
    return TRUE;
}

/* @n_to_come estimates the rows after these, and is negative if there is no telling. */
gboolean nmc_store_append(NmcStore *store, const double *rows, gsize n_rows, double n_to_come,
                          NmcJob *job, GError **error)
{
    const gsize needed = store->n_rows + n_rows;
    if (needed > NMC_MAX_SAMPLES)
        return nmc_fail(error, NMC_ERROR_LIMIT, "the table has more than the limit of %d rows",
                        NMC_MAX_SAMPLES);
    if (!store->estimated && needed * store->width >= TELLING_CELLS && needed >= LINE_CELLS) {
        /* Later rows may be longer than these, so only a clear excess is refused. */
        const double bytes = ((double)needed + n_to_come) * (double)store->width * sizeof(double);
        if (!nmc_memory_check(bytes / 2, "the table", NULL))
            return nmc_memory_check(bytes, "the table", error);
        store->estimated = TRUE;
    }
    if (needed > store->room && !grow(store, choose_room(store, needed, n_to_come), error))
        return FALSE;
    double *to = nmc_store_cell(store, store->n_rows, 0);
    store->n_rows = needed;
    if (store->turned)
        return nmc_transpose(
            (NmcTransposition){to, store->room, rows, store->width, n_rows, store->width}, job,
            error);
    memcpy(to, rows, n_rows * store->width * sizeof(double));
    return TRUE;
}

/* Closes up @n_rows rows and the @columns, which are rising gsize, and gives the cells away. */
GBytes *nmc_store_finish(NmcStore *store, gsize first_row, gsize n_rows, const GArray *columns)
{
    const gsize *kept = (const gsize *)columns->data;
    double *to = store->cells;
    for (gsize j = 0; j < columns->len && store->turned; j++, to += n_rows)
        memmove(to, nmc_store_cell(store, first_row, kept[j]), n_rows * sizeof(double));
    for (gsize row = first_row; row < first_row + n_rows && !store->turned; row++) {
        const double *from = nmc_store_cell(store, row, 0);
        for (gsize j = 0; j < columns->len; j++)
            *to++ = from[kept[j]];
    }
    const gsize size = n_rows * columns->len * sizeof(double);
    Mapping *mapping = g_new(Mapping, 1);
    *mapping = (Mapping){g_steal_pointer(&store->cells), store->mapped};
    if (size > 0 && mremap(mapping->start, mapping->size, size, 0) != MAP_FAILED)
        mapping->size = size;
    return g_bytes_new_with_free_func(mapping->start, size, mapping_free, mapping);
}

void nmc_store_clear(NmcStore *store)
{
    if (store->cells)
        munmap(g_steal_pointer(&store->cells), store->mapped);
}
