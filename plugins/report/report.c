/* Adds report.html to a result. */
#include "report.h"

typedef struct {
    gboolean no_report;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_FLAG("no-report", no_report, "Do not write report.html"),
};

static GBytes *write_page(const GPtrArray *steps)
{
    GString *page = g_string_new("<!doctype html><meta charset=utf-8><title>nmc</title><ul>");
    for (guint s = 0; s < steps->len; s++) {
        g_autofree const char **notes = NULL;
        g_variant_lookup(steps->pdata[s], "notes", "^a&s", &notes);
        for (gsize i = 0; notes[i]; i++) {
            g_autofree char *item = g_markup_printf_escaped("<li>%s", notes[i]);
            g_string_append(page, item);
        }
    }
    return g_string_free_to_bytes(g_string_append(page, "</ul>\n"));
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, G_GNUC_UNUSED NmcJob *job,
                     G_GNUC_UNUSED GError **error)
{
    const Settings *settings = data;
    NmcResult *given = NMC_RESULT(inputs[0]);
    if (settings->no_report)
        return g_object_ref(inputs[0]);
    NmcResult *result = nmc_result_new();
    for (gsize i = 0; i < nmc_result_get_n_parts(given); i++)
        nmc_result_add(result, nmc_result_get_file_name(given, i), nmc_result_get_part(given, i));
    g_autoptr(NmcBytes) page = nmc_bytes_new(write_page(nmc_value_get_steps(inputs[0])));
    nmc_result_add(result, "report.html", NMC_VALUE(page));
    return NMC_VALUE(result);
}

static const NmcOperationInfo info = {
    .name = "report",
    .summary = "Add report.html to a result",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE}, {"table", {nmc_table_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .run = run,
};

NMC_DEFINE_OPERATION(NmcReport, nmc_report, info)
