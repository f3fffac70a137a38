/* A pipeline file: its description, and the arguments and options that set properties of its steps.
 * The launcher's steps are elements, and an NmcMethod's are operations. */
#pragma once

#include "api/property.h"
#include "core/operation.h"

typedef struct {
    GObject *object;
    GParamSpec *spec;
} NmcTarget;

typedef struct {
    char *name;
    char *help;      /* NULL for its property's own */
    GArray *targets; /* of NmcTarget */
    gboolean common; /* every command has it, even with nothing to set */
} NmcBinding;

typedef struct {
    char *summary;
    char *description;
    GKeyFile *keys;
    GArray *steps;
    GPtrArray *arguments; /* of NmcBinding */
    GPtrArray *options;
} NmcRecipe;

NMC_API GStrv nmc_recipe_list(void);
NMC_API char *nmc_recipe_find(const char *name);
NMC_API NmcRecipe *nmc_recipe_new(const char *description);
NMC_API NmcRecipe *nmc_recipe_load(const char *path, GError **error);
NMC_API void nmc_recipe_add_step(NmcRecipe *self, const char *name, gpointer object,
                                 const NmcOperationInfo *info);
NMC_API gboolean nmc_recipe_bind(NmcRecipe *self, GError **error);
NMC_API void nmc_recipe_free(NmcRecipe *self);

NMC_API gboolean nmc_binding_set(const NmcBinding *self, const char *text, NmcParseFunc other,
                                 GError **error);
NMC_API char *nmc_binding_describe(const NmcBinding *self);

static inline const NmcTarget *nmc_binding_get_first(const NmcBinding *self)
{
    return self->targets->len > 0 ? &g_array_index(self->targets, NmcTarget, 0) : NULL;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcRecipe, nmc_recipe_free)
