/* Maximal correlation of a contingency table, and the further correlations and scores of
 * correspondence analysis: the singular value decomposition of (P − rcᵀ)/√(rcᵀ), for the joint
 * probabilities P and their margins r and c. */
#include <lapacke.h>
#include <math.h>

#include "core/blas.h"
#include "core/distribution.h"
#include "core/memory.h"
#include "correlation/basis/lookup.h"
#include "correlation/pair/counts.h"
#include "correlation/pair/significance.h"
#include "data/result.h"
#include "operations.h"

#define MAX_WORK 8e9 /* rows · columns · the fewer of them: 2,000 by 2,000 */

typedef struct {
    int components;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("components", components, 0, G_MAXINT, 0,
                  "Correlations to give, with their scores; 0 is all"),
};

typedef struct {
    gsize rank; /* the smaller size, less one */
    double *values;
    double *scores[2]; /* [component][level] */
    double inertia;    /* the sum of the values' squares */
} Decomposition;

static void decomposition_clear(Decomposition *self)
{
    g_free(self->values);
    g_free(self->scores[0]);
    g_free(self->scores[1]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decomposition, decomposition_clear)

static double share_of(const NmcCounts *counts, gsize side, gsize level)
{
    return MAX(counts->margins[side][level] / counts->total, G_MINDOUBLE);
}

/* Each pair of scores takes the sign that makes the row score of largest size positive. Among
 * equal ones, the first label in alphabetical order decides. */
static void orient(const Decomposition *self, const NmcCounts *counts, gsize k)
{
    const double *scores = self->scores[0] + k * counts->sizes[0];
    gsize top = 0;
    for (gsize i = 1; i < counts->sizes[0]; i++) {
        const double lead = fabs(scores[i]) - fabs(scores[top]);
        if (fabs(lead) > 1e-9 ? lead > 0 : strcmp(counts->labels[0][i], counts->labels[0][top]) < 0)
            top = i;
    }
    const double sign = copysign(1, scores[top]);
    for (gsize side = 0; side < 2; side++)
        for (gsize i = 0; i < counts->sizes[side]; i++)
            self->scores[side][k * counts->sizes[side] + i] *= sign;
}

/* The constant functions have the singular value 1. Raising it to 2, rather than removing it, parts
 * them from every other pair, even one whose correlation is 0 or 1. */
static gboolean decompose(Decomposition *self, const NmcCounts *counts, GError **error)
{
    const gsize height = counts->sizes[0];
    const gsize width = counts->sizes[1];
    const gsize size = MIN(height, width);
    if ((double)height * (double)width * (double)size > MAX_WORK)
        return nmc_fail(error, NMC_ERROR_LIMIT,
                        "a table of %zu by %zu is past the limit, which is 2000 by 2000 or as much "
                        "work; nmc pairs takes a row per case with any number of levels",
                        height, width);
    if (!nmc_memory_check(64.0 * (double)height * (double)width, "the decomposition", error))
        return FALSE;
    g_autofree double *matrix = g_new(double, height *width);
    g_autofree double *left = g_new(double, height *size);
    g_autofree double *right = g_new(double, size *width);
    g_autofree double *values = g_new(double, size);
    for (gsize j = 0; j < width; j++) {
        for (gsize i = 0; i < height; i++) {
            const double root = sqrt(share_of(counts, 0, i)) * sqrt(share_of(counts, 1, j));
            matrix[j * height + i] = counts->cells[j * height + i] / counts->total / root + root;
        }
    }
    G_GNUC_UNUSED g_auto(NmcBlasGuard) guard = nmc_blas_guard();
    if (LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', (int)height, (int)width, matrix, (int)height, values,
                       left, (int)height, right, (int)size) != 0)
        return nmc_fail(error, NMC_ERROR_DATA, "the table's decomposition did not converge");

    self->rank = size - 1;
    self->values = g_new0(double, size);
    for (gsize side = 0; side < 2; side++)
        self->scores[side] = g_malloc0_n(size * counts->sizes[side], sizeof(double));
    for (gsize k = 0; k < self->rank; k++) {
        self->values[k] = values[k + 1] < 1e-14 ? 0 : MIN(values[k + 1], 1);
        self->inertia += self->values[k] * self->values[k];
        for (gsize i = 0; i < height; i++)
            self->scores[0][k * height + i] =
                left[(k + 1) * height + i] / sqrt(share_of(counts, 0, i));
        for (gsize j = 0; j < width; j++)
            self->scores[1][k * width + j] = right[j * size + k + 1] / sqrt(share_of(counts, 1, j));
        orient(self, counts, k);
    }
    return TRUE;
}

/* The p-value that nmcpairs gives to the same cases, if it pools no level. */
static double test_mc(const Decomposition *self, const NmcCounts *counts)
{
    const gsize height = counts->sizes[0];
    const gsize width = counts->sizes[1];
    g_autoptr(GPtrArray) storage = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(NmcLookupCache) cache = nmc_lookup_cache_new(storage, 0);
    g_autofree guint32 *table = g_new0(guint32, height * (width + 1));
    for (gsize i = 0; i < height; i++)
        for (gsize j = 0; j < width; j++)
            table[i * (width + 1) + j] = (guint32)counts->cells[j * height + i];
    NmcEvidence evidence = {.law = nmc_law_get(height - 1, width - 1),
                            .n = (gsize)counts->total,
                            .free_share = 1,
                            .value = self->values[0],
                            .table = table};
    double vectors[2][NMC_MAX_CELLS] = {0};
    for (gsize side = 0; side < 2; side++) {
        guint32 margin[NMC_MAX_CELLS];
        for (gsize c = 0; c < counts->sizes[side]; c++)
            margin[c] = (guint32)counts->margins[side][c];
        const NmcLookup *lookup =
            nmc_lookup_cache_get(cache, NMC_LOOKUP_LEVELS, margin, counts->sizes[side]);
        for (gsize c = 0; c < lookup->n_cells; c++)
            for (gsize k = 0; k < lookup->dim; k++)
                vectors[side][k] += lookup->values[c * lookup->stride + k] *
                                    counts->margins[side][c] * self->scores[side][c] /
                                    sqrt(counts->total);
        evidence.sides[side] = (NmcFinding){lookup, vectors[side]};
    }
    return exp(nmc_significance_log_p(&evidence));
}

static void record(const Decomposition *self, const NmcCounts *counts, NmcJob *job)
{
    nmc_job_record(job, "rows", g_variant_new_uint64(counts->sizes[0]));
    nmc_job_record(job, "columns", g_variant_new_uint64(counts->sizes[1]));
    nmc_job_record(job, "total", g_variant_new_double(counts->total));
    nmc_job_record(job, "mc", g_variant_new_double(self->values[0]));
    nmc_job_record(job, "inertia", g_variant_new_double(self->inertia));
    nmc_job_note(job, "%zu by %zu %s: the maximal correlation is %.6g", counts->sizes[0],
                 counts->sizes[1], counts->whole ? "counts" : "weights, which allow no test",
                 self->values[0]);
    if (!counts->whole)
        return;
    const double chi_square = counts->total * self->inertia;
    const double degrees = (double)(counts->sizes[0] - 1) * (double)(counts->sizes[1] - 1);
    nmc_job_record(job, "chi_square", g_variant_new_double(chi_square));
    nmc_job_record(job, "chi_square_p",
                   g_variant_new_double(nmc_chi_square_tail(chi_square, degrees)));
    if (MAX(counts->sizes[0], counts->sizes[1]) <= NMC_MAX_CELLS && counts->total <= G_MAXUINT32)
        nmc_job_record(job, "p", g_variant_new_double(test_mc(self, counts)));
}

static NmcTable *list_components(const Decomposition *self, gsize count, GError **error)
{
    static const char *const names[] = {"correlation", "share", NULL};
    double *cells;
    NmcTable *table = nmc_table_allocate(count, names, &cells, error);
    if (!table)
        return NULL;
    for (gsize k = 0; k < count; k++) {
        cells[k] = self->values[k];
        cells[count + k] = self->inertia > 0 ? cells[k] * cells[k] / self->inertia : NAN;
    }
    nmc_table_take_ids(table, "component", nmc_table_generate_names("", count));
    return table;
}

static NmcTable *list_scores(const Decomposition *self, const NmcCounts *counts, gsize side,
                             gsize count)
{
    const gsize size = counts->sizes[side];
    g_auto(GStrv) names = nmc_table_generate_names("component_", count);
    g_autoptr(GBytes) cells = g_bytes_new(self->scores[side], count * size * sizeof(double));
    NmcTable *table = nmc_table_new(cells, size, (const char *const *)names);
    nmc_table_take_ids(table, "name", g_strdupv(counts->labels[side]));
    return table;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    g_auto(NmcCounts) counts = {0};
    g_auto(Decomposition) found = {0};
    if (!nmc_counts_read(&counts, NMC_TABLE(inputs[0]), job, error) ||
        !decompose(&found, &counts, error) || !nmc_job_check(job, error))
        return NULL;
    const gsize count =
        settings->components > 0 ? MIN((gsize)settings->components, found.rank) : found.rank;
    g_autoptr(NmcTable) components = list_components(&found, count, error);
    if (!components)
        return NULL;
    record(&found, &counts, job);
    g_autoptr(NmcTable) rows = list_scores(&found, &counts, 0, count);
    g_autoptr(NmcTable) columns = list_scores(&found, &counts, 1, count);
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "components.tsv", NMC_VALUE(components));
    nmc_result_add(result, "row_scores.tsv", NMC_VALUE(rows));
    nmc_result_add(result, "column_scores.tsv", NMC_VALUE(columns));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "contingency",
    .summary = "Find the maximal correlation of a contingency table, and its further correlations",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcContingency, nmc_contingency, info)
