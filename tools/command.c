/* A user's value goes straight into a property. It is never pasted into pipeline text. */
#include "command.h"

#include <stdio.h>
#include <string.h>

#include "console.h"
#include "element.h"

static void binding_free(gpointer data)
{
    Binding *binding = data;
    g_free(binding->name);
    g_free(binding->help);
    g_free(binding->text);
    g_array_unref(binding->targets);
    g_free(binding);
}

Binding *command_add_binding(GPtrArray *bindings, const char *name, const char *help)
{
    Binding *binding = g_new0(Binding, 1);
    binding->name = g_strdup(name);
    binding->help = g_strdup(help);
    binding->targets = g_array_new(FALSE, FALSE, sizeof(Target));
    g_ptr_array_add(bindings, binding);
    return binding;
}

Binding *command_find_option(const Command *command, const char *name)
{
    for (guint i = 0; i < command->options->len; i++)
        if (g_str_equal(((const Binding *)command->options->pdata[i])->name, name))
            return command->options->pdata[i];
    return NULL;
}

/* Every element, at any depth. The pipeline owns them. */
GPtrArray *command_list_elements(const Command *command)
{
    GPtrArray *elements = g_ptr_array_new();
    GstIterator *iterator = gst_bin_iterate_recurse(GST_BIN(command->pipeline));
    g_auto(GValue) item = G_VALUE_INIT;
    while (gst_iterator_next(iterator, &item) == GST_ITERATOR_OK)
        g_ptr_array_add(elements, g_value_get_object(&item));
    gst_iterator_free(iterator);
    return elements;
}

/* GStreamer says only which link failed. The elements on either side can say why. */
static void explain_links(const Command *command, GString *text)
{
    g_autoptr(GPtrArray) elements = command_list_elements(command);
    for (guint i = 0; i < elements->len; i++) {
        g_autoptr(GError) reason = NULL;
        if (NMC_GST_IS_ELEMENT(elements->pdata[i]) &&
            strstr(text->str, GST_OBJECT_NAME(elements->pdata[i])) &&
            !nmc_gst_element_check(elements->pdata[i], &reason))
            g_string_append_printf(text, "; %s", reason->message);
    }
}

/* @usage is what comes between "nmc" and the arguments. */
Command *command_new(const char *usage, const char *description, GError **error)
{
    g_autoptr(Command) command = g_new0(Command, 1);
    command->usage = g_strdup(usage);
    command->arguments = g_ptr_array_new_with_free_func(binding_free);
    command->options = g_ptr_array_new_with_free_func(binding_free);

    g_autoptr(GError) failure = NULL;
    GstElement *parsed = gst_parse_launch(description, &failure);
    const gboolean is_pipeline = parsed && GST_IS_PIPELINE(parsed);
    command->pipeline = gst_object_ref_sink(is_pipeline ? parsed : gst_pipeline_new(NULL));
    if (parsed && !is_pipeline)
        gst_bin_add(GST_BIN(command->pipeline), parsed);
    if (!failure)
        return g_steal_pointer(&command);
    g_autoptr(GString) text = g_string_new(failure->message);
    if (g_error_matches(failure, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK))
        explain_links(command, text);
    nmc_error_set(error, NMC_ERROR_USAGE, "%s", text->str);
    return NULL;
}

void command_free(Command *command)
{
    g_ptr_array_unref(command->arguments);
    g_ptr_array_unref(command->options);
    gst_object_unref(command->pipeline);
    g_free(command->usage);
    g_free(command->summary);
    g_free(command);
}

/* An option of every command, for each nmc element that has @property, unless the command has its
 * own of that name. */
static void add_common(Command *command, const char *name, const char *property,
                       GstElementFlags flags, const char *help)
{
    if (command_find_option(command, name))
        return;
    Binding *binding = command_add_binding(command->options, name, help);
    g_autoptr(GPtrArray) elements = command_list_elements(command);
    for (guint i = 0; i < elements->len; i++) {
        GstElement *element = elements->pdata[i];
        const Target target = {element,
                               g_object_class_find_property(G_OBJECT_GET_CLASS(element), property)};
        if (NMC_GST_IS_ELEMENT(element) && target.spec && GST_OBJECT_FLAG_IS_SET(element, flags))
            g_array_append_val(binding->targets, target);
    }
}

static const Target *first_target(const Binding *binding)
{
    return binding->targets->len > 0 ? &g_array_index(binding->targets, Target, 0) : NULL;
}

static gboolean is_flag(const Binding *binding)
{
    return first_target(binding) && G_IS_PARAM_SPEC_BOOLEAN(first_target(binding)->spec);
}

static gboolean is_output(const Binding *binding)
{
    return g_str_equal(binding->name, "output");
}

static gboolean parse_value(GParamSpec *spec, const char *text, GValue *value, GError **error)
{
    gint64 whole = 0;
    if (G_VALUE_HOLDS_STRING(value)) {
        g_value_set_string(value, text);
    } else if (G_VALUE_HOLDS_INT(value)) {
        if (!g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &whole, NULL))
            return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a whole number from %d to %d",
                            text, G_PARAM_SPEC_INT(spec)->minimum, G_PARAM_SPEC_INT(spec)->maximum);
        g_value_set_int(value, (int)whole);
    } else if (G_VALUE_HOLDS_ENUM(value)) {
        g_autofree char *lower = g_ascii_strdown(text, -1);
        g_autofree char *choices = console_describe_value(spec);
        const GEnumValue *choice =
            g_enum_get_value_by_nick(G_PARAM_SPEC_ENUM(spec)->enum_class, lower);
        if (!choice)
            return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not one of %s", text, choices);
        g_value_set_enum(value, choice->value);
    } else if (!*text || !gst_value_deserialize(value, text)) {
        return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a %s", text,
                        G_VALUE_HOLDS_DOUBLE(value) ? "number" : G_VALUE_TYPE_NAME(value));
    }
    return nmc_param_spec_check(spec, value, error);
}

static gboolean apply(const Binding *binding, const char *prefix, const char *text, GError **error)
{
    for (guint i = 0; text && i < binding->targets->len; i++) {
        const Target *target = &g_array_index(binding->targets, Target, i);
        g_auto(GValue) value = G_VALUE_INIT;
        if (!parse_value(target->spec, text, g_value_init(&value, target->spec->value_type),
                         error)) {
            g_prefix_error(error, "%s%s: ", prefix, binding->name);
            return FALSE;
        }
        g_object_set_property(G_OBJECT(target->element), target->spec->name, &value);
    }
    return TRUE;
}

static gboolean apply_all(const Command *command, const char *const *given, GError **error)
{
    const guint n_given = given ? g_strv_length((GStrv)given) : 0;
    if (given && n_given > command->arguments->len)
        return nmc_fail(error, NMC_ERROR_USAGE, "unexpected argument '%s'; see nmc %s --help",
                        given[command->arguments->len], command->usage);
    for (guint i = 0; i < command->arguments->len; i++) {
        const Binding *argument = command->arguments->pdata[i];
        if (i >= n_given)
            return nmc_fail(error, NMC_ERROR_USAGE, "%s is missing; see nmc %s --help",
                            argument->name, command->usage);
        if (!apply(argument, "", given[i], error))
            return FALSE;
    }
    for (guint i = 0; i < command->options->len; i++) {
        const Binding *option = command->options->pdata[i];
        if (is_output(option) && option->text && option->targets->len != 1)
            return nmc_fail(error, NMC_ERROR_USAGE,
                            "--output needs one nmcwrite element, and the pipeline has %u",
                            option->targets->len);
        /* --threads and --seed may have nothing to set, and a mistake in them is still one. */
        if (option->text && option->targets->len == 0 &&
            !g_ascii_string_to_signed(option->text, 10, 0, G_MAXINT, NULL, NULL))
            return nmc_fail(error, NMC_ERROR_USAGE, "--%s: '%s' is not a whole number from 0 to %d",
                            option->name, option->text, G_MAXINT);
        if (!apply(option, "--", option->flag ? "true" : option->text, error))
            return FALSE;
    }
    return TRUE;
}

/* Adds the options that every command has, and sets the properties that @words give. */
gboolean command_parse(Command *command, GStrv words, GError **error)
{
    add_common(command, "output", "location", GST_ELEMENT_FLAG_SINK, "Where to write the results");
    add_common(command, "threads", "threads", 0,
               "Threads to use; 0 is one for each processor. Results do not depend on it");
    add_common(command, "seed", "seed", 0, "Seed of any random choices");

    /* Values are taken as file names, which are bytes, so that no locale changes them. */
    g_auto(GStrv) given = NULL;
    const GOptionEntry fixed[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &command->quiet, NULL, NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &command->wants_help, NULL, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given, NULL, NULL},
    };
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_array_append_vals(entries, fixed, G_N_ELEMENTS(fixed));
    for (guint i = 0; i < command->options->len; i++) {
        Binding *option = command->options->pdata[i];
        const GOptionEntry entry = {
            .long_name = option->name,
            .short_name = is_output(option) ? 'o' : '\0',
            .arg = is_flag(option) ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
            .arg_data = is_flag(option) ? (gpointer)&option->flag : (gpointer)&option->text,
        };
        g_array_append_val(entries, entry);
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, (const GOptionEntry *)entries->data, NULL);
    g_auto(GStrv) copy = g_strdupv(words);
    g_autoptr(GError) failure = NULL;
    if (!g_option_context_parse_strv(context, &copy, &failure))
        return nmc_fail(error, NMC_ERROR_USAGE, "%s; see nmc %s --help", failure->message,
                        command->usage);
    return command->wants_help || apply_all(command, (const char *const *)given, error);
}

static void print_binding(const Binding *binding, gboolean is_option)
{
    const Target *target = first_target(binding);
    g_autofree char *value = target ? console_describe_value(target->spec) : g_strdup("N");
    g_autofree char *term = is_option
                                ? g_strdup_printf("%s--%s %s", is_output(binding) ? "-o, " : "",
                                                  binding->name, is_flag(binding) ? "" : value)
                                : g_strdup(binding->name);
    g_autofree char *text =
        target ? console_describe_property(target->spec, G_OBJECT(target->element), binding->help)
               : g_strdup(binding->help);
    console_entry(term, text);
}

void command_print_help(const Command *command)
{
    printf("Usage: nmc %s", command->usage);
    for (guint i = 0; i < command->arguments->len; i++)
        printf(" %s", ((const Binding *)command->arguments->pdata[i])->name);
    printf(" [OPTION...]\n\n%s\n\n", command->summary ? command->summary : "Run a pipeline.");
    for (guint i = 0; i < command->arguments->len; i++)
        print_binding(command->arguments->pdata[i], FALSE);
    printf("%sOptions:\n", command->arguments->len > 0 ? "\n" : "");
    for (guint i = 0; i < command->options->len; i++)
        print_binding(command->options->pdata[i], TRUE);
    console_entry("-q, --quiet", "Print errors only");
    console_entry("-h, --help", "Show this help");
}
