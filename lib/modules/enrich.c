/* Over-representation of gene sets in modules, by the hypergeometric test. The background is the
 * variables that were analysed, since only those could have been in a module. */
#include <math.h>

#include "core/distribution.h"
#include "core/sort.h"
#include "data/sets.h"
#include "modules/parts.h"
#include "operations.h"

typedef struct {
    double fdr;
    int min_size;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_DOUBLE("pathway-fdr", fdr, 0, 1, 0.05,
                     "List the gene sets whose q in a module is at most this"),
    NMC_PARAM_INT("min-pathway", min_size, 1, G_MAXINT, 5,
                  "Test only the gene sets that have this many members in the table"),
};

typedef struct {
    double p;
    guint32 module;
    guint32 set;
    guint32 overlap;
} Hit;

typedef struct {
    NmcTable *members;
    NmcSets *sets;
    GPtrArray *matches;
    const double *labels; /* each variable's module, or NaN */
    gsize n_modules;
    double *sizes;
    gsize n_sets; /* those tested */
} Testing;

static double log_choose(double n, double k)
{
    return nmc_log_gamma(n + 1) - nmc_log_gamma(k + 1) - nmc_log_gamma(n - k + 1);
}

/* The chance that @drawn of @total, of which @marked are marked, include at least @found marked.
 * The terms are summed away from the mean, where they only fall, so none underflows early. */
static double hypergeometric_tail(double found, double drawn, double marked, double total)
{
    if (found <= drawn + marked - total || found <= 0)
        return 1;
    if (found < drawn * marked / total)
        return 1 - hypergeometric_tail(drawn - found + 1, drawn, total - marked, total);
    double term = exp(log_choose(marked, found) + log_choose(total - marked, drawn - found) -
                      log_choose(total, drawn));
    double sum = 0;
    for (gsize i = 0; sum + term > sum; i++) {
        const double k = found + (double)i;
        sum += term;
        term *= (marked - k) * (drawn - k) / ((k + 1) * (total - marked - drawn + k + 1));
    }
    return MIN(sum, 1);
}

/* The pairs of a module and a set that share a member, by rising p. All others have p = 1. */
static GArray *test_sets(Testing *testing, const Settings *settings)
{
    const double total = (double)nmc_table_get_n_rows(testing->members);
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    g_autofree guint32 *counts = g_new0(guint32, testing->n_modules + 1);
    for (guint32 set = 0; set < testing->matches->len; set++) {
        const GArray *match = testing->matches->pdata[set];
        if (match->len < (guint)settings->min_size)
            continue;
        testing->n_sets++;
        for (guint i = 0; i < match->len; i++) {
            const double label = testing->labels[g_array_index(match, guint32, i)];
            counts[isnan(label) ? testing->n_modules : (gsize)label]++;
        }
        for (guint32 k = 0; k < testing->n_modules; counts[k++] = 0) {
            const Hit hit = {hypergeometric_tail(counts[k], testing->sizes[k], match->len, total),
                             k, set, counts[k]};
            g_array_append_vals(hits, &hit, hit.overlap > 0);
        }
    }
    nmc_sort_records(hits->data, hits->len, sizeof(Hit), nmc_sort_leading_double);
    return hits;
}

static char *name_shared(const Testing *testing, const Hit *hit)
{
    const GArray *match = testing->matches->pdata[hit->set];
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < match->len; i++) {
        const guint32 variable = g_array_index(match, guint32, i);
        if (testing->labels[variable] == hit->module)
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "",
                                   nmc_table_get_ids(testing->members)[variable]);
    }
    return g_string_free(text, FALSE);
}

static NmcTable *list_hits(const Testing *testing, const GArray *hits, double fdr, GError **error)
{
    static const char *const names[] = {"pathway", "size", "overlap", "expected",
                                        "p",       "q",    "members", NULL};
    g_autofree double *p = g_new(double, hits->len + 1);
    g_autofree double *q = g_new(double, hits->len + 1);
    for (guint i = 0; i < hits->len; i++)
        p[i] = g_array_index(hits, Hit, i).p;
    nmc_benjamini_hochberg(p, hits->len, (double)testing->n_sets * (double)testing->n_modules, q);

    g_auto(NmcRows) rows = nmc_rows_new(names);
    g_auto(GStrv) pathways = g_new0(char *, hits->len + 1);
    g_auto(GStrv) shared = g_new0(char *, hits->len + 1);
    for (guint i = 0; i < hits->len && q[i] <= fdr; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        const double size = ((GArray *)testing->matches->pdata[hit->set])->len;
        const double expected =
            size * testing->sizes[hit->module] / (double)nmc_table_get_n_rows(testing->members);
        pathways[i] = g_strdup(nmc_sets_get_name(testing->sets, hit->set));
        shared[i] = name_shared(testing, hit);
        nmc_rows_add(&rows, nmc_table_get_levels(testing->members, 0)[hit->module],
                     (double[]){i, size, hit->overlap, expected, p[i], q[i], i});
    }
    NmcTable *table = nmc_rows_to_table(&rows, error);
    if (table) {
        nmc_table_take_levels(table, 0, g_steal_pointer(&pathways));
        nmc_table_take_levels(table, 6, g_steal_pointer(&shared));
    }
    return table;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    if (!inputs[1])
        return g_object_ref(inputs[0]);
    NmcTable *members = nmc_parts_find_table(inputs[0], "modules");
    if (!members || nmc_result_find(NMC_RESULT(inputs[0]), "enrichment")) {
        nmc_error_set(error, NMC_ERROR_USAGE,
                      "gene sets are tested once, on a result of nmcmodules");
        return NULL;
    }
    NmcSets *sets = NMC_SETS(inputs[1]);
    g_autoptr(GPtrArray) matches = nmc_sets_match(sets, nmc_table_get_ids(members), error);
    if (!matches)
        return NULL;
    const gsize n_modules = g_strv_length((GStrv)nmc_table_get_levels(members, 0));
    g_autofree double *sizes = g_new0(double, n_modules + 1);
    const double *labels = nmc_table_get_column(members, 0);
    for (gsize j = 0; j < nmc_table_get_n_rows(members); j++)
        sizes[isnan(labels[j]) ? n_modules : (gsize)labels[j]]++;
    Testing testing = {members, sets, matches, labels, n_modules, sizes, 0};
    g_autoptr(GArray) hits = test_sets(&testing, settings);
    g_autoptr(NmcTable) table = list_hits(&testing, hits, settings->fdr, error);
    if (!table)
        return NULL;

    nmc_job_note(job,
                 "tested the %zu of %u gene sets that have at least %d members in the table; %zu "
                 "pairs of a set and a module have q ≤ %g",
                 testing.n_sets, matches->len, settings->min_size, nmc_table_get_n_rows(table),
                 settings->fdr);
    nmc_job_record(job, "pathways_tested", g_variant_new_uint64(testing.n_sets));
    NmcResult *result = nmc_parts_copy(inputs[0]);
    nmc_result_add(result, "enrichment.tsv", NMC_VALUE(table));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "enrich",
    .summary = "Find the gene sets that are over-represented in modules",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE}, {"pathways", {nmc_sets_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcEnrich, nmc_enrich, info)
