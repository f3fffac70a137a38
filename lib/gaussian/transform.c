/* One transform for each variable, chosen to make the table jointly Gaussian. */
#include <math.h>

#include "correlation/solve/fit.h"
#include "data/subset.h"
#include "gaussian/ordering.h"
#include "gaussian/samples.h"
#include "gaussian/unlink.h"
#include "operations.h"

typedef struct {
    enum {
        TRANSFORM_NMC,
        TRANSFORM_RANK,
        TRANSFORM_NONE
    } transform;
    int seed;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_CHOICE(
        "transform", transform, "nmc|rank|none",
        "Fit each variable's transform, take its normal scores, or only standardise it"),
    NMC_PARAM_INT("seed", seed, 0, G_MAXINT, 1, "Seed of the random starts"),
};

typedef struct {
    const Settings *settings;
    const NmcBasis *basis;
    NmcUnlinked *fitted;
    gsize n_kept;
    guint32 *kept; /* indices into the basis, in the table's order */
    double *cells;
    double *shapes;
    NmcTransform *transforms;
} Work;

/* Labels have no ranks and no scale, so only a fit can use more than two of them. */
static gboolean choose_variables(Work *work, NmcJob *job, GError **error)
{
    const NmcBasis *basis = work->basis;
    for (gsize i = 0; i < basis->n_variables; i++)
        work->kept[basis->variables[i].place] = i;
    for (gsize place = 0; place < basis->n_variables; place++) {
        const NmcVariable *variable = &basis->variables[work->kept[place]];
        if (work->settings->transform == TRANSFORM_NMC || variable->ranks ||
            variable->full.lookup->n_cells == 2) {
            work->kept[work->n_kept++] = work->kept[place];
            continue;
        }
        nmc_job_record_dropped(job, variable->name, "categorical");
        nmc_job_note(job, "left out as categorical, which needs --transform nmc: %s",
                     variable->name);
    }
    nmc_job_record(job, "variables", g_variant_new_uint64(work->n_kept));
    if (work->n_kept < 2)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "at least 2 variables are needed that are not categorical");
    return TRUE;
}

static void apply_variable(gsize k, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Work *work = data;
    const gsize m = work->basis->n_samples;
    const NmcVariable *variable = &work->basis->variables[work->kept[k]];
    NmcUnlinked *fitted = &work->fitted[work->kept[k]];
    double *column = work->cells + k * m;
    const gboolean monotone = work->settings->transform != TRANSFORM_NMC || fitted->monotone;
    const double share = monotone ? 1
                                  : nmc_fit_monotone_share(variable->full.lookup, fitted->values) /
                                        variable->n_present;
    work->shapes[k] = !variable->ranks             ? NMC_SHAPE_CATEGORICAL
                      : share < NMC_MONOTONE_SHARE ? NMC_SHAPE_NON_MONOTONE
                                                   : NMC_SHAPE_MONOTONE;
    if (work->settings->transform == TRANSFORM_NONE && variable->ranks) {
        const double *raw = nmc_table_get_column(work->basis->table, variable->column);
        const NmcSpread spread = nmc_standardise(column, raw, m);
        for (gsize s = 0; s < m; s++)
            column[s] = isnan(raw[s]) ? NAN : isnan(spread.scale) ? INFINITY : column[s];
        work->transforms[k] =
            (NmcTransform){.name = g_strdup(variable->name),
                           .minimum = variable->cuts[0],
                           .maximum = variable->cuts[variable->full.lookup->n_cells],
                           .center = spread.center,
                           .scale = spread.scale};
        return;
    }
    if (monotone)
        nmc_ordering_score(variable->full.lookup, NULL, fitted->values);
    fitted->values[variable->full.lookup->n_cells] = NAN;
    for (gsize s = 0; s < m; s++)
        column[s] = fitted->values[variable->full.codes[s]];
    work->transforms[k] = nmc_fit_save_transform(work->basis, variable, fitted->values);
}

static NmcValue *gather(Work *work, NmcJob *job, GError **error)
{
    static const char *const columns[] = {"shape", NULL};
    const NmcBasis *basis = work->basis;
    g_autofree const char **names = g_new0(const char *, work->n_kept + 1);
    for (gsize k = 0; k < work->n_kept; k++)
        names[k] = basis->variables[work->kept[k]].name;
    g_autoptr(NmcTable) transformed =
        nmc_table_allocate(basis->n_samples, names, &work->cells, error);
    g_autoptr(NmcTable) nodes =
        transformed ? nmc_table_allocate(work->n_kept, columns, &work->shapes, error) : NULL;
    if (!nodes)
        return NULL;
    nmc_table_name_samples(transformed, basis->table);
    nmc_table_take_ids(nodes, "name", g_strdupv((GStrv)names));
    nmc_table_take_levels(nodes, 0, nmc_fit_shape_levels());
    work->transforms = g_new0(NmcTransform, work->n_kept);
    g_autoptr(NmcModel) model = nmc_model_new(work->transforms, work->n_kept, NULL);
    if (!nmc_job_for_each(job, "transforming", work->n_kept, apply_variable, work, error))
        return NULL;

    gsize n_bent = 0;
    for (gsize k = 0; k < work->n_kept; k++)
        n_bent += work->shapes[k] == NMC_SHAPE_NON_MONOTONE;
    if (work->settings->transform == TRANSFORM_NMC)
        nmc_job_note(job, "%zu of %zu transforms are not monotone", n_bent, work->n_kept);
    NmcResult *result = nmc_result_new();
    nmc_result_add(result, "transformed.tsv", NMC_VALUE(transformed));
    nmc_result_add(result, "nodes.tsv", NMC_VALUE(nodes));
    nmc_result_add(result, "model.json", NMC_VALUE(model));
    return NMC_VALUE(result);
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcBasis *basis = NMC_BASIS(inputs[0]);
    g_autofree NmcUnlinked *fitted = g_new0(NmcUnlinked, basis->n_variables);
    g_autofree guint32 *kept = g_new0(guint32, basis->n_variables);
    Work work = {.settings = settings, .basis = basis, .fitted = fitted, .kept = kept};
    if (!choose_variables(&work, job, error) ||
        (settings->transform == TRANSFORM_NMC &&
         !nmc_unlink(basis, settings->seed, fitted, job, error)))
        return NULL;
    return gather(&work, job, error);
}

static const NmcOperationInfo info = {
    .name = "transform",
    .summary = "Transform each variable so that together they are as Gaussian as they can be",
    .inputs = {{"sink", {nmc_basis_get_type}, FALSE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcTransformer, nmc_transformer, info)
