#include "data/sets.h"

#include "core/error.h"

struct _NmcSets {
    NmcValue parent;
    GPtrArray *names;
    GPtrArray *members;
};

static void clear(NmcSets *self)
{
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->members);
}

NMC_DEFINE_VALUE(NmcSets, nmc_sets, "sets", clear)

/**
 * nmc_sets_new:
 *
 * Returns: (transfer full): an empty collection
 */
NmcSets *nmc_sets_new(void)
{
    NmcSets *self = g_object_new(NMC_TYPE_SETS, NULL);
    self->names = g_ptr_array_new_with_free_func(g_free);
    self->members = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return self;
}

/**
 * nmc_sets_add:
 * @self: a collection that is not shared yet
 * @name: the set's name
 * @members: (array zero-terminated=1): its members, at least one
 */
void nmc_sets_add(NmcSets *self, const char *name, const char *const *members)
{
    g_return_if_fail(name && members && members[0]);
    g_ptr_array_add(self->names, g_strdup(name));
    g_ptr_array_add(self->members, g_strdupv((GStrv)members));
}

/**
 * nmc_sets_get_count:
 * @self: a collection
 *
 * Returns: the number of sets
 */
gsize nmc_sets_get_count(NmcSets *self)
{
    return self->names->len;
}

/**
 * nmc_sets_get_name:
 * @self: a collection
 * @index: a set's index
 *
 * Returns: its name
 */
const char *nmc_sets_get_name(NmcSets *self, gsize index)
{
    g_return_val_if_fail(index < self->names->len, NULL);
    return self->names->pdata[index];
}

/**
 * nmc_sets_get_members:
 * @self: a collection
 * @index: a set's index
 *
 * Returns: (transfer none) (array zero-terminated=1): its members
 */
const char *const *nmc_sets_get_members(NmcSets *self, gsize index)
{
    g_return_val_if_fail(index < self->names->len, NULL);
    return self->members->pdata[index];
}

/**
 * nmc_sets_match: (skip)
 * @self: a collection
 * @names: the names of a table's variables, at least one
 * @error: return location for an error
 *
 * Returns: (transfer full): for each set a #GArray of guint32, the indices in @names of its
 *   members, each once. %NULL if no set has any.
 */
GPtrArray *nmc_sets_match(NmcSets *self, const char *const *names, GError **error)
{
    g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize j = 0; names[j]; j++)
        g_hash_table_insert(index, (gpointer)names[j], GSIZE_TO_POINTER(j + 1));
    g_autofree guint *last_set = g_new0(guint, g_strv_length((GStrv)names) + 1);
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    gboolean any = FALSE;
    for (guint k = 0; k < self->members->len; k++) {
        GArray *found = g_array_new(FALSE, FALSE, sizeof(guint32));
        g_ptr_array_add(matches, found);
        for (const char *const *member = self->members->pdata[k]; *member; member++) {
            const gsize place = GPOINTER_TO_SIZE(g_hash_table_lookup(index, *member));
            if (place == 0 || last_set[place] == k + 1)
                continue;
            const guint32 column = (guint32)place - 1;
            last_set[place] = k + 1;
            g_array_append_val(found, column);
            any = TRUE;
        }
    }
    if (any)
        return g_steal_pointer(&matches);
    nmc_error_set(error, NMC_ERROR_DATA,
                  "no variable is in any of the sets: the table has names such as '%s', and the "
                  "sets such as '%s'",
                  names[0], self->members->len > 0 ? nmc_sets_get_members(self, 0)[0] : "");
    return NULL;
}
