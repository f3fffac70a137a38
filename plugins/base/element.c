/* An operation's declaration, as an element's class. flow.c moves the data. */
#include "element.h"

#include "flow.h"
#include "links.h"

typedef struct {
    NmcOperation *operation;
    NmcGstFlow *flow;
} NmcGstElementPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(NmcGstElement, nmc_gst_element, GST_TYPE_ELEMENT)

static NmcGstElementPrivate *get_private(gpointer self)
{
    return nmc_gst_element_get_instance_private(NMC_GST_ELEMENT(self));
}

static void set_property(GObject *object, G_GNUC_UNUSED guint id, const GValue *value,
                         GParamSpec *spec)
{
    g_object_set_property(G_OBJECT(get_private(object)->operation), spec->name, value);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value, GParamSpec *spec)
{
    g_object_get_property(G_OBJECT(get_private(object)->operation), spec->name, value);
}

static void on_progress(GstElement *element, const char *stage, double fraction)
{
    GstStructure *fields = gst_structure_new(NMC_GST_PROGRESS, "stage", G_TYPE_STRING, stage,
                                             "fraction", G_TYPE_DOUBLE, fraction, NULL);
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields));
}

static void on_report(GstElement *element, const char *text)
{
    GstStructure *fields = gst_structure_new(NMC_GST_REPORT, "text", G_TYPE_STRING, text, NULL);
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), fields));
}

/* gst-launch prints only the debug text of an info message. */
static void on_note(GstElement *element, const char *text)
{
    g_autoptr(GError) note = g_error_new_literal(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, text);
    gst_element_post_message(element, gst_message_new_info(GST_OBJECT(element), note, text));
}

/**
 * nmc_gst_element_check:
 * @self: an element
 * @error: return location for an error
 *
 * It changes nothing. The element also makes this check itself, on its way to READY and to PAUSED.
 *
 * Returns: whether its links and properties can work
 */
gboolean nmc_gst_element_check(NmcGstElement *self, GError **error)
{
    g_return_val_if_fail(NMC_GST_IS_ELEMENT(self), FALSE);
    return nmc_gst_links_check(self, error) &&
           nmc_operation_check(get_private(self)->operation, error);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change)
{
    NmcGstFlow *flow = get_private(element)->flow;
    g_autoptr(GError) error = NULL;
    if ((change == GST_STATE_CHANGE_NULL_TO_READY || change == GST_STATE_CHANGE_READY_TO_PAUSED) &&
        !nmc_gst_element_check(NMC_GST_ELEMENT(element), &error)) {
        nmc_gst_flow_post_error(flow, error);
        return GST_STATE_CHANGE_FAILURE;
    }
    if (change == GST_STATE_CHANGE_NULL_TO_READY || change == GST_STATE_CHANGE_READY_TO_PAUSED)
        nmc_gst_links_unblock(NMC_GST_ELEMENT(element));
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED && !nmc_gst_flow_start(flow)) {
        nmc_gst_flow_join(flow);
        return GST_STATE_CHANGE_FAILURE;
    }
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        nmc_gst_flow_cancel(flow);

    const GstStateChangeReturn result =
        GST_ELEMENT_CLASS(nmc_gst_element_parent_class)->change_state(element, change);
    if (result == GST_STATE_CHANGE_FAILURE)
        nmc_gst_flow_cancel(flow);
    if (result == GST_STATE_CHANGE_FAILURE || change == GST_STATE_CHANGE_PAUSED_TO_READY) {
        nmc_gst_flow_join(flow);
        return result;
    }
    nmc_gst_flow_set_playing(flow, GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PLAYING);
    /* Nothing is computed until PLAYING, because gst-launch can hang on an error before that. */
    return GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PAUSED ? GST_STATE_CHANGE_NO_PREROLL
                                                                 : result;
}

static void nmc_gst_element_finalize(GObject *object)
{
    nmc_gst_flow_free(get_private(object)->flow);
    g_object_unref(get_private(object)->operation);
    G_OBJECT_CLASS(nmc_gst_element_parent_class)->finalize(object);
}

static void nmc_gst_element_class_init(NmcGstElementClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = nmc_gst_element_finalize;
    GST_ELEMENT_CLASS(klass)->change_state = change_state;
    gst_type_mark_as_plugin_api(NMC_GST_TYPE_ELEMENT, 0);
}

static void nmc_gst_element_init(G_GNUC_UNUSED NmcGstElement *self)
{
}

static void add_template(GstElementClass *klass, const NmcPort *port, GstPadDirection direction)
{
    const gboolean any_bytes = direction == GST_PAD_SINK && port->types[0]() == NMC_TYPE_BYTES;
    g_autoptr(GstCaps) caps = any_bytes ? gst_caps_new_any() : gst_caps_new_empty();
    for (gsize i = 0; i < NMC_MAX_PORT_TYPES && port->types[i] && !any_bytes; i++)
        gst_caps_append(caps, nmc_gst_caps_new(port->types[i]()));
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new(direction == GST_PAD_SRC ? "src" : port->name, direction,
                                    GST_PAD_ALWAYS, caps));
}

static void wrapper_class_init(gpointer klass, gpointer operation_class)
{
    const NmcOperationInfo *info = NMC_OPERATION_CLASS(operation_class)->info;
    const gsize n_inputs = nmc_operation_info_count_inputs(info);
    NMC_GST_ELEMENT_CLASS(klass)->operation_type = G_TYPE_FROM_CLASS(operation_class);
    G_OBJECT_CLASS(klass)->set_property = set_property;
    G_OBJECT_CLASS(klass)->get_property = get_property;

    guint n_specs;
    g_autofree GParamSpec **specs = g_object_class_list_properties(operation_class, &n_specs);
    for (guint i = 0; i < n_specs; i++)
        g_object_class_install_property(klass, i + 1, nmc_param_spec_copy(specs[i]));
    for (gsize i = 0; i < n_inputs; i++)
        add_template(klass, &info->inputs[i], GST_PAD_SINK);
    if (info->output.types[0])
        add_template(klass, &info->output, GST_PAD_SRC);
    g_autofree char *title = g_strconcat("nmc ", info->name, NULL);
    gst_element_class_set_metadata(klass, title,
                                   n_inputs == 0           ? "Source/Analyzer"
                                   : info->output.types[0] ? "Filter/Analyzer"
                                                           : "Sink/Analyzer",
                                   info->summary, "The nmc project");
}

static void wrapper_init(GTypeInstance *instance, gpointer klass)
{
    NmcGstElementPrivate *priv = get_private(instance);
    priv->operation = g_object_new(NMC_GST_ELEMENT_CLASS(klass)->operation_type, NULL);
    priv->flow = nmc_gst_flow_new(GST_ELEMENT(instance), priv->operation);
    nmc_gst_links_guard(NMC_GST_ELEMENT(instance));
    g_signal_connect_swapped(priv->operation, "progress", G_CALLBACK(on_progress), instance);
    g_signal_connect_swapped(priv->operation, "note", G_CALLBACK(on_note), instance);
    g_signal_connect_swapped(priv->operation, "report", G_CALLBACK(on_report), instance);
}

/**
 * nmc_gst_element_register:
 * @plugin: (nullable): the plugin that provides it
 * @operation_type: a subclass of [class@Nmc.Operation]
 *
 * Registers an element, named as the operation is with "nmc" in front.
 *
 * Returns: whether that succeeded
 */
gboolean nmc_gst_element_register(GstPlugin *plugin, GType operation_type)
{
    g_return_val_if_fail(g_type_is_a(operation_type, NMC_TYPE_OPERATION), FALSE);
    const char *method = nmc_operation_type_get_info(operation_type)->name;
    g_autofree char *name = g_strconcat("nmc", method, NULL);
    /* GStreamer numbers unnamed elements after their type. */
    g_autofree char *type_name =
        g_strdup_printf("GstNmc%c%s", g_ascii_toupper(*method), method + 1);
    GType type = g_type_from_name(type_name);
    if (!type) {
        const GTypeInfo type_info = {
            .class_size = sizeof(NmcGstElementClass),
            .class_init = wrapper_class_init,
            .class_data = g_type_class_ref(operation_type),
            .instance_size = sizeof(NmcGstElement),
            .instance_init = wrapper_init,
        };
        type = g_type_register_static(NMC_GST_TYPE_ELEMENT, type_name, &type_info, 0);
    }
    return gst_element_register(plugin, name, GST_RANK_NONE, type);
}

/**
 * nmc_gst_element_get_info: (skip)
 * @self: an element
 *
 * Returns: the declaration of its operation
 */
const NmcOperationInfo *nmc_gst_element_get_info(NmcGstElement *self)
{
    g_return_val_if_fail(NMC_GST_IS_ELEMENT(self), NULL);
    return NMC_OPERATION_GET_CLASS(get_private(self)->operation)->info;
}

/**
 * nmc_gst_element_get_operation:
 * @self: an element
 *
 * Returns: (transfer none): the operation that it runs
 */
NmcOperation *nmc_gst_element_get_operation(NmcGstElement *self)
{
    g_return_val_if_fail(NMC_GST_IS_ELEMENT(self), NULL);
    return get_private(self)->operation;
}
