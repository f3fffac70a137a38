#include "cca/views.h"

#include <math.h>
#include <string.h>

#include "cca/doubts.h"
#include "cca/partial.h"
#include "core/random.h"
#include "core/text.h"
#include "data/subset.h"
#include "operations.h"
#include "prepare/facts.h"

#define MIN_SAMPLES 3

static const char *const labels[] = {"X", "Y"};

static gboolean has_a_value(NmcTable *table, guint32 row)
{
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++)
        if (!isnan(nmc_table_get_column(table, j)[row]))
            return TRUE;
    return FALSE;
}

/* Such a sample would count towards significance, and say nothing. */
static void drop_blank_samples(NmcTable *const tables[2], GArray *rows[2], NmcJob *job)
{
    guint32 *x = (guint32 *)rows[0]->data;
    guint32 *y = (guint32 *)rows[1]->data;
    guint kept = 0;
    for (guint s = 0; s < rows[0]->len; s++) {
        x[kept] = x[s];
        y[kept] = y[s];
        kept += has_a_value(tables[0], x[s]) && has_a_value(tables[1], y[s]);
    }
    if (kept < rows[0]->len)
        nmc_job_note(job, "samples left out for having no value in X or none in Y: %u",
                     rows[0]->len - kept);
    g_array_set_size(rows[0], kept);
    g_array_set_size(rows[1], kept);
}

static NmcTable *take_rows(NmcTable *table, const GArray *rows, GError **error)
{
    gboolean whole = rows->len == nmc_table_get_n_rows(table);
    for (guint s = 0; whole && s < rows->len; s++)
        whole = g_array_index(rows, guint32, s) == s;
    return whole ? g_object_ref(table) : nmc_table_subset(table, rows, NULL, error);
}

static void name_samples(NmcViews *self, NmcTable *const tables[2], GArray *const rows[2])
{
    const gsize side = nmc_table_get_ids(tables[0]) ? 0 : 1;
    const char *const *ids = nmc_table_get_ids(tables[side]);
    self->ids = g_new0(char *, self->n_samples + 1);
    self->keys = g_new(guint64, self->n_samples);
    for (gsize s = 0; s < self->n_samples; s++) {
        const guint32 row = g_array_index(rows[side], guint32, s);
        self->ids[s] = ids ? g_strdup(ids[row]) : g_strdup_printf("%u", row + 1);
        NmcRandom random = nmc_random_stream(self->settings->seed, 0);
        for (const char *c = self->ids[s]; *c; c++)
            random = nmc_random_stream(random.state, (guchar)*c);
        self->keys[s] = random.state;
    }
}

static gboolean join(NmcViews *self, NmcTable *const tables[2], GError **error)
{
    g_autoptr(GArray) x_rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GArray) y_rows = g_array_new(FALSE, FALSE, sizeof(guint32));
    GArray *rows[] = {x_rows, y_rows};
    for (gsize side = 0; side < 2; side++)
        if (nmc_table_get_n_rows(tables[side]) == 0 || nmc_table_get_n_columns(tables[side]) == 0)
            return nmc_fail(error, NMC_ERROR_DATA, "%s is empty", labels[side]);
    if (!nmc_table_join(tables, labels, rows, self->job, error))
        return FALSE;
    drop_blank_samples(tables, rows, self->job);
    if (x_rows->len < MIN_SAMPLES)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "at least %d samples are needed, and X and Y share %u", MIN_SAMPLES,
                        x_rows->len);
    if (!nmc_partial_adjust(self, tables, rows, error))
        return FALSE;
    self->n_samples = x_rows->len;
    name_samples(self, tables, rows);
    for (gsize side = 0; side < 2 && !self->covariates; side++) {
        self->sides[side].table = take_rows(tables[side], rows[side], error);
        if (!self->sides[side].table)
            return FALSE;
    }
    return TRUE;
}

static const char empty[] = "empty";
static const char constant[] = "constant";
static const char many_levels[] = "categorical";
static const char no_basis[] = "constant or id-like";
static const char *const reasons[] = {empty, constant, many_levels, no_basis};

/* Why a column cannot be used, or NULL. Two labels are as good as a number; more need scoring. */
static const char *find_fault(const NmcViews *self, NmcTable *table, gsize column)
{
    const double *cells = nmc_table_get_column(table, column);
    const gboolean unscored =
        nmc_table_get_levels(table, column) && self->settings->transform != NMC_CCA_TRANSFORM_NMC;
    double seen[3];
    gsize n_seen = 0;
    for (gsize s = 0; s < self->n_samples && n_seen < (unscored ? 3 : 2); s++)
        if (!isnan(cells[s]) &&
            (n_seen == 0 || (cells[s] != seen[0] && cells[s] != seen[n_seen - 1])))
            seen[n_seen++] = cells[s];
    const char *const faults[] = {empty, constant, NULL, many_levels};
    return faults[n_seen];
}

/* One basis serves both views. Its variables are named by their places in it, from 1. A basis
 * follows from a column's own values, whatever they are paired with, so all folds may share it. */
static gboolean make_basis(NmcViews *self, GError **error)
{
    const gsize widths[] = {nmc_table_get_n_columns(self->sides[0].table),
                            nmc_table_get_n_columns(self->sides[1].table)};
    g_auto(GStrv) names = nmc_table_generate_names("", widths[0] + widths[1]);
    double *cells;
    g_autoptr(NmcTable) both =
        nmc_table_allocate(self->n_samples, (const char *const *)names, &cells, error);
    if (!both)
        return FALSE;
    for (gsize j = 0; names[j]; j++) {
        NmcTable *table = self->sides[j >= widths[0]].table;
        const gsize column = j >= widths[0] ? j - widths[0] : j;
        memcpy(cells + j * self->n_samples, nmc_table_get_column(table, column),
               self->n_samples * sizeof(double));
        nmc_table_take_levels(both, j, g_strdupv((GStrv)nmc_table_get_levels(table, column)));
    }
    g_autoptr(NmcOperation) discretize =
        g_object_new(nmc_discretize_get_type(), "basis", self->settings->basis, "bins",
                     self->settings->bins, "threads", nmc_job_get_threads(self->job), NULL);
    return nmc_operation_run(discretize, (NmcValue *const *)&both, 1, (NmcValue **)&self->basis,
                             nmc_job_get_cancellable(self->job), error);
}

static void note_faults(const NmcViews *self, gsize side, const char *const *faults)
{
    const char *const *names = nmc_table_get_names(self->sides[side].table);
    for (gsize r = 0; r < G_N_ELEMENTS(reasons); r++) {
        g_autoptr(GString) list = g_string_new(NULL);
        gsize count = 0;
        for (gsize j = 0; names[j]; j++) {
            if (faults[j] == reasons[r]) {
                nmc_job_record_dropped(self->job, names[j], reasons[r]);
                nmc_text_list(list, count++, names[j]);
            }
        }
        nmc_text_list_end(list, count);
        if (count > 0)
            nmc_job_note(self->job, "left out of %s as %s: %s%s", labels[side], reasons[r],
                         list->str,
                         reasons[r] == many_levels ? "; --transform nmc uses categories" : "");
    }
}

static gboolean choose_variables(NmcViews *self, gsize side, GError **error)
{
    NmcView *view = &self->sides[side];
    const gsize width = nmc_table_get_n_columns(view->table);
    const gsize before = side == 0 ? 0 : nmc_table_get_n_columns(self->sides[0].table);
    view->columns = g_new(guint32, width + 1);
    view->names = g_new0(const char *, width + 1);
    view->bases = self->basis ? g_new0(const NmcVariable *, width + 1) : NULL;
    for (gsize i = 0; view->bases && i < self->basis->n_variables; i++) {
        const NmcVariable *variable = &self->basis->variables[i];
        if (variable->column >= before && variable->column < before + width)
            view->bases[variable->column - before] = variable;
    }
    g_autofree const char **faults = g_new0(const char *, width + 1);
    for (gsize j = 0; j < width; j++) {
        faults[j] = find_fault(self, view->table, j);
        if (!faults[j] && view->bases && !view->bases[j])
            faults[j] = no_basis;
        if (faults[j])
            continue;
        if (view->bases)
            view->bases[view->n_variables] = view->bases[j];
        view->names[view->n_variables] = nmc_table_get_names(view->table)[j];
        view->columns[view->n_variables++] = j;
    }
    note_faults(self, side, faults);
    return view->n_variables > 0 ||
           nmc_fail(error, NMC_ERROR_DATA,
                    "%s has no variable to use: on the shared samples each is empty, constant, or "
                    "a category, which needs --transform nmc",
                    labels[side]);
}

static void record(const NmcViews *self)
{
    const gsize p = self->sides[0].n_variables;
    const gsize q = self->sides[1].n_variables;
    nmc_job_record(self->job, "samples", g_variant_new_uint64(self->n_samples));
    nmc_job_record(self->job, "variables", g_variant_new_uint64(p + q));
    nmc_job_record(self->job, "x_variables", g_variant_new_uint64(p));
    nmc_job_record(self->job, "y_variables", g_variant_new_uint64(q));
}

NmcViews *nmc_views_new(NmcTable *x, NmcTable *y, const NmcCcaSettings *settings, NmcJob *job,
                        GError **error)
{
    g_autoptr(NmcViews) self = g_new(NmcViews, 1);
    *self = (NmcViews){.settings = settings, .job = job, .sides = {{.name = "x"}, {.name = "y"}}};
    self->spent = MAX(nmc_adjusted_degrees(x), nmc_adjusted_degrees(y));
    if (nmc_adjusted_degrees(x) > 0 && nmc_adjusted_degrees(y) > 0) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "both tables have been through nmcadjust, which ties their samples together "
                      "and would make noise significant; set this element's `adjust` instead");
        return NULL;
    }
    if (!join(self, (NmcTable *const[]){x, y}, error) ||
        (settings->transform != NMC_CCA_TRANSFORM_NONE && !make_basis(self, error)) ||
        !choose_variables(self, 0, error) || !choose_variables(self, 1, error))
        return NULL;
    const gsize most =
        MAX(self->n_samples, MAX(self->sides[0].n_variables, self->sides[1].n_variables));
    self->all = g_new(guint32, most);
    for (gsize i = 0; i < most; i++)
        self->all[i] = i;
    self->share_gaps = nmc_views_share_gaps(self);
    record(self);
    return g_steal_pointer(&self);
}

void nmc_views_free(NmcViews *self)
{
    for (gsize side = 0; side < 2; side++) {
        g_clear_object(&self->sides[side].table);
        g_free(self->sides[side].columns);
        g_free(self->sides[side].names);
        g_free(self->sides[side].bases);
    }
    g_free(self->all);
    g_free(self->keys);
    g_strfreev(self->ids);
    g_clear_object(&self->basis);
    g_clear_pointer(&self->covariates, nmc_covariates_free);
    g_free(self->places);
    g_free(self);
}
