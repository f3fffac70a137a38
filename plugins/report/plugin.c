/* The plugin of nmcreport. */
#include "config.h"
#include "element.h"
#include "report.h"

#define PACKAGE "nmc"

static gboolean plugin_init(GstPlugin *plugin)
{
    return nmc_gst_element_register(plugin, nmc_report_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nmcreport, "Reports and figures",
                  plugin_init, NMC_VERSION, "LGPL", PACKAGE, "Unknown package origin")
