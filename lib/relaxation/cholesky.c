#include "relaxation/cholesky.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <suitesparse/amd.h>

#include "core/blas.h"
#include "core/memory.h"
#include "relaxation/dense.h"

/* Costs are in operations of a dense factorisation. A sparse operation takes this many. */
#define SPARSE_COST 12.0
#define ROW_COST 2000.0
#define NO_ROW G_MAXUINT32
#define PURPOSE "a Cholesky factor"

/* Places are rows in the order of elimination. A connected part is a run of them. */
typedef struct {
    gsize start;
    gsize corner; /* the first place that is factorised densely */
    gsize end;
    gsize longest; /* no row of the factor has more entries */
} Part;

struct NmcCholesky {
    const NmcBlockMatrix *matrix;
    double cost;
    gsize n_parts;
    Part *parts;
    guint32 *order;   /* the row at each place */
    guint32 *places;  /* of each row */
    guint32 *parents; /* in the elimination tree */
    guint32 *counts;  /* of each column's entries below the diagonal */
    guint32 *marks;
    guint32 *pattern;
    gsize *first; /* of each sparse column's entries */
    guint32 *below;
    double *entries;
    double *diagonal; /* by row */
    double *pivots;
    double *row; /* zero between uses */
    double *dense;
};

/* Fills @order, and returns FALSE if the factor is sure to cost too much. */
static gboolean order_rows(const NmcBlockMatrix *matrix, double most_cost, guint32 *order)
{
    const NmcSparse *sparse = &matrix->sparse;
    const gsize n = sparse->n_rows;
    const gsize n_entries = nmc_block_matrix_count_entries(matrix);
    if (n_entries >= n * n / 8) {
        for (gsize r = 0; r < n; r++)
            order[r] = r;
        return TRUE;
    }
    if (n_entries > G_MAXINT / 4)
        return FALSE;
    g_autofree int *first = g_new(int, n + 1);
    for (gsize r = 0; r <= n; r++)
        first[r] = (int)sparse->first[r];
    double info[AMD_INFO];
    const int status =
        amd_order((int)n, first, (const int *)sparse->columns, (int *)order, NULL, info);
    return status >= AMD_OK && info[AMD_NMULTSUBS_LDL] <= 2 * most_cost;
}

/* Gathers each connected part, and keeps the order within it. */
static void find_parts(NmcCholesky *self, const guint32 *order)
{
    const gsize n = self->matrix->sparse.n_rows;
    guint32 *labels = self->marks;
    self->n_parts = nmc_block_matrix_label_parts(self->matrix, labels);
    self->parts = g_new0(Part, self->n_parts + 1);
    for (gsize r = 0; r < n; r++)
        self->parts[labels[r] + 1].start++;
    for (gsize p = 1; p <= self->n_parts; p++)
        self->parts[p].end = self->parts[p].start += self->parts[p - 1].start;
    for (gsize k = 0; k < n; k++) {
        const gsize place = self->parts[labels[order[k]]].end++;
        self->order[place] = order[k];
        self->places[order[k]] = place;
    }
}

/* Builds a part's elimination tree and column counts. It stops at the first column that is sure to
 * be in the dense corner, which spares a visit to each entry there. */
static void analyse(NmcCholesky *self, Part *part)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    gsize limit = part->end;
    for (gsize k = part->start; k < part->end; k++) {
        self->parents[k] = NO_ROW;
        self->marks[k] = k;
        gsize length = k - MIN(k, limit) + 1;
        const gsize row = self->order[k];
        for (gsize e = sparse->first[row]; e < sparse->first[row + 1]; e++) {
            for (gsize j = self->places[sparse->columns[e]];
                 j < MIN(k, limit) && self->marks[j] != k; j = self->parents[j]) {
                self->parents[j] = MIN(self->parents[j], k);
                self->marks[j] = k;
                if (2 * (gsize)++self->counts[j] > part->end - j + 32)
                    limit = j;
                length++;
            }
        }
        part->longest = MAX(part->longest, length);
    }
    double best = INFINITY;
    double spent = 0;
    for (gsize k = part->start; k <= limit; k++) {
        const double size = (double)(part->end - k);
        const double cost = spent + size * size * (size / 3 + 100) + (size > 0 ? ROW_COST : 0);
        if (cost < best) {
            best = cost;
            part->corner = k;
        }
        spent += SPARSE_COST * self->counts[k] * (self->counts[k] + 20.0);
    }
    part->longest += part->end - part->corner;
    self->cost += best + ROW_COST * (double)(part->end - part->start);
}

static gboolean allocate_factor(NmcCholesky *self)
{
    gsize n_entries = 0;
    gsize n_dense = 0;
    for (const Part *part = self->parts; part < self->parts + self->n_parts; part++) {
        gsize used = 0;
        for (gsize k = part->start; k < part->corner; k++) {
            self->first[k] = used;
            used += self->counts[k];
        }
        n_entries = MAX(n_entries, used);
        n_dense = MAX(n_dense, (part->end - part->corner) * (part->end - part->corner));
    }
    return nmc_memory_check(2 * (12.0 * n_entries + 8.0 * n_dense), PURPOSE, NULL) &&
           (self->below = nmc_memory_try(n_entries, sizeof(guint32), PURPOSE, NULL)) &&
           (self->entries = nmc_memory_try(n_entries, sizeof(double), PURPOSE, NULL)) &&
           (self->dense = nmc_memory_try(n_dense, sizeof(double), PURPOSE, NULL));
}

/* Returns NULL if one factorisation would take more than @most_cost operations, or half of the
 * memory. @matrix must outlive the result. */
NmcCholesky *nmc_cholesky_new(const NmcBlockMatrix *matrix, double most_cost)
{
    const gsize room = matrix->sparse.n_rows + 1;
    g_autoptr(NmcCholesky) self = g_new0(NmcCholesky, 1);
    self->matrix = matrix;
    self->order = g_new0(guint32, room);
    self->places = g_new0(guint32, room);
    self->parents = g_new0(guint32, room);
    self->counts = g_new0(guint32, room);
    self->marks = g_new0(guint32, room);
    self->pattern = g_new0(guint32, room);
    self->first = g_new0(gsize, room);
    self->diagonal = g_new0(double, room);
    self->pivots = g_new0(double, room);
    self->row = g_new0(double, room);
    if (!order_rows(matrix, most_cost, self->pattern))
        return NULL;
    find_parts(self, self->pattern);
    for (gsize p = 0; p < self->n_parts; p++)
        analyse(self, &self->parts[p]);
    return self->cost <= most_cost && allocate_factor(self) ? g_steal_pointer(&self) : NULL;
}

/* The operations that one proof takes. */
double nmc_cholesky_get_cost(const NmcCholesky *self)
{
    return self->cost;
}

/* Spreads the row at place @k over self->row, and lists the sparse columns where the factor has an
 * entry in it, from the returned index to the part's end, each before its ancestors. */
static gsize load_row(NmcCholesky *self, const Part *part, gsize k)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    const gsize row = self->order[k];
    const gsize limit = MIN(k, part->corner);
    gsize top = part->end;
    self->marks[k] = k;
    for (gsize e = sparse->first[row]; e < sparse->first[row + 1]; e++) {
        gsize j = self->places[sparse->columns[e]];
        if (j < k)
            self->row[j] -= sparse->values[e];
        gsize length = 0;
        for (; j < limit && self->marks[j] != k; j = self->parents[j]) {
            self->pattern[length++] = j;
            self->marks[j] = k;
        }
        while (length > 0)
            self->pattern[--top] = self->pattern[--length];
    }
    return top;
}

/* Adds the row at place @k to the sparse columns, and returns what is left of its @pivot. What is
 * left of its entries in the corner stays in self->row. */
static double eliminate_row(NmcCholesky *self, const Part *part, gsize k, double pivot)
{
    double *restrict row = self->row;
    for (gsize top = load_row(self, part, k); top < part->end; top++) {
        const gsize j = self->pattern[top];
        guint32 *below = self->below + self->first[j];
        double *restrict entries = self->entries + self->first[j];
        const double entry = row[j] / self->pivots[j];
        const gsize count = self->counts[j]++;
        row[j] = 0;
#pragma GCC unroll 4
        for (gsize e = 0; e < count; e++)
            row[below[e]] -= entries[e] * entry;
        below[count] = k;
        entries[count] = entry;
        pivot -= entry * entry;
    }
    return pivot;
}

/* A computed factor L of A has |LLᵀ − A|ᵢⱼ ≤ γ√(aᵢᵢaⱼⱼ), where γ is about the length of its rows
 * times the unit roundoff (Demmel 1989). So if A factorises with a diagonal that is smaller by nγ,
 * A itself is positive definite. */
static gboolean factorise(NmcCholesky *self, const Part *part, NmcJob *job)
{
    const gsize size = part->end - part->corner;
    const double shrink =
        1 - 2 * DBL_EPSILON * (double)(part->longest + 8) * (double)(part->end - part->start);
    for (gsize k = part->start; k < part->end; k++) {
        self->counts[k] = 0;
        const double pivot = eliminate_row(self, part, k, shrink * self->diagonal[self->order[k]]);
        if (k >= part->corner) {
            double *dense = self->dense + (k - part->corner) * size;
            memcpy(dense, self->row + part->corner, (k - part->corner) * sizeof(double));
            memset(self->row + part->corner, 0, (k - part->corner) * sizeof(double));
            dense[k - part->corner] = pivot;
        }
        if (!(pivot > 1e-200) || (k % 64 == 0 && nmc_job_is_stopped(job)))
            return FALSE;
        self->pivots[k] = sqrt(pivot);
    }
    return nmc_dense_cholesky(self->dense, size, job);
}

static gboolean is_dominant(const NmcCholesky *self, const Part *part)
{
    const NmcSparse *sparse = &self->matrix->sparse;
    for (gsize k = part->start; k < part->end; k++) {
        const gsize row = self->order[k];
        double sum = 0;
        for (gsize e = sparse->first[row]; e < sparse->first[row + 1]; e++)
            sum += fabsf(sparse->values[e]);
        if (!(self->diagonal[row] >= sum))
            return FALSE;
    }
    return TRUE;
}

/* Whether Λ − C/unit is certain to be positive semidefinite, where Λ repeats each node's multiplier
 * along its rows. All rounding is allowed for. It is FALSE as well if the job is stopped. */
gboolean nmc_cholesky_proves(NmcCholesky *self, const double *multipliers, NmcJob *job)
{
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    const NmcSparse *sparse = &self->matrix->sparse;
    for (gsize i = 0; i < sparse->n_nodes; i++)
        for (gsize r = sparse->rows[i]; r < sparse->rows[i + 1]; r++)
            self->diagonal[r] = multipliers[i] - self->matrix->errors[r];
    for (const Part *part = self->parts; part < self->parts + self->n_parts; part++)
        if (!is_dominant(self, part) && !factorise(self, part, job))
            return FALSE;
    return TRUE;
}

void nmc_cholesky_free(NmcCholesky *self)
{
    g_free(self->parts);
    g_free(self->order);
    g_free(self->places);
    g_free(self->parents);
    g_free(self->counts);
    g_free(self->marks);
    g_free(self->pattern);
    g_free(self->first);
    g_free(self->below);
    g_free(self->entries);
    g_free(self->diagonal);
    g_free(self->pivots);
    g_free(self->row);
    g_free(self->dense);
    g_free(self);
}
