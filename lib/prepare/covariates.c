#include "prepare/covariates.h"

#include <math.h>

#include "core/distribution.h"
#include "core/error.h"
#include "core/sort.h"
#include "prepare/row-order.h"

#define MIN_FREE_SAMPLES 4
#define MIN_STRATUM 10 /* batches are crossed while their strata are this large on average */
#define FEW_VALUES 12  /* a number with no more is a batch, if its values repeat */
#define LARGE_BATCH 50 /* and so is one whose values repeat this often */
#define SAMPLES_PER_TERM 8
#define USUAL_CURVES 10
#define SAMPLES_PER_FURTHER_TERM 30
#define MAX_CURVES 16
#define MAX_TERMS 500

/* One column, on the rows that are used. */
typedef struct {
    const char *name;
    double *values;
    guint32 *levels; /* the place of each row's value among the different ones */
    guint32 *counts;
    gsize n_levels;
    gboolean batch;
} Factor;

static void factor_clear(gpointer data)
{
    const Factor *factor = data;
    g_free(factor->values);
    g_free(factor->levels);
    g_free(factor->counts);
}

/* Numbers the different @values from 0 upwards, and returns how many there are. */
static gsize number_values(const double *values, gsize n, guint32 *levels)
{
    g_autofree guint32 *order = g_new(guint32, n + 1);
    g_autofree guint64 *keys = g_new(guint64, 3 * n + 1);
    for (gsize i = 0; i < n; i++) {
        order[i] = i;
        keys[i] = nmc_sort_key(values[i]);
    }
    nmc_sort_indices(order, n, keys, keys + n);
    gsize count = 0;
    for (gsize i = 0; i < n; i++) {
        count += i == 0 || keys[order[i]] != keys[order[i - 1]];
        levels[order[i]] = count - 1;
    }
    return count;
}

static Factor read_factor(const NmcCovariates *self, NmcColumn column)
{
    const gsize n = self->n_rows;
    Factor factor = {.name = nmc_table_get_names(column.table)[column.column],
                     .values = g_new0(double, n + 1),
                     .levels = g_new0(guint32, n + 1),
                     .counts = g_new0(guint32, n + 1)};
    nmc_column_gather(column.table, column.column, self->rows, n, factor.values);
    factor.n_levels = number_values(factor.values, n, factor.levels);
    for (gsize i = 0; i < n; i++)
        factor.counts[factor.levels[i]]++;
    factor.batch = nmc_table_get_levels(column.table, column.column) || factor.n_levels <= 2 ||
                   n >= factor.n_levels * (factor.n_levels <= FEW_VALUES ? 4 : LARGE_BATCH);
    return factor;
}

/* Keeps the rows that have every covariate, but not those alone in a category: nothing is left of
 * them once it is allowed for. */
static gboolean choose_rows(NmcCovariates *self, const GArray *columns, NmcJob *job, GError **error)
{
    for (guint c = 0; c < columns->len; c++) {
        const NmcColumn column = g_array_index(columns, NmcColumn, c);
        const char *name = nmc_table_get_names(column.table)[column.column];
        const char *const *levels = nmc_table_get_levels(column.table, column.column);
        const double *cells = nmc_table_get_column(column.table, column.column);
        g_autofree guint32 *counts = levels ? g_new0(guint32, g_strv_length((GStrv)levels)) : NULL;
        gsize present = 0;
        for (gsize i = 0; i < self->n_rows; i++)
            if (!isnan(cells[self->rows[i]]))
                self->rows[present++] = self->rows[i];
        for (gsize i = 0; counts && i < present; i++)
            counts[(gsize)cells[self->rows[i]]]++;
        gsize kept = 0;
        for (gsize i = 0; i < present; i++)
            if (!counts || counts[(gsize)cells[self->rows[i]]] > 1)
                self->rows[kept++] = self->rows[i];
        if (kept == 0)
            return nmc_fail(error, NMC_ERROR_DATA, "cannot adjust for '%s': %s", name,
                            present ? "every sample has a label of its own"
                                    : "it is missing in every sample that is left");
        if (present < self->n_rows)
            nmc_job_note(job, "samples left out as '%s' is missing: %zu", name,
                         self->n_rows - present);
        if (kept < present)
            nmc_job_note(job, "samples left out as alone in their '%s': %zu", name, present - kept);
        self->n_rows = kept;
    }
    return TRUE;
}

static double *add_term(GPtrArray *terms, gsize n_rows)
{
    double *term = g_new(double, n_rows);
    g_ptr_array_add(terms, term);
    return term;
}

/* A batch splits the strata, or has a term for each level if that would leave them too small. */
static void add_batch(NmcCovariates *self, const Factor *factor)
{
    const gsize n = self->n_rows;
    g_autofree double *pairs = g_new(double, n);
    g_autofree guint32 *crossed = g_new(guint32, n);
    for (gsize i = 0; i < n; i++)
        pairs[i] = (double)self->strata[i] * (double)factor->n_levels + factor->levels[i];
    const gsize n_crossed = number_values(pairs, n, crossed);
    if (self->n_strata == 1 || n_crossed == self->n_strata || n_crossed * MIN_STRATUM <= n) {
        memcpy(self->strata, crossed, n * sizeof *crossed);
        self->n_strata = n_crossed;
        return;
    }
    for (gsize level = 1; level < factor->n_levels && self->terms->len <= MAX_TERMS; level++) {
        double *term = add_term(self->terms, n);
        for (gsize i = 0; i < n; i++)
            term[i] = factor->levels[i] == level;
    }
}

/* Curve 0 is the normal score, and 1 the number itself. Then higher powers of the score, which
 * follow the tails, take turns with cosines of the rank, which follow the middle. */
static void write_curve(const NmcCovariates *self, const Factor *factor, gsize curve, double *term)
{
    g_autofree double *of_level = g_new(double, factor->n_levels);
    const double order = floor((double)curve / 2);
    double before = 0;
    for (gsize level = 0; level < factor->n_levels; level++) {
        const double rank = (before + factor->counts[level] / 2.0) / (double)self->n_rows;
        const double score = nmc_covariates_quantile(self, rank);
        of_level[level] = curve % 2 == 0 ? pow(score, order + 1) : cos(G_PI * rank * order);
        before += factor->counts[level];
    }
    double largest = G_MINDOUBLE;
    for (gsize i = 0; i < self->n_rows; i++)
        largest = MAX(largest, fabs(factor->values[i]));
    for (gsize i = 0; i < self->n_rows; i++)
        term[i] = curve != 1          ? of_level[factor->levels[i]]
                  : isfinite(largest) ? factor->values[i] / largest
                                      : 0;
}

static void add_numbers(NmcCovariates *self, const Factor *factors, gsize count)
{
    const gsize each = self->n_rows / MAX(count, 1);
    const gsize n_curves = MAX(CLAMP(each / SAMPLES_PER_TERM, 2, USUAL_CURVES),
                               MIN(each / SAMPLES_PER_FURTHER_TERM, MAX_CURVES));
    self->n_plain = self->terms->len + count;
    for (gsize curve = 0; curve < n_curves; curve++)
        for (gsize f = 0; f < count && self->terms->len <= MAX_TERMS - (curve > 0); f++)
            write_curve(self, &factors[f], curve, add_term(self->terms, self->n_rows));
    for (gsize f = 0; f < count; f++)
        write_curve(self, &factors[f], 0, add_term(self->numbers, self->n_rows));
}

/* Batches first, the finest leading, so that the order of the names does not matter. */
static int compare_factors(gconstpointer a, gconstpointer b)
{
    const Factor *x = a;
    const Factor *y = b;
    if (x->batch != y->batch)
        return x->batch ? -1 : 1;
    if (x->batch && x->n_levels != y->n_levels)
        return x->n_levels > y->n_levels ? -1 : 1;
    return strcmp(x->name, y->name);
}

static void add_factors(NmcCovariates *self, const GArray *columns, NmcJob *job)
{
    g_autoptr(GArray) factors = g_array_new(FALSE, FALSE, sizeof(Factor));
    g_array_set_clear_func(factors, factor_clear);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint c = 0; c < columns->len; c++) {
        const Factor factor = read_factor(self, g_array_index(columns, NmcColumn, c));
        g_array_append_val(factors, factor);
        g_string_append_printf(text, "%s%s", c > 0 ? ", " : "", factor.name);
        if (factor.batch)
            g_string_append_printf(text, " (%zu group%s)", factor.n_levels,
                                   factor.n_levels == 1 ? "" : "s");
        else
            g_string_append(text, " (a number)");
    }
    nmc_job_note(job, "adjusting for %s", text->str);
    g_array_sort(factors, compare_factors);
    const Factor *all = (const Factor *)factors->data;
    gsize f = 0;
    for (; f < factors->len && all[f].batch; f++)
        add_batch(self, &all[f]);
    add_numbers(self, all + f, factors->len - f);
}

/* @columns holds an NmcColumn for each covariate. */
NmcCovariates *nmc_covariates_new(NmcTable *table, const GArray *columns, NmcJob *job,
                                  GError **error)
{
    g_autoptr(NmcCovariates) self = g_new0(NmcCovariates, 1);
    self->n_rows = nmc_table_get_n_rows(table);
    self->rows = nmc_row_order(table);
    self->numbers = g_ptr_array_new_with_free_func(g_free);
    self->terms = g_ptr_array_new_with_free_func(g_free);
    if (!choose_rows(self, columns, job, error))
        return NULL;
    self->n_strata = 1;
    self->strata = g_new0(guint32, self->n_rows);
    self->scores = g_new(double, self->n_rows);
    for (gsize i = 0; 2 * i < self->n_rows; i++) {
        self->scores[i] = nmc_normal_quantile(((double)i + 0.5) / (double)self->n_rows);
        self->scores[self->n_rows - 1 - i] = -self->scores[i];
    }
    add_factors(self, columns, job);
    if (self->terms->len > MAX_TERMS)
        nmc_error_set(error, NMC_ERROR_LIMIT,
                      "the covariates, with the batches other than the finest, need more than %d "
                      "terms; adjust for fewer",
                      MAX_TERMS);
    else if (self->n_strata + self->terms->len + MIN_FREE_SAMPLES > self->n_rows)
        nmc_error_set(error, NMC_ERROR_DATA,
                      "adjusting takes %zu degrees of freedom, which leaves too few of the %zu "
                      "samples; adjust for fewer columns",
                      self->n_strata + self->terms->len, self->n_rows);
    else
        return g_steal_pointer(&self);
    return NULL;
}

void nmc_covariates_free(NmcCovariates *self)
{
    g_free(self->rows);
    g_free(self->strata);
    g_free(self->scores);
    g_ptr_array_unref(self->numbers);
    g_ptr_array_unref(self->terms);
    g_free(self);
}

/* The normal quantile, by interpolation among the scores. */
double nmc_covariates_quantile(const NmcCovariates *self, double share)
{
    const double place = CLAMP(share * (double)self->n_rows - 0.5, 0, (double)self->n_rows - 1);
    const gsize below = (gsize)place;
    const gsize above = MIN(below + 1, self->n_rows - 1);
    return self->scores[below] +
           (place - (double)below) * (self->scores[above] - self->scores[below]);
}
