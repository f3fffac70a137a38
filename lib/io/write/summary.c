#include "io/write/summary.h"

#include <math.h>

#include "config.h"
#include "io/write/writers.h"

/* JSON has no NaN or infinity, and json-glib would print them as C does. */
static JsonNode *null_non_finite(JsonNode *node)
{
    g_autoptr(GList) children =
        JSON_NODE_HOLDS_ARRAY(node)    ? json_array_get_elements(json_node_get_array(node))
        : JSON_NODE_HOLDS_OBJECT(node) ? json_object_get_values(json_node_get_object(node))
                                       : NULL;
    for (const GList *child = children; child; child = child->next)
        null_non_finite(child->data);
    if (json_node_get_value_type(node) == G_TYPE_DOUBLE && !isfinite(json_node_get_double(node)))
        json_node_init_null(node);
    return node;
}

static void add_facts(JsonObject *summary, GVariant *step)
{
    g_autoptr(GVariant) facts = g_variant_lookup_value(step, "facts", NULL);
    for (gsize i = 0; i < g_variant_n_children(facts); i++) {
        const char *key;
        g_autoptr(GVariant) fact = NULL;
        g_variant_get_child(facts, i, "{&sv}", &key, &fact);
        json_object_set_member(summary, key, json_gvariant_serialize(fact));
    }
}

/* The lists that each step has under @key, joined. */
static JsonArray *gather(const GPtrArray *steps, const char *key)
{
    JsonArray *all = json_array_new();
    for (guint s = 0; s < steps->len; s++) {
        g_autoptr(GVariant) list = g_variant_lookup_value(steps->pdata[s], key, NULL);
        for (gsize i = 0; i < g_variant_n_children(list); i++) {
            g_autoptr(GVariant) item = g_variant_get_child_value(list, i);
            json_array_add_element(all, json_gvariant_serialize(item));
        }
    }
    return all;
}

static JsonArray *list_steps(const GPtrArray *steps)
{
    JsonArray *list = json_array_new();
    for (guint s = 0; s < steps->len; s++) {
        JsonObject *entry = json_object_new();
        static const char *const keys[] = {"operation", "parameters"};
        for (gsize k = 0; k < G_N_ELEMENTS(keys); k++) {
            g_autoptr(GVariant) member = g_variant_lookup_value(steps->pdata[s], keys[k], NULL);
            json_object_set_member(entry, keys[k], json_gvariant_serialize(member));
        }
        json_array_add_object_element(list, entry);
    }
    return list;
}

char *nmc_summary_format(NmcValue *value, const GPtrArray *files)
{
    const GPtrArray *steps = nmc_value_get_steps(value);
    g_autoptr(JsonObject) summary = json_object_new();
    json_object_set_string_member(summary, "program", "nmc");
    json_object_set_string_member(summary, "version", NMC_VERSION);
    json_object_set_int_member(summary, "ranks", 1); /* unless a step records more */
    for (guint s = 0; s < steps->len; s++)
        add_facts(summary, steps->pdata[s]);
    json_object_set_array_member(summary, "dropped", gather(steps, "dropped"));
    json_object_set_array_member(summary, "notes", gather(steps, "notes"));
    json_object_set_array_member(summary, "steps", list_steps(steps));
    JsonArray *names = json_array_new();
    for (guint i = 0; i < files->len; i++)
        json_array_add_string_element(names, files->pdata[i]);
    json_object_set_array_member(summary, "files", names);

    g_autoptr(JsonNode) root = json_node_init_object(json_node_alloc(), summary);
    g_autofree char *text = nmc_json_format(null_non_finite(root), TRUE);
    return g_strconcat(text, "\n", NULL);
}

/* If @path is a summary that nmc wrote, adds its own name and the files that it lists. */
void nmc_summary_list_files(const char *path, GPtrArray *files)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !json_parser_load_from_file(parser, path, NULL) || !json_parser_get_root(parser))
        return;
    g_autoptr(JsonReader) reader = json_reader_new(json_parser_get_root(parser));
    if (!json_reader_read_member(reader, "program") || !json_reader_is_value(reader) ||
        g_strcmp0(json_reader_get_string_value(reader), "nmc") != 0)
        return;
    json_reader_end_member(reader);
    g_ptr_array_add(files, g_strdup(NMC_SUMMARY_NAME));
    const int count =
        json_reader_read_member(reader, "files") ? json_reader_count_elements(reader) : 0;
    for (int i = 0; i < count; i++) {
        json_reader_read_element(reader, i);
        if (json_reader_get_string_value(reader))
            g_ptr_array_add(files, g_strdup(json_reader_get_string_value(reader)));
        json_reader_end_element(reader);
    }
}
