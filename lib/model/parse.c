#include "model/parse.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"

/* json-glib recurses on nesting, and holds about this many bytes for each value. */
#define MAX_DEPTH 16
#define BYTES_PER_VALUE 120
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define refuse(error, ...) nmc_fail(error, NMC_ERROR_DATA, __VA_ARGS__)

/* Refuses what would exhaust the parser's stack or the memory. */
static gboolean check_size(const char *text, gsize length, GError **error)
{
    gssize depth = 0;
    gsize n_values = 0;
    gboolean quoted = FALSE;
    for (gsize i = 0; i < length; i++) {
        const char c = text[i];
        if (quoted) {
            quoted = c != '"';
            i += c == '\\';
            continue;
        }
        quoted = c == '"';
        n_values += c == ',';
        const gboolean closed = depth == 0;
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        /* json-glib takes comments and single quotes, which could hide brackets from this count. */
        if (depth > MAX_DEPTH || (i == 0 ? c != '{' : closed && !g_ascii_isspace(c)) || c == '/' ||
            c == '#' || c == '\'')
            return refuse(error, "this is not a model.json that nmc wrote");
    }
    return nmc_memory_check((double)n_values * BYTES_PER_VALUE, "the model", error);
}

static JsonObject *as_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

static JsonArray *as_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

static const char *as_text(JsonNode *node)
{
    const char *text = node && JSON_NODE_HOLDS_VALUE(node) ? json_node_get_string(node) : NULL;
    return text && g_utf8_validate(text, -1, NULL) ? text : NULL;
}

/* NaN if it is not a finite number. */
static double as_number(JsonNode *node)
{
    const GType type = node ? json_node_get_value_type(node) : G_TYPE_INVALID;
    const double number =
        type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : NAN;
    return isfinite(number) ? number : NAN;
}

static JsonNode *member(JsonObject *object, const char *key)
{
    return object ? json_object_get_member(object, key) : NULL;
}

static gsize length_of(JsonArray *array)
{
    return array ? json_array_get_length(array) : 0;
}

/* NULL unless it is a list of exactly @count numbers. */
static double *copy_numbers(JsonNode *node, gsize count)
{
    JsonArray *array = as_array(node);
    if (!array || length_of(array) != count)
        return NULL;
    g_autofree double *numbers = g_new0(double, count + 1);
    for (guint i = 0; i < count; i++)
        if (isnan(numbers[i] = as_number(json_array_get_element(array, i))))
            return NULL;
    return g_steal_pointer(&numbers);
}

/* NULL unless it is a list of texts. */
static GStrv copy_texts(JsonNode *node)
{
    JsonArray *array = as_array(node);
    if (!array)
        return NULL;
    g_auto(GStrv) texts = g_new0(char *, length_of(array) + 1);
    for (guint i = 0; i < length_of(array); i++)
        if (!(texts[i] = g_strdup(as_text(json_array_get_element(array, i)))))
            return NULL;
    return g_steal_pointer(&texts);
}

static gboolean is_index(double number, gsize count)
{
    return number >= 0 && number < (double)count && number == floor(number);
}

static gboolean read_line(NmcTransform *transform, JsonObject *entry, GError **error)
{
    transform->center = as_number(member(entry, "center"));
    transform->scale = as_number(member(entry, "scale"));
    return (!isnan(transform->center) && fabs(transform->scale) > 0) ||
           refuse(error, "it needs a center, and a scale other than 0");
}

static gboolean read_steps(NmcTransform *transform, JsonObject *entry, GError **error)
{
    g_autofree double *range = copy_numbers(member(entry, "range"), 2);
    transform->cuts = copy_numbers(member(entry, "cuts"), transform->n_values - 1);
    if (!range || !transform->cuts)
        return refuse(error, "it needs a range of two numbers, and one cut fewer than values");
    transform->minimum = range[0];
    transform->maximum = range[1];
    for (gsize i = 2; i < transform->n_values; i++)
        if (transform->cuts[i - 1] < transform->cuts[i - 2])
            return refuse(error, "its cuts do not rise");
    if (!member(entry, "slope"))
        return TRUE;
    transform->slope = as_number(member(entry, "slope"));
    return isnan(transform->slope) ? refuse(error, "its slope is not a number")
                                   : read_line(transform, entry, error);
}

static gboolean is_plain_word(const char *text)
{
    return text && *text && strspn(text, G_CSET_a_2_z G_CSET_DIGITS) == strlen(text);
}

static gboolean read_transform(NmcTransform *transform, JsonObject *entry, GError **error)
{
    const char *type = as_text(member(entry, "type"));
    transform->name = g_strdup(as_text(member(entry, "name")));
    transform->view = g_strdup(as_text(member(entry, "view")));
    if (!transform->name || !type)
        return refuse(error, "it needs a name and a type");
    /* A view becomes part of a file's name. */
    if (member(entry, "view") && !is_plain_word(transform->view))
        return refuse(error, "its view is not a word of lower-case letters and digits");
    if (g_str_equal(type, "linear"))
        return read_line(transform, entry, error);

    transform->n_values = length_of(as_array(member(entry, "values")));
    transform->values = copy_numbers(member(entry, "values"), transform->n_values);
    if (!transform->values || transform->n_values == 0)
        return refuse(error, "its values are not a list of numbers");
    if (g_str_equal(type, "numeric"))
        return read_steps(transform, entry, error);
    if (!g_str_equal(type, "categorical"))
        return refuse(error, "its type is not numeric, categorical or linear");
    transform->levels = copy_texts(member(entry, "levels"));
    return (transform->levels && g_strv_length(transform->levels) == transform->n_values) ||
           refuse(error, "it needs one level for each value");
}

static gboolean read_transforms(NmcTransform *transforms, JsonArray *entries, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < length_of(entries); i++) {
        NmcTransform *transform = &transforms[i];
        if (!read_transform(transform, as_object(json_array_get_element(entries, i)), error)) {
            g_prefix_error(error, "variable %u of the model: ", i + 1);
            return FALSE;
        }
        const char *view = transform->view ? transform->view : "";
        if (!g_hash_table_add(seen, g_strconcat(view, ":", transform->name, NULL)))
            return refuse(error, "the model has the variable '%s' twice", transform->name);
    }
    return TRUE;
}

static gboolean read_score(NmcScore *score, JsonObject *entry, const NmcTransform *transforms,
                           gsize n_transforms)
{
    score->name = g_strdup(as_text(member(entry, "name")));
    score->n_terms = length_of(as_array(member(entry, "weights")));
    score->weights = copy_numbers(member(entry, "weights"), score->n_terms);
    score->variables = g_new0(guint32, score->n_terms);
    g_autofree double *indices = copy_numbers(member(entry, "variables"), score->n_terms);
    if (!score->name || !score->weights || !indices)
        return FALSE;
    for (gsize t = 0; t < score->n_terms; t++) {
        if (!is_index(indices[t], n_transforms))
            return FALSE;
        score->variables[t] = (guint32)indices[t];
        if (g_strcmp0(transforms[score->variables[t]].view, transforms[score->variables[0]].view))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_scores(NmcModel *model, JsonNode *node, GError **error)
{
    JsonArray *entries = as_array(node);
    if (node && !entries)
        return refuse(error, "the model's scores are not a list");
    gsize n_transforms;
    const NmcTransform *transforms = nmc_model_get_transforms(model, &n_transforms);
    NmcScore *scores = g_new0(NmcScore, length_of(entries) + 1);
    nmc_model_take_scores(model, scores, length_of(entries));
    for (guint i = 0; i < length_of(entries); i++)
        if (!read_score(&scores[i], as_object(json_array_get_element(entries, i)), transforms,
                        n_transforms))
            return refuse(error,
                          "score %u of the model needs a name, and a weight for each of its "
                          "variables, which are indices into one view",
                          i + 1);
    return TRUE;
}

static NmcGraph *read_graph(JsonArray *entries, JsonArray *variables, GError **error)
{
    static const char *const columns[] = {"correlation", NULL};
    const gsize n_nodes = length_of(variables);
    double *correlations;
    g_autoptr(NmcTable) attributes =
        nmc_table_allocate(length_of(entries), columns, &correlations, error);
    g_autofree NmcEdge *edges = g_new(NmcEdge, length_of(entries));
    for (guint e = 0; attributes && e < length_of(entries); e++) {
        g_autofree double *edge = copy_numbers(json_array_get_element(entries, e), 3);
        if (!edge || !is_index(edge[0], n_nodes) || !is_index(edge[1], n_nodes)) {
            nmc_error_set(error, NMC_ERROR_DATA,
                          "edge %u of the model is not two variables' indices and a correlation",
                          e + 1);
            return NULL;
        }
        edges[e] = (NmcEdge){(guint32)edge[0], (guint32)edge[1]};
        correlations[e] = edge[2];
    }
    GStrv names = g_new0(char *, n_nodes + 1);
    for (guint i = 0; i < n_nodes; i++) {
        const char *name = as_text(member(as_object(json_array_get_element(variables, i)), "name"));
        names[i] = g_strdup(name ? name : "");
    }
    g_autoptr(NmcTable) nodes = nmc_graph_plain_nodes(names);
    return attributes ? nmc_graph_new(nodes, g_steal_pointer(&edges), attributes) : NULL;
}

static gboolean check_form(JsonObject *root, GError **error)
{
    const double version = as_number(member(root, "format_version"));
    JsonNode *complete = member(root, "complete");
    if (g_strcmp0(as_text(member(root, "format")), NMC_MODEL_FORMAT) != 0 || !(version >= 1))
        return refuse(error, "this is JSON, but not a model.json that nmc wrote");
    if (version > NMC_MODEL_FORMAT_VERSION)
        return refuse(error, "the model has format version %g, and this nmc reads up to %d",
                      version, NMC_MODEL_FORMAT_VERSION);
    return (length_of(as_array(member(root, "variables"))) > 0 && as_array(member(root, "edges")) &&
            complete && json_node_get_value_type(complete) == G_TYPE_BOOLEAN) ||
           refuse(error, "the model lacks its 'variables', 'edges' or 'complete'");
}

static NmcModel *read_model(JsonObject *root, GError **error)
{
    if (!check_form(root, error))
        return NULL;
    JsonArray *variables = as_array(member(root, "variables"));
    const gboolean complete = json_object_get_boolean_member(root, "complete");
    g_autoptr(NmcGraph) graph =
        complete ? NULL : read_graph(as_array(member(root, "edges")), variables, error);
    if (!complete && !graph)
        return NULL;
    NmcTransform *transforms = g_new0(NmcTransform, length_of(variables));
    g_autoptr(NmcModel) model = nmc_model_new(transforms, length_of(variables), graph);
    nmc_model_take_adjusted(model, copy_texts(member(root, "adjusted")));
    return read_transforms(transforms, variables, error) &&
                   read_scores(model, member(root, "scores"), error)
               ? g_steal_pointer(&model)
               : NULL;
}

NmcModel *nmc_model_parse(GBytes *json, GError **error)
{
    gsize length;
    const char *text = g_bytes_get_data(json, &length);
    gsize start = length >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    while (start < length && g_ascii_isspace(text[start]))
        start++;
    if (start == length) {
        nmc_error_set(error, NMC_ERROR_DATA, "the model is empty");
        return NULL;
    }
    if (!check_size(text + start, length - start, error))
        return NULL;
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) failure = NULL;
    if (json_parser_load_from_data(parser, text + start, (gssize)(length - start), &failure))
        return read_model(as_object(json_parser_get_root(parser)), error);
    nmc_error_set(error, NMC_ERROR_DATA, "the model is damaged or cut short: %s", failure->message);
    return NULL;
}
