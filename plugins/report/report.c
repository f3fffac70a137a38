/* Adds report.html, and figure files on request, to a result. */
#include "report.h"

#include "draw/files.h"
#include "sections/sections.h"

typedef struct {
    gboolean no_report;
    const char *figures;
} Settings;

static const NmcParam params[] = {
    NMC_PARAM_FLAG("no-report", no_report, "Do not write report.html"),
    NMC_PARAM_STRING("figures", figures,
                     "Also write the report's figures as files: svg, png or pdf, or several with "
                     "commas between"),
};

/* Findings and sections come in this order, so each kind of result leads with what it is for. */
static const SectionFunc sections[] = {
    section_objective,  section_network, section_replication, section_survival, section_modules,
    section_components, section_weights, section_contingency, section_overview, section_scatter,
    section_edges,      section_curves,  section_hermite,     section_path,     section_bounds,
    section_notes,      section_files,   section_pipeline,
};

static gboolean check(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    guint formats;
    return figure_files_choose(settings->figures, &formats, error);
}

static gboolean is_own_part(const char *name)
{
    return g_str_equal(name, "report.html") || g_str_has_prefix(name, "figure-");
}

/* Without the files of an earlier nmcreport, which this one replaces. */
static NmcResult *copy_result(NmcResult *given)
{
    NmcResult *result = nmc_result_new();
    for (gsize i = 0; i < nmc_result_get_n_parts(given); i++)
        if (!is_own_part(nmc_result_get_file_name(given, i)))
            nmc_result_add(result, nmc_result_get_file_name(given, i),
                           nmc_result_get_part(given, i));
    return result;
}

static NmcValue *run(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    NmcResult *given = NMC_RESULT(inputs[0]);
    guint formats;
    if (!figure_files_choose(settings->figures, &formats, error))
        return NULL;
    /* A shard is only a step on the way to a result. */
    if ((settings->no_report && formats == 0) || nmc_result_find(given, "shard"))
        return g_object_ref(inputs[0]);

    g_autoptr(Page) page = page_new(given, (NmcTable *)inputs[1], settings->figures);
    g_auto(Network) network = network_new(page_find_graph(page));
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (!nmc_job_check(job, error))
            return NULL;
        sections[i](page, &network);
    }
    g_autoptr(NmcResult) result = copy_result(given);
    if (!settings->no_report) {
        g_autoptr(NmcBytes) html =
            nmc_bytes_new(page_finish(page, overview_title(page), overview_sources(page)));
        nmc_result_add(result, "report.html", NMC_VALUE(html));
    }
    if (!figure_files_add(page->figures, formats, result, job, error))
        return NULL;
    return (NmcValue *)g_steal_pointer(&result);
}

static const NmcOperationInfo info = {
    .name = "report",
    .summary = "Add report.html, and figure files on request, to a result",
    .inputs = {{"sink", {nmc_result_get_type}, FALSE}, {"table", {nmc_table_get_type}, TRUE}},
    .output = {.types = {nmc_result_get_type}},
    NMC_PARAMS(params),
    .check = check,
    .run = run,
};

NMC_DEFINE_OPERATION(NmcReport, nmc_report, info)
