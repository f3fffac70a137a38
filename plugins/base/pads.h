/* What pads.c, which takes in buffers and events, shares with flow.c, which computes. */
#pragma once

#include "flow.h"

typedef struct {
    NmcGstFlow *flow;
    const NmcPort *port;
    GstPad *pad;
    GQueue queue;         /* of NmcValue, or NULL for "absent" */
    GOutputStream *bytes; /* the part of a file that has come so far */
    gboolean framed;      /* each buffer is a whole file */
    gboolean started;
    gboolean ended;
    gboolean flushing;
    gboolean flushed; /* and has had no value since */
    NmcValue *current;
} NmcGstInput;

struct NmcGstFlow {
    GstElement *element;
    NmcOperation *operation;
    const NmcOperationInfo *info;
    GstPad *output;
    NmcGstInput inputs[NMC_MAX_INPUTS];
    gsize n_inputs;
    GThread *thread;
    GCancellable *cancellable;
    GMutex flush_lock; /* keeps flush events in order; taken before the other lock */
    GMutex lock;
    GCond changed;
    GstFlowReturn state; /* what the pads answer */
    guint n_flushes;     /* under way */
    guint32 seqnum;      /* of the last seek */
    gboolean seeking;
    gboolean stopped;
    gboolean playing;
    gboolean busy; /* the thread has taken inputs, and has not finished with them */
    gboolean has_played;
    gboolean owes_result; /* it is running, or has never run */
    gboolean has_pushed;
    gboolean has_segment;
};

void nmc_gst_pads_create(NmcGstFlow *flow);
void nmc_gst_input_empty(NmcGstInput *input);
GstFlowReturn nmc_gst_flow_fail(NmcGstFlow *flow, const GError *error);
