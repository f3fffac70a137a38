/* Pads only queue their values, and each element computes on a thread of its own, so the branches
 * of a tee cannot wait for each other. The operation runs whenever every input has a new value or
 * has ended, and an input that has ended repeats its last one. */
#include "pads.h"

#define FAILED_KEY "nmc-failed" /* on the pipeline, once any element has posted an error */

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

/* Returns FALSE if a flush or an earlier end makes @state void. */
static gboolean set_state(NmcGstFlow *flow, GstFlowReturn state)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    const gboolean holds = flow->state == GST_FLOW_OK && flow->n_flushes == 0;
    if (holds)
        flow->state = state;
    g_cond_broadcast(&flow->changed);
    return holds;
}

GstFlowReturn nmc_gst_flow_fail(NmcGstFlow *flow, const GError *error)
{
    if (!g_cancellable_is_cancelled(flow->cancellable))
        nmc_gst_flow_post_error(flow, error);
    set_state(flow, GST_FLOW_ERROR);
    return GST_FLOW_ERROR;
}

static gboolean is_ready(const NmcGstFlow *flow)
{
    for (gsize i = 0; i < flow->n_inputs; i++)
        if (flow->inputs[i].queue.length == 0 && !flow->inputs[i].ended)
            return FALSE;
    return flow->playing && flow->state == GST_FLOW_OK && flow->n_flushes == 0 && !flow->seeking;
}

/* Waits for the next set of inputs, or their end. Returns FALSE when the element stops. */
static gboolean wait_for_inputs(NmcGstFlow *flow)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    flow->busy = FALSE;
    g_cond_broadcast(&flow->changed);
    while (!flow->stopped && !is_ready(flow))
        g_cond_wait(&flow->changed, &flow->lock);
    flow->busy = !flow->stopped;
    return flow->busy;
}

/* Returns GST_FLOW_EOS when there will be no more. */
static GstFlowReturn take_inputs(NmcGstFlow *flow, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    gboolean flushed_away = FALSE;
    for (NmcGstInput *input = flow->inputs; input < flow->inputs + flow->n_inputs; input++) {
        if (!input->started) {
            nmc_error_set(error, NMC_ERROR_DATA, "input '%s' of %s ended without any data",
                          input->port->name, GST_OBJECT_NAME(flow->element));
            return GST_FLOW_ERROR;
        }
        if (input->queue.length > 0) {
            g_clear_object(&input->current);
            input->current = g_queue_pop_head(&input->queue);
            input->flushed = FALSE;
            flow->owes_result = TRUE;
        }
        flushed_away = flushed_away || input->flushed;
    }
    g_cond_broadcast(&flow->changed);
    flow->owes_result = flow->owes_result && !flushed_away;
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

static void push_headers(NmcGstFlow *flow, GType type)
{
    if (!flow->has_pushed) {
        g_autofree char *id = g_strdup_printf("%s/%08x", flow->info->name, g_random_int());
        GstEvent *start = gst_event_new_stream_start(id);
        gst_event_set_group_id(start, gst_util_group_id_next());
        gst_pad_push_event(flow->output, start);
    }
    g_autoptr(GstCaps) caps = nmc_gst_caps_new(type);
    gst_pad_push_event(flow->output, gst_event_new_caps(caps));
    if (!flow->has_segment) {
        GstSegment segment;
        gst_segment_init(&segment, GST_FORMAT_BYTES);
        gst_pad_push_event(flow->output, gst_event_new_segment(&segment));
    }
    flow->has_pushed = flow->has_segment = TRUE;
}

static GstFlowReturn push(NmcGstFlow *flow, NmcValue *value, GType type, GError **error)
{
    push_headers(flow, type);
    const GstFlowReturn result = gst_pad_push(flow->output, nmc_gst_buffer_new(value));
    if (result == GST_FLOW_NOT_LINKED || result == GST_FLOW_NOT_NEGOTIATED)
        nmc_error_set(error, NMC_ERROR_USAGE, "%s gives a %s, and nothing after it takes that",
                      GST_OBJECT_NAME(flow->element), nmc_value_type_get_kind(type));
    return result;
}

static GstFlowReturn run(NmcGstFlow *flow, GError **error)
{
    NmcValue *inputs[NMC_MAX_INPUTS];
    for (gsize i = 0; i < flow->n_inputs; i++)
        inputs[i] = flow->inputs[i].current;
    const GType wanted = flow->output ? choose_output(flow) : G_TYPE_NONE;
    if (flow->output)
        nmc_operation_want(flow->operation, wanted);
    for (gsize n_inputs = flow->n_inputs;; n_inputs = 0) {
        g_autoptr(NmcValue) value = NULL;
        if (!nmc_operation_run(flow->operation, inputs, n_inputs, &value, flow->cancellable, error))
            return GST_FLOW_ERROR;
        g_mutex_lock(&flow->lock);
        flow->owes_result = FALSE;
        g_mutex_unlock(&flow->lock);
        if (!flow->output || (flow->info->streams && !value))
            return GST_FLOW_OK;
        const GstFlowReturn result =
            push(flow, value, value ? G_OBJECT_TYPE(value) : wanted, error);
        if (result != GST_FLOW_OK || !flow->info->streams)
            return result;
    }
}

static void post_end(const NmcGstFlow *flow)
{
    gst_element_post_message(flow->element, gst_message_new_eos(GST_OBJECT(flow->element)));
}

/* The thread outlasts the end of the stream, because a flush starts that again. */
static gpointer work(gpointer data)
{
    NmcGstFlow *flow = data;
    while (wait_for_inputs(flow)) {
        g_autoptr(GError) error = NULL;
        GstFlowReturn result = take_inputs(flow, &error);
        if (result == GST_FLOW_OK)
            result = run(flow, &error);
        if (error) {
            nmc_gst_flow_fail(flow, error);
        } else if (result != GST_FLOW_OK && set_state(flow, result) && result == GST_FLOW_EOS) {
            if (flow->output)
                gst_pad_push_event(flow->output, gst_event_new_eos());
            else
                post_end(flow);
        }
    }
    return NULL;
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
    flow->stopped = TRUE;
    g_mutex_init(&flow->flush_lock);
    g_mutex_init(&flow->lock);
    g_cond_init(&flow->changed);
    nmc_gst_pads_create(flow);
    GST_OBJECT_FLAG_SET(element, (flow->output ? 0 : GST_ELEMENT_FLAG_SINK) |
                                     (flow->n_inputs > 0 ? 0 : GST_ELEMENT_FLAG_SOURCE));
    return flow;
}

/* Before the pads become active. */
gboolean nmc_gst_flow_start(NmcGstFlow *flow)
{
    for (NmcGstInput *input = flow->inputs; input < flow->inputs + flow->n_inputs; input++) {
        input->started = input->ended = !gst_pad_is_linked(input->pad);
        input->flushing = input->flushed = input->framed = FALSE;
    }
    g_object_set_data(find_pipeline(flow), FAILED_KEY, NULL);
    g_cancellable_reset(flow->cancellable);
    flow->state = GST_FLOW_OK;
    flow->n_flushes = 0;
    flow->stopped = flow->playing = flow->has_played = flow->has_pushed = flow->has_segment = FALSE;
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
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&flow->lock);
    g_cancellable_cancel(flow->cancellable);
    flow->stopped = TRUE;
    flow->state = GST_FLOW_FLUSHING;
    g_cond_broadcast(&flow->changed);
}

/* After the pads have become inactive. Stopping short of a result is an error, unless one has been
 * posted already; otherwise an interrupted gst-launch would exit as if it had succeeded. */
void nmc_gst_flow_join(NmcGstFlow *flow)
{
    g_clear_pointer(&flow->thread, g_thread_join);
    for (gsize i = 0; i < flow->n_inputs; i++) {
        nmc_gst_input_empty(&flow->inputs[i]);
        g_clear_object(&flow->inputs[i].current);
    }
    nmc_operation_reset(flow->operation);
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
    g_mutex_clear(&flow->flush_lock);
    g_mutex_clear(&flow->lock);
    g_cond_clear(&flow->changed);
    g_free(flow);
}
