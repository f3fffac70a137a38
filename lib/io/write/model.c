/* Writes model.json. docs/outputs.md defines the format. */
#include "io/number.h"
#include "io/write/writers.h"

#define MODEL_FORMAT_VERSION 1
#define NUMBERS_PER_TRANSFORM 256

static void append_quoted(GString *text, const char *before, const char *string)
{
    g_autofree char *quoted = nmc_json_quote(string);
    g_string_append(g_string_append(text, before), quoted);
}

static void append_numbers(GString *text, const char *key, const double *numbers, gsize count,
                           int digits)
{
    g_string_append_printf(text, ", \"%s\": [", key);
    for (gsize i = 0; i < count; i++)
        nmc_number_append(i > 0 ? g_string_append_c(text, ',') : text, numbers[i], digits);
    g_string_append_c(text, ']');
}

/* Cuts are exact, so that every sample of the fit falls on the same side of them again. */
static void append_transform(GString *text, gsize index, gconstpointer transforms)
{
    const NmcTransform *transform = (const NmcTransform *)transforms + index;
    append_quoted(text, index > 0 ? ",\n    {\"name\": " : "\n    {\"name\": ", transform->name);
    if (transform->levels) {
        g_string_append(text, ", \"type\": \"categorical\", \"levels\": [");
        for (gsize l = 0; l < transform->n_values; l++)
            append_quoted(text, l > 0 ? "," : "", transform->levels[l]);
        g_string_append_c(text, ']');
    } else {
        const double range[] = {transform->minimum, transform->maximum};
        g_string_append(text, ", \"type\": \"numeric\"");
        append_numbers(text, "range", range, 2, NMC_DIGITS_EXACT);
        append_numbers(text, "cuts", transform->cuts, transform->n_values - 1, NMC_DIGITS_EXACT);
    }
    append_numbers(text, "values", transform->values, transform->n_values, NMC_DIGITS_RESULT);
    g_string_append_c(text, '}');
}

typedef struct {
    const NmcEdge *edges;
    const double *correlations;
} Edges;

static void append_edge(GString *text, gsize index, gconstpointer data)
{
    const Edges *list = data;
    const double numbers[] = {list->edges[index].source, list->edges[index].target,
                              list->correlations[index]};
    g_string_append(text, index > 0 ? ",\n    [" : "\n    [");
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        nmc_number_append(text, numbers[i], NMC_DIGITS_RESULT);
        g_string_append_c(text, i + 1 < G_N_ELEMENTS(numbers) ? ',' : ']');
    }
}

void nmc_write_model(NmcOutput *output, NmcModel *model)
{
    gsize n_transforms;
    const NmcTransform *transforms = nmc_model_get_transforms(model, &n_transforms);
    g_string_append_printf(output->text,
                           "{\n  \"format\": \"nmc-model\",\n  \"format_version\": %d,\n"
                           "  \"variables\": [",
                           MODEL_FORMAT_VERSION);
    nmc_output_rows(output, n_transforms, NUMBERS_PER_TRANSFORM, append_transform, transforms);

    NmcGraph *graph = nmc_model_get_graph(model);
    g_string_append_printf(output->text, "\n  ],\n  \"complete\": %s,\n  \"edges\": [",
                           graph ? "false" : "true");
    if (graph) {
        gsize n_edges;
        const Edges list = {nmc_graph_get_edges(graph, &n_edges),
                            nmc_table_find_column(nmc_graph_get_attributes(graph), "correlation")};
        nmc_output_rows(output, n_edges, 3, append_edge, &list);
    }
    g_string_append(output->text, "\n  ]\n}\n");
}
