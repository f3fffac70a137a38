/* Takes batches and covariates out of every variable. */
#include <math.h>

#include "core/memory.h"
#include "core/text.h"
#include "data/subset.h"
#include "operations.h"
#include "prepare/facts.h"
#include "prepare/residual.h"
#include "prepare/row-order.h"

typedef struct {
    const char *adjust;
    int seed;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_STRING("adjust", adjust,
                     "Batches and covariates to take out of every variable, with commas between"),
    NMC_PARAM_INT("seed", seed, 0, G_MAXINT, 1, "Seed for breaking ties"),
};

typedef struct {
    NmcTable *table;
    const NmcCovariates *covariates;
    guint64 seed;
    GArray *columns;         /* the variables, in the table */
    GArray *rows;            /* the rows that are kept, in the table's order */
    guint32 *places;         /* for each of the covariates' rows, its place among those */
    double *cells;           /* [variable][row] */
    gboolean *determined;    /* for each variable */
    NmcResidual **residuals; /* for each thread */
} Work;

static void work_clear(Work *work)
{
    g_array_unref(work->columns);
    g_array_unref(work->rows);
    g_free(work->places);
    g_free(work->cells);
    g_free(work->determined);
    g_free(work->residuals);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static void adjust_column(gsize task, guint thread, gpointer data)
{
    const Work *work = data;
    const gsize n = work->rows->len;
    const gsize column = g_array_index(work->columns, guint32, task);
    const char *const *levels = nmc_table_get_levels(work->table, column);
    const char *name = nmc_table_get_names(work->table)[column];
    if (!work->residuals[thread])
        work->residuals[thread] = nmc_residual_new(work->covariates);
    /* Two variables with one stream would break their ties alike, so the hash has all 64 bits. */
    NmcRandom random = nmc_random_stream(work->seed, 0);
    for (const char *c = name; *c; c++)
        random = nmc_random_stream(random.state, (guchar)*c);

    g_autofree double *values = g_new(double, n);
    nmc_column_gather(work->table, column, work->covariates->rows, n, values);
    work->determined[task] =
        !nmc_residual_adjust(work->residuals[thread], values, levels != NULL, random);
    g_autofree guint32 *labels = levels ? nmc_names_order(levels) : NULL;
    for (gsize i = 0; i < n; i++)
        work->cells[task * n + work->places[i]] =
            labels && !isnan(values[i]) ? labels[(gsize)values[i]] : values[i];
}

static void list_rows_and_columns(Work *work, const GArray *named)
{
    const NmcCovariates *covariates = work->covariates;
    const gsize n_columns = nmc_table_get_n_columns(work->table);
    g_autofree gboolean *is_covariate = g_new0(gboolean, n_columns + 1);
    for (guint c = 0; c < named->len; c++)
        if (g_array_index(named, NmcColumn, c).table == work->table)
            is_covariate[g_array_index(named, NmcColumn, c).column] = TRUE;
    work->columns = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 j = 0; j < n_columns; j++)
        if (!is_covariate[j])
            g_array_append_val(work->columns, j);

    g_autofree guint32 *found = g_new0(guint32, nmc_table_get_n_rows(work->table));
    for (gsize i = 0; i < covariates->n_rows; i++)
        found[covariates->rows[i]] = i + 1;
    work->rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    work->places = g_new(guint32, covariates->n_rows);
    for (guint32 row = 0; row < nmc_table_get_n_rows(work->table); row++) {
        if (found[row] > 0) {
            work->places[found[row] - 1] = work->rows->len;
            g_array_append_val(work->rows, row);
        }
    }
}

static void drop_determined(Work *work, NmcJob *job)
{
    const gsize n = work->rows->len;
    guint32 *columns = (guint32 *)work->columns->data;
    g_autoptr(GString) list = g_string_new(NULL);
    gsize kept = 0;
    for (gsize j = 0; j < work->columns->len; j++) {
        const char *name = nmc_table_get_names(work->table)[columns[j]];
        if (work->determined[j]) {
            nmc_job_record_dropped(job, name, "determined by the covariates");
            nmc_text_list(list, j - kept, name);
            continue;
        }
        if (kept < j)
            memcpy(work->cells + kept * n, work->cells + j * n, n * sizeof(double));
        columns[kept++] = columns[j];
    }
    nmc_text_list_end(list, work->columns->len - kept);
    if (kept < work->columns->len)
        nmc_job_note(job, "left out as determined by the covariates: %s", list->str);
    g_array_set_size(work->columns, kept);
}

static NmcTable *build_table(Work *work, GError **error)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(NmcTable) frame = nmc_table_subset(work->table, work->rows, none, error);
    if (!frame)
        return NULL;
    const guint32 *columns = (const guint32 *)work->columns->data;
    const gsize n_columns = work->columns->len;
    g_autofree const char **names = g_new0(const char *, n_columns + 1);
    for (gsize j = 0; j < n_columns; j++)
        names[j] = nmc_table_get_names(work->table)[columns[j]];
    g_autoptr(GBytes) cells = g_bytes_new_take(g_steal_pointer(&work->cells),
                                               n_columns * work->rows->len * sizeof(double));
    NmcTable *table = nmc_table_new(cells, work->rows->len, names);
    for (gsize j = 0; j < n_columns; j++)
        nmc_table_take_levels(table, j,
                              g_strdupv((GStrv)nmc_table_get_levels(work->table, columns[j])));
    if (nmc_table_get_ids(frame))
        nmc_table_take_ids(table, nmc_table_get_id_heading(frame),
                           g_strdupv((GStrv)nmc_table_get_ids(frame)));
    if (nmc_table_get_annotations(frame))
        nmc_table_take_annotations(table, g_object_ref(nmc_table_get_annotations(frame)));
    return table;
}

static void record(NmcTable *table, const GArray *named, const NmcCovariates *covariates,
                   NmcJob *job)
{
    g_autofree const char **names = g_new(const char *, named->len);
    for (guint c = 0; c < named->len; c++) {
        const NmcColumn column = g_array_index(named, NmcColumn, c);
        names[c] = nmc_table_get_names(column.table)[column.column];
    }
    nmc_job_record(job, "adjusted", g_variant_new_strv(names, named->len));
    const gsize degrees = nmc_adjusted_degrees(table) + nmc_residual_degrees(covariates);
    nmc_job_record(job, NMC_FACT_DEGREES, g_variant_new_uint64(degrees));
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcTable *table = NMC_TABLE(inputs[0]);
    g_autoptr(GArray) named =
        nmc_columns_find(table, settings->adjust, "adjust", NMC_SEARCH_ANNOTATIONS, error);
    if (!named || named->len == 0)
        return named ? g_object_ref(inputs[0]) : NULL;
    g_autoptr(NmcCovariates) covariates = nmc_covariates_new(table, named, job, error);
    if (!covariates)
        return NULL;

    g_auto(Work) work = {.table = table, .covariates = covariates, .seed = settings->seed};
    list_rows_and_columns(&work, named);
    work.cells =
        nmc_memory_try(work.columns->len, work.rows->len * sizeof(double), "adjusting", error);
    if (!work.cells)
        return NULL;
    work.determined = g_new0(gboolean, work.columns->len + 1);
    work.residuals = g_new0(NmcResidual *, nmc_job_get_threads(job));
    const gboolean done =
        nmc_job_for_each(job, "adjusting", work.columns->len, adjust_column, &work, error);
    for (guint t = 0; t < nmc_job_get_threads(job); t++)
        g_clear_pointer(&work.residuals[t], nmc_residual_free);
    if (!done)
        return NULL;
    drop_determined(&work, job);
    record(table, named, covariates, job);
    return (NmcValue *)build_table(&work, error);
}

static const NmcOperationInfo info = {
    .name = "adjust",
    .summary = "Take batches and covariates out of every variable",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}},
    .output = {.types = {nmc_table_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcAdjust, nmc_adjust, info)
