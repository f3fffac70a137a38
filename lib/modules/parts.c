#include "modules/parts.h"

NmcRows nmc_rows_new(const char *const *names)
{
    return (NmcRows){names, g_ptr_array_new_with_free_func(g_free),
                     g_array_new(FALSE, FALSE, sizeof(double))};
}

void nmc_rows_add(NmcRows *rows, const char *module, const double *cells)
{
    g_ptr_array_add(rows->ids, g_strdup(module));
    g_array_append_vals(rows->cells, cells, g_strv_length((GStrv)rows->names));
}

NmcTable *nmc_rows_to_table(const NmcRows *rows, GError **error)
{
    const gsize n_rows = rows->ids->len;
    const gsize n_columns = g_strv_length((GStrv)rows->names);
    double *cells;
    NmcTable *table = nmc_table_allocate(n_rows, rows->names, &cells, error);
    if (!table)
        return NULL;
    GStrv ids = g_new0(char *, n_rows + 1);
    for (gsize i = 0; i < n_rows; i++) {
        ids[i] = g_strdup(rows->ids->pdata[i]);
        for (gsize j = 0; j < n_columns; j++)
            cells[j * n_rows + i] = g_array_index(rows->cells, double, i *n_columns + j);
    }
    nmc_table_take_ids(table, "module", ids);
    return table;
}

void nmc_rows_clear(NmcRows *rows)
{
    g_ptr_array_unref(rows->ids);
    g_array_unref(rows->cells);
}

/* The spelling that both R and pandas read as a boolean. */
GStrv nmc_parts_truth_levels(void)
{
    return g_strsplit("FALSE TRUE", " ", -1);
}

/* NULL unless @value is a result that has such a table. */
NmcTable *nmc_parts_find_table(NmcValue *value, const char *name)
{
    NmcValue *part = NMC_IS_RESULT(value) ? nmc_result_find(NMC_RESULT(value), name) : NULL;
    return NMC_IS_TABLE(part) ? NMC_TABLE(part) : NULL;
}

/* A new result, with the parts of @value if that is one. */
NmcResult *nmc_parts_copy(NmcValue *value)
{
    NmcResult *copy = nmc_result_new();
    for (gsize i = 0; NMC_IS_RESULT(value) && i < nmc_result_get_n_parts(NMC_RESULT(value)); i++)
        nmc_result_add(copy, nmc_result_get_file_name(NMC_RESULT(value), i),
                       nmc_result_get_part(NMC_RESULT(value), i));
    return copy;
}
