#include "core/operation.h"

#include <sys/stat.h>

typedef struct {
    GMutex lock;
    GValue *values; /* one for each parameter, then the thread count */
    GType wanted;
    struct stat origin; /* the file that its input came from, if its inode is not 0 */
} NmcOperationPrivate;

/* A run's own copy of the properties, which may change while it lasts. */
typedef struct {
    GArray *values;
    gpointer settings;
    int threads;
    GType wanted;
    struct stat origin;
} Snapshot;

static const NmcParam threads_param = {
    .name = "threads",
    .kind = NMC_PARAM_KIND_INT,
    .maximum = 1024,
    .help = "Threads to use; 0 is one for each processor. Results do not depend on it",
};

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(NmcOperation, nmc_operation, G_TYPE_OBJECT)

static const NmcOperationInfo *get_info(NmcOperation *self)
{
    return NMC_OPERATION_GET_CLASS(self)->info;
}

static const NmcParam *get_param(const NmcOperationInfo *info, gsize index)
{
    return index < info->n_params ? &info->params[index] : &threads_param;
}

static GParamSpec *get_spec(NmcOperation *self, gsize index)
{
    const NmcParam *param = get_param(get_info(self), index);
    return g_object_class_find_property(G_OBJECT_GET_CLASS(self), param->name);
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec)
{
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(NMC_OPERATION(object));
    g_mutex_lock(&priv->lock);
    g_value_copy(value, &priv->values[id - 1]);
    g_mutex_unlock(&priv->lock);
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(NMC_OPERATION(object));
    g_mutex_lock(&priv->lock);
    g_value_copy(&priv->values[id - 1], value);
    g_mutex_unlock(&priv->lock);
}

static void nmc_operation_finalize(GObject *object)
{
    NmcOperation *self = NMC_OPERATION(object);
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    for (gsize i = 0; i <= get_info(self)->n_params; i++)
        g_value_unset(&priv->values[i]);
    g_free(priv->values);
    g_mutex_clear(&priv->lock);
    G_OBJECT_CLASS(nmc_operation_parent_class)->finalize(object);
}

static void nmc_operation_class_init(NmcOperationClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = nmc_operation_finalize;

    /**
     * NmcOperation::progress:
     * @self: the operation
     * @stage: what is being done
     * @fraction: how much of that is done, from 0 to 1
     *
     * Like the other signals, this is emitted on the thread that runs the operation.
     */
    g_signal_new("progress", NMC_TYPE_OPERATION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_DOUBLE);
    /**
     * NmcOperation::note:
     * @self: the operation
     * @text: something that the user should know, such as a column that was left out
     */
    g_signal_new("note", NMC_TYPE_OPERATION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
    /**
     * NmcOperation::report:
     * @self: the operation
     * @text: lines that sum up the findings and say where they were written
     */
    g_signal_new("report", NMC_TYPE_OPERATION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_STRING);
}

static void nmc_operation_init(NmcOperation *self)
{
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    g_mutex_init(&priv->lock);
}

static void method_class_init(gpointer klass, gpointer data)
{
    const NmcOperationInfo *info = data;
    NMC_OPERATION_CLASS(klass)->info = info;
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;
    for (gsize i = 0; i <= info->n_params; i++)
        g_object_class_install_property(
            klass, i + 1, nmc_param_create_spec(get_param(info, i), G_OBJECT_CLASS_NAME(klass)));
}

static void method_init(GTypeInstance *instance, G_GNUC_UNUSED gpointer klass)
{
    NmcOperation *self = NMC_OPERATION(instance);
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    const NmcOperationInfo *info = get_info(self);
    priv->values = g_new0(GValue, info->n_params + 1);
    for (gsize i = 0; i <= info->n_params; i++)
        g_param_value_set_default(get_spec(self, i), &priv->values[i]);
    priv->wanted = info->output.types[0] ? info->output.types[0]() : G_TYPE_NONE;
}

/**
 * nmc_operation_register: (skip)
 * @type_name: the new type's name
 * @info: its declaration, which is kept
 *
 * Returns: a subclass of [class@Operation] with a property for each parameter, and `threads`
 */
GType nmc_operation_register(const char *type_name, const NmcOperationInfo *info)
{
    const GTypeInfo type_info = {
        .class_size = sizeof(NmcOperationClass),
        .class_init = method_class_init,
        .class_data = info,
        .instance_size = sizeof(NmcOperation),
        .instance_init = method_init,
    };
    return g_type_register_static(NMC_TYPE_OPERATION, type_name, &type_info, 0);
}

/**
 * nmc_operation_type_get_info: (skip)
 * @type: a subclass of [class@Operation]
 *
 * Returns: its declaration
 */
const NmcOperationInfo *nmc_operation_type_get_info(GType type)
{
    g_return_val_if_fail(g_type_is_a(type, NMC_TYPE_OPERATION), NULL);
    g_autoptr(GTypeClass) klass = g_type_class_ref(type);
    return ((NmcOperationClass *)klass)->info;
}

/**
 * nmc_operation_info_count_inputs: (skip)
 * @info: a declaration
 *
 * Returns: the number of its inputs
 */
gsize nmc_operation_info_count_inputs(const NmcOperationInfo *info)
{
    gsize count = 0;
    while (count < NMC_MAX_INPUTS && info->inputs[count].name)
        count++;
    return count;
}

/**
 * nmc_port_describe: (skip)
 * @port: an input or output
 *
 * Returns: (transfer full): the kinds of value that pass through it, as in "table or graph"
 */
char *nmc_port_describe(const NmcPort *port)
{
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < NMC_MAX_PORT_TYPES && port->types[i]; i++) {
        const gboolean last = i + 1 == NMC_MAX_PORT_TYPES || !port->types[i + 1];
        g_string_append(text, i == 0 ? "" : last ? " or " : ", ");
        g_string_append(text, nmc_value_type_get_kind(port->types[i]()));
    }
    return g_string_free(text, FALSE);
}

/**
 * nmc_port_accepts: (skip)
 * @port: an input or output
 * @type: a subtype of [class@Value]
 *
 * Returns: whether values of that type pass through it
 */
gboolean nmc_port_accepts(const NmcPort *port, GType type)
{
    for (gsize i = 0; i < NMC_MAX_PORT_TYPES && port->types[i]; i++)
        if (g_type_is_a(type, port->types[i]()))
            return TRUE;
    return FALSE;
}

/**
 * nmc_operation_want:
 * @self: an operation that can give several types of value, as a reader does
 * @type: the one to give. The default is the first that it declares.
 */
void nmc_operation_want(NmcOperation *self, GType type)
{
    g_return_if_fail(NMC_IS_OPERATION(self) && nmc_port_accepts(&get_info(self)->output, type));
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    g_mutex_lock(&priv->lock);
    priv->wanted = type;
    g_mutex_unlock(&priv->lock);
}

/**
 * nmc_operation_protect:
 * @self: an operation that takes bytes
 * @path: (type filename) (nullable): the file that they come from
 *
 * No result that comes from the later runs of @self will replace that file.
 */
void nmc_operation_protect(NmcOperation *self, const char *path)
{
    g_return_if_fail(NMC_IS_OPERATION(self));
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    g_mutex_lock(&priv->lock);
    if (!path || stat(path, &priv->origin) != 0)
        priv->origin.st_ino = 0;
    g_mutex_unlock(&priv->lock);
}

/**
 * nmc_operation_reset:
 * @self: an operation that is not running
 *
 * Makes an operation that takes a stream forget what it has seen.
 */
void nmc_operation_reset(NmcOperation *self)
{
    g_return_if_fail(NMC_IS_OPERATION(self));
    g_object_set_data(G_OBJECT(self), NMC_JOB_STATE_KEY, NULL);
}

static void snapshot_clear(Snapshot *snapshot)
{
    g_clear_pointer(&snapshot->values, g_array_unref);
    g_clear_pointer(&snapshot->settings, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

static gboolean snapshot_take(Snapshot *snapshot, NmcOperation *self, GError **error)
{
    NmcOperationPrivate *priv = nmc_operation_get_instance_private(self);
    const NmcOperationInfo *info = get_info(self);
    snapshot->values = g_array_new(FALSE, TRUE, sizeof(GValue));
    g_array_set_clear_func(snapshot->values, (GDestroyNotify)g_value_unset);
    GValue *values = (GValue *)g_array_set_size(snapshot->values, info->n_params + 1)->data;

    g_mutex_lock(&priv->lock);
    for (gsize i = 0; i <= info->n_params; i++)
        g_value_copy(&priv->values[i], g_value_init(&values[i], G_VALUE_TYPE(&priv->values[i])));
    snapshot->wanted = priv->wanted;
    snapshot->origin = priv->origin;
    g_mutex_unlock(&priv->lock);

    for (gsize i = 0; i <= info->n_params; i++)
        if (!nmc_param_spec_check(get_spec(self, i), &values[i], error))
            return FALSE;
    snapshot->settings = g_malloc0(info->settings_size);
    for (gsize i = 0; i < info->n_params; i++)
        nmc_param_store(&info->params[i], &values[i], snapshot->settings);
    snapshot->threads = g_value_get_int(&values[info->n_params]);
    return !info->check || info->check(snapshot->settings, error);
}

static GVariant *snapshot_describe(const Snapshot *snapshot, const NmcOperationInfo *info)
{
    GVariantBuilder parameters;
    g_variant_builder_init(&parameters, G_VARIANT_TYPE_VARDICT);
    for (gsize i = 0; i <= info->n_params; i++) {
        const NmcParam *param = get_param(info, i);
        const GValue *value = &g_array_index(snapshot->values, GValue, i);
        g_variant_builder_add(&parameters, "{sv}", param->name, nmc_param_describe(param, value));
    }
    return g_variant_builder_end(&parameters);
}

/**
 * nmc_operation_check:
 * @self: an operation
 * @error: return location for an error
 *
 * Finds bad settings before there is any data. [method@Operation.run] checks them again.
 *
 * Returns: whether the properties can work
 */
gboolean nmc_operation_check(NmcOperation *self, GError **error)
{
    g_return_val_if_fail(NMC_IS_OPERATION(self), FALSE);
    g_auto(Snapshot) snapshot = {0};
    return snapshot_take(&snapshot, self, error);
}

static gboolean check_inputs(const NmcOperationInfo *info, NmcValue *const *inputs, GError **error)
{
    for (gsize i = 0; i < nmc_operation_info_count_inputs(info); i++) {
        const NmcPort *port = &info->inputs[i];
        if (inputs[i] ? nmc_port_accepts(port, G_OBJECT_TYPE(inputs[i]))
                      : port->optional || info->streams)
            continue;
        g_autofree char *kinds = nmc_port_describe(port);
        return nmc_fail(error, NMC_ERROR_USAGE, "input '%s' of %s needs a %s, and got %s%s",
                        port->name, info->name, kinds, inputs[i] ? "a " : "",
                        inputs[i] ? NMC_VALUE_GET_CLASS(inputs[i])->kind : "nothing");
    }
    return TRUE;
}

static GVariant *describe_sources(const NmcOperationInfo *info, NmcValue *const *inputs)
{
    GVariantBuilder sources;
    g_variant_builder_init(&sources, G_VARIANT_TYPE("a{st}"));
    for (gsize i = 0; i < NMC_MAX_INPUTS; i++) {
        const GPtrArray *steps = inputs[i] ? nmc_value_get_steps(inputs[i]) : NULL;
        guint64 id;
        if (steps && steps->len > 0 &&
            g_variant_lookup(steps->pdata[steps->len - 1], "id", "t", &id))
            g_variant_builder_add(&sources, "{st}", info->inputs[i].name, id);
    }
    return g_variant_builder_end(&sources);
}

static void add_provenance(NmcValue *output, NmcValue *const *inputs, GVariant *step)
{
    for (gsize i = 0; i < NMC_MAX_INPUTS; i++)
        if (inputs[i] == output)
            return;
    for (gsize i = 0; i < NMC_MAX_INPUTS; i++)
        nmc_value_disown(output, inputs[i]);
    for (gsize i = 0; i < NMC_MAX_INPUTS; i++) {
        const GPtrArray *steps = inputs[i] ? nmc_value_get_steps(inputs[i]) : NULL;
        for (guint s = 0; steps && s < steps->len; s++)
            nmc_value_add_step(output, steps->pdata[s]);
    }
    nmc_value_add_step(output, step);
}

/**
 * nmc_operation_run:
 * @self: an operation
 * @inputs: (array length=n_inputs) (nullable): its inputs in their declared order. Optional ones
 *   may be %NULL, or left off the end.
 * @n_inputs: their number
 * @output: (out) (optional) (nullable) (transfer full): the result. It is %NULL for a writer, and
 *   for an optional reader that has no location.
 * @cancellable: (nullable): stops the run within a second
 * @error: return location for an error
 *
 * Returns: whether it succeeded
 */
gboolean nmc_operation_run(NmcOperation *self, NmcValue *const *inputs, gsize n_inputs,
                           NmcValue **output, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(NMC_IS_OPERATION(self), FALSE);
    const NmcOperationInfo *info = get_info(self);
    g_return_val_if_fail(n_inputs <= nmc_operation_info_count_inputs(info), FALSE);

    NmcValue *given[NMC_MAX_INPUTS] = {0};
    for (gsize i = 0; i < n_inputs; i++)
        given[i] = inputs[i];
    if (output)
        *output = NULL;
    g_auto(Snapshot) snapshot = {0};
    if (!snapshot_take(&snapshot, self, error) || !check_inputs(info, given, error) ||
        g_cancellable_set_error_if_cancelled(cancellable, error))
        return FALSE;

    g_autoptr(NmcJob) job =
        nmc_job_new(G_OBJECT(self), snapshot.threads, snapshot.wanted, cancellable);
    if (snapshot.origin.st_ino != 0)
        nmc_job_record_input(job, snapshot.origin.st_dev, snapshot.origin.st_ino);
    GError *failure = NULL;
    g_autoptr(NmcValue) value = info->run(snapshot.settings, given, job, &failure);
    if (failure) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    if (value && output) {
        g_autoptr(GVariant) step = nmc_job_end(job, info->name, snapshot_describe(&snapshot, info),
                                               describe_sources(info, given));
        add_provenance(value, given, step);
        *output = g_steal_pointer(&value);
    }
    return TRUE;
}
