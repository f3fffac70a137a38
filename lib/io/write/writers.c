/* Chooses the writer for a value and a format. */
#include "io/write/writers.h"

#include "core/error.h"
#include "data/bytes.h"

static const char *const extensions[] = {
    [NMC_FORMAT_TSV] = ".tsv",         [NMC_FORMAT_CSV] = ".csv", [NMC_FORMAT_JSON] = ".json",
    [NMC_FORMAT_GRAPHML] = ".graphml", [NMC_FORMAT_DOT] = ".dot",
};

/* NMC_FORMAT_AUTO if the extension names no format. */
NmcFormat nmc_format_from_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (NmcFormat format = NMC_FORMAT_TSV; format < G_N_ELEMENTS(extensions); format++)
        if (g_str_has_suffix(lower, extensions[format]))
            return format;
    return g_str_has_suffix(lower, ".txt")  ? NMC_FORMAT_TSV
           : g_str_has_suffix(lower, ".gv") ? NMC_FORMAT_DOT
                                            : NMC_FORMAT_AUTO;
}

static gboolean can_write(NmcValue *value, NmcFormat format)
{
    return NMC_IS_BYTES(value) || NMC_IS_GRAPH(value) ||
           (NMC_IS_TABLE(value) && format != NMC_FORMAT_GRAPHML && format != NMC_FORMAT_DOT) ||
           (NMC_IS_MODEL(value) && format == NMC_FORMAT_JSON);
}

static void write_bytes(const NmcOutput *output, GBytes *bytes)
{
    nmc_output_send(output, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* @value is a table, graph or model, or bytes, which are written as they are. NMC_FORMAT_AUTO is
 * JSON for a model, and otherwise TSV. */
gboolean nmc_format_write(NmcValue *value, NmcFormat format, int digits, GOutputStream *stream,
                          NmcJob *job, GError **error)
{
    if (format == NMC_FORMAT_AUTO)
        format = NMC_IS_MODEL(value) ? NMC_FORMAT_JSON : NMC_FORMAT_TSV;
    if (!can_write(value, format))
        return nmc_fail(error, NMC_ERROR_USAGE, "a %s cannot be written as %s",
                        NMC_VALUE_GET_CLASS(value)->kind, extensions[format] + 1);
    NmcOutput output;
    nmc_output_init(&output, stream, digits, job);
    if (NMC_IS_BYTES(value))
        write_bytes(&output, nmc_bytes_get_contents(NMC_BYTES(value)));
    else if (NMC_IS_MODEL(value))
        nmc_write_model(&output, NMC_MODEL(value));
    else if (format == NMC_FORMAT_JSON)
        nmc_write_json(&output, value);
    else if (format == NMC_FORMAT_GRAPHML)
        nmc_write_graphml(&output, NMC_GRAPH(value));
    else if (format == NMC_FORMAT_DOT)
        nmc_write_dot(&output, NMC_GRAPH(value));
    else
        nmc_write_delimited(&output, value, format == NMC_FORMAT_CSV ? ',' : '\t');
    return nmc_output_finish(&output, error);
}
