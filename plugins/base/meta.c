#include "meta.h"

typedef struct {
    GstMeta meta;
    NmcValue *value;
} ValueMeta;

static const GstMetaInfo *get_meta_info(void);

static void attach(GstBuffer *buffer, NmcValue *value)
{
    ValueMeta *meta = (ValueMeta *)gst_buffer_add_meta(buffer, get_meta_info(), NULL);
    g_set_object(&meta->value, value);
}

static gboolean meta_init(GstMeta *meta, G_GNUC_UNUSED gpointer params,
                          G_GNUC_UNUSED GstBuffer *buffer)
{
    ((ValueMeta *)meta)->value = NULL;
    return TRUE;
}

static void meta_free(GstMeta *meta, G_GNUC_UNUSED GstBuffer *buffer)
{
    g_clear_object(&((ValueMeta *)meta)->value);
}

static gboolean meta_transform(GstBuffer *copy, GstMeta *meta, G_GNUC_UNUSED GstBuffer *buffer,
                               GQuark type, gpointer data)
{
    /* A part of a file's bytes is no longer that file. */
    const gboolean whole =
        GST_META_TRANSFORM_IS_COPY(type) && !((GstMetaTransformCopy *)data)->region;
    if (whole)
        attach(copy, ((ValueMeta *)meta)->value);
    return whole;
}

/* Without tags, stock elements keep the meta when they copy a buffer. */
static const GstMetaInfo *get_meta_info(void)
{
    static const GstMetaInfo *info;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        static const char *no_tags[] = {NULL};
        info = gst_meta_register(gst_meta_api_type_register("NmcGstValueMetaAPI", no_tags),
                                 "NmcGstValueMeta", sizeof(ValueMeta), meta_init, meta_free,
                                 meta_transform);
        g_once_init_leave(&ready, 1);
    }
    return info;
}

/**
 * nmc_gst_buffer_new:
 * @value: (nullable): a value, or %NULL for "absent"
 *
 * Returns: (transfer full): a buffer that carries it. Bytes are also the buffer's own contents.
 */
GstBuffer *nmc_gst_buffer_new(NmcValue *value)
{
    GBytes *contents = NMC_IS_BYTES(value) ? nmc_bytes_get_contents(NMC_BYTES(value)) : NULL;
    GstBuffer *buffer = contents && g_bytes_get_size(contents) > 0
                            ? gst_buffer_new_wrapped_bytes(contents)
                            : gst_buffer_new();
    attach(buffer, value);
    return buffer;
}

/**
 * nmc_gst_buffer_get_value:
 * @buffer: a buffer
 * @value: (out) (transfer none) (nullable): its value, or %NULL for "absent"
 *
 * Returns: %FALSE if @buffer holds plain bytes
 */
gboolean nmc_gst_buffer_get_value(GstBuffer *buffer, NmcValue **value)
{
    const ValueMeta *meta = (ValueMeta *)gst_buffer_get_meta(buffer, get_meta_info()->api);
    *value = meta ? meta->value : NULL;
    return meta != NULL;
}

/**
 * nmc_gst_caps_new:
 * @type: a subtype of [class@Nmc.Value]
 *
 * Returns: (transfer full): its caps, such as `application/x-nmc-table`. Bytes are `text/plain`.
 */
GstCaps *nmc_gst_caps_new(GType type)
{
    if (type == NMC_TYPE_BYTES)
        return gst_caps_new_empty_simple("text/plain");
    g_autofree char *name = g_strconcat("application/x-nmc-", nmc_value_type_get_kind(type), NULL);
    return gst_caps_new_empty_simple(name);
}
