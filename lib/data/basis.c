#include "data/basis.h"

#include <stdlib.h>
#include <string.h>

static void clear(NmcBasis *self)
{
    g_free(self->variables);
    g_ptr_array_unref(self->storage);
    g_object_unref(self->table);
}

NMC_DEFINE_VALUE(NmcBasis, nmc_basis, "basis", clear)

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const NmcVariable *)a)->name, ((const NmcVariable *)b)->name);
}

/* Takes @variables, which come in the table's order. */
NmcBasis *nmc_basis_new(NmcTable *table, NmcVariable *variables, gsize n_variables,
                        GPtrArray *storage)
{
    NmcBasis *self = g_object_new(NMC_TYPE_BASIS, NULL);
    self->table = g_object_ref(table);
    self->n_samples = nmc_table_get_n_rows(table);
    self->n_variables = n_variables;
    self->variables = variables;
    self->storage = g_ptr_array_ref(storage);
    for (gsize i = 0; i < n_variables; i++)
        variables[i].place = i;
    qsort(variables, n_variables, sizeof *variables, compare_names);
    for (gsize i = 0; i < n_variables; i++) {
        self->n_regulators += variables[i].regulator;
        variables[i].offset = self->n_coefficients;
        self->n_coefficients += variables[i].full.lookup->stride;
    }
    return self;
}

/* A new value with the same members. It shares the table and the storage. */
NmcBasis *nmc_basis_copy(const NmcBasis *self)
{
    NmcBasis *copy = g_object_new(NMC_TYPE_BASIS, NULL);
    const gsize start = offsetof(NmcBasis, table);
    memcpy((char *)copy + start, (const char *)self + start, sizeof *self - start);
    g_object_ref(copy->table);
    g_ptr_array_ref(copy->storage);
    copy->variables = g_memdup2(self->variables, self->n_variables * sizeof *self->variables);
    return copy;
}

/* The variable's index, or -1. */
gssize nmc_basis_find(const NmcBasis *self, const char *name)
{
    const NmcVariable wanted = {.name = name};
    const NmcVariable *found =
        bsearch(&wanted, self->variables, self->n_variables, sizeof wanted, compare_names);
    return found ? found - self->variables : -1;
}

/* In the table's order. */
GStrv nmc_basis_copy_names(const NmcBasis *self)
{
    GStrv names = g_new0(char *, self->n_variables + 1);
    for (gsize i = 0; i < self->n_variables; i++)
        names[self->variables[i].place] = g_strdup(self->variables[i].name);
    return names;
}
