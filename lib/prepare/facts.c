#include "prepare/facts.h"

static GVariant *find_fact(GVariant *step, const char *key, const GVariantType *type)
{
    g_autoptr(GVariant) facts = g_variant_lookup_value(step, "facts", G_VARIANT_TYPE_VARDICT);
    return g_variant_lookup_value(facts, key, type);
}

/* The degrees of freedom that adjusting has used up, which a test takes from its samples. */
gsize nmc_adjusted_degrees(NmcTable *table)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(table));
    gsize degrees = 0;
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariant) fact =
            find_fact(steps->pdata[s], NMC_FACT_DEGREES, G_VARIANT_TYPE_UINT64);
        degrees += fact ? g_variant_get_uint64(fact) : 0;
    }
    return degrees;
}

/* The set of the regulators' names, or NULL if none were asked for. */
GHashTable *nmc_selected_regulators(NmcTable *table)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(table));
    for (guint s = steps->len; s-- > 0;) {
        g_autoptr(GVariant) fact =
            find_fact(steps->pdata[s], NMC_FACT_REGULATORS, G_VARIANT_TYPE_STRING_ARRAY);
        if (!fact)
            continue;
        GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autofree GStrv names = g_variant_dup_strv(fact, NULL);
        for (gsize i = 0; names[i]; i++)
            g_hash_table_add(set, names[i]);
        return set;
    }
    return NULL;
}
