/* The two writing operations: to a file or folder, and to bytes. */
#include <string.h>

#include "core/text.h"
#include "data/bytes.h"
#include "io/number.h"
#include "io/write/file.h"
#include "io/write/folder.h"
#include "io/write/summary.h"
#include "operations.h"

#define PART_HELP "The part of a result to write, such as nodes or model; by default its edges"
#define WRITABLE_TYPES                                                                             \
    nmc_result_get_type, nmc_table_get_type, nmc_graph_get_type, nmc_model_get_type

typedef struct {
    const char *location;
    NmcFormat format;
    const char *part;
} Settings;

static const NmcParam write_params[] = {
    NMC_PARAM_STRING("location", location, "The file or folder to write, or - for standard output"),
    NMC_PARAM_CHOICE("format", format, "auto|tsv|csv|json|graphml|dot|folder",
                     "auto follows the extension; a name without one is a folder of every part"),
    NMC_PARAM_STRING("part", part, PART_HELP),
};

static const NmcParam format_params[] = {
    NMC_PARAM_CHOICE("format", format, "auto|tsv|csv|json|graphml|dot",
                     "auto is JSON for a model, and otherwise TSV"),
    NMC_PARAM_STRING("part", part, PART_HELP),
};

/* Computed figures are rounded. A table that is only passing through keeps every digit. */
static int choose_digits(NmcValue *value)
{
    return NMC_IS_RESULT(value) ? NMC_DIGITS_RESULT : NMC_DIGITS_EXACT;
}

static char *list_parts(NmcResult *result)
{
    GString *names = g_string_new(NULL);
    for (gsize i = 0; i < nmc_result_get_n_parts(result); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               nmc_result_get_file_name(result, i));
    return g_string_free(names, FALSE);
}

static NmcValue *choose_part(NmcValue *value, const char *name, GError **error)
{
    if (!NMC_IS_RESULT(value)) {
        if (name)
            nmc_error_set(error, NMC_ERROR_USAGE, "a %s has no part named '%s'",
                          NMC_VALUE_GET_CLASS(value)->kind, name);
        return name ? NULL : value;
    }
    NmcResult *result = NMC_RESULT(value);
    NmcValue *part = name ? nmc_result_find(result, name) : nmc_result_get_part(result, 0);
    if (!part) {
        g_autofree char *names = list_parts(result);
        nmc_error_set(error, NMC_ERROR_USAGE, "the result has no part named '%s'; it has %s", name,
                      names);
    }
    return part;
}

static NmcFormat choose_format(const Settings *settings)
{
    const char *path = settings->location;
    if (settings->format != NMC_FORMAT_AUTO || nmc_file_is_stream(path))
        return settings->format != NMC_FORMAT_AUTO ? settings->format : nmc_format_from_name(path);
    g_autofree char *name = g_path_get_basename(path);
    const gboolean folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, "/") || !strchr(name, '.');
    return folder ? NMC_FORMAT_FOLDER : nmc_format_from_name(path);
}

static gboolean refuse_extension(const char *path, GError **error)
{
    return nmc_fail(error, NMC_ERROR_USAGE,
                    "the extension of %s names no format; use .tsv, .csv, .json, .graphml or .dot, "
                    "or set format or part",
                    path);
}

static gboolean check_write(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    const char *path = settings->location;
    if (!path || !*path)
        return nmc_fail(error, NMC_ERROR_USAGE, "there is nowhere to write: location is not set");
    const NmcFormat format = choose_format(settings);
    if (format == NMC_FORMAT_FOLDER && (settings->part || g_str_equal(path, "-")))
        return nmc_fail(error, NMC_ERROR_USAGE, "a folder of results cannot %s",
                        settings->part ? "be one part; name a file, such as edges.tsv"
                                       : "go to standard output; name a folder");
    if (format == NMC_FORMAT_FOLDER)
        return nmc_folder_check(path, error);
    if (nmc_file_is_stream(path))
        return TRUE;
    if (format == NMC_FORMAT_AUTO && !settings->part)
        return refuse_extension(path, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return nmc_folder_check(folder, error);
}

static void write_folder(const char *path, NmcValue *value, NmcJob *job, GError **error)
{
    g_autoptr(NmcResult) result =
        NMC_IS_RESULT(value) ? g_object_ref(NMC_RESULT(value)) : nmc_result_new();
    if (!NMC_IS_RESULT(value))
        nmc_result_add(result,
                       NMC_IS_MODEL(value)   ? "model.json"
                       : NMC_IS_GRAPH(value) ? "edges.tsv"
                                             : "table.tsv",
                       value);
    if (!nmc_folder_write(path, result, value, choose_digits(value), job, error))
        return;
    g_autofree char *preview = NMC_IS_RESULT(value) ? nmc_write_preview(result) : g_strdup("");
    g_autofree char *shown = nmc_text_printable(path);
    g_autofree char *names = list_parts(result);
    g_autofree char *report =
        g_strdup_printf("%sResults are in %s: %s, %s\n", preview, shown, names, NMC_SUMMARY_NAME);
    nmc_job_report(job, report);
}

static NmcValue *run_write(gconstpointer data, NmcValue *const *inputs, NmcJob *job, GError **error)
{
    const Settings *settings = data;
    const char *path = settings->location;
    const NmcFormat format = choose_format(settings);
    if (format == NMC_FORMAT_FOLDER) {
        write_folder(path, inputs[0], job, error);
        return NULL;
    }
    NmcValue *part = choose_part(inputs[0], settings->part, error);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!part || !nmc_file_check_not_input(path, inputs[0], error))
        return NULL;
    if (format == NMC_FORMAT_AUTO && !NMC_IS_BYTES(part) && !nmc_file_is_stream(path)) {
        refuse_extension(path, error);
        return NULL;
    }
    g_mkdir_with_parents(folder, 0777);
    if (nmc_file_write(path, &(NmcContent){part, format, choose_digits(inputs[0])}, job, error) &&
        !nmc_file_is_stream(path)) {
        g_autofree char *shown = nmc_text_printable(path);
        g_autofree char *report = g_strdup_printf("Wrote %s\n", shown);
        nmc_job_report(job, report);
    }
    return NULL;
}

static NmcValue *run_format(gconstpointer data, NmcValue *const *inputs, NmcJob *job,
                            GError **error)
{
    const Settings *settings = data;
    NmcValue *part = choose_part(inputs[0], settings->part, error);
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    if (!part ||
        !nmc_format_write(part, settings->format, choose_digits(inputs[0]), stream, job, error) ||
        !g_output_stream_close(stream, NULL, error))
        return NULL;
    return NMC_VALUE(
        nmc_bytes_new(g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream))));
}

static const NmcOperationInfo write_info = {
    .name = "write",
    .summary = "Write a file or a folder of results, whole or not at all",
    .inputs = {{"sink", {WRITABLE_TYPES}, FALSE}},
    NMC_PARAMS(write_params),
    .check = check_write,
    .run = run_write,
};

static const NmcOperationInfo format_info = {
    .name = "format",
    .summary = "Turn a value into the bytes of a TSV, CSV, JSON, GraphML or DOT file",
    .inputs = {{"sink", {WRITABLE_TYPES}, FALSE}},
    .output = {.types = {nmc_bytes_get_type}},
    NMC_PARAMS(format_params),
    .run = run_format,
};

NMC_DEFINE_OPERATION(NmcWrite, nmc_write, write_info)
NMC_DEFINE_OPERATION(NmcFormatter, nmc_format, format_info)
