/* Values inside pipelines: each travels as one reference, in a meta on an empty buffer. */
#pragma once

#include <gst/gst.h>
#include <nmc/nmc.h>

G_BEGIN_DECLS

NMC_API GstBuffer *nmc_gst_buffer_new(NmcValue *value);
NMC_API gboolean nmc_gst_buffer_get_value(GstBuffer *buffer, NmcValue **value);
NMC_API GstCaps *nmc_gst_caps_new(GType type);

G_END_DECLS
