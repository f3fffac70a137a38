#include "cca/starts.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

#include "cca/lanczos.h"
#include "cca/strongest.h"
#include "core/sort.h"
#include "correlation/pair/singular.h"

#define CELLS_IN_CACHE 200000
#define LEADER_LINKS 5

void nmc_starts_free(NmcStarts *self)
{
    g_free(self->leaders);
    nmc_matrix_clear(&self->sides[0]);
    nmc_matrix_clear(&self->sides[1]);
    g_free(self->vectors);
    g_free(self);
}

static gsize narrower_side(const NmcStarts *self)
{
    return self->sides[1].n_columns <= self->sides[0].n_columns ? 1 : 0;
}

/* If one view has far fewer variables than samples, the correlations themselves are smaller than
 * the data. They then stand in for the other view, and the identity for this one. */
static gboolean condense(NmcStarts *self, GError **error)
{
    NmcMatrix *narrow = &self->sides[narrower_side(self)];
    NmcMatrix *wide = &self->sides[1 - narrower_side(self)];
    const gsize q = narrow->n_columns;

    NmcMatrix product;
    if (!nmc_matrix_allocate(&product, q, wide->n_columns, wide->job, error))
        return FALSE;
    memset(product.cells, 0, product.stride * product.n_columns * sizeof(float));
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, (int)q, (int)wide->n_columns,
                (int)wide->n_rows, 1, narrow->cells, (int)narrow->stride, wide->cells,
                (int)wide->stride, 0, product.cells, (int)product.stride);
    nmc_matrix_clear(wide);
    *wide = product;
    narrow->n_rows = q;
    narrow->stride = product.stride;
    memset(narrow->cells, 0, q * narrow->stride * sizeof(float));
    for (gsize j = 0; j < q; j++)
        narrow->cells[j * narrow->stride + j] = 1;
    return TRUE;
}

/* A link of a few variables is lost in the singular vectors of many, but shows in single pairs. */
static gboolean find_leaders(NmcStarts *self, NmcTraining *training, GError **error)
{
    g_auto(NmcMatrix) x = {0};
    g_auto(NmcMatrix) y = {0};
    if (!nmc_matrix_of_view(&x, training, 0, FALSE, error) ||
        !nmc_matrix_of_view(&y, training, 1, FALSE, error))
        return FALSE;
    g_autoptr(GArray) links = nmc_strongest_links(&y, &x, 1, LEADER_LINKS, error);
    if (!links)
        return FALSE;
    const gsize q = y.n_columns;
    g_autofree guint64 *keys = g_new(guint64, 3 * q);
    for (gsize j = 0; j < q; j++) {
        double strength = 0;
        for (gsize i = 0; i < LEADER_LINKS; i++)
            strength += pow(g_array_index(links, NmcLink, j * LEADER_LINKS + i).value, 4);
        keys[j] = nmc_sort_key(-strength);
    }
    self->leaders = g_memdup2(self->all, q * sizeof(guint32));
    nmc_sort_indices(self->leaders, q, keys, keys + q);
    return TRUE;
}

NmcStarts *nmc_starts_new(NmcTraining *training, gboolean with_leaders, GError **error)
{
    const NmcViews *views = training->views;
    g_autoptr(NmcStarts) self = g_new0(NmcStarts, 1);
    self->all = views->all;
    const gsize n = training->rows.n;
    const gsize p = views->sides[0].n_variables;
    const gsize q = views->sides[1].n_variables;
    const gboolean tall = 4 * MIN(p, q) <= n;
    /* Rounding to two digits is nothing beside the noise that tells one fold from another. */
    const gboolean packed = !tall && n < views->n_samples && n * (p + q) > CELLS_IN_CACHE;
    if ((with_leaders && !find_leaders(self, training, error)) ||
        !nmc_matrix_of_view(&self->sides[0], training, 0, packed, error) ||
        !nmc_matrix_of_view(&self->sides[1], training, 1, packed, error) ||
        (tall && !condense(self, error)))
        return NULL;
    return g_steal_pointer(&self);
}

static void multiply_all(const NmcStarts *self, gsize side, const float *in, double *values,
                         float *out)
{
    const NmcMatrix *matrix = &self->sides[side];
    nmc_matrix_multiply(matrix, (NmcColumnList){matrix->n_columns, self->all}, in, values, out);
}

/* BᵀA AᵀB for the narrower view B, in one pass over the wider one. */
static void there_and_back(gpointer data, const double *vector, double *product)
{
    const NmcStarts *self = data;
    const gsize narrow = narrower_side(self);
    g_autofree float *there = nmc_matrix_new_vector(self->sides);
    g_autofree float *back = nmc_matrix_new_vector(self->sides);
    g_autofree double *between = g_new0(double, self->sides[1 - narrow].n_columns);
    memcpy(product, vector, self->sides[narrow].n_columns * sizeof(double));
    multiply_all(self, narrow, NULL, product, there);
    multiply_all(self, 1 - narrow, there, between, back);
    multiply_all(self, narrow, back, product, NULL);
}

void nmc_starts_find_vectors(NmcStarts *self, gsize count, double tolerance)
{
    const gsize dim = self->sides[narrower_side(self)].n_columns;
    const gsize q = self->sides[1].n_columns;
    g_autofree double *vectors = g_new(double, count *dim + 1);
    self->n_vectors = nmc_lanczos((NmcOperator){dim, there_and_back, self}, count, tolerance,
                                  vectors, self->sides[0].job);
    if (narrower_side(self) == 1) {
        self->vectors = g_steal_pointer(&vectors);
        return;
    }
    self->vectors = g_new0(double, count *q + 1);
    g_autofree float *score = nmc_matrix_new_vector(self->sides);
    for (gsize k = 0; k < self->n_vectors; k++) {
        multiply_all(self, 0, NULL, vectors + k * dim, score);
        multiply_all(self, 1, score, self->vectors + k * q, NULL);
        nmc_normalise(self->vectors + k * q, q);
    }
}
