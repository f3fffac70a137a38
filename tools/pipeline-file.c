/* Reads a pipeline file. docs/pipelines.md defines the format. */
#include "pipeline-file.h"

#include <string.h>

#include "nmc.h"

#define FORMAT_VERSION 1
#define MAX_FILE_BYTES (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static GKeyFile *read_keys(const char *path, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) stream = g_file_read(file, NULL, error);
    g_autofree char *text = g_malloc0(MAX_FILE_BYTES + 1);
    gsize length;
    if (!stream || !g_input_stream_read_all(G_INPUT_STREAM(stream), text, MAX_FILE_BYTES, &length,
                                            NULL, error))
        return NULL;
    if (length == MAX_FILE_BYTES || !g_utf8_validate_len(text, length, NULL)) {
        nmc_error_set(error, NMC_ERROR_USAGE, "a pipeline file is UTF-8 text of less than 1 MB");
        return NULL;
    }
    const gsize start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    g_autoptr(GKeyFile) keys = g_key_file_new();
    return g_key_file_load_from_data(keys, text + start, length - start, G_KEY_FILE_NONE, error)
               ? g_steal_pointer(&keys)
               : NULL;
}

/* As it is written: a backslash in a description is for GStreamer's parser. */
static char *get_value(GKeyFile *keys, const char *group, const char *key)
{
    char *value = g_key_file_get_value(keys, group, key, NULL);
    return value ? g_strstrip(value) : NULL;
}

/* NULL if it has none. */
char *pipeline_file_read_summary(const char *path)
{
    g_autoptr(GKeyFile) keys = read_keys(path, NULL);
    return keys ? get_value(keys, "Pipeline", "Summary") : NULL;
}

static gboolean check_names(GStrv taken, const char *const *known, const char *what, GError **error)
{
    g_auto(GStrv) names = taken;
    g_autofree char *list = g_strjoinv(", ", (GStrv)known);
    for (gsize i = 0; names && names[i]; i++)
        if (!g_strv_contains(known, names[i]))
            return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not one of the %s, which are %s",
                            names[i], what, list);
    return TRUE;
}

static gboolean check_form(GKeyFile *keys, GError **error)
{
    static const char *const groups[] = {"Pipeline", "Arguments", "Options", "Help", NULL};
    static const char *const fields[] = {"Version", "Summary", "Description", "Expose", NULL};
    g_autofree char *version = get_value(keys, "Pipeline", "Version");
    if (version && !g_ascii_string_to_unsigned(version, 10, 1, FORMAT_VERSION, NULL, NULL))
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "the file's format is Version %s, and this nmc reads up to %d", version,
                        FORMAT_VERSION);
    return check_names(g_key_file_get_groups(keys, NULL), groups, "groups", error) &&
           check_names(g_key_file_get_keys(keys, "Pipeline", NULL, NULL), fields,
                       "keys of [Pipeline]", error) &&
           (g_key_file_has_key(keys, "Pipeline", "Description", NULL) ||
            nmc_fail(error, NMC_ERROR_USAGE, "[Pipeline] has no Description"));
}

static gboolean add_target(const Command *command, Binding *binding, char *text, GError **error)
{
    char *dot = strrchr(text, '.');
    if (!dot)
        return nmc_fail(error, NMC_ERROR_USAGE, "%s: '%s' is not of the form element.property",
                        binding->name, text);
    *dot = '\0';
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(command->pipeline), text);
    if (!element)
        return nmc_fail(error, NMC_ERROR_USAGE, "%s: the description has no element named '%s'",
                        binding->name, text);
    const Target target = {element,
                           g_object_class_find_property(G_OBJECT_GET_CLASS(element), dot + 1)};
    if (!target.spec || !(target.spec->flags & G_PARAM_WRITABLE))
        return nmc_fail(error, NMC_ERROR_USAGE, "%s: element '%s' has no property '%s' to set",
                        binding->name, text, dot + 1);
    g_array_append_val(binding->targets, target);
    return TRUE;
}

static gboolean add_bindings(const Command *command, GPtrArray *bindings, GKeyFile *keys,
                             const char *group, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_keys(keys, group, NULL, NULL);
    for (gsize i = 0; names && names[i]; i++) {
        g_autofree char *help = get_value(keys, "Help", names[i]);
        g_autofree char *value = get_value(keys, group, names[i]);
        g_auto(GStrv) targets = g_strsplit(value, ";", -1);
        Binding *binding = command_add_binding(bindings, names[i], help);
        for (gsize t = 0; targets[t]; t++)
            if (*g_strstrip(targets[t]) && !add_target(command, binding, targets[t], error))
                return FALSE;
        if (binding->targets->len == 0)
            return nmc_fail(error, NMC_ERROR_USAGE, "%s names no element.property", names[i]);
    }
    return TRUE;
}

static gboolean is_bound(const GPtrArray *bindings, const Target *target)
{
    for (guint i = 0; i < bindings->len; i++) {
        const GArray *targets = ((const Binding *)bindings->pdata[i])->targets;
        for (guint t = 0; t < targets->len; t++)
            if (memcmp(&g_array_index(targets, Target, t), target, sizeof *target) == 0)
                return TRUE;
    }
    return FALSE;
}

/* Makes an option of each property of @element that has none yet. */
static void expose_element(const Command *command, GstElement *element)
{
    /* These wire the pipeline together, or are options of every command. */
    static const char *const hidden[] = {"name", "parent",  "location", "optional",
                                         "type", "threads", "seed",     NULL};
    guint n_specs;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &n_specs);
    for (guint i = 0; i < n_specs; i++) {
        const Target target = {element, specs[i]};
        if (!(specs[i]->flags & G_PARAM_WRITABLE) || g_strv_contains(hidden, specs[i]->name) ||
            is_bound(command->arguments, &target) || is_bound(command->options, &target))
            continue;
        Binding *option = command_find_option(command, specs[i]->name);
        if (!option)
            option = command_add_binding(command->options, specs[i]->name, NULL);
        g_array_append_val(option->targets, target);
    }
}

static gboolean expose(const Command *command, GKeyFile *keys, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_string_list(keys, "Pipeline", "Expose", NULL, NULL);
    for (gsize i = 0; names && names[i]; i++) {
        g_autoptr(GstElement) element =
            gst_bin_get_by_name(GST_BIN(command->pipeline), g_strstrip(names[i]));
        if (!element)
            return nmc_fail(error, NMC_ERROR_USAGE,
                            "Expose: the description has no element named '%s'", names[i]);
        expose_element(command, element);
    }
    return TRUE;
}

static Command *load(const char *path, const char *usage, GError **error)
{
    g_autoptr(GKeyFile) keys = read_keys(path, error);
    if (!keys || !check_form(keys, error))
        return NULL;
    g_autofree char *description = get_value(keys, "Pipeline", "Description");
    g_autoptr(Command) command = command_new(usage, description, error);
    if (!command || !add_bindings(command, command->arguments, keys, "Arguments", error) ||
        !add_bindings(command, command->options, keys, "Options", error) ||
        !expose(command, keys, error))
        return NULL;
    command->summary = get_value(keys, "Pipeline", "Summary");
    return g_steal_pointer(&command);
}

Command *pipeline_file_load(const char *path, const char *usage, GError **error)
{
    Command *command = load(path, usage, error);
    if (!command)
        g_prefix_error(error, "%s: ", path);
    return command;
}
