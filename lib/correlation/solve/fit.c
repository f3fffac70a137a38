#include "correlation/solve/fit.h"
#include "data/subset.h"

#include <math.h>

#include "data/subset.h"
#include "kernels/dispatch.h"

#define MAX_HISTORY 200

typedef struct {
    const NmcQMatrix *q;
    const double *coefficients;
    double *cells;
    NmcTransform *transforms;
} Applying;

/* The sum of squares of the nearest rising function to @sign × @values: adjacent violators pooled.
 */
static double rising_part(const NmcLookup *lookup, const double *values, double sign)
{
    double sums[NMC_MAX_CELLS];
    double counts[NMC_MAX_CELLS];
    gsize n = 0;
    for (gsize c = 0; c < lookup->n_cells; c++, n++) {
        counts[n] = lookup->counts[c];
        sums[n] = sign * values[c] * counts[n];
        for (; n > 0 && sums[n - 1] * counts[n] > sums[n] * counts[n - 1]; n--) {
            sums[n - 1] += sums[n];
            counts[n - 1] += counts[n];
        }
    }
    double squares = 0;
    for (gsize block = 0; block < n; block++)
        squares += sums[block] * sums[block] / counts[block];
    return squares;
}

/* The sum of squares of the monotone function that is nearest to @values, which are by cell. */
double nmc_fit_monotone_share(const NmcLookup *lookup, const double *values)
{
    return MAX(rising_part(lookup, values, 1), rising_part(lookup, values, -1));
}

/* Of the transform that has these @values in the variable's cells. */
NmcShape nmc_fit_find_shape(const NmcVariable *variable, const double *values)
{
    const NmcLookup *lookup = variable->full.lookup;
    if (!variable->cuts)
        return NMC_SHAPE_CATEGORICAL;
    double squares = 0;
    for (gsize c = 0; c < lookup->n_cells; c++)
        squares += lookup->counts[c] * values[c] * values[c];
    return nmc_fit_monotone_share(lookup, values) >= NMC_MONOTONE_SHARE * squares
               ? NMC_SHAPE_MONOTONE
               : NMC_SHAPE_NON_MONOTONE;
}

/* Judged on the transform's mean in each cell. */
static NmcShape find_shape(const NmcQMatrix *q, gsize node, const double *coefficients)
{
    const NmcVariable *variable = &q->basis->variables[node];
    const NmcLookup *lookup = variable->full.lookup;
    const double *own = coefficients + variable->offset;
    const double *residual = nmc_qmatrix_get_residual(q, node);
    double values[NMC_MAX_CELLS + 1];
    nmc_kernels()->evaluate(values, lookup->values, own, lookup->n_cells, lookup->stride);
    for (gsize s = 0; residual && s < q->basis->n_samples; s++) {
        const NmcCode code = variable->full.codes[s];
        if (code < lookup->n_cells)
            values[code] += own[lookup->dim - 1] * residual[s] / lookup->counts[code];
    }
    return nmc_fit_find_shape(variable, values);
}

/* The labels of NmcShape. */
GStrv nmc_fit_shape_levels(void)
{
    static const char *const names[] = {"monotone", "non-monotone", "categorical", NULL};
    return g_strdupv((GStrv)names);
}

/* Each variable's degree and shape. */
NmcTable *nmc_fit_nodes(const NmcAdjacency *adjacency, const NmcSolution *solution, GError **error)
{
    static const char *const names[] = {"degree", "shape", NULL};
    const NmcBasis *basis = adjacency->q->basis;
    double *cells;
    NmcTable *nodes = nmc_table_allocate(basis->n_variables, names, &cells, error);
    if (!nodes)
        return NULL;
    for (gsize i = 0; i < basis->n_variables; i++) {
        const NmcVariable *variable = &basis->variables[i];
        cells[variable->place] = adjacency->degrees[i];
        cells[basis->n_variables + variable->place] =
            find_shape(adjacency->q, i, solution->coefficients);
    }
    nmc_table_take_ids(nodes, "name", nmc_basis_copy_names(basis));
    nmc_table_take_levels(nodes, 1, nmc_fit_shape_levels());
    return nodes;
}

/* The transform that has these @values in the variable's cells. */
NmcTransform nmc_fit_save_transform(const NmcBasis *basis, const NmcVariable *variable,
                                    const double *values)
{
    const gsize n_cells = variable->full.lookup->n_cells;
    NmcTransform transform = {.name = g_strdup(variable->name)};
    if (variable->cuts) {
        transform.n_values = n_cells;
        transform.values = g_memdup2(values, n_cells * sizeof(double));
        transform.cuts = g_memdup2(variable->cuts + 1, (n_cells - 1) * sizeof(double));
        transform.minimum = variable->cuts[0];
        transform.maximum = variable->cuts[n_cells];
        return transform;
    }
    const char *const *levels = nmc_table_get_levels(basis->table, variable->column);
    const gsize n_levels = g_strv_length((GStrv)levels);
    transform.values = g_new(double, n_levels);
    transform.levels = g_new0(char *, n_levels + 1);
    for (gsize l = 0; l < n_levels; l++) {
        if (variable->level_codes[l] == n_cells)
            continue;
        transform.levels[transform.n_values] = g_strdup(levels[l]);
        transform.values[transform.n_values++] = values[variable->level_codes[l]];
    }
    return transform;
}

/* With a residual among its functions, a transform is steps plus a multiple of the variable. */
static void apply_transform(gsize index, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Applying *applying = data;
    const NmcBasis *basis = applying->q->basis;
    const NmcVariable *variable = &basis->variables[index];
    const NmcLookup *lookup = variable->full.lookup;
    const double *own = applying->coefficients + variable->offset;
    const NmcLine *line =
        nmc_qmatrix_get_residual(applying->q, index) ? &applying->q->lines[index] : NULL;
    const double slope = line ? own[lookup->dim - 1] / line->anchor[lookup->dim - 1] : 0;
    double steps[NMC_MAX_CELLS + 1];
    for (gsize k = 0; k < lookup->stride; k++)
        steps[k] = (own[k] - (line ? slope * line->anchor[k] : 0)) * sqrt(variable->n_present);
    double values[NMC_MAX_CELLS + 1];
    nmc_kernels()->evaluate(values, lookup->values, steps, lookup->n_cells, lookup->stride);
    values[lookup->n_cells] = NAN;

    double *column = applying->cells + variable->place * basis->n_samples;
    for (gsize s = 0; s < basis->n_samples; s++)
        column[s] = values[variable->full.codes[s]];
    NmcTransform *transform = &applying->transforms[variable->place];
    *transform = nmc_fit_save_transform(basis, variable, values);
    g_free(transform->cuts);
    transform->cuts = variable->cuts ? variable->cuts + 1 : NULL;
    if (!line)
        return;
    transform->center = line->center;
    transform->scale = line->scale;
    transform->slope = slope;
    const double *numbers = nmc_table_get_column(basis->table, variable->column);
    for (gsize s = 0; s < basis->n_samples; s++)
        column[s] += slope * nmc_transform_standardise(transform, numbers[s]);
}

static void record_doubles(NmcJob *job, const char *key, const GArray *numbers, gsize most)
{
    const gsize step = (numbers->len + most - 1) / most;
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("ad"));
    for (gsize i = step > 0 ? (numbers->len - 1) % step : 0; i < numbers->len; i += step)
        g_variant_builder_add(&list, "d", g_array_index(numbers, double, i));
    nmc_job_record(job, key, g_variant_builder_end(&list));
}

/* The parts and facts that every joint fit has. @graph is its edges, with their correlations. */
NmcResult *nmc_fit_result(const NmcQMatrix *q, const NmcSolution *solution, NmcGraph *graph,
                          NmcJob *job, GError **error)
{
    const NmcBasis *basis = q->basis;
    g_auto(GStrv) names = nmc_basis_copy_names(basis);
    Applying applying = {q, solution->coefficients, NULL, NULL};
    g_autoptr(NmcTable) transformed =
        nmc_table_allocate(basis->n_samples, (const char *const *)names, &applying.cells, error);
    if (!transformed)
        return NULL;
    nmc_table_name_samples(transformed, basis->table);
    applying.transforms = g_new0(NmcTransform, basis->n_variables);
    g_autoptr(NmcModel) model =
        nmc_model_new(applying.transforms, basis->n_variables, q->complete ? NULL : graph);
    /* With a few hundred samples, a second copy of the cuts would be half the size of the table. */
    const NmcQMatrix *first = q;
    while (first->origin)
        first = first->origin;
    nmc_model_borrow_cuts(model, first->basis->storage);
    if (!nmc_job_for_each(job, "transforming", basis->n_variables, apply_transform, &applying,
                          error))
        return NULL;

    if (!solution->converged)
        nmc_job_note(job, "the solver did not converge; raise --max-sweeps or --tolerance");
    nmc_job_record(job, "edges",
                   g_variant_new_uint64(nmc_table_get_n_rows(nmc_graph_get_attributes(graph))));
    nmc_job_record(job, "value", g_variant_new_double(solution->value));
    nmc_job_record(job, "converged", g_variant_new_boolean(solution->converged));
    nmc_job_record(job, "sweeps", g_variant_new_uint64(solution->residuals->len));
    record_doubles(job, "residuals", solution->residuals, MAX_HISTORY);
    record_doubles(job, "start_values", solution->start_values, MAX_HISTORY);
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "edges.tsv", NMC_VALUE(graph));
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(nmc_graph_get_nodes(graph)));
    nmc_result_add(result, "transformed.tsv", NMC_VALUE(transformed));
    nmc_result_add(result, "model.json", NMC_VALUE(model));
    return result;
}
