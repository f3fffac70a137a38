/* A dense matrix, or a compressed sparse one of data, indices and indptr. */
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/readers.h"
#include "io/read/transpose.h"
#include "parts.h"

#define BLOCK_CELLS (1 << 19)
#define WIDE_BLOCK_ROWS 16

static gboolean read_pair(Handle object, double pair[2])
{
    return array_get_length(object) == 2 &&
           array_read_numbers((Array){object, NULL}, 0, 2, pair, NULL);
}

/* 10x Genomics stores the transpose by columns, which is the matrix by rows. */
static gboolean describe_sparse(Matrix *matrix, double shape[2])
{
    g_autofree char *format = array_read_attribute(matrix->object, "encoding-type");
    const gboolean old = !format;
    format = old ? array_read_attribute(matrix->object, "h5sparse_format") : format;
    matrix->layout = format && g_str_has_prefix(format, "csc") ? MATRIX_BY_COLUMNS : MATRIX_BY_ROWS;
    if (format) {
        g_auto(Handle) sizes =
            array_open_attribute(matrix->object, old ? "h5sparse_shape" : "shape");
        return g_str_has_prefix(format, "cs") && read_pair(sizes, shape);
    }
    g_auto(Handle) sizes = array_open(matrix->object, "shape");
    double turned[2] = {0, 0};
    const gboolean found = read_pair(sizes, turned);
    shape[0] = turned[1];
    shape[1] = turned[0];
    return found;
}

/* Refuses a matrix that cannot be held, before anything else is read. */
gboolean matrix_describe(Matrix *matrix, Handle object, GError **error)
{
    *matrix = (Matrix){.object = object, .layout = MATRIX_DENSE};
    hsize_t sides[2];
    const gboolean dense = array_get_shape(object, sides) == 2;
    double shape[2] = {(double)sides[0], (double)sides[1]};
    if (!dense && !describe_sparse(matrix, shape))
        return nmc_fail(error, NMC_ERROR_DATA, "its matrix is neither dense, CSR nor CSC");
    if (!(shape[0] >= 1 && shape[1] >= 1))
        return nmc_fail(error, NMC_ERROR_DATA, "its matrix is empty");
    if (shape[0] > NMC_MAX_SAMPLES || shape[1] > NMC_MAX_VARIABLES)
        return nmc_fail(error, NMC_ERROR_LIMIT,
                        "it claims %.0f samples and %.0f variables, and the limits are %d and %d",
                        shape[0], shape[1], NMC_MAX_SAMPLES, NMC_MAX_VARIABLES);
    matrix->n_rows = (gsize)shape[0];
    matrix->n_columns = (gsize)shape[1];
    return nmc_memory_check(8 * shape[0] * shape[1],
                            dense ? "the matrix" : "the matrix with its zeros", error);
}

static gboolean read_dense(const Matrix *matrix, double *cells, NmcJob *job, GError **error)
{
    const gsize n = matrix->n_rows;
    const gsize width = matrix->n_columns;
    const hsize_t whole =
        array_choose_block(matrix->object, MAX(BLOCK_CELLS / width, WIDE_BLOCK_ROWS));
    const gsize block = MIN(whole, n);
    g_autofree double *rows = nmc_memory_try(block, width * sizeof(double), "the matrix", error);
    for (gsize first = 0; rows && first < n; first += block) {
        const gsize count = MIN(block, n - first);
        if (!array_read_numbers((Array){matrix->object, NULL}, first, count, rows, error) ||
            !nmc_transpose((NmcTransposition){cells + first, n, rows, width, count, width}, job,
                           error))
            return FALSE;
    }
    return rows != NULL;
}

static double *read_starts(Handle group, gsize n_lines, hsize_t n_entries, GError **error)
{
    g_auto(Handle) dataset = array_open(group, "indptr");
    g_autofree double *starts = nmc_memory_try(n_lines + 1, sizeof(double), "the matrix", error);
    if (!starts)
        return NULL;
    gboolean valid = array_get_length(dataset) == n_lines + 1;
    if (valid && !array_read_numbers((Array){dataset, NULL}, 0, n_lines + 1, starts, error))
        return NULL;
    valid = valid && starts[0] == 0 && starts[n_lines] <= (double)n_entries;
    for (gsize i = 0; valid && i < n_lines; i++)
        valid = starts[i] <= starts[i + 1];
    if (!valid)
        nmc_error_set(error, NMC_ERROR_DATA, "the matrix is damaged: its indptr does not fit it");
    return valid ? g_steal_pointer(&starts) : NULL;
}

/* Entries that are listed twice add up, as in SciPy. */
static gboolean read_sparse(const Matrix *matrix, double *cells, GError **error)
{
    const gboolean by_rows = matrix->layout == MATRIX_BY_ROWS;
    const gsize n = matrix->n_rows;
    const gsize n_lines = by_rows ? n : matrix->n_columns;
    const double line_length = (double)(by_rows ? matrix->n_columns : n);
    g_auto(Handle) data = array_open(matrix->object, "data");
    g_auto(Handle) indices = array_open(matrix->object, "indices");
    const hsize_t lengths[] = {array_get_length(data), array_get_length(indices)};
    g_autofree double *starts =
        read_starts(matrix->object, n_lines, MIN(lengths[0], lengths[1]), error);
    if (!starts)
        return FALSE;
    const gsize total = (gsize)starts[n_lines];
    const hsize_t whole = array_choose_block(data, BLOCK_CELLS);
    const gsize block = MIN(whole, total);
    g_autofree double *values = nmc_memory_try(block, 2 * sizeof(double), "the matrix", error);
    for (gsize j = 0; values && j < matrix->n_columns; j++)
        memset(cells + j * n, 0, n * sizeof(double));
    for (gsize first = 0, line = 0; values && first < total; first += block) {
        const gsize count = MIN(block, total - first);
        double *places = values + block;
        if (!array_read_numbers((Array){data, NULL}, first, count, values, error) ||
            !array_read_numbers((Array){indices, NULL}, first, count, places, error))
            return FALSE;
        for (gsize k = 0; k < count; k++) {
            while ((double)(first + k) >= starts[line + 1])
                line++;
            if (!(places[k] >= 0 && places[k] < line_length))
                return nmc_fail(error, NMC_ERROR_DATA,
                                "the matrix is damaged: the index %g is outside it", places[k]);
            const gsize place = (gsize)places[k];
            cells[by_rows ? place * n + line : line * n + place] += values[k];
        }
    }
    return values != NULL;
}

/* Fills @cells, column after column. */
gboolean matrix_read(const Matrix *matrix, double *cells, NmcJob *job, GError **error)
{
    return matrix->layout == MATRIX_DENSE ? read_dense(matrix, cells, job, error)
                                          : read_sparse(matrix, cells, error);
}
