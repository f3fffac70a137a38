#include "api/catalog.h"
#include "core/paths.h"
#include "element.h"

/**
 * nmc_gst_load_plugins:
 * @error: return location for an error
 *
 * Makes the elements that were installed with this library available, whatever `GST_PLUGIN_PATH`
 * holds. Call it after gst_init(). An optional plugin that is absent is left out.
 *
 * Returns: whether the main plugin loaded
 */
gboolean nmc_gst_load_plugins(GError **error)
{
    g_autofree char *path = nmc_folder_build_path(NMC_FOLDER_PLUGINS, "libgstnmc.so");
    g_autoptr(GstPlugin) plugin = gst_plugin_load_file(path, error);
    for (const NmcPluginEntry *entry = nmc_catalog_get_plugins(); entry->operation; entry++) {
        const GType type = nmc_catalog_find(entry->operation, NULL);
        if (type)
            nmc_gst_element_register(NULL, type);
    }
    return plugin != NULL;
}
