/* Reads a pipeline file. docs/pipelines.md defines the format. */
#include "api/recipe.h"

#include <string.h>

#include "core/paths.h"

#define FORMAT_VERSION 1
#define MAX_FILE_BYTES (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define EXTENSION ".pipeline"

typedef struct {
    const char *name;
    GObject *object;
    const NmcOperationInfo *info; /* NULL for a stock element */
} Step;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

/* The names of the commands. */
GStrv nmc_recipe_list(void)
{
    g_autofree char *folder = nmc_folder_build_path(NMC_FOLDER_PIPELINES, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_str_has_suffix(name, EXTENSION))
            g_ptr_array_add(names, g_strndup(name, strlen(name) - strlen(EXTENSION)));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

/* The file of the command @name, or NULL. */
char *nmc_recipe_find(const char *name)
{
    g_auto(GStrv) names = nmc_recipe_list();
    g_autofree char *file_name = g_strconcat(name, EXTENSION, NULL);
    return g_strv_contains((const char *const *)names, name)
               ? nmc_folder_build_path(NMC_FOLDER_PIPELINES, file_name)
               : NULL;
}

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

static void binding_free(gpointer data)
{
    NmcBinding *binding = data;
    g_free(binding->name);
    g_free(binding->help);
    g_array_unref(binding->targets);
    g_free(binding);
}

/* A recipe with only the options that every command has. */
NmcRecipe *nmc_recipe_new(const char *description)
{
    NmcRecipe *self = g_new0(NmcRecipe, 1);
    self->description = g_strdup(description);
    self->keys = g_key_file_new();
    self->steps = g_array_new(FALSE, FALSE, sizeof(Step));
    self->arguments = g_ptr_array_new_with_free_func(binding_free);
    self->options = g_ptr_array_new_with_free_func(binding_free);
    return self;
}

NmcRecipe *nmc_recipe_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) keys = read_keys(path, error);
    if (!keys || !check_form(keys, error))
        return NULL;
    NmcRecipe *self = nmc_recipe_new(NULL);
    self->description = get_value(keys, "Pipeline", "Description");
    self->summary = get_value(keys, "Pipeline", "Summary");
    g_key_file_unref(self->keys);
    self->keys = g_steal_pointer(&keys);
    return self;
}

void nmc_recipe_free(NmcRecipe *self)
{
    g_ptr_array_unref(self->arguments);
    g_ptr_array_unref(self->options);
    g_array_unref(self->steps);
    g_key_file_unref(self->keys);
    g_free(self->description);
    g_free(self->summary);
    g_free(self);
}

/* The caller makes a step of each element of the description, and keeps it and its @name alive. */
void nmc_recipe_add_step(NmcRecipe *self, const char *name, gpointer object,
                         const NmcOperationInfo *info)
{
    const Step step = {name, object, info};
    g_array_append_val(self->steps, step);
}

static GObject *find_step(const NmcRecipe *self, const char *name, const char *user, GError **error)
{
    for (guint i = 0; i < self->steps->len; i++)
        if (g_strcmp0(g_array_index(self->steps, Step, i).name, name) == 0)
            return g_array_index(self->steps, Step, i).object;
    nmc_error_set(error, NMC_ERROR_USAGE, "%s: the description has no element named '%s'", user,
                  name);
    return NULL;
}

static NmcBinding *add_binding(GPtrArray *bindings, const char *name, const char *help)
{
    NmcBinding *binding = g_new0(NmcBinding, 1);
    binding->name = g_strdup(name);
    binding->help = g_strdup(help);
    binding->targets = g_array_new(FALSE, FALSE, sizeof(NmcTarget));
    g_ptr_array_add(bindings, binding);
    return binding;
}

static NmcBinding *find_option(const NmcRecipe *self, const char *name)
{
    for (guint i = 0; i < self->options->len; i++)
        if (g_str_equal(((const NmcBinding *)self->options->pdata[i])->name, name))
            return self->options->pdata[i];
    return NULL;
}

static gboolean add_target(const NmcRecipe *self, NmcBinding *binding, char *text, GError **error)
{
    char *dot = strrchr(text, '.');
    if (!dot)
        return nmc_fail(error, NMC_ERROR_USAGE, "%s: '%s' is not of the form element.property",
                        binding->name, text);
    *dot = '\0';
    GObject *object = find_step(self, text, binding->name, error);
    if (!object)
        return FALSE;
    const NmcTarget target = {object,
                              g_object_class_find_property(G_OBJECT_GET_CLASS(object), dot + 1)};
    if (!target.spec || !(target.spec->flags & G_PARAM_WRITABLE))
        return nmc_fail(error, NMC_ERROR_USAGE, "%s: element '%s' has no property '%s' to set",
                        binding->name, text, dot + 1);
    g_array_append_val(binding->targets, target);
    return TRUE;
}

static gboolean add_bindings(const NmcRecipe *self, GPtrArray *bindings, const char *group,
                             GError **error)
{
    g_auto(GStrv) names = g_key_file_get_keys(self->keys, group, NULL, NULL);
    for (gsize i = 0; names && names[i]; i++) {
        g_autofree char *help = get_value(self->keys, "Help", names[i]);
        g_autofree char *value = get_value(self->keys, group, names[i]);
        g_auto(GStrv) targets = g_strsplit(value, ";", -1);
        NmcBinding *binding = add_binding(bindings, names[i], help);
        for (gsize t = 0; targets[t]; t++)
            if (*g_strstrip(targets[t]) && !add_target(self, binding, targets[t], error))
                return FALSE;
        if (binding->targets->len == 0)
            return nmc_fail(error, NMC_ERROR_USAGE, "%s names no element.property", names[i]);
    }
    return TRUE;
}

static gboolean is_bound(const GPtrArray *bindings, const NmcTarget *target)
{
    for (guint i = 0; i < bindings->len; i++) {
        const GArray *targets = ((const NmcBinding *)bindings->pdata[i])->targets;
        for (guint t = 0; t < targets->len; t++)
            if (memcmp(&g_array_index(targets, NmcTarget, t), target, sizeof *target) == 0)
                return TRUE;
    }
    return FALSE;
}

/* Makes an option of each property of @object that has none yet. */
static void expose_step(const NmcRecipe *self, GObject *object)
{
    /* These wire the pipeline together, or are options of every command. */
    static const char *const hidden[] = {"name", "parent",  "location", "optional",
                                         "type", "threads", "seed",     NULL};
    guint n_specs;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &n_specs);
    for (guint i = 0; i < n_specs; i++) {
        const NmcTarget target = {object, specs[i]};
        if (!(specs[i]->flags & G_PARAM_WRITABLE) || g_strv_contains(hidden, specs[i]->name) ||
            is_bound(self->arguments, &target) || is_bound(self->options, &target))
            continue;
        NmcBinding *option = find_option(self, specs[i]->name);
        if (!option)
            option = add_binding(self->options, specs[i]->name, NULL);
        g_array_append_val(option->targets, target);
    }
}

static gboolean expose(const NmcRecipe *self, GError **error)
{
    g_auto(GStrv) names = g_key_file_get_string_list(self->keys, "Pipeline", "Expose", NULL, NULL);
    for (gsize i = 0; names && names[i]; i++) {
        GObject *object = find_step(self, g_strstrip(names[i]), "Expose", error);
        if (!object)
            return FALSE;
        expose_step(self, object);
    }
    return TRUE;
}

/* An option of every command, for each nmc step that has @property, unless the command has its
 * own of that name. */
static void add_common(NmcRecipe *self, const char *name, const char *property, const char *help)
{
    if (find_option(self, name))
        return;
    NmcBinding *binding = add_binding(self->options, name, help);
    binding->common = TRUE;
    for (guint i = 0; i < self->steps->len; i++) {
        const Step *step = &g_array_index(self->steps, Step, i);
        const NmcTarget target = {
            step->object, g_object_class_find_property(G_OBJECT_GET_CLASS(step->object), property)};
        if (step->info && target.spec &&
            !(g_str_equal(name, "output") && step->info->output.types[0]))
            g_array_append_val(binding->targets, target);
    }
}

/* Makes the arguments and options, once all the steps are added. */
gboolean nmc_recipe_bind(NmcRecipe *self, GError **error)
{
    if (!add_bindings(self, self->arguments, "Arguments", error) ||
        !add_bindings(self, self->options, "Options", error) || !expose(self, error))
        return FALSE;
    add_common(self, "output", "location", "Where to write the results");
    add_common(self, "threads", "threads",
               "Threads to use; 0 is one for each processor. Results do not depend on it");
    add_common(self, "seed", "seed", "Seed of any random choices");
    return TRUE;
}

/* A user's value goes straight into the properties. It is never pasted into pipeline text. */
gboolean nmc_binding_set(const NmcBinding *self, const char *text, NmcParseFunc other,
                         GError **error)
{
    if (g_str_equal(self->name, "output") && self->targets->len != 1)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "it needs one nmcwrite element, and the pipeline has %u",
                        self->targets->len);
    /* "threads" and "seed" may have nothing to set, and a mistake in them is still one. */
    if (self->targets->len == 0 && !g_ascii_string_to_signed(text, 10, 0, G_MAXINT, NULL, NULL))
        return nmc_fail(error, NMC_ERROR_USAGE, "'%s' is not a whole number from 0 to %d", text,
                        G_MAXINT);
    for (guint i = 0; i < self->targets->len; i++) {
        const NmcTarget *target = &g_array_index(self->targets, NmcTarget, i);
        if (!nmc_property_set(target->object, target->spec, text, other, error))
            return FALSE;
    }
    return TRUE;
}

char *nmc_binding_describe(const NmcBinding *self)
{
    const NmcTarget *target = nmc_binding_get_first(self);
    return target ? nmc_property_describe(target->spec, target->object, self->help)
                  : g_strdup(self->help);
}
