#include "correlation/solve/lines.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "correlation/pair/singular.h"
#include "correlation/solve/samples.h"
#include "kernels/dispatch.h"

/* A variable this close to the span of its basis needs no further function. */
#define LEAST_RESIDUAL 1e-6

typedef struct {
    const NmcQMatrix *q;
    NmcLine *lines;
    double *residuals; /* [variable][sample] */
    double *anchors;
    NmcJob *job;
} Extending;

/* Writes the column with mean 0 and length 1. Returns FALSE if it has an infinite cell. */
static gboolean standardise(NmcLine *line, const double *column, double *samples, gsize m,
                            gsize n_present)
{
    double unit = 0;
    for (gsize s = 0; s < m; s++)
        unit = fmax(unit, fabs(column[s]));
    if (isinf(unit))
        return FALSE;
    double mean = 0;
    for (gsize s = 0; s < m; s++)
        mean += isnan(column[s]) ? 0 : column[s] / unit / (double)n_present;
    double rest = 0;
    for (gsize s = 0; s < m; s++)
        rest += samples[s] = isnan(column[s]) ? 0 : column[s] / unit - mean;
    rest /= (double)n_present;
    for (gsize s = 0; s < m; s++)
        samples[s] -= isnan(column[s]) ? 0 : rest;
    line->center = (mean + rest) * unit;
    line->scale = nmc_normalise(samples, m) / sqrt((double)n_present) * unit;
    return TRUE;
}

static void find_line(gsize node, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Extending *extending = data;
    const NmcBasis *basis = extending->q->basis;
    const NmcVariable *variable = &basis->variables[node];
    const NmcLookup *lookup = variable->full.lookup;
    NmcLine *line = &extending->lines[node];
    double *residual = extending->residuals + node * basis->n_samples;
    double *anchor = extending->anchors + variable->offset + node * NMC_ROW_UNIT;
    if (!variable->cuts)
        return;
    if (!standardise(line, nmc_table_get_column(basis->table, variable->column), residual,
                     basis->n_samples, variable->n_present)) {
        nmc_job_fail(extending->job,
                     g_error_new(NMC_ERROR, NMC_ERROR_DATA,
                                 "--lambda draws a transform towards the variable itself, and '%s' "
                                 "has an infinite value",
                                 variable->name));
        return;
    }
    /* The second pass removes the rounding error of the first. */
    for (int pass = 0; pass < 2; pass++) {
        double along[NMC_MAX_CELLS + 1];
        nmc_samples_project(extending->q, node, residual, along);
        for (gsize k = 0; k < lookup->stride; k++) {
            anchor[k] += along[k];
            along[k] = -along[k];
        }
        nmc_samples_add(extending->q, node, along, residual);
    }
    const double length = nmc_normalise(residual, basis->n_samples);
    line->anchor = anchor;
    if (length > LEAST_RESIDUAL && lookup->dim < NMC_MAX_CELLS) {
        line->residual = residual;
        anchor[lookup->dim] = length;
    }
}

/* A copy with one more function, which is zero in every cell. */
static const NmcLookup *widen(const NmcLookup *lookup, GHashTable *widened, GPtrArray *storage)
{
    NmcLookup *wide = g_hash_table_lookup(widened, lookup);
    if (wide)
        return wide;
    wide = g_memdup2(lookup, sizeof *lookup);
    wide->stride = nmc_padded(++wide->dim);
    wide->values = nmc_memory_aligned((lookup->n_cells + 1) * wide->stride, sizeof(double));
    for (gsize c = 0; c < lookup->n_cells; c++)
        memcpy(wide->values + c * wide->stride, lookup->values + c * lookup->stride,
               lookup->dim * sizeof(double));
    g_ptr_array_add(storage, wide);
    g_ptr_array_add(storage, wide->values);
    g_hash_table_insert(widened, (gpointer)lookup, wide);
    return wide;
}

/* The extended basis. It owns @lines, one for each variable, and needs that of @q to outlive it. */
NmcBasis *nmc_lines_extend(const NmcQMatrix *q, const NmcLine **lines, NmcJob *job, GError **error)
{
    const NmcBasis *basis = q->basis;
    const gsize n = basis->n_variables;
    g_autoptr(GPtrArray) storage = g_ptr_array_new_with_free_func(g_free);
    Extending extending = {
        q, g_new0(NmcLine, n),
        nmc_memory_try(n, basis->n_samples * sizeof(double), "the standardised variables", error),
        nmc_memory_aligned(basis->n_coefficients + n * NMC_ROW_UNIT, sizeof(double)), job};
    g_ptr_array_add(storage, extending.lines);
    g_ptr_array_add(storage, extending.residuals);
    g_ptr_array_add(storage, extending.anchors);
    if (!extending.residuals || !nmc_job_for_each(job, NULL, n, find_line, &extending, error))
        return NULL;

    g_autoptr(GHashTable) widened = g_hash_table_new(NULL, NULL);
    NmcVariable *variables = g_new(NmcVariable, n);
    for (gsize i = 0; i < n; i++) {
        NmcVariable *variable = &variables[basis->variables[i].place];
        *variable = basis->variables[i];
        if (extending.lines[i].residual)
            variable->full.lookup = widen(variable->full.lookup, widened, storage);
    }
    *lines = extending.lines;
    return nmc_basis_new(basis->table, variables, n, storage);
}
