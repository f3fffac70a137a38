/* Pads only queue their values, and each element computes on a thread of its own, so the branches
 * of a tee cannot wait for each other. The operation runs whenever every input has a new value or
 * has ended, and an input that has ended repeats its last one. */
#include "flow.h"

#define QUEUE_LIMIT 2
#define FAILED_KEY "nmc-failed" /* on the pipeline, once any element has posted an error */

typedef struct {
    NmcGstFlow *flow;
    const NmcPort *port;
    GstPad *pad;
    GQueue queue; /* of NmcValue, or NULL for "absent" */
    GOutputStream *bytes;
    gboolean started;
    gboolean ended;
    NmcValue *current;
} Input;

struct NmcGstFlow {
    GstElement *element;
    NmcOperation *operation;
    const NmcOperationInfo *info;
    GstPad *output;
    Input inputs[NMC_MAX_INPUTS];
    gsize n_inputs;
    GThread *thread;
    GCancellable *cancellable;
    GMutex lock;
    GCond changed;
    GstFlowReturn state; /* what the pads answer */
    gboolean playing;
    gboolean has_played;
    gboolean owes_result; /* it is running, or has never run */
    gboolean has_pushed;
};

static GObject *find_pipeline(const NmcGstFlow *flow)
{
    GstObject *top = GST_OBJECT(flow->element);
    while (GST_OBJECT_PARENT(top))
        top = GST_OBJECT_PARENT(top);
    return G_OBJECT(top);
}

/* The message keeps the error's own domain, so that a program can tell bad usage from bad data. */
void nmc_gst_flow_post_error(NmcGstFlow *flow, const GError *error)
{
    g_autofree char *text = nmc_text_printable(error->message);
    g_autoptr(GError) printable = g_error_new_literal(error->domain, error->code, text);
    g_object_set_data(find_pipeline(flow), FAILED_KEY, flow);
    gst_element_post_message(flow->element,
                             gst_message_new_error(GST_OBJECT(flow->element), printable, NULL));
}

static void set_state(NmcGstFlow *flow, GstFlowReturn state)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    if (flow->state == GST_FLOW_OK || state == GST_FLOW_FLUSHING)
        flow->state = state;
    g_cond_broadcast(&flow->changed);
}

static GstFlowReturn fail(NmcGstFlow *flow, const GError *error)
{
    if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        nmc_gst_flow_post_error(flow, error);
    set_state(flow, GST_FLOW_ERROR);
    return GST_FLOW_ERROR;
}

/* A stock source pushes as soon as it is paused, which is too early to post an error. */
static GstFlowReturn fail_once_playing(NmcGstFlow *flow, const GError *error)
{
    g_mutex_lock(&flow->lock);
    while (flow->state == GST_FLOW_OK && !flow->playing)
        g_cond_wait(&flow->changed, &flow->lock);
    const GstFlowReturn state = flow->state;
    g_mutex_unlock(&flow->lock);
    return state == GST_FLOW_OK ? fail(flow, error) : state;
}

static GstFlowReturn enqueue(Input *input, NmcValue *value)
{
    NmcGstFlow *flow = input->flow;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    while (flow->state == GST_FLOW_OK && input->queue.length >= QUEUE_LIMIT)
        g_cond_wait(&flow->changed, &flow->lock);
    if (flow->state == GST_FLOW_OK)
        g_queue_push_tail(&input->queue, value ? g_object_ref(value) : NULL);
    input->started = TRUE;
    g_cond_broadcast(&flow->changed);
    return flow->state;
}

static gboolean collect_bytes(Input *input, GstBuffer *buffer, GError **error)
{
    GstMapInfo map;
    if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
        return nmc_fail(error, NMC_ERROR_DATA, "a buffer cannot be read");
    const gboolean done = map.size == 0 || g_output_stream_write_all(input->bytes, map.data,
                                                                     map.size, NULL, NULL, error);
    gst_buffer_unmap(buffer, &map);
    return done;
}

static GstFlowReturn on_buffer(GstPad *pad, GstObject *parent, GstBuffer *taken)
{
    Input *input = gst_pad_get_element_private(pad);
    g_autoptr(GstBuffer) buffer = taken;
    g_autoptr(GError) error = NULL;
    NmcValue *value;
    const gboolean has_value = nmc_gst_buffer_get_value(buffer, &value);
    if (has_value && !input->bytes)
        return enqueue(input, value);
    if (!has_value && input->bytes)
        return collect_bytes(input, buffer, &error) ? GST_FLOW_OK
                                                    : fail_once_playing(input->flow, error);
    g_autofree char *kinds = nmc_port_describe(input->port);
    nmc_error_set(&error, NMC_ERROR_USAGE, "%s takes a %s, but got %s; put %s before it",
                  GST_OBJECT_NAME(parent), kinds, has_value ? "a value" : "bytes",
                  has_value ? "nmcformat" : "nmcparse");
    return fail_once_playing(input->flow, error);
}

/* The output is a stream of its own, so no event is passed on. */
static gboolean on_event(GstPad *pad, G_GNUC_UNUSED GstObject *parent, GstEvent *taken)
{
    Input *input = gst_pad_get_element_private(pad);
    g_autoptr(GstEvent) event = taken;
    if (GST_EVENT_TYPE(event) != GST_EVENT_EOS)
        return TRUE;
    if (input->bytes && !g_output_stream_is_closed(input->bytes)) {
        g_output_stream_close(input->bytes, NULL, NULL);
        g_autoptr(NmcBytes) bytes = nmc_bytes_new(
            g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(input->bytes)));
        enqueue(input, NMC_VALUE(bytes));
    }
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&input->flow->lock);
    input->ended = TRUE;
    g_cond_broadcast(&input->flow->changed);
    return TRUE;
}

static gboolean on_upstream_event(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstObject *parent,
                                  GstEvent *taken)
{
    g_autoptr(GstEvent) event = taken;
    return GST_EVENT_TYPE(event) != GST_EVENT_SEEK;
}

static gboolean is_ready(const NmcGstFlow *flow)
{
    for (gsize i = 0; i < flow->n_inputs; i++)
        if (flow->inputs[i].queue.length == 0 && !flow->inputs[i].ended)
            return FALSE;
    return flow->playing;
}

/* Waits for the next set of inputs. Returns GST_FLOW_EOS when there will be no more. */
static GstFlowReturn take_inputs(NmcGstFlow *flow, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    while (flow->state == GST_FLOW_OK && !is_ready(flow))
        g_cond_wait(&flow->changed, &flow->lock);
    if (flow->state != GST_FLOW_OK)
        return flow->state;
    for (Input *input = flow->inputs; input < flow->inputs + flow->n_inputs; input++) {
        if (!input->started) {
            nmc_error_set(error, NMC_ERROR_DATA, "input '%s' of %s ended without any data",
                          input->port->name, GST_OBJECT_NAME(flow->element));
            return GST_FLOW_ERROR;
        }
        if (input->queue.length > 0) {
            g_clear_object(&input->current);
            input->current = g_queue_pop_head(&input->queue);
            flow->owes_result = TRUE;
        }
    }
    g_cond_broadcast(&flow->changed);
    return flow->owes_result ? GST_FLOW_OK : GST_FLOW_EOS;
}

/* The first of the operation's output types that the next element takes. */
static GType choose_output(const NmcGstFlow *flow)
{
    const NmcPort *port = &flow->info->output;
    g_autoptr(GstCaps) taken = gst_pad_peer_query_caps(flow->output, NULL);
    const GType first = port->types[0]();
    for (gsize i = 0; i < NMC_MAX_PORT_TYPES && port->types[i]; i++) {
        g_autoptr(GstCaps) caps = nmc_gst_caps_new(port->types[i]());
        if (gst_caps_can_intersect(caps, taken))
            return port->types[i]();
    }
    return first;
}

static GstFlowReturn push(NmcGstFlow *flow, NmcValue *value, GType type, GError **error)
{
    if (!flow->has_pushed) {
        g_autofree char *id = g_strdup_printf("%s/%08x", flow->info->name, g_random_int());
        GstEvent *start = gst_event_new_stream_start(id);
        gst_event_set_group_id(start, gst_util_group_id_next());
        gst_pad_push_event(flow->output, start);
    }
    g_autoptr(GstCaps) caps = nmc_gst_caps_new(type);
    gst_pad_push_event(flow->output, gst_event_new_caps(caps));
    if (!flow->has_pushed) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_BYTES);
        gst_pad_push_event(flow->output, gst_event_new_segment(&segment));
    }
    flow->has_pushed = TRUE;

    const GstFlowReturn result = gst_pad_push(
        flow->output, NMC_IS_BYTES(value)
                          ? gst_buffer_new_wrapped_bytes(nmc_bytes_get_contents(NMC_BYTES(value)))
                          : nmc_gst_buffer_new(value));
    if (result == GST_FLOW_NOT_LINKED || result == GST_FLOW_NOT_NEGOTIATED)
        nmc_error_set(error, NMC_ERROR_USAGE, "%s gives a %s, and nothing after it takes that",
                      GST_OBJECT_NAME(flow->element), nmc_value_type_get_kind(type));
    return result;
}

static GstFlowReturn run_once(NmcGstFlow *flow, GError **error)
{
    NmcValue *inputs[NMC_MAX_INPUTS];
    for (gsize i = 0; i < flow->n_inputs; i++)
        inputs[i] = flow->inputs[i].current;
    const GType wanted = flow->output ? choose_output(flow) : G_TYPE_NONE;
    if (flow->output)
        nmc_operation_want(flow->operation, wanted);
    g_autoptr(NmcValue) value = NULL;
    if (!nmc_operation_run(flow->operation, inputs, flow->n_inputs, &value, flow->cancellable,
                           error))
        return GST_FLOW_ERROR;
    g_mutex_lock(&flow->lock);
    flow->owes_result = FALSE;
    g_mutex_unlock(&flow->lock);
    return flow->output ? push(flow, value, value ? G_OBJECT_TYPE(value) : wanted, error)
                        : GST_FLOW_OK;
}

static void post_end(const NmcGstFlow *flow)
{
    gst_element_post_message(flow->element, gst_message_new_eos(GST_OBJECT(flow->element)));
}

static gpointer work(gpointer data)
{
    NmcGstFlow *flow = data;
    g_autoptr(GError) error = NULL;
    GstFlowReturn result = GST_FLOW_OK;
    while (result == GST_FLOW_OK) {
        result = take_inputs(flow, &error);
        if (result == GST_FLOW_OK)
            result = run_once(flow, &error);
    }
    for (gsize i = 0; i < flow->n_inputs; i++)
        g_clear_object(&flow->inputs[i].current);
    if (error) {
        fail(flow, error);
        return NULL;
    }
    set_state(flow, result);
    if (result == GST_FLOW_EOS && flow->output)
        gst_pad_push_event(flow->output, gst_event_new_eos());
    else if (result == GST_FLOW_EOS)
        post_end(flow);
    return NULL;
}

static GstPad *create_pad(GstElement *element, const char *name)
{
    return gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
}

NmcGstFlow *nmc_gst_flow_new(GstElement *element, NmcOperation *operation)
{
    NmcGstFlow *flow = g_new0(NmcGstFlow, 1);
    flow->element = element;
    flow->operation = operation;
    flow->info = NMC_OPERATION_GET_CLASS(operation)->info;
    flow->n_inputs = nmc_operation_info_count_inputs(flow->info);
    flow->cancellable = g_cancellable_new();
    flow->state = GST_FLOW_FLUSHING;
    g_mutex_init(&flow->lock);
    g_cond_init(&flow->changed);
    for (gsize i = 0; i < flow->n_inputs; i++) {
        Input *input = &flow->inputs[i];
        input->flow = flow;
        input->port = &flow->info->inputs[i];
        input->pad = create_pad(element, input->port->name);
        gst_pad_set_element_private(input->pad, input);
        gst_pad_set_chain_function(input->pad, on_buffer);
        gst_pad_set_event_function(input->pad, on_event);
        gst_element_add_pad(element, input->pad);
    }
    if (flow->info->output.types[0]) {
        flow->output = create_pad(element, "src");
        gst_pad_set_event_function(flow->output, on_upstream_event);
        gst_element_add_pad(element, flow->output);
    }
    GST_OBJECT_FLAG_SET(element, (flow->output ? 0 : GST_ELEMENT_FLAG_SINK) |
                                     (flow->n_inputs > 0 ? 0 : GST_ELEMENT_FLAG_SOURCE));
    return flow;
}

/* Before the pads become active. */
gboolean nmc_gst_flow_start(NmcGstFlow *flow)
{
    for (Input *input = flow->inputs; input < flow->inputs + flow->n_inputs; input++) {
        input->started = input->ended = !gst_pad_is_linked(input->pad);
        if (input->port->types[0]() == NMC_TYPE_BYTES)
            input->bytes = g_memory_output_stream_new_resizable();
    }
    g_object_set_data(find_pipeline(flow), FAILED_KEY, NULL);
    g_cancellable_reset(flow->cancellable);
    flow->state = GST_FLOW_OK;
    flow->playing = flow->has_played = flow->has_pushed = FALSE;
    flow->owes_result = TRUE;
    g_autoptr(GError) error = NULL;
    flow->thread = g_thread_try_new(flow->info->name, work, flow, &error);
    if (error)
        nmc_gst_flow_post_error(flow, error);
    return !error;
}

void nmc_gst_flow_set_playing(NmcGstFlow *flow, gboolean playing)
{
    g_mutex_lock(&flow->lock);
    flow->playing = playing;
    flow->has_played = flow->has_played || playing;
    const gboolean finished = flow->state == GST_FLOW_EOS;
    g_cond_broadcast(&flow->changed);
    g_mutex_unlock(&flow->lock);
    /* A bin forgets its sinks' ends when it pauses. */
    if (playing && finished && !flow->output)
        post_end(flow);
}

/* Before the pads become inactive, which waits for a pad that is blocked. */
void nmc_gst_flow_cancel(NmcGstFlow *flow)
{
    g_cancellable_cancel(flow->cancellable);
    set_state(flow, GST_FLOW_FLUSHING);
}

static void release_value(gpointer value)
{
    if (value)
        g_object_unref(value);
}

/* After the pads have become inactive. Stopping short of a result is an error, unless one has been
 * posted already; otherwise an interrupted gst-launch would exit as if it had succeeded. */
void nmc_gst_flow_join(NmcGstFlow *flow)
{
    g_clear_pointer(&flow->thread, g_thread_join);
    for (gsize i = 0; i < flow->n_inputs; i++) {
        g_queue_clear_full(&flow->inputs[i].queue, release_value);
        g_clear_object(&flow->inputs[i].bytes);
    }
    if (flow->owes_result && flow->has_played &&
        !g_object_get_data(find_pipeline(flow), FAILED_KEY)) {
        g_autoptr(GError) error = g_error_new_literal(G_IO_ERROR, G_IO_ERROR_CANCELLED,
                                                      "interrupted before there was a result");
        nmc_gst_flow_post_error(flow, error);
    }
}

void nmc_gst_flow_free(NmcGstFlow *flow)
{
    g_object_unref(flow->cancellable);
    g_mutex_clear(&flow->lock);
    g_cond_clear(&flow->changed);
    g_free(flow);
}
