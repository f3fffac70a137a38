/* An element's pads, and the thread that runs its operation on what arrives at them. */
#pragma once

#include "meta.h"

typedef struct NmcGstFlow NmcGstFlow;

NmcGstFlow *nmc_gst_flow_new(GstElement *element, NmcOperation *operation);
gboolean nmc_gst_flow_start(NmcGstFlow *flow);
void nmc_gst_flow_set_playing(NmcGstFlow *flow, gboolean playing);
void nmc_gst_flow_cancel(NmcGstFlow *flow);
void nmc_gst_flow_join(NmcGstFlow *flow);
void nmc_gst_flow_post_error(NmcGstFlow *flow, const GError *error);
void nmc_gst_flow_free(NmcGstFlow *flow);
