/* Buffers and events, on the threads that bring them. Values only join a queue here. */
#include "pads.h"

#define QUEUE_LIMIT 2

static GstFlowReturn get_answer(const NmcGstInput *input)
{
    return input->flushing ? GST_FLOW_FLUSHING : input->flow->state;
}

/* A stock source pushes as soon as it is paused, which is too early to post an error. */
static GstFlowReturn fail_once_playing(NmcGstInput *input, const GError *error)
{
    NmcGstFlow *flow = input->flow;
    g_mutex_lock(&flow->lock);
    while (get_answer(input) == GST_FLOW_OK && !flow->playing)
        g_cond_wait(&flow->changed, &flow->lock);
    const GstFlowReturn answer = get_answer(input);
    g_mutex_unlock(&flow->lock);
    return answer == GST_FLOW_OK ? nmc_gst_flow_fail(flow, error) : answer;
}

static GstFlowReturn enqueue(NmcGstInput *input, NmcValue *value)
{
    NmcGstFlow *flow = input->flow;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    while (get_answer(input) == GST_FLOW_OK && input->queue.length >= QUEUE_LIMIT)
        g_cond_wait(&flow->changed, &flow->lock);
    if (get_answer(input) == GST_FLOW_OK)
        g_queue_push_tail(&input->queue, value ? g_object_ref(value) : NULL);
    input->started = TRUE;
    g_cond_broadcast(&flow->changed);
    return get_answer(input);
}

static void release_value(gpointer value)
{
    if (value)
        g_object_unref(value);
}

void nmc_gst_input_empty(NmcGstInput *input)
{
    g_queue_clear_full(&input->queue, release_value);
    g_clear_object(&input->bytes);
}

static gboolean takes_bytes(const NmcGstInput *input)
{
    return input->port->types[0]() == NMC_TYPE_BYTES;
}

/* Hands on the bytes that have come, which may be none. */
static GstFlowReturn enqueue_bytes(NmcGstInput *input)
{
    g_autoptr(GOutputStream) stream =
        input->bytes ? g_steal_pointer(&input->bytes) : g_memory_output_stream_new_resizable();
    g_output_stream_close(stream, NULL, NULL);
    g_autoptr(NmcBytes) bytes =
        nmc_bytes_new(g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream)));
    return enqueue(input, NMC_VALUE(bytes));
}

static void protect_source(const NmcGstInput *input)
{
    g_autoptr(GstQuery) query = gst_query_new_uri();
    g_autofree char *uri = NULL;
    if (gst_pad_peer_query(input->pad, query))
        gst_query_parse_uri(query, &uri);
    g_autofree char *path = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    nmc_operation_protect(input->flow->operation, path);
}

static GstFlowReturn collect_bytes(NmcGstInput *input, GstBuffer *buffer)
{
    g_autoptr(GError) error = NULL;
    GstMapInfo map;
    if (gst_buffer_get_size(buffer) == 0)
        return GST_FLOW_OK;
    if (!input->started && !input->bytes)
        protect_source(input);
    if (!input->bytes)
        input->bytes = g_memory_output_stream_new_resizable();
    if (gst_buffer_map(buffer, &map, GST_MAP_READ)) {
        g_output_stream_write_all(input->bytes, map.data, map.size, NULL, NULL, &error);
        gst_buffer_unmap(buffer, &map);
    } else {
        nmc_error_set(&error, NMC_ERROR_DATA, "a buffer cannot be read");
    }
    if (error)
        return fail_once_playing(input, error);
    return input->framed || input->flow->info->streams ? enqueue_bytes(input) : GST_FLOW_OK;
}

static GstFlowReturn on_buffer(GstPad *pad, GstObject *parent, GstBuffer *taken)
{
    NmcGstInput *input = gst_pad_get_element_private(pad);
    g_autoptr(GstBuffer) buffer = taken;
    NmcValue *value;
    const gboolean has_value = nmc_gst_buffer_get_value(buffer, &value);
    if (!has_value && takes_bytes(input))
        return collect_bytes(input, buffer);
    if (has_value &&
        (!takes_bytes(input) || (value && nmc_port_accepts(input->port, G_OBJECT_TYPE(value)))))
        return enqueue(input, value);
    g_autofree char *kinds = nmc_port_describe(input->port);
    g_autoptr(GError) error = NULL;
    nmc_error_set(&error, NMC_ERROR_USAGE, "%s takes a %s, but got %s; put %s before it",
                  GST_OBJECT_NAME(parent), kinds, has_value ? "a value" : "bytes",
                  has_value ? "nmcformat" : "nmcparse");
    return fail_once_playing(input, error);
}

static void end_input(NmcGstInput *input)
{
    if (takes_bytes(input) && (input->bytes || !input->started || input->flow->info->streams))
        enqueue_bytes(input);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&input->flow->lock);
    input->ended = TRUE;
    g_cond_broadcast(&input->flow->changed);
}

static void push_flush(NmcGstFlow *flow, GstEvent *event, guint32 seqnum)
{
    gst_event_set_seqnum(event, seqnum);
    if (flow->output)
        gst_pad_push_event(flow->output, event);
    else
        gst_event_unref(event);
}

/* Gives up the run that is under way. @input is NULL in a source. */
static void start_flush(NmcGstFlow *flow, NmcGstInput *input, guint32 seqnum)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) order = g_mutex_locker_new(&flow->flush_lock);
    if (input && input->flushing)
        return;
    g_mutex_lock(&flow->lock);
    const gboolean first = flow->n_flushes++ == 0;
    if (input)
        input->flushing = TRUE;
    g_cond_broadcast(&flow->changed);
    g_mutex_unlock(&flow->lock);
    g_cancellable_cancel(flow->cancellable);
    if (first)
        push_flush(flow, gst_event_new_flush_start(), seqnum);
}

/* Forgets what came through @input. The other inputs keep their values. */
static void stop_flush(NmcGstFlow *flow, NmcGstInput *input, guint32 seqnum)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) order = g_mutex_locker_new(&flow->flush_lock);
    const gboolean last = flow->n_flushes == 1;
    g_mutex_lock(&flow->lock);
    while (flow->busy)
        g_cond_wait(&flow->changed, &flow->lock);
    if (input) {
        nmc_gst_input_empty(input);
        g_clear_object(&input->current);
        input->ended = input->flushing = FALSE;
        input->flushed = TRUE;
    }
    if (!flow->stopped) {
        g_cancellable_reset(flow->cancellable);
        flow->state = GST_FLOW_OK;
    }
    nmc_operation_reset(flow->operation);
    flow->owes_result = !input;
    flow->has_segment = FALSE;
    g_mutex_unlock(&flow->lock);
    if (last)
        push_flush(flow, gst_event_new_flush_stop(TRUE), seqnum);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    flow->n_flushes--;
    g_cond_broadcast(&flow->changed);
}

static gboolean is_framed(GstEvent *event)
{
    GstCaps *caps;
    gboolean framed = FALSE;
    gst_event_parse_caps(event, &caps);
    return gst_structure_get_boolean(gst_caps_get_structure(caps, 0), "framed", &framed) && framed;
}

/* The output is a stream of its own, so only flushes and the end are passed on. */
static gboolean on_event(GstPad *pad, G_GNUC_UNUSED GstObject *parent, GstEvent *taken)
{
    NmcGstInput *input = gst_pad_get_element_private(pad);
    g_autoptr(GstEvent) event = taken;
    const GstEventType type = GST_EVENT_TYPE(event);
    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
        start_flush(input->flow, input, gst_event_get_seqnum(event));
    if (type == GST_EVENT_FLUSH_STOP)
        stop_flush(input->flow, input, gst_event_get_seqnum(event));
    else if (type == GST_EVENT_CAPS)
        input->framed = is_framed(event);
    else if (type == GST_EVENT_STREAM_START && input->bytes)
        enqueue_bytes(input);
    else if (type == GST_EVENT_EOS)
        end_input(input);
    return TRUE;
}

static void set_seeking(NmcGstFlow *flow, gboolean seeking)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    flow->seeking = seeking;
    g_cond_broadcast(&flow->changed);
}

/* The only place in a stream of values is its start, so the only seek is a flushing one to 0. */
static gboolean seek(NmcGstFlow *flow, GstEvent *event)
{
    GstSeekFlags flags;
    gint64 start;
    gst_event_parse_seek(event, NULL, NULL, &flags, NULL, &start, NULL, NULL);
    if (!(flags & GST_SEEK_FLAG_FLUSH) || start != 0)
        return FALSE;
    /* Behind a tee, one seek comes along each branch. */
    const guint32 seqnum = gst_event_get_seqnum(event);
    g_mutex_lock(&flow->lock);
    const gboolean repeated = flow->seqnum == seqnum;
    flow->seqnum = seqnum;
    g_mutex_unlock(&flow->lock);
    if (repeated)
        return TRUE;
    gboolean done = flow->n_inputs == 0;
    if (done) {
        start_flush(flow, NULL, seqnum);
        stop_flush(flow, NULL, seqnum);
    }
    /* It waits until every source has started again, so that old and new inputs never meet. */
    set_seeking(flow, TRUE);
    for (gsize i = 0; i < flow->n_inputs; i++)
        done = gst_pad_push_event(flow->inputs[i].pad, gst_event_ref(event)) || done;
    set_seeking(flow, FALSE);
    return done;
}

static gboolean on_upstream_event(GstPad *pad, G_GNUC_UNUSED GstObject *parent, GstEvent *taken)
{
    g_autoptr(GstEvent) event = taken;
    return GST_EVENT_TYPE(event) != GST_EVENT_SEEK || seek(gst_pad_get_element_private(pad), event);
}

static GstPad *create_pad(GstElement *element, const char *name, gpointer data,
                          GstPadEventFunction on_pad_event)
{
    GstPad *pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
    gst_pad_set_element_private(pad, data);
    gst_pad_set_event_function(pad, on_pad_event);
    if (GST_PAD_IS_SINK(pad))
        gst_pad_set_chain_function(pad, on_buffer);
    gst_element_add_pad(element, pad);
    return pad;
}

void nmc_gst_pads_create(NmcGstFlow *flow)
{
    for (gsize i = 0; i < flow->n_inputs; i++) {
        NmcGstInput *input = &flow->inputs[i];
        input->flow = flow;
        input->port = &flow->info->inputs[i];
        input->pad = create_pad(flow->element, input->port->name, input, on_event);
    }
    if (flow->info->output.types[0])
        flow->output = create_pad(flow->element, "src", flow, on_upstream_event);
}
