#include "cca/partial.h"

#include <math.h>

#include "kernels/column-kernels.h"
#include "kernels/dispatch.h"
#include "prepare/regression.h"

/* The covariates determine a variable if they leave less than this share of its variance. */
#define DETERMINED 1e-20
#define COLUMNS_PER_TASK 64

/* A column of either table or of its annotations. */
typedef struct {
    NmcTable *table;
    gsize column;
    const GArray *rows;
} Source;

static const char *source_name(const Source *source)
{
    return nmc_table_get_names(source->table)[source->column];
}

static void list_sources(GArray *sources, NmcTable *table, const GArray *rows)
{
    for (gsize j = 0; table && j < nmc_table_get_n_columns(table); j++) {
        const Source source = {table, j, rows};
        g_array_append_val(sources, source);
    }
}

/* A table of the first @n_rows of each source's rows. */
static NmcTable *assemble(const GArray *sources, gsize n_rows, double **cells, GError **error)
{
    const Source *all = (const Source *)sources->data;
    g_autofree const char **names = g_new0(const char *, sources->len + 1);
    for (guint j = 0; j < sources->len; j++)
        names[j] = source_name(&all[j]);
    NmcTable *table = nmc_table_allocate(n_rows, names, cells, error);
    for (guint j = 0; table && j < sources->len; j++) {
        const double *column = nmc_table_get_column(all[j].table, all[j].column);
        for (gsize s = 0; s < n_rows; s++)
            (*cells)[j * n_rows + s] = column[g_array_index(all[j].rows, guint32, s)];
        nmc_table_take_levels(table, j,
                              g_strdupv((GStrv)nmc_table_get_levels(all[j].table, all[j].column)));
    }
    return table;
}

/* The named columns, on the shared samples. X is searched first. */
static NmcTable *find_covariates(const char *list, NmcTable *const tables[2], GArray *const rows[2],
                                 GError **error)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
    for (gsize side = 0; side < 2; side++) {
        list_sources(sources, tables[side], rows[side]);
        list_sources(sources, nmc_table_get_annotations(tables[side]), rows[side]);
    }
    double *cells;
    g_autoptr(NmcTable) headings = assemble(sources, 0, &cells, error);
    g_autoptr(GArray) named =
        headings ? nmc_columns_find(headings, list, "adjust", NMC_SEARCH_COLUMNS, error) : NULL;
    if (!named)
        return NULL;
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Source));
    for (guint c = 0; c < named->len; c++)
        g_array_append_val(
            chosen, g_array_index(sources, Source, g_array_index(named, NmcColumn, c).column));
    return assemble(chosen, rows[0]->len, &cells, error);
}

static void keep_adjustable_rows(NmcViews *views, GArray *rows[2])
{
    g_autofree guint32 *found = g_new0(guint32, rows[0]->len);
    for (gsize i = 0; i < views->covariates->n_rows; i++)
        found[views->covariates->rows[i]] = i + 1;
    views->places = g_new(guint32, views->covariates->n_rows);
    for (gsize side = 0; side < 2; side++) {
        guint kept = 0;
        for (guint s = 0; s < rows[side]->len; s++) {
            if (found[s] > 0) {
                views->places[kept] = found[s] - 1;
                g_array_index(rows[side], guint32, kept++) = g_array_index(rows[side], guint32, s);
            }
        }
        g_array_set_size(rows[side], kept);
    }
}

/* Leaves the residuals in @values, which are on the regression's rows. */
static void subtract_fit(const NmcRegression *regression, double *values, double *fit)
{
    const NmcKernels *kernels = nmc_kernels();
    const gsize n = regression->n;
    const NmcMoments before = kernels->columns->moments(values, n);
    if (!isfinite(before.variance))
        return;
    kernels->columns->to_doubles(values, values, n, before.mean, 1);
    nmc_regression_fit(regression, values, regression->n_terms, fit);
    kernels->add_scaled(values, -1, fit, n);
    if (kernels->columns->moments(values, n).variance <= DETERMINED * before.variance)
        kernels->columns->to_doubles(values, values, n, 0, 0);
}

typedef struct {
    const NmcViews *views;
    NmcTable *table;
    double *cells;
} Adjusting;

static void adjust_columns(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Adjusting *adjusting = data;
    const gsize n = nmc_table_get_n_rows(adjusting->table);
    const gsize end = MIN((task + 1) * COLUMNS_PER_TASK, nmc_table_get_n_columns(adjusting->table));
    g_autofree guint32 *places = g_new(guint32, n);
    g_autofree double *values = g_new(double, 2 * n);
    NmcRegression regression;
    nmc_regression_init(&regression, adjusting->views->covariates);
    for (gsize j = task * COLUMNS_PER_TASK; j < end; j++) {
        double *column = adjusting->cells + j * n;
        gsize present = 0;
        for (gsize s = 0; s < n; s++) {
            places[present] = adjusting->views->places[s];
            values[present] = column[s];
            present += !isnan(column[s]);
        }
        if (present == 0 || nmc_table_get_levels(adjusting->table, j))
            continue;
        nmc_regression_set_rows(&regression, places, present);
        subtract_fit(&regression, values, values + n);
        for (gsize s = 0, i = 0; s < n; s++)
            column[s] = isnan(column[s]) ? NAN : values[i++];
    }
    nmc_regression_clear(&regression);
}

static gboolean adjust_view(NmcViews *views, gsize side, NmcTable *table, const GArray *rows,
                            const char *const *covariates, GError **error)
{
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Source));
    list_sources(sources, table, rows);
    for (guint j = sources->len; j-- > 0;)
        if (g_strv_contains(covariates, source_name(&g_array_index(sources, Source, j))))
            g_array_remove_index(sources, j);
    Adjusting adjusting = {.views = views};
    adjusting.table = views->sides[side].table =
        assemble(sources, rows->len, &adjusting.cells, error);
    return adjusting.table &&
           nmc_job_for_each(views->job, "adjusting", sources->len / COLUMNS_PER_TASK + 1,
                            adjust_columns, &adjusting, error);
}

/* If the settings name covariates: drops from @rows the samples that lack one, and gives @views the
 * covariates and the adjusted tables. */
gboolean nmc_partial_adjust(NmcViews *views, NmcTable *const tables[2], GArray *rows[2],
                            GError **error)
{
    if (!views->settings->adjust)
        return TRUE;
    g_autoptr(NmcTable) table = find_covariates(views->settings->adjust, tables, rows, error);
    if (!table || nmc_table_get_n_columns(table) == 0)
        return table != NULL;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(NmcColumn));
    for (guint32 j = 0; j < nmc_table_get_n_columns(table); j++) {
        const NmcColumn column = {table, j};
        g_array_append_val(columns, column);
    }
    views->covariates = nmc_covariates_new(table, columns, views->job, error);
    if (!views->covariates)
        return FALSE;
    keep_adjustable_rows(views, rows);
    views->spent += views->covariates->n_strata - 1 + views->covariates->terms->len;
    const char *const *names = nmc_table_get_names(table);
    nmc_job_record(views->job, "adjusted", g_variant_new_strv(names, -1));
    return adjust_view(views, 0, tables[0], rows[0], names, error) &&
           adjust_view(views, 1, tables[1], rows[1], names, error);
}

/* Takes the mean and the covariates out of @columns, which hold values for @rows. Returns the
 * degrees of freedom that are left. */
gsize nmc_partial_remove(const NmcViews *views, const guint32 *rows, gsize n_rows, double *columns,
                         gsize n_columns)
{
    if (!views->covariates) {
        const NmcColumnKernels *kernels = nmc_kernels()->columns;
        for (double *column = columns; column < columns + n_columns * n_rows; column += n_rows)
            kernels->to_doubles(column, column, n_rows, kernels->moments(column, n_rows).mean, 1);
        return n_rows - 1;
    }
    g_autofree guint32 *places = g_new(guint32, n_rows);
    g_autofree double *fit = g_new(double, n_rows);
    for (gsize i = 0; i < n_rows; i++)
        places[i] = views->places[rows[i]];
    NmcRegression regression;
    nmc_regression_init(&regression, views->covariates);
    nmc_regression_set_rows(&regression, places, n_rows);
    for (gsize k = 0; k < n_columns; k++)
        subtract_fit(&regression, columns + k * n_rows, fit);
    gsize spent = regression.n_terms;
    for (gsize s = 0; s < views->covariates->n_strata; s++)
        spent += regression.sizes[s] > 0;
    nmc_regression_clear(&regression);
    return n_rows - MIN(spent, n_rows);
}
