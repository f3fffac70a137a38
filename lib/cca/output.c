#include "cca/output.h"

#include <math.h>
#include <string.h>

#include "cca/folds.h"
#include "cca/saved.h"
#include "cca/search.h"
#include "kernels/dispatch.h"

#define CELLS_PER_TASK (1 << 18)

/* A table with a column for each component. */
static NmcTable *per_component(gsize count, const char *heading, const char *const *ids,
                               double **cells, GError **error)
{
    g_auto(GStrv) names = nmc_table_generate_names("component", count);
    NmcTable *table =
        nmc_table_allocate(g_strv_length((GStrv)ids), (const char *const *)names, cells, error);
    if (table)
        nmc_table_take_ids(table, heading, g_strdupv((GStrv)ids));
    return table;
}

static gsize heaviest(const double *weights, gsize count)
{
    gsize best = 0;
    for (gsize j = 1; j < count; j++)
        best = fabs(weights[j]) > fabs(weights[best]) * (1 + 1e-6) ? j : best;
    return best;
}

/* A pair's sign is free. The largest weight in X is made positive. */
static void orient(const NmcLearner *learner)
{
    const NmcView *sides = learner->method->views->sides;
    for (gsize k = 0; k < learner->fit.n_components; k++) {
        const double *u = learner->fit.weights[0] + k * sides[0].n_variables;
        const double sign = copysign(1, u[heaviest(u, sides[0].n_variables)]);
        for (gsize side = 0; side < 2; side++) {
            double *weights = learner->fit.weights[side] + k * sides[side].n_variables;
            for (gsize j = 0; j < sides[side].n_variables; j++)
                weights[j] = sign * weights[j] + 0.0;
        }
    }
}

typedef struct {
    const NmcLearner *learner;
    gsize side;
    gsize per_task;
    double *scores;
    double *lengths; /* of the scores */
    double *loadings;
} Loading;

static void find_loadings(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Loading *loading = data;
    const NmcTraining *training = loading->learner->training;
    const NmcKernels *kernels = nmc_kernels();
    const gsize p = training->views->sides[loading->side].n_variables;
    const gsize n = training->rows.n;
    g_autofree double *values = g_new(double, n);
    for (gsize j = task * loading->per_task; j < MIN((task + 1) * loading->per_task, p); j++) {
        nmc_training_read(training, loading->side, j, training->rows, values);
        const double length = sqrt(kernels->dot(values, values, n));
        for (gsize k = 0; k < loading->learner->fit.n_components; k++) {
            const double product = kernels->dot(values, loading->scores + k * n, n);
            const double loaded = product == 0 ? 0 : product / (length * loading->lengths[k]);
            loading->loadings[k * p + j] = CLAMP(loaded, -1, 1);
        }
    }
}

typedef enum {
    PART_WEIGHTS,
    PART_LOADINGS,
    PART_SCORES,
    N_PARTS,
} Part;

typedef struct {
    NmcTable *tables[2][N_PARTS];
} Parts;

static void parts_clear(Parts *parts)
{
    for (gsize side = 0; side < 2; side++)
        for (Part part = 0; part < N_PARTS; part++)
            g_clear_object(&parts->tables[side][part]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

static gboolean describe_view(const NmcLearner *learner, gsize side, NmcTable **tables,
                              GError **error)
{
    const NmcViews *views = learner->method->views;
    const NmcView *view = &views->sides[side];
    const gsize count = learner->fit.n_components;
    const gsize n = views->n_samples;
    double *cells[N_PARTS];
    for (Part part = 0; part < N_PARTS; part++) {
        const char *const *ids = part == PART_SCORES ? (const char **)views->ids : view->names;
        tables[part] =
            per_component(count, part == PART_SCORES ? "sample" : "name", ids, &cells[part], error);
        if (!tables[part])
            return FALSE;
    }
    double *scores = cells[PART_SCORES];
    memcpy(cells[PART_WEIGHTS], learner->fit.weights[side],
           count * view->n_variables * sizeof(double));
    nmc_training_project(learner->training, side, cells[PART_WEIGHTS], count, nmc_rows_all(views),
                         scores);
    g_autofree double *lengths = g_new(double, count);
    for (gsize k = 0; k < count; k++)
        lengths[k] = sqrt(nmc_kernels()->dot(scores + k * n, scores + k * n, n));
    Loading loading = {learner, side,    CELLS_PER_TASK / n + 1,
                       scores,  lengths, cells[PART_LOADINGS]};
    return nmc_job_for_each(views->job, NULL, (view->n_variables - 1) / loading.per_task + 1,
                            find_loadings, &loading, error);
}

static NmcTable *tabulate(const GArray *figures, gsize n_rows, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GByteArray) values = g_byte_array_new();
    for (guint i = 0; i < figures->len; i++) {
        const NmcFigure *figure = &g_array_index(figures, NmcFigure, i);
        if (!figure->name || !figure->values)
            continue;
        g_ptr_array_add(names, (gpointer)figure->name);
        g_byte_array_append(values, (const guint8 *)figure->values, n_rows * sizeof(double));
    }
    g_ptr_array_add(names, NULL);
    double *cells;
    NmcTable *table = nmc_table_allocate(n_rows, (const char *const *)names->pdata, &cells, error);
    if (table)
        memcpy(cells, values->data, values->len);
    return table;
}

static NmcTable *list_components(const NmcAnalysis *analysis, const Parts *parts,
                                 const NmcFigure *extra, gsize n_extra, GError **error)
{
    const NmcViews *views = analysis->learner.method->views;
    const gsize count = analysis->learner.fit.n_components;
    g_autofree double *correlations = g_new0(double, 4 * count);
    double *unknown = correlations + count;
    double *sizes[] = {unknown + count, unknown + 2 * count};
    for (gsize k = 0; k < count; k++) {
        correlations[k] =
            nmc_cosine(nmc_table_get_column(parts->tables[0][PART_SCORES], k),
                       nmc_table_get_column(parts->tables[1][PART_SCORES], k), views->n_samples);
        /* Too few samples to test are no evidence; a test that was turned off has no outcome. */
        unknown[k] = views->settings->folds > 0 ? 1 : NAN;
        for (gsize side = 0; side < 2; side++) {
            const double *weights = nmc_table_get_column(parts->tables[side][PART_WEIGHTS], k);
            for (gsize j = 0; j < views->sides[side].n_variables; j++)
                sizes[side][k] += weights[j] != 0;
        }
    }
    const NmcFigure common[] = {
        {"correlation", correlations},    {"p", analysis->p ? analysis->p : unknown},
        {"held_out", analysis->held_out}, {"x_variables", sizes[0]},
        {"y_variables", sizes[1]},
    };
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(NmcFigure));
    g_array_append_vals(figures, common, G_N_ELEMENTS(common));
    g_array_append_vals(figures, extra, n_extra);
    NmcTable *table = tabulate(figures, count, error);
    if (table)
        nmc_table_take_ids(table, "component", nmc_table_generate_names("", count));
    return table;
}

static NmcTable *list_path(const NmcAnalysis *analysis, GError **error)
{
    static const char *const outcomes[] = {"held_out", "error", "chosen"};
    const NmcLadder *ladders = analysis->learner.method->ladders;
    const gsize n = analysis->path->len;
    const gsize width = NMC_MAX_PENALTIES + G_N_ELEMENTS(outcomes);
    g_autofree double *cells = g_new(double, width *n);
    for (gsize row = 0; row < n; row++) {
        const NmcPathPoint *point = &g_array_index(analysis->path, NmcPathPoint, row);
        const double outcome[] = {point->held_out, point->error, point->chosen};
        for (gsize c = 0; c < width; c++)
            cells[c * n + row] = c < NMC_MAX_PENALTIES ? ladders[c].rungs[point->rungs[c]]
                                                       : outcome[c - NMC_MAX_PENALTIES];
    }
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof(NmcFigure));
    for (gsize c = 0; c < width; c++) {
        const NmcFigure figure = {c < NMC_MAX_PENALTIES ? ladders[c].name
                                                        : outcomes[c - NMC_MAX_PENALTIES],
                                  cells + c * n};
        g_array_append_val(figures, figure);
    }
    return tabulate(figures, n, error);
}

/* @extra are the method's own columns of components.tsv. */
NmcResult *nmc_cca_output(const NmcAnalysis *analysis, const NmcFigure *extra, gsize n_extra,
                          GError **error)
{
    static const char *const files[2][N_PARTS] = {
        {"x_weights.tsv", "x_loadings.tsv", "x_scores.tsv"},
        {"y_weights.tsv", "y_loadings.tsv", "y_scores.tsv"}};
    const NmcLearner *learner = &analysis->learner;
    orient(learner);
    g_auto(Parts) parts = {0};
    if (!describe_view(learner, 0, parts.tables[0], error) ||
        !describe_view(learner, 1, parts.tables[1], error))
        return NULL;
    g_autoptr(NmcTable) components = list_components(analysis, &parts, extra, n_extra, error);
    const gboolean searched = analysis->path->len > 0;
    g_autoptr(NmcTable) path = components && searched ? list_path(analysis, error) : NULL;
    if (!components || (searched && !path))
        return NULL;
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "components.tsv", NMC_VALUE(components));
    for (Part part = 0; part < N_PARTS; part++)
        for (gsize side = 0; side < 2; side++)
            nmc_result_add(result, files[side][part], NMC_VALUE(parts.tables[side][part]));
    if (path)
        nmc_result_add(result, "path.tsv", NMC_VALUE(path));
    g_autoptr(NmcModel) model = nmc_cca_save(learner);
    nmc_result_add(result, "model.json", NMC_VALUE(model));
    return result;
}
