#include "plugins.h"

#include "api/catalog.h"
#include "config.h"
#include "core/paths.h"
#include "element.h"

#define CORE_ELEMENTS NMC_STOCK_PLUGIN_DIR "/libgstcoreelements.so"

static gboolean load_file(const char *path, GError **error)
{
    g_autoptr(GstPlugin) plugin = gst_plugin_load_file(path, error);
    return plugin != NULL;
}

/* The shipped commands need only the core's stock elements. They skip the registry, which would
 * open every plugin of the system on a first run, and on every run with a read-only home. */
gboolean plugins_start(gboolean wants_all_stock, GError **error)
{
    const gboolean lean = !wants_all_stock && g_file_test(CORE_ELEMENTS, G_FILE_TEST_EXISTS);
    g_autofree char *own = nmc_folder_build_path(NMC_FOLDER_PLUGINS, "libgstnmc.so");
    if (lean)
        g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
    return gst_init_check(NULL, NULL, error) && (!lean || load_file(CORE_ELEMENTS, error)) &&
           load_file(own, error);
}

/* Loads the optional plugins whose elements @description has, and names one that is missing. */
gboolean plugins_load(const char *description, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(description, " \t\n!()", -1);
    for (const NmcPluginEntry *entry = nmc_catalog_get_plugins(); entry->operation; entry++) {
        g_autofree char *element = g_strconcat("nmc", entry->operation, NULL);
        if (!g_strv_contains((const char *const *)words, element))
            continue;
        const GType type = nmc_catalog_find(entry->operation, error);
        if (!type)
            return FALSE;
        nmc_gst_element_register(NULL, type);
    }
    return TRUE;
}
