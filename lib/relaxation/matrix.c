#include "relaxation/matrix.h"

#include <float.h>
#include <math.h>

#include "core/error.h"
#include "core/memory.h"

/* More than the relative error of any sum of doubles here. */
#define SUM_ERROR 0x1p-36
#define PURPOSE "the relaxation's matrix"

/* The first pass: sizes of rows, and the largest entry. */
static void measure(NmcBlockMatrix *self, gsize row, gsize column, double value)
{
    self->cursors[row]++;
    self->cursors[column]++;
    self->unit = isnan(value) ? INFINITY : MAX(self->unit, fabs(value));
}

static void store(NmcBlockMatrix *self, gsize row, gsize column, double value)
{
    const float rounded = fabs(value) < FLT_MIN ? 0 : (float)value;
    const gsize ends[] = {row, column};
    for (gsize side = 0; side < 2; side++) {
        const gsize entry = self->cursors[ends[side]]++;
        self->sparse.columns[entry] = ends[1 - side];
        self->sparse.values[entry] = rounded;
        self->errors[ends[side]] += fabs(value - rounded) + SUM_ERROR * fabs(value);
    }
}

/* Adds @weight times @block, which is [source's dim][@stride], and its transpose. A NULL @block is
 * the single entry 1. The ends differ; an edge that is added twice counts twice. */
void nmc_block_matrix_add(NmcBlockMatrix *self, gsize source, gsize target, double weight,
                          const double *block, gsize stride)
{
    g_return_if_fail(source != target);
    const guint32 *rows = self->sparse.rows;
    const gboolean storing = self->sparse.values != NULL;
    const gsize height = rows[source + 1] - rows[source];
    const gsize width = rows[target + 1] - rows[target];
    double squares = 0;
    double largest = 0;
    gboolean diagonal = TRUE;
    for (gsize k = 0; k < height; k++) {
        for (gsize l = 0; l < width; l++) {
            const double value = block ? weight * block[k * stride + l] : weight;
            if (value == 0)
                continue;
            if (!storing) {
                measure(self, rows[source] + k, rows[target] + l, value);
                continue;
            }
            const double scaled = value / self->unit;
            store(self, rows[source] + k, rows[target] + l, scaled);
            squares += scaled * scaled;
            largest = MAX(largest, fabs(scaled));
            diagonal = diagonal && k == l;
        }
    }
    const double norm = (diagonal ? largest : MAX(largest, sqrt(squares))) * (1 + SUM_ERROR);
    self->strengths[source] += norm;
    self->strengths[target] += norm;
}

/* @dims has each node's dimension, at least 1, or is NULL if all are 1. Each entry that is not zero
 * takes 16 bytes. */
NmcBlockMatrix *nmc_block_matrix_new(gsize n_nodes, const guint32 *dims, NmcBlockLister list,
                                     gconstpointer data, GError **error)
{
    g_autoptr(NmcBlockMatrix) self = g_new0(NmcBlockMatrix, 1);
    NmcSparse *sparse = &self->sparse;
    sparse->n_nodes = n_nodes;
    sparse->rows = g_new0(guint32, n_nodes + 1);
    for (gsize i = 0; i < n_nodes; i++)
        sparse->rows[i + 1] = sparse->n_rows += dims ? dims[i] : 1;
    sparse->first = g_new0(gsize, sparse->n_rows + 1);
    self->errors = g_new0(double, sparse->n_rows + 1);
    self->strengths = g_new0(double, n_nodes + 1);
    self->cursors = g_new0(gsize, sparse->n_rows + 1);
    list(self, data);
    if (self->unit > 1e290) {
        nmc_error_set(error, NMC_ERROR_DATA, "a weight is not a number, or is larger than 1e290");
        return NULL;
    }
    self->unit = self->unit > 0 ? ldexp(1, ilogb(self->unit)) : 1;

    for (gsize r = 0; r < sparse->n_rows; r++) {
        sparse->first[r + 1] = sparse->first[r] + self->cursors[r];
        self->cursors[r] = sparse->first[r];
    }
    const gsize n_entries = nmc_block_matrix_count_entries(self);
    if (!nmc_memory_check(8.0 * (double)n_entries, PURPOSE, error) ||
        !(sparse->columns = nmc_memory_try(n_entries, sizeof(guint32), PURPOSE, error)) ||
        !(sparse->values = nmc_memory_try(n_entries, sizeof(float), PURPOSE, error)))
        return NULL;
    list(self, data);
    g_clear_pointer(&self->cursors, g_free);
    return g_steal_pointer(&self);
}

void nmc_block_matrix_free(NmcBlockMatrix *self)
{
    g_free(self->sparse.rows);
    g_free(self->sparse.first);
    g_free(self->sparse.columns);
    g_free(self->sparse.values);
    g_free(self->errors);
    g_free(self->strengths);
    g_free(self->cursors);
    g_free(self);
}

/* Numbers the connected parts of the rows, in the order of their first rows. Returns their count.
 */
gsize nmc_block_matrix_label_parts(const NmcBlockMatrix *self, guint32 *labels)
{
    const NmcSparse *sparse = &self->sparse;
    g_autofree guint32 *stack = g_new(guint32, sparse->n_rows + 1);
    for (gsize r = 0; r < sparse->n_rows; r++)
        labels[r] = G_MAXUINT32;
    gsize n_parts = 0;
    for (gsize root = 0; root < sparse->n_rows; root++) {
        if (labels[root] != G_MAXUINT32)
            continue;
        labels[root] = n_parts++;
        stack[0] = root;
        for (gsize depth = 1; depth > 0;) {
            const gsize row = stack[--depth];
            for (gsize e = sparse->first[row]; e < sparse->first[row + 1]; e++) {
                if (labels[sparse->columns[e]] == G_MAXUINT32) {
                    labels[sparse->columns[e]] = labels[root];
                    stack[depth++] = sparse->columns[e];
                }
            }
        }
    }
    return n_parts;
}
