#include "api/property.h"

#include "core/error.h"

/* A number whose range starts at -1 is chosen from the data when it is -1. */
#define AUTO (-1.0)

static gboolean may_be_auto(GParamSpec *spec)
{
    return G_IS_PARAM_SPEC_DOUBLE(spec) && G_PARAM_SPEC_DOUBLE(spec)->minimum == AUTO;
}

static gboolean parse_number(GParamSpec *spec, const char *text, GValue *value, GError **error)
{
    if (G_VALUE_HOLDS_INT(value)) {
        gint64 whole = 0;
        if (!g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &whole, NULL))
            return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a whole number from %d to %d",
                            text, G_PARAM_SPEC_INT(spec)->minimum, G_PARAM_SPEC_INT(spec)->maximum);
        g_value_set_int(value, (int)whole);
        return TRUE;
    }
    char *end;
    const double number = g_ascii_strtod(text, &end);
    const gboolean is_auto = may_be_auto(spec) && g_ascii_strcasecmp(text, "auto") == 0;
    g_value_set_double(value, is_auto ? AUTO : number);
    return is_auto || (*text && !*end) ||
           nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a number", text);
}

static gboolean parse_choice(GParamSpec *spec, const char *text, GValue *value, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autofree char *choices = nmc_property_describe_value(spec);
    const GEnumValue *choice = g_enum_get_value_by_nick(G_PARAM_SPEC_ENUM(spec)->enum_class, lower);
    if (!choice)
        return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not one of %s", text, choices);
    g_value_set_enum(value, choice->value);
    return TRUE;
}

static gboolean parse(GParamSpec *spec, const char *text, GValue *value, NmcParseFunc other,
                      GError **error)
{
    if (G_VALUE_HOLDS_INT(value) || G_VALUE_HOLDS_DOUBLE(value))
        return parse_number(spec, text, value, error);
    if (G_VALUE_HOLDS_ENUM(value))
        return parse_choice(spec, text, value, error);
    if (G_VALUE_HOLDS_STRING(value)) {
        g_value_set_string(value, text);
        return TRUE;
    }
    if (other)
        return (*text && other(value, text)) ||
               nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a %s", text, G_VALUE_TYPE_NAME(value));
    g_value_set_boolean(value, g_ascii_strcasecmp(text, "true") == 0);
    return g_value_get_boolean(value) || g_ascii_strcasecmp(text, "false") == 0 ||
           nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not true or false", text);
}

/* Without @other, the property is of a kind that operations have. */
gboolean nmc_property_set(GObject *object, GParamSpec *spec, const char *text, NmcParseFunc other,
                          GError **error)
{
    g_auto(GValue) value = G_VALUE_INIT;
    if (!parse(spec, text, g_value_init(&value, spec->value_type), other, error) ||
        !nmc_param_spec_check(spec, &value, error))
        return FALSE;
    g_object_set_property(object, spec->name, &value);
    return TRUE;
}

/* What to type for a property: a placeholder, or its choices. */
char *nmc_property_describe_value(GParamSpec *spec)
{
    if (!G_IS_PARAM_SPEC_ENUM(spec))
        return g_strdup(G_IS_PARAM_SPEC_STRING(spec)
                            ? (g_str_equal(spec->name, "location") ? "PATH" : "TEXT")
                        : may_be_auto(spec)             ? "X|auto"
                        : G_IS_PARAM_SPEC_DOUBLE(spec)  ? "X"
                        : G_IS_PARAM_SPEC_BOOLEAN(spec) ? "true|false"
                                                        : "N");
    const GEnumClass *choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < choices->n_values; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "|" : "", choices->values[i].value_nick);
    return g_string_free(text, FALSE);
}

/* @help, or else the property's own, and the value that @owner has now as its default. */
char *nmc_property_describe(GParamSpec *spec, GObject *owner, const char *help)
{
    g_auto(GValue) value = G_VALUE_INIT;
    if (spec->flags & G_PARAM_READABLE)
        g_object_get_property(owner, spec->name, &value);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const char *shown = NULL;
    if (G_VALUE_HOLDS_INT(&value))
        shown = g_ascii_dtostr(digits, sizeof digits, g_value_get_int(&value));
    else if (G_VALUE_HOLDS_DOUBLE(&value))
        shown = may_be_auto(spec) && g_value_get_double(&value) == AUTO
                    ? "auto"
                    : g_ascii_formatd(digits, sizeof digits, "%g", g_value_get_double(&value));
    else if (G_VALUE_HOLDS_STRING(&value))
        shown = g_value_get_string(&value);
    else if (G_VALUE_HOLDS_ENUM(&value))
        shown = g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, g_value_get_enum(&value))
                    ->value_nick;
    const char *text = help ? help : g_param_spec_get_blurb(spec);
    return shown ? g_strdup_printf("%s (default %s)", text, shown) : g_strdup(text);
}
