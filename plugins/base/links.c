/* Deals with links that GStreamer allows but that would hang, or succeed without a result. */
#include "links.h"

#include <string.h>

typedef struct {
    GstElement *origin;
    GstPadDirection direction; /* of the pads by which the walk leaves each element */
    GHashTable *seen;
    gboolean loops;
    gboolean reaches_end; /* a source or a sink */
    const char *byte_sink;
    gboolean unblocks; /* turns off the prerolling of the sinks that it reaches */
} Walk;

static void follow(Walk *walk, GstPad *pad, gboolean carries_values);

static gboolean writes_bytes(GstElement *element)
{
    const char *kind = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
    return kind && (strstr(kind, "Sink/File") || strstr(kind, "Sink/Network"));
}

static void cross(Walk *walk, GstPad *entry, gboolean carries_values)
{
    GstIterator *exits = gst_pad_iterate_internal_links(entry);
    g_auto(GValue) item = G_VALUE_INIT;
    while (exits && gst_iterator_next(exits, &item) == GST_ITERATOR_OK)
        follow(walk, g_value_get_object(&item), carries_values);
    g_clear_pointer(&exits, gst_iterator_free);
}

/* @carries_values holds until another nmc element, which makes its own check, takes over. */
static void follow(Walk *walk, GstPad *pad, gboolean carries_values)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    if (!peer || !g_hash_table_add(walk->seen, peer))
        return;
    g_autoptr(GstObject) parent = gst_object_get_parent(GST_OBJECT(peer));
    GstElement *element =
        GST_IS_ELEMENT(parent) && !GST_IS_BIN(parent) ? GST_ELEMENT(parent) : NULL;
    const GstElementFlags end =
        walk->direction == GST_PAD_SRC ? GST_ELEMENT_FLAG_SINK : GST_ELEMENT_FLAG_SOURCE;
    if (!parent || NMC_GST_IS_ELEMENT(element) || (element && GST_OBJECT_FLAG_IS_SET(element, end)))
        walk->reaches_end = TRUE;
    if (element && carries_values && writes_bytes(element))
        walk->byte_sink = GST_OBJECT_NAME(element);
    if (element && walk->unblocks && GST_OBJECT_FLAG_IS_SET(element, end) &&
        g_object_class_find_property(G_OBJECT_GET_CLASS(element), "async"))
        g_object_set(element, "async", FALSE, NULL);
    walk->loops = walk->loops || element == walk->origin;
    if (parent)
        cross(walk, peer, carries_values && !NMC_GST_IS_ELEMENT(element));
}

static Walk walk_from(GstElement *element, GstPad *pad, gboolean carries_values)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Walk walk = {.origin = element, .direction = GST_PAD_DIRECTION(pad), .seen = seen};
    follow(&walk, pad, carries_values);
    walk.seen = NULL;
    return walk;
}

/* An element of the library that gives what @port takes, or NULL. */
static const char *find_producer(const NmcPort *port)
{
    guint n_types;
    g_autofree GType *types = nmc_list_operations(&n_types);
    for (guint i = 0; i < n_types; i++) {
        const NmcOperationInfo *info = nmc_operation_type_get_info(types[i]);
        if (info->output.types[0] == port->types[0] && port->types[0] != nmc_bytes_get_type)
            return info->name;
    }
    return NULL;
}

static gboolean check_input(GstElement *element, const NmcPort *port, GError **error)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, port->name);
    const Walk walk = walk_from(element, pad, FALSE);
    if (walk.loops)
        return nmc_fail(error, NMC_ERROR_USAGE, "input '%s' of %s depends on its own output",
                        port->name, GST_OBJECT_NAME(element));
    if (walk.reaches_end || (port->optional && !gst_pad_is_linked(pad)))
        return TRUE;
    g_autofree char *kinds = nmc_port_describe(port);
    const char *producer = find_producer(port);
    return nmc_fail(error, NMC_ERROR_USAGE,
                    "input '%s' of %s is not linked to a source; it takes a %s%s%s", port->name,
                    GST_OBJECT_NAME(element), kinds, producer ? ", as from nmc" : "",
                    producer ? producer : "");
}

static gboolean check_output(GstElement *element, const NmcPort *port, GError **error)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, "src");
    g_autofree char *kinds = nmc_port_describe(port);
    const Walk walk = walk_from(element, pad, port->types[0]() != NMC_TYPE_BYTES);
    if (!walk.reaches_end)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "the %s from %s is not linked to a sink, such as nmcwrite", kinds,
                        GST_OBJECT_NAME(element));
    if (walk.byte_sink)
        return nmc_fail(error, NMC_ERROR_USAGE,
                        "%s gives a %s, but %s writes bytes; put nmcformat between them, or use "
                        "nmcwrite",
                        GST_OBJECT_NAME(element), kinds, walk.byte_sink);
    return TRUE;
}

gboolean nmc_gst_links_check(NmcGstElement *element, GError **error)
{
    const NmcOperationInfo *info = nmc_gst_element_get_info(element);
    for (gsize i = 0; i < nmc_operation_info_count_inputs(info); i++)
        if (!check_input(GST_ELEMENT(element), &info->inputs[i], error))
            return FALSE;
    return !info->output.types[0] || check_output(GST_ELEMENT(element), &info->output, error);
}

/* A sink that waits to preroll blocks the other branches of a tee, and nothing prerolls here. */
void nmc_gst_links_unblock(NmcGstElement *element)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(GST_ELEMENT(element), "src");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Walk walk = {.direction = GST_PAD_SRC, .seen = seen, .unblocks = TRUE};
    if (pad)
        follow(&walk, pad, FALSE);
}

static void hold_byte_sink(G_GNUC_UNUSED GstPad *pad, GstPad *peer, gpointer linked)
{
    g_autoptr(GstElement) element = gst_pad_get_parent_element(peer);
    if (element && writes_bytes(element))
        gst_element_set_locked_state(element, GPOINTER_TO_INT(linked));
}

/* A filesink empties its file as soon as it starts, which is before the check above can refuse it.
 * So one that is linked to a pad of values is kept from starting. */
void nmc_gst_links_guard(NmcGstElement *element)
{
    const NmcPort *port = &nmc_gst_element_get_info(element)->output;
    if (!port->types[0] || port->types[0]() == NMC_TYPE_BYTES)
        return;
    g_autoptr(GstPad) pad = gst_element_get_static_pad(GST_ELEMENT(element), "src");
    g_signal_connect(pad, "linked", G_CALLBACK(hold_byte_sink), GINT_TO_POINTER(TRUE));
    g_signal_connect(pad, "unlinked", G_CALLBACK(hold_byte_sink), GINT_TO_POINTER(FALSE));
}
