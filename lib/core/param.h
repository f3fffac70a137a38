/* A parameter's one declaration. Properties, range checks, help and provenance come from it. */
#pragma once

#include <glib-object.h>

#include "api.h"

G_BEGIN_DECLS

/**
 * NmcParamKind:
 * @NMC_PARAM_KIND_INT: an `int` in a closed range
 * @NMC_PARAM_KIND_DOUBLE: a `double` in a closed range
 * @NMC_PARAM_KIND_FLAG: a `gboolean`, off by default
 * @NMC_PARAM_KIND_STRING: a `const char *`, %NULL by default
 * @NMC_PARAM_KIND_CHOICE: an enumeration that counts from 0, which is the default
 */
typedef enum {
    NMC_PARAM_KIND_INT,
    NMC_PARAM_KIND_DOUBLE,
    NMC_PARAM_KIND_FLAG,
    NMC_PARAM_KIND_STRING,
    NMC_PARAM_KIND_CHOICE,
} NmcParamKind;

/**
 * NmcParam:
 * @name: the property's name
 * @kind: its type
 * @offset: where its value goes in the operation's settings structure
 * @help: one sentence for users
 * @minimum: the smallest number allowed
 * @maximum: the largest number allowed
 * @initial: a number's default
 * @choices: the names of a choice's values, separated by `|`
 */
typedef struct {
    const char *name;
    NmcParamKind kind;
    gsize offset;
    const char *help;
    double minimum;
    double maximum;
    double initial;
    const char *choices;
} NmcParam;

/* Rows of a parameter table. Each names a member of the file's own `Settings` structure. */
// clang-format off
#define NMC_PARAM_INT(name, member, minimum, maximum, initial, help) \
    {name, NMC_PARAM_KIND_INT, offsetof(Settings, member), help, minimum, maximum, initial, NULL}
#define NMC_PARAM_DOUBLE(name, member, minimum, maximum, initial, help) \
    {name, NMC_PARAM_KIND_DOUBLE, offsetof(Settings, member), help, minimum, maximum, initial, NULL}
#define NMC_PARAM_FLAG(name, member, help) \
    {name, NMC_PARAM_KIND_FLAG, offsetof(Settings, member), help, 0, 0, 0, NULL}
#define NMC_PARAM_STRING(name, member, help) \
    {name, NMC_PARAM_KIND_STRING, offsetof(Settings, member), help, 0, 0, 0, NULL}
#define NMC_PARAM_CHOICE(name, member, choices, help) \
    {name, NMC_PARAM_KIND_CHOICE, offsetof(Settings, member), help, 0, 0, 0, choices}
// clang-format on

NMC_API GParamSpec *nmc_param_spec_copy(GParamSpec *spec);
NMC_API gboolean nmc_param_spec_check(GParamSpec *spec, const GValue *value, GError **error);

#ifndef __GI_SCANNER__
GParamSpec *nmc_param_create_spec(const NmcParam *param, const char *owner);
void nmc_param_store(const NmcParam *param, const GValue *value, gpointer settings);
GVariant *nmc_param_describe(const NmcParam *param, const GValue *value);
#endif

G_END_DECLS
