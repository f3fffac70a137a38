#include "api/method.h"

#include "api/plan.h"
#include "api/recipe.h"
#include "data/bytes.h"
#include "data/table.h"
#include "operations.h"

struct _NmcMethod {
    GObject parent;
    char *name;
    NmcRecipe *recipe;
    NmcPlan *plan;
    GPtrArray *given;      /* the bindings that the caller has set */
    int running;           /* atomic */
    GMainContext *context; /* where an asynchronous run emits its signals */
};

G_DEFINE_FINAL_TYPE(NmcMethod, nmc_method, G_TYPE_OBJECT)

static void nmc_method_finalize(GObject *object)
{
    NmcMethod *self = NMC_METHOD(object);
    g_clear_pointer(&self->recipe, nmc_recipe_free);
    g_clear_pointer(&self->plan, nmc_plan_free);
    g_ptr_array_unref(self->given);
    g_free(self->name);
    G_OBJECT_CLASS(nmc_method_parent_class)->finalize(object);
}

static void nmc_method_class_init(NmcMethodClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = nmc_method_finalize;

    /**
     * NmcMethod::progress:
     * @self: the method
     * @stage: what is being done
     * @fraction: how much of that is done, from 0 to 1
     *
     * Emitted up to 20 times a second: on the calling thread by [method@Method.run], and in the
     * caller's main context by [method@Method.run_async].
     */
    g_signal_new("progress", NMC_TYPE_METHOD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_STRING, G_TYPE_DOUBLE);
    /**
     * NmcMethod::note:
     * @self: the method
     * @text: something that the user should know, such as a column that was left out
     *
     * Emitted where [signal@Method::progress] is.
     */
    g_signal_new("note", NMC_TYPE_METHOD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void nmc_method_init(NmcMethod *self)
{
    self->given = g_ptr_array_new();
}

typedef struct {
    NmcMethod *method;
    double fraction; /* negative for a note */
    char *text;
} News;

static gboolean emit(gpointer data)
{
    const News *news = data;
    if (news->fraction < 0)
        g_signal_emit_by_name(news->method, "note", news->text);
    else
        g_signal_emit_by_name(news->method, "progress", news->text, news->fraction);
    return G_SOURCE_REMOVE;
}

static void news_free(gpointer data)
{
    News *news = data;
    g_object_unref(news->method);
    g_free(news->text);
    g_free(news);
}

static void on_progress(NmcMethod *self, const char *text, double fraction)
{
    News news = {self, fraction, (char *)text};
    if (!self->context) {
        emit(&news);
        return;
    }
    news = (News){g_object_ref(self), fraction, g_strdup(text)};
    /* At the task's own priority, so that all come before its callback. */
    g_autoptr(GSource) source = g_idle_source_new();
    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, emit, g_memdup2(&news, sizeof news), news_free);
    g_source_attach(source, self->context);
}

static void on_note(NmcMethod *self, const char *text)
{
    on_progress(self, text, -1);
}

/**
 * nmc_list_methods:
 *
 * Returns: (transfer full): the names of the commands. [ctor@Method.new] refuses one whose plugin
 *   is not installed, and "watch", which needs GStreamer.
 */
GStrv nmc_list_methods(void)
{
    return nmc_recipe_list();
}

static gboolean load(NmcMethod *self, const char *path, GError **error)
{
    self->recipe = nmc_recipe_load(path, error);
    self->plan = self->recipe ? nmc_plan_new(self->recipe->description, error) : NULL;
    for (guint i = 0; self->plan && i < self->plan->steps->len; i++) {
        const NmcStep *step = self->plan->steps->pdata[i];
        nmc_recipe_add_step(self->recipe, step->name, step->operation, step->info);
        g_signal_connect_swapped(step->operation, "progress", G_CALLBACK(on_progress), self);
        g_signal_connect_swapped(step->operation, "note", G_CALLBACK(on_note), self);
    }
    return self->plan && nmc_recipe_bind(self->recipe, error);
}

/**
 * nmc_method_new:
 * @name: a command's name
 * @error: return location for an error
 *
 * Returns: (transfer full): the method with its defaults, or %NULL if there is none of that name or
 *   its plugin is not installed
 */
NmcMethod *nmc_method_new(const char *name, GError **error)
{
    g_return_val_if_fail(name, NULL);
    g_autofree char *path = nmc_recipe_find(name);
    if (!path) {
        g_auto(GStrv) names = nmc_recipe_list();
        g_autofree char *list = g_strjoinv(", ", names);
        nmc_error_set(error, NMC_ERROR_USAGE, "there is no method named '%s'; there are: %s", name,
                      list);
        return NULL;
    }
    g_autoptr(NmcMethod) self = g_object_new(NMC_TYPE_METHOD, NULL);
    self->name = g_strdup(name);
    if (load(self, path, error))
        return g_steal_pointer(&self);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

static NmcBinding *find_binding(NmcMethod *self, const char *name, GError **error)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_", '-');
    const GPtrArray *const lists[] = {self->recipe->arguments, self->recipe->options};
    for (gsize l = 0; l < G_N_ELEMENTS(lists); l++)
        for (guint i = 0; i < lists[l]->len; i++)
            if (g_ascii_strcasecmp(((NmcBinding *)lists[l]->pdata[i])->name, dashed) == 0)
                return lists[l]->pdata[i];
    nmc_error_set(error, NMC_ERROR_USAGE, "%s has no argument or option '%s'", self->name, name);
    return NULL;
}

/* The reader whose file @binding names, or NULL. */
static NmcStep *find_reader(NmcMethod *self, const NmcBinding *binding, guint index)
{
    const NmcTarget *target = &g_array_index(binding->targets, NmcTarget, index);
    return G_OBJECT_TYPE(target->object) == nmc_read_get_type() &&
                   g_str_equal(target->spec->name, "location")
               ? nmc_plan_find(self->plan, target->object)
               : NULL;
}

static gboolean check_idle(NmcMethod *self, gboolean takes_turn, GError **error)
{
    if (g_atomic_int_compare_and_exchange(&self->running, FALSE, takes_turn))
        return TRUE;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PENDING, "%s is already running", self->name);
    return FALSE;
}

static void give(NmcMethod *self, NmcBinding *binding, NmcValue *value)
{
    for (guint i = 0; i < binding->targets->len; i++) {
        NmcStep *reader = find_reader(self, binding, i);
        if (reader)
            g_set_object(&reader->given, value);
    }
    if (!g_ptr_array_find(self->given, binding, NULL))
        g_ptr_array_add(self->given, binding);
}

/**
 * nmc_method_set:
 * @self: a method that is not running
 * @name: an argument or option of the command, such as "table" or "most-variable". Letter case does
 *   not matter, and `_` may stand for `-`.
 * @text: its value as on the command line, or "true" or "false" for a flag
 * @error: return location for an error
 *
 * An input that is set in this way is the name of a file. With "output" set, a run also writes the
 * command's result folder, with its report.
 *
 * Returns: whether the name is known and the value is in its range
 */
gboolean nmc_method_set(NmcMethod *self, const char *name, const char *text, GError **error)
{
    g_return_val_if_fail(NMC_IS_METHOD(self) && name && text, FALSE);
    NmcBinding *binding = check_idle(self, FALSE, error) ? find_binding(self, name, error) : NULL;
    if (!binding)
        return FALSE;
    if (!nmc_binding_set(binding, text, NULL, error)) {
        g_prefix_error(error, "%s: ", name);
        return FALSE;
    }
    give(self, binding, NULL);
    return TRUE;
}

/**
 * nmc_method_set_number:
 * @self: a method that is not running
 * @name: an option
 * @number: its value
 * @error: return location for an error
 *
 * As [method@Method.set], for a number.
 *
 * Returns: whether the name is known and the value is in its range
 */
gboolean nmc_method_set_number(NmcMethod *self, const char *name, double number, GError **error)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return nmc_method_set(self, name, g_ascii_dtostr(text, sizeof text, number), error);
}

/**
 * nmc_method_get_input_type:
 * @self: a method
 * @name: an argument or option
 *
 * Returns: the type of value that it takes in place of a file, or %G_TYPE_NONE
 */
GType nmc_method_get_input_type(NmcMethod *self, const char *name)
{
    g_return_val_if_fail(NMC_IS_METHOD(self) && name, G_TYPE_NONE);
    const NmcBinding *binding = find_binding(self, name, NULL);
    const NmcStep *reader =
        binding && binding->targets->len > 0 ? find_reader(self, binding, 0) : NULL;
    return reader ? nmc_plan_get_wanted_type(self->plan, reader) : G_TYPE_NONE;
}

/**
 * nmc_method_set_input:
 * @self: a method that is not running
 * @name: an argument or option that names a file to read, such as "table" or "graph"
 * @value: what to use in place of the file: a value of the input's type, [class@Bytes] with a
 *   file's contents, or a [class@Result], which stands for its graph or its model
 * @error: return location for an error
 *
 * Returns: whether @name is an input that takes @value
 */
gboolean nmc_method_set_input(NmcMethod *self, const char *name, NmcValue *value, GError **error)
{
    g_return_val_if_fail(NMC_IS_METHOD(self) && name && NMC_IS_VALUE(value), FALSE);
    NmcBinding *binding = check_idle(self, FALSE, error) ? find_binding(self, name, error) : NULL;
    if (!binding)
        return FALSE;
    const GType type = nmc_method_get_input_type(self, name);
    if (type == G_TYPE_NONE)
        return nmc_fail(error, NMC_ERROR_USAGE, "%s of %s is not an input", name, self->name);
    for (gsize i = 0; type != NMC_TYPE_TABLE && NMC_IS_RESULT(value) &&
                      i < nmc_result_get_n_parts(NMC_RESULT(value));
         i++)
        if (G_OBJECT_TYPE(nmc_result_get_part(NMC_RESULT(value), i)) == type)
            value = nmc_result_get_part(NMC_RESULT(value), i);
    if (G_OBJECT_TYPE(value) != type && !NMC_IS_BYTES(value))
        return nmc_fail(error, NMC_ERROR_USAGE, "%s of %s needs a %s, and got a %s", name,
                        self->name, nmc_value_type_get_kind(type),
                        NMC_VALUE_GET_CLASS(value)->kind);
    give(self, binding, value);
    return TRUE;
}

/* An option of a step that will not run is refused, never ignored. */
static gboolean check_effect(NmcMethod *self, const NmcBinding *option, GError **error)
{
    const NmcStep *step = NULL;
    for (guint i = 0; !option->common && i < option->targets->len; i++) {
        step = nmc_plan_find(self->plan, g_array_index(option->targets, NmcTarget, i).object);
        if (step->needed || find_reader(self, option, i))
            return TRUE;
    }
    return !step || nmc_fail(error, NMC_ERROR_USAGE, "%s %s", option->name,
                             step->given ? "is for reading a file, and the input is in memory"
                                         : "is for the result folder, so it needs output");
}

static NmcResult *run(NmcMethod *self, GCancellable *cancellable, GError **error)
{
    for (guint i = 0; i < self->recipe->arguments->len; i++) {
        const NmcBinding *argument = self->recipe->arguments->pdata[i];
        if (!g_ptr_array_find(self->given, argument, NULL)) {
            nmc_error_set(error, NMC_ERROR_USAGE, "%s of %s is missing", argument->name,
                          self->name);
            return NULL;
        }
    }
    nmc_plan_choose(self->plan,
                    g_ptr_array_find(self->given, find_binding(self, "output", NULL), NULL));
    for (guint i = 0; i < self->given->len; i++)
        if (!check_effect(self, self->given->pdata[i], error))
            return NULL;
    return NMC_RESULT(nmc_plan_run(self->plan, cancellable, error));
}

/**
 * nmc_method_run:
 * @self: a method whose arguments are set
 * @cancellable: (nullable): stops the run within a second, with %G_IO_ERROR_CANCELLED
 * @error: return location for an error
 *
 * Returns: (transfer full): the result, whose parts are the command's files, or %NULL
 */
NmcResult *nmc_method_run(NmcMethod *self, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(NMC_IS_METHOD(self), NULL);
    if (!check_idle(self, TRUE, error))
        return NULL;
    NmcResult *result = run(self, cancellable, error);
    g_atomic_int_set(&self->running, FALSE);
    return result;
}

static void run_task(GTask *task, gpointer method, G_GNUC_UNUSED gpointer data,
                     GCancellable *cancellable)
{
    NmcMethod *self = method;
    GError *error = NULL;
    self->context = g_task_get_context(task);
    NmcResult *result = run(self, cancellable, &error);
    self->context = NULL;
    g_atomic_int_set(&self->running, FALSE);
    if (result)
        g_task_return_pointer(task, result, g_object_unref);
    else
        g_task_return_error(task, error);
}

/**
 * nmc_method_run_async:
 * @self: a method whose arguments are set
 * @cancellable: (nullable): stops the run within a second
 * @callback: (scope async): called in the thread-default main context when the run has ended
 * @user_data: for @callback
 *
 * Does [method@Method.run] on another thread.
 */
void nmc_method_run_async(NmcMethod *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
    g_return_if_fail(NMC_IS_METHOD(self));
    g_autoptr(GTask) task = g_task_new(self, cancellable, callback, user_data);
    GError *error = NULL;
    /* A run that has written its folder has succeeded, however late it was cancelled. */
    g_task_set_check_cancellable(task, FALSE);
    if (check_idle(self, TRUE, &error))
        g_task_run_in_thread(task, run_task);
    else
        g_task_return_error(task, error);
}

/**
 * nmc_method_run_finish:
 * @self: a method
 * @result: what the callback of [method@Method.run_async] got
 * @error: return location for an error
 *
 * Returns: (transfer full): the result, or %NULL
 */
NmcResult *nmc_method_run_finish(NmcMethod *self, GAsyncResult *result, GError **error)
{
    g_return_val_if_fail(g_task_is_valid(result, self), NULL);
    return g_task_propagate_pointer(G_TASK(result), error);
}

static GStrv list_names(const GPtrArray *bindings)
{
    GStrv names = g_new0(char *, bindings->len + 1);
    for (guint i = 0; i < bindings->len; i++)
        names[i] = g_ascii_strdown(((const NmcBinding *)bindings->pdata[i])->name, -1);
    return names;
}

/**
 * nmc_method_list_arguments:
 * @self: a method
 *
 * Returns: (transfer full): the names that must be set, in the command's order
 */
GStrv nmc_method_list_arguments(NmcMethod *self)
{
    g_return_val_if_fail(NMC_IS_METHOD(self), NULL);
    return list_names(self->recipe->arguments);
}

/**
 * nmc_method_list_options:
 * @self: a method
 *
 * Returns: (transfer full): the names that may be set
 */
GStrv nmc_method_list_options(NmcMethod *self)
{
    g_return_val_if_fail(NMC_IS_METHOD(self), NULL);
    return list_names(self->recipe->options);
}

/**
 * nmc_method_describe:
 * @self: a method
 * @name: (nullable): an argument or option, or %NULL for the method itself
 *
 * Returns: (transfer full) (nullable): a line of help, or %NULL if @name is unknown
 */
char *nmc_method_describe(NmcMethod *self, const char *name)
{
    g_return_val_if_fail(NMC_IS_METHOD(self), NULL);
    const NmcBinding *binding = name ? find_binding(self, name, NULL) : NULL;
    return binding ? nmc_binding_describe(binding) : g_strdup(name ? NULL : self->recipe->summary);
}
