#include "targets.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/plan.h"
#include "api/recipe.h"
#include "io/read/formats.h"
#include "nmc.h"

#define MOST_CHECKED_CELLS 100000

static void check_table(NmcTable *table)
{
    const gsize n = nmc_table_get_n_rows(table);
    const char *const *names = nmc_table_get_names(table);
    const char *const *ids = nmc_table_get_ids(table);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; ids && i < MIN(n, MOST_CHECKED_CELLS); i++)
        g_assert_true(g_utf8_validate(ids[i], -1, NULL));
    for (gsize j = 0; names[j] && j * n < MOST_CHECKED_CELLS; j++) {
        g_assert_true(*names[j] && g_utf8_validate(names[j], -1, NULL));
        g_assert_true(g_hash_table_add(seen, (gpointer)names[j]));
        const char *const *levels = nmc_table_get_levels(table, j);
        const double n_levels = levels ? g_strv_length((GStrv)levels) : 0;
        const double *cells = nmc_table_get_column(table, j);
        for (gsize i = 0; levels && i < n; i++)
            g_assert_true(isnan(cells[i]) || (cells[i] >= 0 && cells[i] < n_levels));
    }
    if (nmc_table_get_annotations(table))
        check_table(nmc_table_get_annotations(table));
}

static void check_graph(NmcGraph *graph)
{
    gsize n_edges;
    const NmcEdge *edges = nmc_graph_get_edges(graph, &n_edges);
    const double *weights = nmc_table_find_column(nmc_graph_get_attributes(graph), "weight");
    const gsize n_nodes = nmc_table_get_n_rows(nmc_graph_get_nodes(graph));
    check_table(nmc_graph_get_nodes(graph));
    for (gsize e = 0; e < n_edges; e++) {
        g_assert_cmpuint(MAX(edges[e].source, edges[e].target), <, n_nodes);
        g_assert_true(!weights || isfinite(weights[e]));
    }
}

/* The answer is a sound value or an error, never both or neither. */
static gpointer parse(GBytes *input, GType type, const NmcReadOptions *options)
{
    g_autoptr(NmcJob) job = nmc_job_new(NULL, 1, type, NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcSource) source = nmc_source_from_bytes(input, job, &error);
    NmcValue *value = source ? nmc_read_value(source, type, options, remarks, &error) : NULL;
    g_assert_true(!value != !error);
    if (NMC_IS_TABLE(value))
        check_table(NMC_TABLE(value));
    if (NMC_IS_GRAPH(value))
        check_graph(NMC_GRAPH(value));
    return value;
}

/* The input's size chooses them, so that the corpus can hold files as they are. */
static const NmcReadOptions *choose_options(GBytes *input)
{
    static const NmcReadOptions choices[] = {
        {.variables_in = NMC_VARIABLES_IN_ROWS},
        {.variables_in = NMC_VARIABLES_IN_COLUMNS, .header = NMC_HEADER_NO},
        {.id = "none", .decimal = ','},
        {.id = "x", .header = NMC_HEADER_YES, .separator = ' '},
        {.categorical = "x", .missing = "-9,c"},
        {.lenient = TRUE, .encoding = "latin1"},
        {.variables_in = NMC_VARIABLES_IN_ROWS, .id = "none"},
    };
    return &choices[g_bytes_get_size(input) % G_N_ELEMENTS(choices)];
}

static gpointer parse_twice(GBytes *input, GType type)
{
    g_autoptr(NmcValue) other G_GNUC_UNUSED = parse(input, type, choose_options(input));
    return parse(input, type, &(NmcReadOptions){0});
}

static void assert_same_cells(NmcTable *a, NmcTable *b)
{
    g_assert_cmpuint(nmc_table_get_n_rows(a), ==, nmc_table_get_n_rows(b));
    g_assert_cmpuint(nmc_table_get_n_columns(a), ==, nmc_table_get_n_columns(b));
    for (gsize j = 0; j < nmc_table_get_n_columns(a); j++) {
        for (gsize i = 0; i < nmc_table_get_n_rows(a); i++) {
            const double x = nmc_table_get_column(a, j)[i];
            const double y = nmc_table_get_column(b, j)[i];
            g_assert_true(x == y || (isnan(x) && isnan(y)));
        }
    }
}

/* With returns for its line feeds but the last, a file is one line to the fast reader, which leaves
 * it all to libcsv. The two must agree. */
void fuzz_text(GBytes *input)
{
    g_autoptr(NmcTable) fast = parse_twice(input, NMC_TYPE_TABLE);
    gsize size;
    const char *text = g_bytes_get_data(input, &size);
    /* Binary formats are left out, and R's, whose signatures have a line feed. */
    if (size < 2 || size > 4096 || text[size - 1] != '\n' || memchr(text, '\r', size) ||
        (guint8)*text >= 0x80 || *text < ' ' || strchr("RX", *text))
        return;
    char *turned = g_memdup2(text, size);
    for (gsize i = 0; i + 1 < size; i++)
        turned[i] = text[i] == '\n' ? '\r' : text[i];
    g_autoptr(GBytes) bytes = g_bytes_new_take(turned, size);
    g_autoptr(NmcTable) slow = parse(bytes, NMC_TYPE_TABLE, &(NmcReadOptions){0});
    g_assert_true(!fast == !slow);
    if (fast)
        assert_same_cells(fast, slow);
}

static void fuzz_array(GBytes *input)
{
    g_autoptr(NmcTable) table G_GNUC_UNUSED = parse_twice(input, NMC_TYPE_TABLE);
    g_autoptr(NmcGraph) graph G_GNUC_UNUSED = parse(input, NMC_TYPE_GRAPH, &(NmcReadOptions){0});
}

static void fuzz_graph(GBytes *input)
{
    g_autoptr(NmcGraph) graph G_GNUC_UNUSED = parse_twice(input, NMC_TYPE_GRAPH);
}

static void fuzz_sets(GBytes *input)
{
    g_autoptr(NmcSets) sets = parse_twice(input, NMC_TYPE_SETS);
    for (gsize k = 0; sets && k < nmc_sets_get_count(sets); k++)
        g_assert_nonnull(nmc_sets_get_members(sets, k)[0]);
}

/* A model that is accepted must be safe to apply. */
static void fuzz_model(GBytes *input)
{
    static const char samples[] = "sample,x,y,kind\na,0.5,7,u\nb,-3,NA,v\nc,90,2,w\nd,1,3,u\n";
    g_autoptr(NmcValue) model = parse(input, NMC_TYPE_MODEL, &(NmcReadOptions){0});
    if (!model)
        return;
    g_autoptr(GBytes) text = g_bytes_new_static(samples, strlen(samples));
    g_autoptr(NmcValue) table = parse(text, NMC_TYPE_TABLE, &(NmcReadOptions){0});
    g_autoptr(NmcOperation) apply = g_object_new(nmc_apply_get_type(), "threads", 1, NULL);
    g_autoptr(NmcValue) result = NULL;
    g_autoptr(GError) error = NULL;
    nmc_operation_run(apply, (NmcValue *[]){table, model}, 2, &result, NULL, &error);
    g_assert_true(!result != !error);
}

/* Loads and binds the file as the library does, and describes its options. Nothing is run. */
static void fuzz_pipeline(GBytes *input)
{
    const int fd = memfd_create("pipeline", MFD_CLOEXEC);
    const gsize size = g_bytes_get_size(input);
    g_assert_cmpint(write(fd, g_bytes_get_data(input, NULL), size), ==, size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;
    g_autoptr(NmcPlan) plan = NULL;
    g_autoptr(NmcRecipe) recipe = nmc_recipe_load(path, &error);
    close(fd);
    plan = recipe ? nmc_plan_new(recipe->description, &error) : NULL;
    for (guint i = 0; plan && i < plan->steps->len; i++) {
        const NmcStep *step = plan->steps->pdata[i];
        nmc_recipe_add_step(recipe, step->name, step->operation, step->info);
    }
    const gboolean bound = plan && nmc_recipe_bind(recipe, &error);
    g_assert_true(bound == !error);
    for (guint i = 0; bound && i < recipe->options->len; i++) {
        g_free(nmc_binding_describe(recipe->options->pdata[i]));
        nmc_binding_set(recipe->options->pdata[i], "2", NULL, NULL);
    }
}

const FuzzTarget fuzz_targets[] = {
    {"table", fuzz_text},        {"formats", fuzz_text},      {"array", fuzz_array},
    {"graph", fuzz_graph},       {"sets", fuzz_sets},         {"model", fuzz_model},
    {"pipeline", fuzz_pipeline}, {"workbook", fuzz_workbook}, {NULL, NULL},
};
