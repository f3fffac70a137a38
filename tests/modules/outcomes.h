/* Runs nmcsurvival on text. */
#pragma once

#include "support/support.h"

/* @property may be NULL. */
static inline NmcResult *try_survival(const char *scores, const char *clinical,
                                      const char *property, const char *value, GError **error)
{
    g_autoptr(NmcTable) scored = parse_table(scores);
    g_autoptr(NmcBytes) bytes = bytes_of(clinical);
    g_autoptr(NmcTable) table =
        run_operation(nmc_parse_get_type(), bytes, NULL, "lenient", TRUE, NULL);
    return try_operation(error, nmc_survival_get_type(), scored, table, property, value, NULL);
}

static inline double first_test(NmcResult *result, const char *column)
{
    return nmc_table_find_column(NMC_TABLE(nmc_result_find(result, "survival")), column)[0];
}
