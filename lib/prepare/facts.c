#include "prepare/facts.h"

/* The degrees of freedom that adjusting has used up, which a test takes from its samples. */
gsize nmc_adjusted_degrees(NmcTable *table)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(table), NMC_FACT_DEGREES);
    return fact ? g_variant_get_uint64(fact) : 0;
}

/* The set of the regulators' names, or NULL if none were asked for. */
GHashTable *nmc_selected_regulators(NmcTable *table)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(table), NMC_FACT_REGULATORS);
    if (!fact)
        return NULL;
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree GStrv names = g_variant_dup_strv(fact, NULL);
    for (gsize i = 0; names[i]; i++)
        g_hash_table_add(set, names[i]);
    return set;
}
