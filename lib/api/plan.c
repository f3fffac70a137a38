/* It reads only the part of gst-launch's syntax that nmc's own pipeline files use: elements with
 * properties, "!", and references such as "name." and "name.pad". */
#include "api/plan.h"

#include <string.h>

#include "data/bytes.h"
#include "operations.h"

static void step_free(gpointer data)
{
    NmcStep *step = data;
    g_clear_object(&step->operation);
    g_clear_object(&step->given);
    g_free(step->name);
    g_free(step);
}

void nmc_plan_free(NmcPlan *self)
{
    g_ptr_array_unref(self->steps);
    g_free(self);
}

static gboolean add_step(NmcPlan *self, const char *element, GError **error)
{
    NmcStep *step = g_new0(NmcStep, 1);
    g_ptr_array_add(self->steps, step);
    if (g_str_equal(element, "tee") || g_str_equal(element, "queue"))
        return TRUE;
    if (!g_str_has_prefix(element, "nmc"))
        return nmc_fail(error, NMC_ERROR_USAGE, "it needs GStreamer for %s", element);
    step->operation = nmc_operation_new(element + strlen("nmc"), error);
    if (!step->operation)
        return FALSE;
    step->info = NMC_OPERATION_GET_CLASS(step->operation)->info;
    if (!step->info->output.types[0])
        self->writer = step;
    return TRUE;
}

static gboolean set_property(NmcStep *step, const char *word, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    if (g_str_equal(parts[0], "name")) {
        g_free(step->name);
        step->name = g_strdup(parts[1]);
        return TRUE;
    }
    return !step->operation || nmc_operation_set(step->operation, parts[0], parts[1], error);
}

static NmcStep *find_reference(const NmcPlan *self, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "."));
    for (guint i = 0; i < self->steps->len; i++)
        if (g_strcmp0(((NmcStep *)self->steps->pdata[i])->name, name) == 0)
            return self->steps->pdata[i];
    nmc_error_set(error, NMC_ERROR_USAGE, "there is no element named '%s'", name);
    return NULL;
}

static gboolean depends_on(const NmcStep *step, const NmcStep *other)
{
    for (gsize port = 0; port < NMC_MAX_INPUTS; port++)
        if (step->sources[port] && depends_on(step->sources[port], other))
            return TRUE;
    return step == other;
}

/* Without a @pad, the first that is free. */
static gboolean link_steps(NmcStep *from, NmcStep *to, const char *pad, GError **error)
{
    if (depends_on(from, to))
        return nmc_fail(error, NMC_ERROR_USAGE, "a link makes a loop");
    const gsize n_inputs = to->info ? nmc_operation_info_count_inputs(to->info) : 1;
    for (gsize i = 0; i < n_inputs; i++) {
        if (!to->sources[i] && (!*pad || !to->info || g_str_equal(to->info->inputs[i].name, pad))) {
            to->sources[i] = from;
            return TRUE;
        }
    }
    return nmc_fail(error, NMC_ERROR_USAGE, "a link has no free input '%s'", pad);
}

/* A reference may come before its element, so links are made once all the steps exist. */
static gboolean link_all(NmcPlan *self, GStrv words, GError **error)
{
    NmcStep *previous = NULL;
    for (gsize i = 0, n_steps = 0; words[i]; i++) {
        if (strpbrk(words[i], "=!"))
            continue;
        const char *dot = strchr(words[i], '.');
        NmcStep *step = dot ? find_reference(self, words[i], error) : self->steps->pdata[n_steps++];
        if (!step || (previous && g_str_equal(words[i - 1], "!") &&
                      !link_steps(previous, step, dot ? dot + 1 : "", error)))
            return FALSE;
        previous = step;
    }
    for (guint i = self->steps->len; i-- > 0;) {
        NmcStep *step = self->steps->pdata[i];
        for (gsize port = 0; port < NMC_MAX_INPUTS; port++)
            while (step->sources[port] && !step->sources[port]->operation)
                step->sources[port] = step->sources[port]->sources[0];
    }
    for (guint i = self->steps->len; i-- > 0;)
        if (!((NmcStep *)self->steps->pdata[i])->operation)
            g_ptr_array_remove_index(self->steps, i);
    return (self->writer && self->writer->sources[0]) ||
           nmc_fail(error, NMC_ERROR_USAGE, "it does not end with nmcwrite");
}

NmcPlan *nmc_plan_new(const char *description, GError **error)
{
    g_autoptr(NmcPlan) self = g_new0(NmcPlan, 1);
    self->steps = g_ptr_array_new_with_free_func(step_free);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(description, NULL, &words, error))
        return NULL;
    if (strpbrk(words[0], "=.!")) {
        nmc_error_set(error, NMC_ERROR_USAGE, "it does not start with an element");
        return NULL;
    }
    for (gsize i = 0; words[i]; i++) {
        const gboolean is_property = strchr(words[i], '=') != NULL;
        if (is_property ? !set_property(self->steps->pdata[self->steps->len - 1], words[i], error)
                        : !strpbrk(words[i], ".!") && !add_step(self, words[i], error))
            return NULL;
    }
    return link_all(self, words, error) ? g_steal_pointer(&self) : NULL;
}

NmcStep *nmc_plan_find(const NmcPlan *self, gconstpointer operation)
{
    for (guint i = 0; i < self->steps->len; i++)
        if (((NmcStep *)self->steps->pdata[i])->operation == operation)
            return self->steps->pdata[i];
    return NULL;
}

static gboolean all_take(const NmcPlan *self, const NmcStep *source, GType type)
{
    for (guint i = 0; i < self->steps->len; i++) {
        const NmcStep *step = self->steps->pdata[i];
        for (gsize port = 0; port < NMC_MAX_INPUTS; port++)
            if (step->sources[port] == source && !nmc_port_accepts(&step->info->inputs[port], type))
                return FALSE;
    }
    return TRUE;
}

/* The first of the step's output types that the steps after it take. */
GType nmc_plan_get_wanted_type(const NmcPlan *self, const NmcStep *step)
{
    const NmcPort *port = &step->info->output;
    const GType first = port->types[0]();
    for (gsize i = 0; i < NMC_MAX_PORT_TYPES && port->types[i]; i++)
        if (all_take(self, step, port->types[i]()))
            return port->types[i]();
    return first;
}

/* A report is of use only in a folder. */
static NmcStep *find_last(const NmcPlan *self)
{
    NmcStep *last = self->writer->sources[0];
    return !self->writer->needed && g_str_equal(last->info->name, "report") ? last->sources[0]
                                                                            : last;
}

static void need(NmcStep *step)
{
    step->needed = !step->given || NMC_IS_BYTES(step->given);
    for (gsize port = 0; port < NMC_MAX_INPUTS; port++)
        if (step->sources[port])
            need(step->sources[port]);
}

/* Marks the steps that will run. */
void nmc_plan_choose(NmcPlan *self, gboolean writes)
{
    for (guint i = 0; i < self->steps->len; i++)
        ((NmcStep *)self->steps->pdata[i])->needed = FALSE;
    need(writes ? self->writer : find_last(self));
}

static void forward_note(NmcOperation *reader, const char *text)
{
    g_signal_emit_by_name(reader, "note", text);
}

/* For a reader that is given a file's contents in place of its name. */
static NmcOperation *create_parser(NmcOperation *reader)
{
    NmcOperation *parser = g_object_new(nmc_parse_get_type(), NULL);
    guint n_specs;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(parser), &n_specs);
    for (guint i = 0; i < n_specs; i++) {
        g_auto(GValue) theirs = G_VALUE_INIT;
        g_object_get_property(G_OBJECT(reader), specs[i]->name, &theirs);
        if (G_VALUE_HOLDS_ENUM(&theirs))
            g_object_set(parser, specs[i]->name, g_value_get_enum(&theirs), NULL);
        else
            g_object_set_property(G_OBJECT(parser), specs[i]->name, &theirs);
    }
    g_signal_connect_swapped(parser, "note", G_CALLBACK(forward_note), reader);
    return parser;
}

static gboolean evaluate(const NmcPlan *self, NmcStep *step, GCancellable *cancellable,
                         GError **error)
{
    if (step->done)
        return TRUE;
    step->done = TRUE;
    if (!step->needed) {
        step->value = g_object_ref(step->given);
        return TRUE;
    }
    NmcValue *inputs[NMC_MAX_INPUTS] = {step->given};
    const gsize n_inputs = step->given ? 1 : nmc_operation_info_count_inputs(step->info);
    for (gsize port = 0; port < NMC_MAX_INPUTS; port++) {
        if (!step->sources[port])
            continue;
        if (!evaluate(self, step->sources[port], cancellable, error))
            return FALSE;
        inputs[port] = step->sources[port]->value;
    }
    g_autoptr(NmcOperation) operation =
        step->given ? create_parser(step->operation) : g_object_ref(step->operation);
    if (step != self->writer)
        nmc_operation_want(operation, nmc_plan_get_wanted_type(self, step));
    return nmc_operation_run(operation, inputs, n_inputs, &step->value, cancellable, error);
}

/* Runs the chosen steps, and returns what the writer would get. */
NmcValue *nmc_plan_run(NmcPlan *self, GCancellable *cancellable, GError **error)
{
    for (guint i = 0; i < self->steps->len; i++) {
        const NmcStep *step = self->steps->pdata[i];
        if (step->needed && !step->given && !nmc_operation_check(step->operation, error))
            return NULL;
    }
    NmcStep *last = find_last(self);
    NmcValue *value = evaluate(self, self->writer->needed ? self->writer : last, cancellable, error)
                          ? g_steal_pointer(&last->value)
                          : NULL;
    for (guint i = 0; i < self->steps->len; i++) {
        NmcStep *step = self->steps->pdata[i];
        step->done = FALSE;
        g_clear_object(&step->value);
    }
    return value;
}
