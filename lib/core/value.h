#pragma once

#include <glib-object.h>

#include "api.h"

G_BEGIN_DECLS

/**
 * NmcValue:
 *
 * What operations take and give. A value never changes once it is shared, so any number of
 * threads may read it. It carries its provenance: the steps that made it.
 */
#define NMC_TYPE_VALUE (nmc_value_get_type())
NMC_API G_DECLARE_DERIVABLE_TYPE(NmcValue, nmc_value, NMC, VALUE, GObject)

/**
 * NmcValueClass:
 * @parent_class: the parent
 * @kind: the type's name in messages and media types, such as "table"
 */
struct _NmcValueClass {
    GObjectClass parent_class;
    const char *kind;
};

NMC_API const char *nmc_value_type_get_kind(GType type);
NMC_API const GPtrArray *nmc_value_get_steps(NmcValue *self);
NMC_API GVariant *nmc_value_lookup_fact(NmcValue *self, const char *key);

#ifndef __GI_SCANNER__
void nmc_value_add_step(NmcValue *self, GVariant *step);
void nmc_value_adopt(NmcValue *self, NmcValue *part);
void nmc_value_disown(NmcValue *self, NmcValue *part);
#endif

/* Defines a final value type whose members are released by `clear(TypeName *)`. */
#define NMC_DEFINE_VALUE(TypeName, type_name, kind_name, clear)                                    \
    G_DEFINE_FINAL_TYPE(TypeName, type_name, NMC_TYPE_VALUE)                                       \
    static void type_name##_finalize(GObject *object)                                              \
    {                                                                                              \
        clear((TypeName *)object);                                                                 \
        G_OBJECT_CLASS(type_name##_parent_class)->finalize(object);                                \
    }                                                                                              \
    static void type_name##_class_init(TypeName##Class *klass)                                     \
    {                                                                                              \
        G_OBJECT_CLASS(klass)->finalize = type_name##_finalize;                                    \
        NMC_VALUE_CLASS(klass)->kind = kind_name;                                                  \
    }                                                                                              \
    static void type_name##_init(G_GNUC_UNUSED TypeName *self)                                     \
    {                                                                                              \
    }

G_END_DECLS
