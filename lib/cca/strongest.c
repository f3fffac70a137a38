#include "cca/strongest.h"

#include <cblas.h>
#include <math.h>

#define TILE_SOURCES 512
#define TILE_TARGETS 512
#define RUN 32

typedef struct {
    const NmcMatrix *from;
    const NmcMatrix *to;
    gsize width;
    gsize count;
    NmcLink *links;
} Linking;

/* Puts the root of each block's sum of squares into a source's first row of @products. */
static void pool_blocks(float *products, gsize n_targets, gsize width)
{
    const gsize length = n_targets * width;
    for (gsize j = 0; j < n_targets; j++) {
        float squares = 0;
        for (gsize row = 0; row < width; row++)
            for (gsize i = j * width; i < (j + 1) * width; i++)
                squares += products[row * length + i] * products[row * length + i];
        products[j] = sqrtf(squares);
    }
}

/* Without a branch, so that it is a few vector instructions. */
static gboolean any_above(const float *values, float limit)
{
    int count = 0;
#pragma omp simd reduction(+ : count)
    for (gsize j = 0; j < RUN; j++)
        count += fabsf(values[j]) > limit;
    return count > 0;
}

static void keep_best(const Linking *work, guint32 source, const float *values, guint32 first,
                      gsize n_targets)
{
    NmcLink *best = work->links + source * work->count;
    float weakest = (float)fabs(best[work->count - 1].value);
    for (guint32 j = 0; j < n_targets; j++) {
        while (j % RUN == 0 && j + RUN < n_targets && !any_above(values + j, weakest))
            j += RUN;
        if (fabsf(values[j]) <= weakest || (work->from == work->to && source == first + j))
            continue;
        gsize place = work->count - 1;
        for (; place > 0 && fabs(best[place - 1].value) < fabsf(values[j]); place--)
            best[place] = best[place - 1];
        best[place] = (NmcLink){{source, first + j}, values[j]};
        weakest = (float)fabs(best[work->count - 1].value);
    }
}

static void link_tiles(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Linking *work = data;
    const NmcMatrix *from = work->from;
    const NmcMatrix *to = work->to;
    const gsize width = work->width;
    const gsize source = task * TILE_SOURCES;
    const gsize n_sources = MIN(TILE_SOURCES, from->n_columns / width - source);
    const gsize all_targets = to->n_columns / width;
    g_autofree float *products =
        g_new(float, n_sources *width *MIN(TILE_TARGETS, all_targets) * width);
    for (gsize target = 0; target < all_targets && !nmc_job_is_stopped(from->job);
         target += TILE_TARGETS) {
        const gsize n_targets = MIN(TILE_TARGETS, all_targets - target);
        const int length = (int)(n_targets * width);
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, length, (int)(n_sources * width),
                    (int)to->n_rows, 1, to->cells + target * width * to->stride, (int)to->stride,
                    from->cells + source * width * from->stride, (int)from->stride, 0, products,
                    length);
        for (gsize i = 0; i < n_sources; i++) {
            float *values = products + i * width * length;
            if (width > 1)
                pool_blocks(values, n_targets, width);
            keep_best(work, source + i, values, target, n_targets);
        }
    }
}

/* NmcLink, [variable of @from][@count], strongest first; the value 0 is no link. A variable has
 * @width columns: with one the value is the product, and with more the length of all products.
 * Neither matrix is packed. */
GArray *nmc_strongest_links(const NmcMatrix *from, const NmcMatrix *to, gsize width, gsize count,
                            GError **error)
{
    const gsize n = from->n_columns / width;
    g_autoptr(GArray) links = g_array_new(FALSE, TRUE, sizeof(NmcLink));
    Linking work = {from, to, width, count, (NmcLink *)g_array_set_size(links, n * count)->data};
    return nmc_job_for_each(from->job, NULL, (n - 1) / TILE_SOURCES + 1, link_tiles, &work, error)
               ? g_steal_pointer(&links)
               : NULL;
}
