#include "api/catalog.h"

#include <gmodule.h>

#include "api/property.h"
#include "core/paths.h"
#include "data/result.h"
#include "data/table.h"
#include "operations.h"

/* Ends with an empty entry. */
const NmcPluginEntry *nmc_catalog_get_plugins(void)
{
    static const NmcPluginEntry entries[] = {
        {"modules", "nmcigraph", "install libigraph-dev, and build nmc with -Digraph=enabled"},
        {"report", "nmcreport", "build and install nmc with it"},
        {NULL, NULL, NULL},
    };
    return entries;
}

static NmcValue *skip_report(G_GNUC_UNUSED gconstpointer settings, NmcValue *const *inputs,
                             NmcJob *job, G_GNUC_UNUSED GError **error)
{
    nmc_job_note(job, "there is no report.html, because the plugin nmcreport is not installed");
    return g_object_ref(inputs[0]);
}

/* Every command has a report, and none needs it. */
static const NmcOperationInfo no_report_info = {
    .name = "report",
    .summary = "Pass a result on, in place of the plugin nmcreport",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE}, {"table", {nmc_table_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    .run = skip_report,
};

GType nmc_no_report_get_type(void);
NMC_DEFINE_OPERATION(NmcNoReport, nmc_no_report, no_report_info)

/* An operation needs nothing of GStreamer, so its plugin is opened as any module is. */
static GType load(const NmcPluginEntry *entry, GError **error)
{
    g_autofree char *file_name = g_strdup_printf("libgst%s.so", entry->plugin);
    g_autofree char *path = nmc_folder_build_path(NMC_FOLDER_PLUGINS, file_name);
    const gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!exists && g_str_equal(entry->operation, no_report_info.name))
        return nmc_no_report_get_type();
    g_autofree char *symbol = g_strdup_printf("nmc_%s_get_type", entry->operation);
    GModule *module = exists ? g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) : NULL;
    GType (*get_type)(void);
    if (module && g_module_symbol(module, symbol, (gpointer *)&get_type))
        return get_type();
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "nmc%s needs the plugin %s, which %s: %s", entry->operation, entry->plugin,
                exists ? "does not load" : "is not installed",
                exists ? g_module_error() : entry->remedy);
    return G_TYPE_INVALID;
}

/* G_TYPE_INVALID if there is no such operation. */
GType nmc_catalog_find(const char *name, GError **error)
{
    guint n_types;
    g_autofree GType *types = nmc_list_operations(&n_types);
    for (guint i = 0; i < n_types; i++)
        if (g_str_equal(nmc_operation_type_get_info(types[i])->name, name))
            return types[i];
    for (const NmcPluginEntry *entry = nmc_catalog_get_plugins(); entry->operation; entry++)
        if (g_str_equal(entry->operation, name))
            return load(entry, error);
    nmc_error_set(error, NMC_ERROR_USAGE, "there is no operation named '%s'", name);
    return G_TYPE_INVALID;
}

/**
 * nmc_operation_new:
 * @name: an element's name without "nmc", such as "select"
 * @error: return location for an error
 *
 * Returns: (transfer full): a single step, or %NULL if there is none of that name
 */
NmcOperation *nmc_operation_new(const char *name, GError **error)
{
    g_return_val_if_fail(name, NULL);
    const GType type = nmc_catalog_find(name, error);
    return type ? g_object_new(type, NULL) : NULL;
}

/**
 * nmc_operation_set:
 * @self: an operation
 * @name: one of its properties
 * @text: the value, as in a pipeline's description
 * @error: return location for an error
 *
 * Returns: whether the name is known and the value is in its range
 */
gboolean nmc_operation_set(NmcOperation *self, const char *name, const char *text, GError **error)
{
    g_return_val_if_fail(NMC_IS_OPERATION(self) && name && text, FALSE);
    GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(self), name);
    return spec ? nmc_property_set(G_OBJECT(self), spec, text, NULL, error)
                : nmc_fail(error, NMC_ERROR_USAGE, "%s has no property '%s'",
                           NMC_OPERATION_GET_CLASS(self)->info->name, name);
}
