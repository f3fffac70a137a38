/* The plugin of libnmc's own operations. */
#include "config.h"
#include "element.h"

#define PACKAGE "nmc"

static gboolean plugin_init(GstPlugin *plugin)
{
    guint n_types;
    g_autofree GType *types = nmc_list_operations(&n_types);
    for (guint i = 0; i < n_types; i++)
        if (!nmc_gst_element_register(plugin, types[i]))
            return FALSE;
    return TRUE;
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nmc, "Nonlinear association networks",
                  plugin_init, NMC_VERSION, "LGPL", PACKAGE, "Unknown package origin")
