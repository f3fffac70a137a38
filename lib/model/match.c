#include "model/match.h"

#include "core/error.h"
#include "core/text.h"

/* A table is taken for a view if it has this much more of that view's variables than of others. */
#define CLEAR_LEAD 0.5
#define MAX_VIEWS 16

typedef struct {
    const NmcTransform *transforms;
    gsize n_transforms;
    NmcTable *table;
    GHashTable *columns; /* by name, counted from 1 */
} Matching;

static gboolean find_column(const Matching *matching, const NmcTransform *transform,
                            NmcColumn *column)
{
    NmcTable *table = matching->table;
    const gsize place = GPOINTER_TO_SIZE(g_hash_table_lookup(matching->columns, transform->name));
    if (place > 0) {
        *column = (NmcColumn){nmc_table_get_column(table, place - 1),
                              nmc_table_get_levels(table, place - 1)};
        return TRUE;
    }
    /* In a few samples, a category's labels may all differ, and be taken for ids. */
    *column = (NmcColumn){NULL, nmc_table_get_ids(table)};
    return transform->levels && g_strcmp0(nmc_table_get_id_heading(table), transform->name) == 0;
}

static double share_present(const Matching *matching, const char *view)
{
    double present = 0;
    double total = 0;
    for (gsize i = 0; i < matching->n_transforms; i++) {
        NmcColumn column;
        if (g_strcmp0(matching->transforms[i].view, view) != 0)
            continue;
        present += find_column(matching, &matching->transforms[i], &column);
        total++;
    }
    return present / total;
}

static gboolean choose_view(const Matching *matching, const char *wanted, const char **chosen,
                            GError **error)
{
    g_autoptr(GPtrArray) views = g_ptr_array_new();
    for (gsize i = 0; i < matching->n_transforms && views->len <= MAX_VIEWS; i++) {
        char *view = matching->transforms[i].view;
        if (view && !g_ptr_array_find_with_equal_func(views, view, g_str_equal, NULL))
            g_ptr_array_add(views, view);
    }
    if (views->len > MAX_VIEWS)
        return nmc_fail(error, NMC_ERROR_LIMIT, "a model has at most %d views", MAX_VIEWS);
    double best = -1;
    double second = 0;
    for (guint v = 0; v < views->len; v++) {
        const double share = wanted ? g_ascii_strcasecmp(wanted, views->pdata[v]) == 0
                                    : share_present(matching, views->pdata[v]);
        second = MAX(second, MIN(share, best));
        *chosen = share > best ? views->pdata[v] : *chosen;
        best = MAX(best, share);
    }
    g_ptr_array_add(views, NULL);
    g_autofree char *list = g_strjoinv(" or ", (GStrv)views->pdata);
    if (wanted && best < 1)
        return nmc_fail(error, NMC_ERROR_USAGE, "the model has no view '%s'%s%s", wanted,
                        *list ? "; give " : "", list);
    return second == 0 || best - second > CLEAR_LEAD ||
           nmc_fail(error, NMC_ERROR_USAGE,
                    "the table has variables of more than one view of the model; say which it is "
                    "with --view %s",
                    list);
}

static gboolean match_view(NmcMatch *match, const Matching *matching, NmcJob *job, GError **error)
{
    g_autoptr(GString) absent = g_string_new(NULL);
    gsize n_absent = 0;
    for (gsize i = 0; i < matching->n_transforms; i++) {
        NmcMatched matched = {.transform = &matching->transforms[i]};
        match->places[i] = -1;
        if (g_strcmp0(matched.transform->view, match->view) != 0)
            continue;
        if (!find_column(matching, matched.transform, &matched.column)) {
            nmc_text_list(absent, n_absent++, matched.transform->name);
            nmc_job_record_dropped(job, matched.transform->name, "not in the table");
            continue;
        }
        if (matched.column.labels && !matched.transform->levels)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "'%s' is a number in the model, but the table has text such as '%s'",
                            matched.transform->name, matched.column.labels[0]);
        match->places[i] = match->variables->len;
        g_array_append_val(match->variables, matched);
    }
    nmc_text_list_end(absent, n_absent);
    if (match->variables->len == 0) {
        const char *first = nmc_table_get_names(matching->table)[0];
        return nmc_fail(error, NMC_ERROR_DATA,
                        "the table has none of the model's variables: the model has names such as "
                        "'%s', and the table such as '%s'",
                        matching->transforms[0].name, first ? first : "");
    }
    if (n_absent > 0)
        nmc_job_note(job, "the table lacks %zu of the model's %zu variables: %s", n_absent,
                     n_absent + match->variables->len, absent->str);
    return TRUE;
}

/* @view is NULL to take the one whose variables the table clearly has. @match starts as zeros. */
gboolean nmc_match_find(NmcMatch *match, NmcModel *model, NmcTable *table, const char *view,
                        NmcJob *job, GError **error)
{
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    const char *const *names = nmc_table_get_names(table);
    for (gsize j = 0; names[j]; j++)
        g_hash_table_insert(columns, (gpointer)names[j], GSIZE_TO_POINTER(j + 1));
    Matching matching = {.table = table, .columns = columns};
    matching.transforms = nmc_model_get_transforms(model, &matching.n_transforms);
    match->variables = g_array_new(FALSE, FALSE, sizeof(NmcMatched));
    match->places = g_new(gssize, matching.n_transforms);
    return choose_view(&matching, view, &match->view, error) &&
           match_view(match, &matching, job, error);
}

void nmc_match_clear(NmcMatch *match)
{
    g_clear_pointer(&match->variables, g_array_unref);
    g_clear_pointer(&match->places, g_free);
}
