#include "data/result.h"

#include <string.h>

struct _NmcResult {
    NmcValue parent;
    GPtrArray *file_names;
    GPtrArray *parts;
};

static void clear(NmcResult *self)
{
    g_ptr_array_unref(self->file_names);
    g_ptr_array_unref(self->parts);
}

NMC_DEFINE_VALUE(NmcResult, nmc_result, "result", clear)

/**
 * nmc_result_new:
 *
 * Returns: (transfer full): a result with no parts
 */
NmcResult *nmc_result_new(void)
{
    NmcResult *self = g_object_new(NMC_TYPE_RESULT, NULL);
    self->file_names = g_ptr_array_new_with_free_func(g_free);
    self->parts = g_ptr_array_new_with_free_func(g_object_unref);
    return self;
}

/**
 * nmc_result_add:
 * @self: a result that is not shared yet
 * @file_name: such as "edges.tsv". The extension chooses the format.
 * @part: a table, graph or model
 */
void nmc_result_add(NmcResult *self, const char *file_name, NmcValue *part)
{
    g_return_if_fail(NMC_IS_RESULT(self) && NMC_IS_VALUE(part));
    g_return_if_fail(strchr(file_name, '.') && !strchr(file_name, G_DIR_SEPARATOR));
    g_ptr_array_add(self->file_names, g_strdup(file_name));
    g_ptr_array_add(self->parts, g_object_ref(part));
    nmc_value_adopt(NMC_VALUE(self), part);
}

/**
 * nmc_result_get_n_parts:
 * @self: a result
 *
 * Returns: the number of its parts
 */
gsize nmc_result_get_n_parts(NmcResult *self)
{
    return self->parts->len;
}

/**
 * nmc_result_get_file_name:
 * @self: a result
 * @index: a part's index
 *
 * Returns: the name of its file
 */
const char *nmc_result_get_file_name(NmcResult *self, gsize index)
{
    g_return_val_if_fail(index < self->parts->len, NULL);
    return self->file_names->pdata[index];
}

/**
 * nmc_result_get_part:
 * @self: a result
 * @index: a part's index
 *
 * Returns: (transfer none): the part
 */
NmcValue *nmc_result_get_part(NmcResult *self, gsize index)
{
    g_return_val_if_fail(index < self->parts->len, NULL);
    return self->parts->pdata[index];
}

/**
 * nmc_result_find:
 * @self: a result
 * @name: a part's file name, with or without its extension
 *
 * Returns: (transfer none) (nullable): the part
 */
NmcValue *nmc_result_find(NmcResult *self, const char *name)
{
    const gsize length = strlen(name);
    for (guint i = 0; i < self->parts->len; i++) {
        const char *file_name = self->file_names->pdata[i];
        if (g_str_has_prefix(file_name, name) && (!file_name[length] || file_name[length] == '.'))
            return self->parts->pdata[i];
    }
    return NULL;
}
