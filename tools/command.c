#include "command.h"

#include <stdio.h>
#include <string.h>

#include "console.h"
#include "element.h"
#include "plugins.h"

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

static gboolean build_pipeline(Command *command, GError **error)
{
    g_autoptr(GError) failure = NULL;
    GstElement *parsed = gst_parse_launch(command->recipe->description, &failure);
    const gboolean is_pipeline = parsed && GST_IS_PIPELINE(parsed);
    command->pipeline = gst_object_ref_sink(is_pipeline ? parsed : gst_pipeline_new(NULL));
    if (parsed && !is_pipeline)
        gst_bin_add(GST_BIN(command->pipeline), parsed);
    if (!failure)
        return TRUE;
    g_autoptr(GString) text = g_string_new(failure->message);
    if (g_error_matches(failure, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK))
        explain_links(command, text);
    return nmc_fail(error, NMC_ERROR_USAGE, "%s", text->str);
}

/* @usage is what comes between "nmc" and the arguments. */
Command *command_new(const char *usage, NmcRecipe *taken, GError **error)
{
    g_autoptr(Command) command = g_new0(Command, 1);
    command->usage = g_strdup(usage);
    command->recipe = taken;
    if (!plugins_load(taken->description, error) || !build_pipeline(command, error))
        return NULL;
    g_autoptr(GPtrArray) elements = command_list_elements(command);
    for (guint i = 0; i < elements->len; i++) {
        gpointer element = elements->pdata[i];
        nmc_recipe_add_step(taken, GST_OBJECT_NAME(element), element,
                            NMC_GST_IS_ELEMENT(element) ? nmc_gst_element_get_info(element) : NULL);
    }
    return nmc_recipe_bind(taken, error) ? g_steal_pointer(&command) : NULL;
}

Command *command_load(const char *usage, const char *path, GError **error)
{
    NmcRecipe *recipe = nmc_recipe_load(path, error);
    Command *command = recipe ? command_new(usage, recipe, error) : NULL;
    if (!command && !g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
        g_prefix_error(error, "%s: ", path);
    return command;
}

void command_free(Command *command)
{
    nmc_recipe_free(command->recipe);
    g_clear_object(&command->pipeline);
    g_free(command->usage);
    g_free(command);
}

static gboolean is_flag(const NmcBinding *binding)
{
    return nmc_binding_get_first(binding) &&
           G_IS_PARAM_SPEC_BOOLEAN(nmc_binding_get_first(binding)->spec);
}

static gboolean is_output(const NmcBinding *binding)
{
    return g_str_equal(binding->name, "output");
}

/* What the user gave an option. */
typedef struct {
    char *text;
    gboolean flag;
} Given;

static void given_clear(gpointer given)
{
    g_free(((Given *)given)->text);
}

static gboolean apply(const NmcBinding *binding, const char *prefix, const char *text,
                      GError **error)
{
    if (!text || nmc_binding_set(binding, text, gst_value_deserialize, error))
        return TRUE;
    g_prefix_error(error, "%s%s: ", prefix, binding->name);
    return FALSE;
}

static gboolean apply_all(const Command *command, GStrv arguments, const Given *options,
                          GError **error)
{
    const NmcRecipe *recipe = command->recipe;
    const guint n_given = arguments ? g_strv_length(arguments) : 0;
    if (arguments && n_given > recipe->arguments->len)
        return nmc_fail(error, NMC_ERROR_USAGE, "unexpected argument '%s'; see nmc %s --help",
                        arguments[recipe->arguments->len], command->usage);
    for (guint i = 0; i < recipe->arguments->len; i++) {
        const NmcBinding *argument = recipe->arguments->pdata[i];
        if (i >= n_given)
            return nmc_fail(error, NMC_ERROR_USAGE, "%s is missing; see nmc %s --help",
                            argument->name, command->usage);
        if (!apply(argument, "", arguments[i], error))
            return FALSE;
    }
    for (guint i = 0; i < recipe->options->len; i++)
        if (!apply(recipe->options->pdata[i], "--", options[i].flag ? "true" : options[i].text,
                   error))
            return FALSE;
    return TRUE;
}

/* Sets the properties that @words give. */
gboolean command_parse(Command *command, GStrv words, GError **error)
{
    /* Values are taken as file names, which are bytes, so that no locale changes them. */
    g_auto(GStrv) arguments = NULL;
    const GOptionEntry fixed[] = {
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &command->quiet, NULL, NULL},
        {"help", 'h', 0, G_OPTION_ARG_NONE, &command->wants_help, NULL, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, NULL},
    };
    const GPtrArray *options = command->recipe->options;
    g_autoptr(GArray) givens = g_array_new(FALSE, TRUE, sizeof(Given));
    g_array_set_clear_func(givens, given_clear);
    Given *given = (Given *)g_array_set_size(givens, options->len)->data;
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_array_append_vals(entries, fixed, G_N_ELEMENTS(fixed));
    for (guint i = 0; i < options->len; i++) {
        const NmcBinding *option = options->pdata[i];
        const GOptionEntry entry = {
            .long_name = option->name,
            .short_name = is_output(option) ? 'o' : '\0',
            .arg = is_flag(option) ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
            .arg_data = is_flag(option) ? (gpointer)&given[i].flag : (gpointer)&given[i].text,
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
    return command->wants_help || apply_all(command, arguments, given, error);
}

static void print_binding(const NmcBinding *binding, gboolean is_option)
{
    const NmcTarget *target = nmc_binding_get_first(binding);
    g_autofree char *value = target ? nmc_property_describe_value(target->spec) : g_strdup("N");
    g_autofree char *term = is_option
                                ? g_strdup_printf("%s--%s %s", is_output(binding) ? "-o, " : "",
                                                  binding->name, is_flag(binding) ? "" : value)
                                : g_strdup(binding->name);
    g_autofree char *text = nmc_binding_describe(binding);
    console_entry(term, text);
}

void command_print_help(const Command *command)
{
    const NmcRecipe *recipe = command->recipe;
    printf("Usage: nmc %s", command->usage);
    for (guint i = 0; i < recipe->arguments->len; i++)
        printf(" %s", ((const NmcBinding *)recipe->arguments->pdata[i])->name);
    printf(" [OPTION...]\n\n%s\n\n", recipe->summary ? recipe->summary : "Run a pipeline.");
    for (guint i = 0; i < recipe->arguments->len; i++)
        print_binding(recipe->arguments->pdata[i], FALSE);
    printf("%sOptions:\n", recipe->arguments->len > 0 ? "\n" : "");
    for (guint i = 0; i < recipe->options->len; i++)
        print_binding(recipe->options->pdata[i], TRUE);
    console_entry("-q, --quiet", "Print errors only");
    console_entry("-h, --help", "Show this help");
}
