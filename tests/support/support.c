#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch_root;

static gpointer run_with(GError **error, GType type, gpointer input, gpointer second,
                         const char *first, va_list properties)
{
    g_autoptr(NmcOperation) operation = NMC_OPERATION(g_object_new_valist(type, first, properties));
    NmcValue *inputs[] = {input, second};
    NmcValue *output = NULL;
    nmc_operation_run(operation, inputs, second ? 2 : input != NULL, &output, NULL, error);
    return output;
}

gpointer try_operation(GError **error, GType type, gpointer input, gpointer second, ...)
{
    va_list properties;
    va_start(properties, second);
    const char *first = va_arg(properties, const char *);
    gpointer output = run_with(error, type, input, second, first, properties);
    va_end(properties);
    return output;
}

gpointer run_operation(GType type, gpointer input, gpointer second, ...)
{
    g_autoptr(GError) error = NULL;
    va_list properties;
    va_start(properties, second);
    const char *first = va_arg(properties, const char *);
    gpointer output = run_with(&error, type, input, second, first, properties);
    va_end(properties);
    g_assert_no_error(error);
    return output;
}

NmcBytes *bytes_of(const char *text)
{
    return nmc_bytes_new(g_bytes_new(text, strlen(text)));
}

NmcTable *parse_table(const char *text)
{
    g_autoptr(NmcBytes) bytes = bytes_of(text);
    return run_operation(nmc_parse_get_type(), bytes, NULL, NULL);
}

int choice_value(GType type, const char *property, const char *nick)
{
    g_autoptr(GTypeClass) klass = g_type_class_ref(type);
    GParamSpec *spec = g_object_class_find_property(G_OBJECT_CLASS(klass), property);
    if (!G_IS_PARAM_SPEC_ENUM(spec))
        return -1;
    return g_enum_get_value_by_nick(G_PARAM_SPEC_ENUM(spec)->enum_class, nick)->value;
}

NmcGraph *parse_graph(const char *text)
{
    g_autoptr(NmcBytes) bytes = bytes_of(text);
    const GType type = nmc_parse_get_type();
    return run_operation(type, bytes, NULL, "type", choice_value(type, "type", "graph"), NULL);
}

char *format_as(gpointer value, const char *format)
{
    const GType type = nmc_format_get_type();
    g_autoptr(NmcBytes) bytes =
        run_operation(type, value, NULL, "format", choice_value(type, "format", format), NULL);
    gsize size;
    const char *text = g_bytes_get_data(nmc_bytes_get_contents(bytes), &size);
    return g_strndup(text, size);
}

void assert_error_names(GError **error, const char *cause)
{
    if (!*error)
        g_error("there is no error to name '%s'", cause);
    assert_contains((*error)->message, cause);
    g_clear_error(error);
}

double random_normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}

NmcTable *table_of(const double *cells, gsize n_rows, gsize n_columns)
{
    g_autoptr(GBytes) bytes = g_bytes_new(cells, n_rows * n_columns * sizeof *cells);
    g_auto(GStrv) names = nmc_table_generate_names("v", n_columns);
    return nmc_table_new(bytes, n_rows, (const char *const *)names);
}

/* Shows a normal column as data of one kind. Returns its number of levels, if it is categorical. */
static gsize disguise(GRand *random, double *column, gsize n_rows, DataKind kind)
{
    const double rarity = g_rand_double_range(random, 0, 2.2);
    const gsize n_levels = kind == DATA_MIXED ? g_rand_int_range(random, 2, 41) : 0;
    const gboolean gaps = kind == DATA_GAPS || (kind == DATA_MIXED && g_rand_boolean(random));
    for (gsize s = 0; s < n_rows; s++) {
        if (kind == DATA_SPARSE)
            column[s] = column[s] > rarity ? column[s] : 0;
        else if (kind == DATA_COUNTS)
            column[s] = floor(exp(column[s] + 1 - rarity));
        else if (kind == DATA_MIXED)
            column[s] = (double)((gsize)(fabs(column[s]) * 17) % n_levels);
        if (gaps && g_rand_double(random) < rarity / 4)
            column[s] = NAN;
    }
    return n_levels;
}

NmcTable *random_table(guint32 seed, gsize n_rows, gsize n_columns, DataKind kind, double signal)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *cells = g_malloc0_n(n_rows * n_columns + 1, sizeof(double));
    g_autofree gsize *n_levels = g_new0(gsize, n_columns + 1);
    for (gsize j = 0; j < n_columns; j++) {
        const double strength = j % 3 == 2 ? signal * g_rand_double(random) : 0;
        for (gsize i = j * n_rows; i < (j + 1) * n_rows; i++) {
            const double x = j > 0 ? cells[i - n_rows] : 0;
            cells[i] = (random_normal(random) + strength * (j % 2 ? x : x * x - 1)) /
                       sqrt(1 + strength * strength);
        }
    }
    for (gsize j = 0; j < n_columns; j++)
        n_levels[j] = disguise(random, cells + j * n_rows, n_rows,
                               kind == DATA_MIXED ? (DataKind)(j % N_DATA_KINDS) : kind);
    NmcTable *table = table_of(cells, n_rows, n_columns);
    for (gsize j = 0; j < n_columns; j++)
        if (n_levels[j] > 0)
            nmc_table_take_levels(table, j, nmc_table_generate_names("level", n_levels[j]));
    return table;
}

NmcGraph *edges_of(NmcResult *result)
{
    return NMC_GRAPH(nmc_result_find(result, "edges"));
}

gsize count_edges(NmcResult *result)
{
    return nmc_table_get_n_rows(nmc_graph_get_attributes(edges_of(result)));
}

const double *edge_column(NmcResult *result, const char *name)
{
    return nmc_table_find_column(nmc_graph_get_attributes(edges_of(result)), name);
}

/* The names of its ends in alphabetical order, as in "v1 v2". */
char *edge_name(NmcResult *result, gsize edge)
{
    gsize n_edges;
    const NmcEdge ends = nmc_graph_get_edges(edges_of(result), &n_edges)[edge];
    const char *const *names = nmc_table_get_ids(nmc_graph_get_nodes(edges_of(result)));
    const char *a = names[ends.source];
    const char *b = names[ends.target];
    return strcmp(a, b) < 0 ? g_strjoin(" ", a, b, NULL) : g_strjoin(" ", b, a, NULL);
}

GVariant *find_fact(gpointer value, const char *key)
{
    const GPtrArray *steps = nmc_value_get_steps(value);
    for (guint s = steps->len; s-- > 0;) {
        g_autoptr(GVariant) facts = g_variant_lookup_value(steps->pdata[s], "facts", NULL);
        GVariant *fact = g_variant_lookup_value(facts, key, NULL);
        if (fact)
            return fact;
    }
    g_error("there is no fact named %s", key);
}

double number_fact(gpointer value, const char *key)
{
    g_autoptr(GVariant) fact = find_fact(value, key);
    if (g_variant_is_of_type(fact, G_VARIANT_TYPE_BOOLEAN))
        return g_variant_get_boolean(fact);
    return g_variant_is_of_type(fact, G_VARIANT_TYPE_DOUBLE) ? g_variant_get_double(fact)
                                                             : (double)g_variant_get_uint64(fact);
}

char *notes_of(gpointer value)
{
    const GPtrArray *steps = nmc_value_get_steps(value);
    GString *all = g_string_new(NULL);
    for (guint s = 0; s < steps->len; s++) {
        g_autofree const char **notes = NULL;
        g_variant_lookup(steps->pdata[s], "notes", "^a&s", &notes);
        for (gsize i = 0; notes[i]; i++)
            g_string_append_printf(all, "%s\n", notes[i]);
    }
    return g_string_free(all, FALSE);
}

char *scratch_path(const char *name)
{
    g_autofree char *folder = g_build_filename(scratch_root, g_test_get_path(), NULL);
    g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, name, NULL);
}

char *scratch_file(const char *name, const char *contents)
{
    char *path = scratch_path(name);
    g_assert_true(g_file_set_contents(path, contents, -1, NULL));
    return path;
}

/* NULL if it cannot be read. */
char *contents_of(const char *path)
{
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

char *scratch_contents(const char *name)
{
    g_autofree char *path = scratch_path(name);
    return contents_of(path);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* GLib's own isolated folders leak, which would hide nmc's leaks among theirs. */
void start_tests(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    scratch_root = g_dir_make_tmp("nmc-test-XXXXXX", NULL);
    g_assert_nonnull(scratch_root);
    atexit(remove_scratch);
}
