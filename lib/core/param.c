#include "core/param.h"

#include "core/error.h"

#define SPEC_FLAGS (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)

/* GObject answers a number out of range with a warning, and goes on with the old value. These
 * subclasses show their range but accept anything, so that the run can fail with a GError. */
static void lenient_class_init(gpointer klass, G_GNUC_UNUSED gpointer data)
{
    GParamSpecClass *spec_class = klass;
    spec_class->value_validate = NULL;
#if GLIB_CHECK_VERSION(2, 74, 0)
    spec_class->value_is_valid = NULL;
#endif
}

static GType register_lenient(GType parent, const char *name, guint size)
{
    return g_type_register_static_simple(parent, name, sizeof(GParamSpecClass), lenient_class_init,
                                         size, NULL, 0);
}

static GParamSpec *create_number_spec(gboolean whole, const char *name, const char *help,
                                      double minimum, double maximum, double initial)
{
    static GType int_type;
    static gsize double_type;
    if (g_once_init_enter(&double_type)) {
        int_type = register_lenient(G_TYPE_PARAM_INT, "NmcParamInt", sizeof(GParamSpecInt));
        g_once_init_leave(&double_type, register_lenient(G_TYPE_PARAM_DOUBLE, "NmcParamDouble",
                                                         sizeof(GParamSpecDouble)));
    }
    GParamSpec *spec =
        g_param_spec_internal(whole ? int_type : double_type, name, name, help, SPEC_FLAGS);
    if (whole) {
        G_PARAM_SPEC_INT(spec)->minimum = (int)minimum;
        G_PARAM_SPEC_INT(spec)->maximum = (int)maximum;
        G_PARAM_SPEC_INT(spec)->default_value = (int)initial;
    } else {
        G_PARAM_SPEC_DOUBLE(spec)->minimum = minimum;
        G_PARAM_SPEC_DOUBLE(spec)->maximum = maximum;
        G_PARAM_SPEC_DOUBLE(spec)->default_value = initial;
    }
    return spec;
}

/* The type system keeps the table of values for the life of the process. */
static GType register_choices(const NmcParam *param, const char *owner)
{
    g_auto(GStrv) names = g_strsplit(param->choices, "|", -1);
    GEnumValue *values = g_new0(GEnumValue, g_strv_length(names) + 1);
    for (int i = 0; names[i]; i++) {
        const char *name = g_intern_string(names[i]);
        values[i] = (GEnumValue){i, name, name};
    }
    g_autofree char *type_name = g_strconcat(owner, "-", param->name, NULL);
    return g_enum_register_static(g_intern_string(type_name), values);
}

/* Called once for each parameter of the type that is named @owner. */
GParamSpec *nmc_param_create_spec(const NmcParam *param, const char *owner)
{
    const char *name = param->name;
    switch (param->kind) {
    case NMC_PARAM_KIND_FLAG:
        return g_param_spec_boolean(name, name, param->help, FALSE, SPEC_FLAGS);
    case NMC_PARAM_KIND_STRING:
        return g_param_spec_string(name, name, param->help, NULL, SPEC_FLAGS);
    case NMC_PARAM_KIND_CHOICE:
        return g_param_spec_enum(name, name, param->help, register_choices(param, owner), 0,
                                 SPEC_FLAGS);
    default:
        return create_number_spec(param->kind == NMC_PARAM_KIND_INT, name, param->help,
                                  param->minimum, param->maximum, param->initial);
    }
}

/**
 * nmc_param_spec_copy:
 * @spec: a property of an operation
 *
 * Returns: (transfer floating): the same property, for a class that wraps the operation
 */
GParamSpec *nmc_param_spec_copy(GParamSpec *spec)
{
    const char *name = g_param_spec_get_name(spec);
    const char *help = g_param_spec_get_blurb(spec);
    if (G_IS_PARAM_SPEC_INT(spec)) {
        const GParamSpecInt *range = G_PARAM_SPEC_INT(spec);
        return create_number_spec(TRUE, name, help, range->minimum, range->maximum,
                                  range->default_value);
    }
    if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
        const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE(spec);
        return create_number_spec(FALSE, name, help, range->minimum, range->maximum,
                                  range->default_value);
    }
    if (G_IS_PARAM_SPEC_ENUM(spec))
        return g_param_spec_enum(name, name, help, spec->value_type, 0, SPEC_FLAGS);
    if (G_IS_PARAM_SPEC_BOOLEAN(spec))
        return g_param_spec_boolean(name, name, help, FALSE, SPEC_FLAGS);
    return g_param_spec_string(name, name, help, NULL, SPEC_FLAGS);
}

static gboolean check_range(GParamSpec *spec, double value, double minimum, double maximum,
                            GError **error)
{
    if (value >= minimum && value <= maximum)
        return TRUE;
    return nmc_fail(error, NMC_ERROR_USAGE, "%s must be from %.10g to %.10g, not %.10g",
                    g_param_spec_get_name(spec), minimum, maximum, value);
}

/**
 * nmc_param_spec_check:
 * @spec: a property
 * @value: a value of its type
 * @error: return location for an error
 *
 * Returns: whether @value is in the property's range
 */
gboolean nmc_param_spec_check(GParamSpec *spec, const GValue *value, GError **error)
{
    if (G_IS_PARAM_SPEC_INT(spec))
        return check_range(spec, g_value_get_int(value), G_PARAM_SPEC_INT(spec)->minimum,
                           G_PARAM_SPEC_INT(spec)->maximum, error);
    if (G_IS_PARAM_SPEC_DOUBLE(spec))
        return check_range(spec, g_value_get_double(value), G_PARAM_SPEC_DOUBLE(spec)->minimum,
                           G_PARAM_SPEC_DOUBLE(spec)->maximum, error);
    g_auto(GValue) copy = G_VALUE_INIT;
    g_value_copy(value, g_value_init(&copy, G_VALUE_TYPE(value)));
    if (g_param_value_validate(spec, &copy))
        return nmc_fail(error, NMC_ERROR_USAGE, "%s is out of range", g_param_spec_get_name(spec));
    return TRUE;
}

/* A string is borrowed from @value. */
void nmc_param_store(const NmcParam *param, const GValue *value, gpointer settings)
{
    gpointer member = G_STRUCT_MEMBER_P(settings, param->offset);
    switch (param->kind) {
    case NMC_PARAM_KIND_INT:
        *(int *)member = g_value_get_int(value);
        break;
    case NMC_PARAM_KIND_DOUBLE:
        *(double *)member = g_value_get_double(value);
        break;
    case NMC_PARAM_KIND_FLAG:
        *(gboolean *)member = g_value_get_boolean(value);
        break;
    case NMC_PARAM_KIND_STRING:
        *(const char **)member = g_value_get_string(value);
        break;
    case NMC_PARAM_KIND_CHOICE:
        *(int *)member = g_value_get_enum(value);
        break;
    }
}

/* The value as provenance shows it, floating. */
GVariant *nmc_param_describe(const NmcParam *param, const GValue *value)
{
    switch (param->kind) {
    case NMC_PARAM_KIND_INT:
        return g_variant_new_int32(g_value_get_int(value));
    case NMC_PARAM_KIND_DOUBLE:
        return g_variant_new_double(g_value_get_double(value));
    case NMC_PARAM_KIND_FLAG:
        return g_variant_new_boolean(g_value_get_boolean(value));
    case NMC_PARAM_KIND_CHOICE:
        return g_variant_new_take_string(
            g_enum_to_string(G_VALUE_TYPE(value), g_value_get_enum(value)));
    default:
        if (!g_value_get_string(value))
            return g_variant_new_maybe(G_VARIANT_TYPE_STRING, NULL);
        return g_variant_new_take_string(g_utf8_make_valid(g_value_get_string(value), -1));
    }
}
