#pragma once

#include "meta.h"

G_BEGIN_DECLS

/* Element messages. A note is an info message. */
#define NMC_GST_PROGRESS "nmc-progress" /* stage (string), fraction (double) */
#define NMC_GST_REPORT "nmc-report"     /* text (string) */

/**
 * NmcGstElement:
 *
 * The element around any [class@Nmc.Operation]: a pad for each of its inputs and for its output,
 * and a property for each of its own.
 */
#define NMC_GST_TYPE_ELEMENT (nmc_gst_element_get_type())
NMC_API G_DECLARE_DERIVABLE_TYPE(NmcGstElement, nmc_gst_element, NMC_GST, ELEMENT, GstElement)

/**
 * NmcGstElementClass:
 * @parent_class: the parent
 * @operation_type: the operation that it wraps
 */
struct _NmcGstElementClass {
    GstElementClass parent_class;
    GType operation_type;
};

NMC_API gboolean nmc_gst_load_plugins(GError **error);
NMC_API gboolean nmc_gst_element_register(GstPlugin *plugin, GType operation_type);
NMC_API gboolean nmc_gst_element_check(NmcGstElement *self, GError **error);
NMC_API NmcOperation *nmc_gst_element_get_operation(NmcGstElement *self);
NMC_API const NmcOperationInfo *nmc_gst_element_get_info(NmcGstElement *self);

G_END_DECLS
