#include "io/read/module.h"

#include <gmodule.h>

#include "core/error.h"
#include "core/paths.h"
#include "io/read/formats.h"
#include "io/read/isolation.h"

static NmcValue *ask_module(const char *path, const NmcModuleRequest *request, GError **error)
{
    GModule *module = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    NmcModuleFunc read = NULL;
    if (!module || !g_module_symbol(module, "nmc_module_read", (gpointer *)&read)) {
        nmc_error_set(error, NMC_ERROR_DATA, "the plugin for it does not load: %s",
                      g_module_error());
        return NULL;
    }
    g_module_make_resident(module);
    return read(request, error);
}

NmcValue *nmc_read_by_plugin(const NmcFormatPlugin *plugin, NmcSource *source,
                             const NmcReadOptions *options, GPtrArray *remarks, GError **error)
{
    g_autofree char *path = nmc_folder_build_path(NMC_FOLDER_MODULES, plugin->file);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        nmc_error_set(error, NMC_ERROR_DATA,
                      "this is %s, and the %s plugin that reads those is missing (%s); build nmc "
                      "with -D%s=enabled, or save the table as CSV",
                      plugin->format, plugin->name, path, plugin->name);
        return NULL;
    }
    NmcModuleRequest request = {.sheet = options->sheet,
                                .layer = options->layer,
                                .decimal = options->decimal,
                                .remarks = remarks,
                                .job = nmc_source_get_job(source)};
    request.path = nmc_source_is_compressed(source) ? NULL : nmc_source_get_path(source);
    g_autoptr(GBytes) bytes = request.bytes =
        request.path ? NULL : nmc_source_read_all(source, error);
    if (!request.path && !bytes)
        return NULL;
    return (plugin->isolated ? nmc_isolation_ask : ask_module)(path, &request, error);
}
