#include "core/value.h"

typedef struct {
    GPtrArray *steps;
    GSList *heirs; /* new parts, which get the same steps */
} NmcValuePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(NmcValue, nmc_value, G_TYPE_OBJECT)

static void nmc_value_finalize(GObject *object)
{
    NmcValuePrivate *priv = nmc_value_get_instance_private(NMC_VALUE(object));
    g_ptr_array_unref(priv->steps);
    g_slist_free(priv->heirs);
    G_OBJECT_CLASS(nmc_value_parent_class)->finalize(object);
}

static void nmc_value_class_init(NmcValueClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = nmc_value_finalize;
    klass->kind = "value";
}

static void nmc_value_init(NmcValue *self)
{
    NmcValuePrivate *priv = nmc_value_get_instance_private(self);
    priv->steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
}

/**
 * nmc_value_type_get_kind:
 * @type: a subtype of [class@Value]
 *
 * Returns: its name in messages and media types, such as "table"
 */
const char *nmc_value_type_get_kind(GType type)
{
    g_return_val_if_fail(g_type_is_a(type, NMC_TYPE_VALUE), NULL);
    g_autoptr(GTypeClass) klass = g_type_class_ref(type);
    return ((NmcValueClass *)klass)->kind;
}

/**
 * nmc_value_get_steps:
 * @self: a value
 *
 * The operations that made @self, earliest first. Each is a dictionary of `operation` (s),
 * `parameters` (a{sv}), `facts` (a{sv}), `notes` (as), `dropped` (aa{ss}: name and reason),
 * `inputs` (a(tt): the device and inode of each file read), `id` (t: unique in the process) and
 * `sources` (a{st}: for each input port, the id of the step that fed it).
 *
 * Returns: (transfer none) (element-type GVariant): the steps
 */
const GPtrArray *nmc_value_get_steps(NmcValue *self)
{
    g_return_val_if_fail(NMC_IS_VALUE(self), NULL);
    const NmcValuePrivate *priv = nmc_value_get_instance_private(self);
    return priv->steps;
}

/**
 * nmc_value_lookup_fact:
 * @self: a value
 * @key: a key of summary.json, such as "converged"
 *
 * Returns: (transfer full) (nullable): what the latest step that recorded @key gave it
 */
GVariant *nmc_value_lookup_fact(NmcValue *self, const char *key)
{
    const GPtrArray *steps = nmc_value_get_steps(self);
    for (guint s = steps->len; s-- > 0;) {
        g_autoptr(GVariant) facts = g_variant_lookup_value(steps->pdata[s], "facts", NULL);
        GVariant *fact = g_variant_lookup_value(facts, key, NULL);
        if (fact)
            return fact;
    }
    return NULL;
}

/* Only for a value that is not shared yet. A step that two inputs have in common counts once. */
void nmc_value_add_step(NmcValue *self, GVariant *step)
{
    NmcValuePrivate *priv = nmc_value_get_instance_private(self);
    if (!g_ptr_array_find(priv->steps, step, NULL))
        g_ptr_array_add(priv->steps, g_variant_ref(step));
    for (const GSList *heir = priv->heirs; heir; heir = heir->next)
        nmc_value_add_step(heir->data, step);
}

/* A @part that @self holds, and that has no steps of its own, will get those of @self. */
void nmc_value_adopt(NmcValue *self, NmcValue *part)
{
    NmcValuePrivate *priv = nmc_value_get_instance_private(self);
    if (nmc_value_get_steps(part)->len == 0)
        priv->heirs = g_slist_prepend(priv->heirs, part);
}

/* For a @part that turns out to be shared. */
void nmc_value_disown(NmcValue *self, NmcValue *part)
{
    NmcValuePrivate *priv = nmc_value_get_instance_private(self);
    priv->heirs = g_slist_remove_all(priv->heirs, part);
}
