/* Chooses the variables to analyse, and the regulators among them. */
#include <math.h>

#include "core/sort.h"
#include "core/text.h"
#include "data/sets.h"
#include "data/subset.h"
#include "operations.h"
#include "prepare/facts.h"
#include "prepare/names.h"

/* Variances this close count as equal, so that rounding does not choose between them. */
#define ROUNDING_BITS 16

typedef struct {
    int most_variable;
    const char *columns;
    const char *exclude;
    const char *keep;
    const char *adjust;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_INT("most-variable", most_variable, 0, G_MAXINT, 0,
                  "Use only this many variables, those with the largest variance; 0 is all"),
    NMC_PARAM_STRING("columns", columns, "Use only these variables, with commas between"),
    NMC_PARAM_STRING("exclude", exclude, "Leave out these variables, with commas between"),
    NMC_PARAM_STRING("keep", keep,
                     "Variables to use as well as the most variable, with commas between"),
    NMC_PARAM_STRING("adjust", adjust,
                     "Batches and covariates, which always pass on, with commas between"),
};

typedef enum {
    ROLE_OUT,
    ROLE_CANDIDATE,
    ROLE_KEPT,
} Role;

static gboolean assign(Role *roles, Role role, NmcTable *table, const char *list,
                       const char *option, GError **error)
{
    /* A covariate may be an annotation, or in another table; nmcadjust reports one that is not. */
    const NmcSearch search =
        g_str_equal(option, "adjust") ? NMC_SEARCH_LENIENT : NMC_SEARCH_COLUMNS;
    g_autoptr(GArray) columns = nmc_columns_find(table, list, option, search, error);
    for (guint c = 0; columns && c < columns->len; c++)
        roles[g_array_index(columns, NmcColumn, c).column] = role;
    return columns != NULL;
}

/* The members of all the @sets are regulators, and are kept. */
static gboolean assign_regulators(Role *roles, NmcTable *table, NmcSets *sets, NmcJob *job,
                                  GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    const char *example = "";
    for (gsize k = 0; k < nmc_sets_get_count(sets); k++)
        for (const char *const *name = nmc_sets_get_members(sets, k); *name; name++)
            g_hash_table_add(wanted, (gpointer)(example = *name));
    const char *const *names = nmc_table_get_names(table);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (gsize j = 0; names[j]; j++) {
        if (g_hash_table_contains(wanted, names[j])) {
            roles[j] = ROLE_KEPT;
            g_ptr_array_add(found, (gpointer)names[j]);
        }
    }
    if (found->len == 0)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "no regulator is a variable of the table: the list has names such as "
                        "'%s', and the table has '%s'",
                        example, names[0] ? names[0] : "");
    nmc_job_note(job, "%u of the %u regulators are in the table", found->len,
                 g_hash_table_size(wanted));
    nmc_job_record(job, NMC_FACT_REGULATORS,
                   g_variant_new_strv((const char *const *)found->pdata, found->len));
    return TRUE;
}

typedef struct {
    NmcTable *table;
    const guint32 *candidates;
    guint64 *keys; /* for each column: lower for a larger variance */
} Spreads;

/* Over the finite cells. */
static void find_spread(gsize task, G_GNUC_UNUSED guint thread, gpointer data)
{
    const Spreads *spreads = data;
    const gsize column = spreads->candidates[task];
    const double *cells = nmc_table_get_column(spreads->table, column);
    const gsize n_rows = nmc_table_get_n_rows(spreads->table);
    double count = 0;
    double sum = 0;
#pragma omp simd reduction(+ : count, sum)
    for (gsize i = 0; i < n_rows; i++) {
        count += isfinite(cells[i]) ? 1 : 0;
        sum += isfinite(cells[i]) ? cells[i] : 0;
    }
    const double mean = sum / MAX(count, 1);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (gsize i = 0; i < n_rows; i++)
        squares += isfinite(cells[i]) ? (cells[i] - mean) * (cells[i] - mean) : 0;
    const guint64 key = nmc_sort_key(-squares / MAX(count - 1, 1));
    spreads->keys[column] = (key + (1 << (ROUNDING_BITS - 1))) >> ROUNDING_BITS;
}

/* Leaves only the @wanted most variable candidates. Equal ones go by name. */
static gboolean keep_most_variable(Role *roles, NmcTable *table, gsize wanted, NmcJob *job,
                                   GError **error)
{
    const gsize n_columns = nmc_table_get_n_columns(table);
    g_autofree guint32 *candidates = nmc_names_order(nmc_table_get_names(table));
    g_autoptr(GString) categories = g_string_new(NULL);
    gsize count = 0;
    gsize n_categories = 0;
    for (gsize i = 0; i < n_columns; i++) {
        const guint32 j = candidates[i];
        if (roles[j] != ROLE_CANDIDATE)
            continue;
        roles[j] = ROLE_OUT;
        if (nmc_table_get_levels(table, j))
            nmc_text_list(categories, n_categories++, nmc_table_get_names(table)[j]);
        else
            candidates[count++] = j;
    }
    nmc_text_list_end(categories, n_categories);
    if (n_categories > 0)
        nmc_job_note(job, "left out as having no variance, unless --keep names them: %s",
                     categories->str);

    g_autofree guint64 *keys = g_new(guint64, 3 * n_columns + 1);
    if (!nmc_job_for_each(job, NULL, count, find_spread, &(Spreads){table, candidates, keys},
                          error))
        return FALSE;
    nmc_sort_indices(candidates, count, keys, keys + n_columns);
    for (gsize i = 0; i < MIN(count, wanted); i++)
        roles[candidates[i]] = ROLE_KEPT;
    return TRUE;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcTable *table = NMC_TABLE(inputs[0]);
    const gsize n_columns = nmc_table_get_n_columns(table);
    const gboolean named = settings->columns && *settings->columns;
    g_autofree Role *roles = g_new(Role, n_columns + 1);
    for (gsize j = 0; j < n_columns; j++)
        roles[j] = named ? ROLE_OUT : ROLE_CANDIDATE;
    if (!assign(roles, ROLE_CANDIDATE, table, settings->columns, "columns", error) ||
        !assign(roles, ROLE_KEPT, table, settings->keep, "keep", error) ||
        (inputs[1] && !assign_regulators(roles, table, NMC_SETS(inputs[1]), job, error)) ||
        !assign(roles, ROLE_OUT, table, settings->exclude, "exclude", error) ||
        !assign(roles, ROLE_KEPT, table, settings->adjust, "adjust", error) ||
        (settings->most_variable > 0 &&
         !keep_most_variable(roles, table, settings->most_variable, job, error)))
        return NULL;

    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 j = 0; j < n_columns; j++)
        if (roles[j] != ROLE_OUT)
            g_array_append_val(columns, j);
    if (columns->len == n_columns && !inputs[1])
        return g_object_ref(inputs[0]);
    if (columns->len < n_columns)
        nmc_job_note(job, "selected %u of %zu variables", columns->len, n_columns);
    nmc_job_record(job, "unselected", g_variant_new_uint64(n_columns - columns->len));
    return (NmcValue *)nmc_table_subset(table, NULL, columns, error);
}

static const NmcOperationInfo info = {
    .name = "select",
    .summary = "Choose variables by name or by variance, and mark the regulators",
    .inputs = {{"sink", {nmc_table_get_type}, FALSE}, {"regulators", {nmc_sets_get_type}, TRUE}},
    .output = {.types = {nmc_table_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcSelect, nmc_select, info)
