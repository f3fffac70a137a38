/* The pipeline that repeats the run, rebuilt from the provenance, and every parameter and fact. */
#include "sections.h"

#define NO_STEP G_MAXUINT

typedef struct {
    GVariant *step;
    const char *operation;
    const char *name; /* of its element, if a link refers to it */
    guint n_users;
} Node;

typedef struct {
    guint from;
    const char *to; /* as element.pad */
} Joint;

static guint find_node(const GArray *nodes, guint64 id)
{
    for (guint i = 0; i < nodes->len; i++) {
        guint64 own;
        if (g_variant_lookup(g_array_index(nodes, Node, i).step, "id", "t", &own) && own == id)
            return i;
    }
    return NO_STEP;
}

static void add_nodes(GArray *nodes, GVariant *const *steps, guint n_steps)
{
    for (guint s = 0; s < n_steps; s++) {
        Node node = {.step = steps[s]};
        guint64 id;
        g_variant_lookup(node.step, "operation", "&s", &node.operation);
        if (!g_variant_lookup(node.step, "id", "t", &id) || find_node(nodes, id) == NO_STEP)
            g_array_append_val(nodes, node);
    }
}

static void add_source(GVariantBuilder *sources, const char *port, gpointer value)
{
    const GPtrArray *steps = value ? nmc_value_get_steps(value) : NULL;
    guint64 id;
    if (steps && steps->len > 0 && g_variant_lookup(steps->pdata[steps->len - 1], "id", "t", &id))
        g_variant_builder_add(sources, "{st}", port, id);
}

/* The step that is under way, and so in no provenance yet. */
static GVariant *describe_report(const Page *page)
{
    GVariantBuilder sources;
    g_variant_builder_init(&sources, G_VARIANT_TYPE("a{st}"));
    add_source(&sources, "sink", page->result);
    add_source(&sources, "table", page->data);
    return g_variant_ref_sink(g_variant_new_parsed(
        "{'operation': <'report'>, 'parameters': <{'figures': <%s>}>, 'sources': %v}",
        page->formats ? page->formats : "", g_variant_builder_end(&sources)));
}

static const NmcOperationInfo *find_info(const char *operation)
{
    guint n_types;
    g_autofree GType *types = g_type_children(NMC_TYPE_OPERATION, &n_types);
    for (guint i = 0; i < n_types; i++) {
        const NmcOperationInfo *info = nmc_operation_type_get_info(types[i]);
        if (info && g_str_equal(info->name, operation))
            return info;
    }
    return NULL;
}

/* Backslashes carry a value through GStreamer's parser unchanged, which quotes do not always. */
static void add_text(GString *line, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (g_ascii_isgraph(*c) ? !g_ascii_isalnum(*c) && !strchr("_-./,:+", *c) : (guchar)*c < 128)
            g_string_append_c(line, '\\');
        g_string_append_c(line, *c);
    }
}

/* The fewest digits that give the same number. */
static void add_real(GString *line, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_dtostr(text, sizeof text, value);
    g_string_append(line, text);
}

/* Nothing for a default. */
static void add_property(GString *line, const NmcParam *param, GVariant *parameters)
{
    const char *text;
    gboolean flag;
    int whole;
    double real;
    if (g_variant_lookup(parameters, param->name, "&s", &text) && *text) {
        if (param->choices && g_str_has_prefix(param->choices, text) &&
            strcspn(param->choices, "|") == strlen(text))
            return;
        g_string_append_printf(line, " %s=", param->name);
        add_text(line, text);
    } else if (g_variant_lookup(parameters, param->name, "b", &flag) && flag) {
        g_string_append_printf(line, " %s=true", param->name);
    } else if (g_variant_lookup(parameters, param->name, "i", &whole) && whole != param->initial) {
        g_string_append_printf(line, " %s=%d", param->name, whole);
    } else if (g_variant_lookup(parameters, param->name, "d", &real) && real != param->initial) {
        g_string_append_printf(line, " %s=", param->name);
        add_real(line, real);
    }
}

static const char *name_node(Page *page, GArray *nodes, guint index)
{
    Node *node = &g_array_index(nodes, Node, index);
    gsize n_before = 0;
    for (guint i = 0; i < index; i++)
        n_before += g_str_equal(g_array_index(nodes, Node, i).operation, node->operation);
    node->name = n_before == 0 ? node->operation
                               : words_printf(page->words, "%s%zu", node->operation, n_before + 1);
    return node->name;
}

/* Counts each node's users, and gives the links that are not just a "!" from the node before. */
static void link_nodes(Page *page, GArray *nodes, gboolean *follows, GArray *links)
{
    for (guint i = 0; i < nodes->len; i++) {
        g_autoptr(GVariantIter) sources = NULL;
        g_variant_lookup(g_array_index(nodes, Node, i).step, "sources", "a{st}", &sources);
        const char *port;
        guint64 id;
        while (sources && g_variant_iter_next(sources, "{&st}", &port, &id)) {
            const guint from = find_node(nodes, id);
            if (from == NO_STEP)
                continue;
            g_array_index(nodes, Node, from).n_users++;
            if (from + 1 == i && g_str_equal(port, "sink")) {
                follows[i] = TRUE;
                continue;
            }
            name_node(page, nodes, from);
            const Joint joint = {
                from, words_printf(page->words, "%s.%s", name_node(page, nodes, i), port)};
            g_array_append_val(links, joint);
        }
    }
}

/* Whether a program or a stock element gave the node its main input, which leaves no record. */
static gboolean is_fed_from_outside(const Node *node, const NmcOperationInfo *info)
{
    g_autoptr(GVariant) sources = g_variant_lookup_value(node->step, "sources", NULL);
    return info && info->inputs[0].name && !info->inputs[0].optional &&
           !g_variant_lookup(sources, info->inputs[0].name, "t", NULL);
}

static char *describe_pipeline(Page *page, GArray *nodes, gboolean *whole)
{
    g_autofree gboolean *follows = g_new0(gboolean, nodes->len);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Joint));
    link_nodes(page, nodes, follows, links);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        const NmcOperationInfo *info = find_info(node->operation);
        const gboolean fed = is_fed_from_outside(node, info);
        g_string_append_printf(text, "%s%snmc%s", follows[i] ? "\n    ! " : "\n  ",
                               fed ? "SOURCE ! " : "", node->operation);
        *whole = *whole && !fed;
        g_autoptr(GVariant) parameters = g_variant_lookup_value(node->step, "parameters", NULL);
        for (gsize p = 0; info && p < info->n_params; p++)
            add_property(text, &info->params[p], parameters);
        if (node->name)
            g_string_append_printf(text, " name=%s", node->name);
        if (node->n_users > 1)
            g_string_append_printf(text, " ! tee name=%s_out", node->name);
    }
    g_string_append(text, "\n    ! nmcwrite format=folder location=nmc-repeat");
    for (guint l = 0; l < links->len; l++) {
        const Joint *joint = &g_array_index(links, Joint, l);
        const Node *from = &g_array_index(nodes, Node, joint->from);
        g_string_append_printf(text, "\n  %s%s. ! %s", from->name, from->n_users > 1 ? "_out" : "",
                               joint->to);
    }
    return g_string_free(text, FALSE);
}

static void add_entries(Page *page, const GPtrArray *steps, const char *key, const char *title)
{
    page_add(page, "<details><summary>%s</summary><div class=\"sheet\"><table>\n", title);
    for (guint s = 0; s < steps->len; s++) {
        const char *operation;
        const char *name;
        GVariant *value;
        g_autoptr(GVariantIter) entries = NULL;
        g_variant_lookup(steps->pdata[s], "operation", "&s", &operation);
        g_variant_lookup(steps->pdata[s], key, "a{sv}", &entries);
        while (g_variant_iter_loop(entries, "{&sv}", &name, &value)) {
            /* Results do not depend on these, and so neither does the page. */
            if (g_str_equal(name, "threads") || g_str_equal(name, "kernels"))
                continue;
            page_add(page,
                     "<tr><td class=\"text\">nmc%s<td class=\"text\">%s<td class=\"text\">%s\n",
                     operation, name, page_describe(page, value));
        }
    }
    page_add(page, "</table></div></details>\n");
}

void section_pipeline(Page *page, G_GNUC_UNUSED const Network *network)
{
    const GPtrArray *steps = nmc_value_get_steps(NMC_VALUE(page->result));
    const GPtrArray *data_steps = page->data ? nmc_value_get_steps(NMC_VALUE(page->data)) : steps;
    g_autoptr(GVariant) report = describe_report(page);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    add_nodes(nodes, (GVariant *const *)steps->pdata, steps->len);
    add_nodes(nodes, (GVariant *const *)data_steps->pdata, data_steps->len);
    add_nodes(nodes, &report, 1);
    gboolean whole = TRUE;
    g_autofree char *description = describe_pipeline(page, nodes, &whole);
    g_autofree char *quoted = g_shell_quote(description);

    page_section(page, "pipeline", "Repeat this run");
    page_add(page,
             "<p>With this version of nmc, in the folder where the run began. Parameters that are "
             "not named have their defaults.%s</p>\n<pre id=\"command\">nmc launch %s</pre>\n",
             whole ? "" : " SOURCE stands for data that came from outside nmc's elements.", quoted);
    add_entries(page, steps, "parameters", "Every parameter");
    add_entries(page, steps, "facts", "Every recorded figure");
}
