/* What a result has. Sections ask for parts, columns and facts by name, and do without those that
 * are absent, so that any result gets a page. */
#include "page.h"

#define MAX_LISTED 12

NmcTable *page_find_table(const Page *page, const char *name)
{
    NmcValue *part = nmc_result_find(page->result, name);
    return NMC_IS_TABLE(part) ? NMC_TABLE(part) : NULL;
}

NmcGraph *page_find_graph(const Page *page)
{
    for (gsize i = 0; i < nmc_result_get_n_parts(page->result); i++)
        if (NMC_IS_GRAPH(nmc_result_get_part(page->result, i)))
            return NMC_GRAPH(nmc_result_get_part(page->result, i));
    return NULL;
}

/* The last step of @operation, borrowed, or NULL. */
GVariant *page_find_step(const Page *page, const char *operation)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(page->result));
    for (guint s = steps->len; s-- > 0;) {
        const char *name;
        if (g_variant_lookup(steps->pdata[s], "operation", "&s", &name) &&
            g_str_equal(name, operation))
            return steps->pdata[s];
    }
    return NULL;
}

static double as_number(GVariant *value)
{
    switch (g_variant_classify(value)) {
    case G_VARIANT_CLASS_DOUBLE:
        return g_variant_get_double(value);
    case G_VARIANT_CLASS_BOOLEAN:
        return g_variant_get_boolean(value);
    case G_VARIANT_CLASS_INT32:
        return g_variant_get_int32(value);
    case G_VARIANT_CLASS_UINT32:
        return g_variant_get_uint32(value);
    case G_VARIANT_CLASS_INT64:
        return (double)g_variant_get_int64(value);
    case G_VARIANT_CLASS_UINT64:
        return (double)g_variant_get_uint64(value);
    default:
        return NAN;
    }
}

/* NaN unless there is such a fact, and it is a number or a truth value. */
double page_fact(const Page *page, const char *key)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(page->result), key);
    return fact ? as_number(fact) : NAN;
}

/* Empty if there is no such fact. */
const char *page_fact_text(Page *page, const char *key)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(page->result), key);
    return fact ? page_describe(page, fact) : "";
}

/* Any fact or parameter, in a line. */
const char *page_describe(Page *page, GVariant *value)
{
    if (g_variant_is_of_type(value, G_VARIANT_TYPE_BOOLEAN))
        return g_variant_get_boolean(value) ? "yes" : "no";
    if (g_variant_is_of_type(value, G_VARIANT_TYPE_STRING))
        return words_name(page->words, g_variant_get_string(value, NULL), 400);
    if (!g_variant_is_container(value))
        return words_digits(page->words, as_number(value), 6);
    const gsize n_items = g_variant_n_children(value);
    const char *items[MAX_LISTED];
    for (gsize i = 0; i < MIN(n_items, MAX_LISTED); i++) {
        g_autoptr(GVariant) item = g_variant_get_child_value(value, i);
        items[i] = page_describe(page, item);
    }
    if (g_variant_is_of_type(value, G_VARIANT_TYPE_DICT_ENTRY) && n_items == 2)
        return words_printf(page->words, "%s: %s", items[0], items[1]);
    return words_list(page->words, items, MIN(n_items, MAX_LISTED), n_items);
}

/* -1 if there is no such column, or no table. */
gssize table_column_index(NmcTable *table, const char *name)
{
    const char *const *names = table ? nmc_table_get_names(table) : NULL;
    for (gssize j = 0; names && names[j]; j++)
        if (g_str_equal(names[j], name))
            return j;
    return -1;
}

const char *const *table_levels(NmcTable *table, const char *column)
{
    const gssize j = table_column_index(table, column);
    return j < 0 ? NULL : nmc_table_get_levels(table, j);
}

/* NaN if there is no such cell. */
double table_number(NmcTable *table, const char *column, gsize row)
{
    const gssize j = table_column_index(table, column);
    return j < 0 || row >= nmc_table_get_n_rows(table) ? NAN : nmc_table_get_column(table, j)[row];
}
