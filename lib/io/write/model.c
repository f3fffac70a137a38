/* Writes model.json. docs/models.md defines the format. */
#include "io/number.h"
#include "io/write/writers.h"

#define NUMBERS_PER_TRANSFORM 256

static void append_quoted(GString *text, const char *before, const char *string)
{
    g_autofree char *quoted = nmc_json_quote(string);
    g_string_append(g_string_append(text, before), quoted);
}

static void append_texts(GString *text, const char *key, GStrv strings)
{
    g_string_append_printf(text, "\"%s\": [", key);
    for (gsize i = 0; strings[i]; i++)
        append_quoted(text, i > 0 ? "," : "", strings[i]);
    g_string_append_c(text, ']');
}

static void append_numbers(GString *text, const char *key, const double *numbers, gsize count,
                           int digits)
{
    g_string_append_printf(text, ", \"%s\": [", key);
    for (gsize i = 0; i < count; i++)
        nmc_number_append(i > 0 ? g_string_append_c(text, ',') : text, numbers[i], digits);
    g_string_append_c(text, ']');
}

static void append_exact(GString *text, const char *key, double number)
{
    g_string_append_printf(text, ", \"%s\": ", key);
    nmc_number_append(text, number, NMC_DIGITS_EXACT);
}

/* Cuts are exact, so that every sample of the fit falls on the same side of them again. */
static void append_transform(GString *text, gsize index, gconstpointer transforms)
{
    const NmcTransform *transform = (const NmcTransform *)transforms + index;
    append_quoted(text, index > 0 ? ",\n    {\"name\": " : "\n    {\"name\": ", transform->name);
    if (transform->view)
        append_quoted(text, ", \"view\": ", transform->view);
    if (transform->slope != 0)
        append_exact(text, "slope", transform->slope);
    if (transform->n_values == 0 || transform->slope != 0) {
        append_exact(text, "center", transform->center);
        append_exact(text, "scale", transform->scale);
    }
    if (transform->n_values == 0) {
        g_string_append(text, ", \"type\": \"linear\"}");
        return;
    }
    if (transform->levels) {
        g_string_append(text, ", \"type\": \"categorical\", ");
        append_texts(text, "levels", transform->levels);
    } else {
        const double range[] = {transform->minimum, transform->maximum};
        g_string_append(text, ", \"type\": \"numeric\"");
        append_numbers(text, "range", range, 2, NMC_DIGITS_EXACT);
        append_numbers(text, "cuts", transform->cuts, transform->n_values - 1, NMC_DIGITS_EXACT);
    }
    append_numbers(text, "values", transform->values, transform->n_values,
                   transform->slope != 0 ? NMC_DIGITS_EXACT : NMC_DIGITS_RESULT);
    g_string_append_c(text, '}');
}

static void append_score(GString *text, gsize index, gconstpointer scores)
{
    const NmcScore *score = (const NmcScore *)scores + index;
    append_quoted(text, index > 0 ? ",\n    {\"name\": " : "\n    {\"name\": ", score->name);
    g_string_append(text, ", \"variables\": [");
    for (gsize t = 0; t < score->n_terms; t++)
        nmc_number_append(t > 0 ? g_string_append_c(text, ',') : text, score->variables[t],
                          NMC_DIGITS_RESULT);
    g_string_append_c(text, ']');
    append_numbers(text, "weights", score->weights, score->n_terms, NMC_DIGITS_EXACT);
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
    gsize n_scores;
    const NmcTransform *transforms = nmc_model_get_transforms(model, &n_transforms);
    const NmcScore *scores = nmc_model_get_scores(model, &n_scores);
    g_auto(GStrv) adjusted = nmc_model_copy_adjusted(model);
    /* A file has the lowest version that can hold its model, so that most readers take it. */
    gboolean plain = n_scores == 0 && !adjusted;
    for (gsize i = 0; i < n_transforms; i++)
        plain =
            plain && transforms[i].n_values > 0 && transforms[i].slope == 0 && !transforms[i].view;
    g_string_append_printf(output->text, "{\n  \"format\": \"%s\",\n  \"format_version\": %d,\n  ",
                           NMC_MODEL_FORMAT, plain ? 1 : NMC_MODEL_FORMAT_VERSION);
    if (adjusted) {
        append_texts(output->text, "adjusted", adjusted);
        g_string_append(output->text, ",\n  ");
    }
    g_string_append(output->text, "\"variables\": [");
    nmc_output_rows(output, n_transforms, NUMBERS_PER_TRANSFORM, append_transform, transforms);
    if (n_scores > 0) {
        g_string_append(output->text, "\n  ],\n  \"scores\": [");
        nmc_output_rows(output, n_scores, n_transforms, append_score, scores);
    }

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
