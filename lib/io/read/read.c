/* The two reading operations: from a file, and from bytes. The content decides the format. */
#include <string.h>

#include "core/text.h"
#include "data/bytes.h"
#include "io/read/graph.h"
#include "model/parse.h"
#include "operations.h"

typedef struct {
    const char *location;
    gboolean optional;
    enum {
        TYPE_AUTO,
        TYPE_TABLE,
        TYPE_GRAPH,
        TYPE_SETS,
        TYPE_MODEL,
    } type;
    const char *encoding;
    int separator;
    int decimal;
    NmcReadOptions options;
} Settings;

/* The parser has all but the first two. */
static const NmcParam params[] = {
    NMC_PARAM_STRING("location", location, "The file to read, or - for standard input"),
    NMC_PARAM_FLAG("optional", optional,
                   "Without a location, give \"absent\" in place of an error"),
    NMC_PARAM_CHOICE("type", type, "auto|table|graph|sets|model",
                     "What the input holds; auto is what the next element takes"),
    NMC_PARAM_CHOICE("variables-in", options.variables_in, "columns|rows",
                     "Where the table has its variables"),
    NMC_PARAM_STRING("id", options.id,
                     "The column of ids, or none; by default the first, if it looks like one"),
    NMC_PARAM_CHOICE("header", options.header, "auto|yes|no", "Whether the first row holds names"),
    NMC_PARAM_CHOICE("separator", separator, "auto|comma|tab|semicolon|space|bar",
                     "What separates the fields"),
    NMC_PARAM_CHOICE("decimal", decimal, "auto|point|comma", "The decimal mark"),
    NMC_PARAM_STRING("encoding", encoding, "The text's character set, if it is not UTF-8"),
    NMC_PARAM_STRING("missing", options.missing,
                     "More spellings of a missing cell, with commas between"),
    NMC_PARAM_STRING("categorical", options.categorical,
                     "Variables whose numbers are labels, with commas between"),
    NMC_PARAM_FLAG(
        "lenient", options.lenient,
        "Take a column that mixes words and numbers as categorical, as in clinical data"),
};
#define FILE_PARAMS 2

static const struct {
    const char *magic;
    const char *format;
} unsupported[] = {
    {"PK\x03\x04", "a zip archive, such as an Excel workbook or .npz"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook"},
    {"\x89HDF", "an HDF5 file, such as .h5ad"},
    {"PAR1\x15", "a Parquet file"},
    {"ARROW1", "a Feather file"},
    {"\xfd"
     "7zXZ",
     "compressed with xz"},
    {"BZh91AY", "compressed with bzip2"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd"},
    {"%%MatrixMarket", "a Matrix Market file"},
    {"#1.2", "a GCT file"},
    {"#1.3", "a GCT file"},
    {"!Series_", "a GEO series matrix"},
    {"Hugo_Symbol\tEntrez", "a cBioPortal table, whose second column is not a sample"},
};

static void note_remarks(const GPtrArray *remarks, NmcJob *job)
{
    for (guint i = 0; i < remarks->len; i++)
        nmc_job_note(job, "%s", (const char *)remarks->pdata[i]);
}

static void note_table(NmcTable *table, const char *name, gboolean lenient,
                       const GPtrArray *remarks, NmcJob *job)
{
    g_autoptr(GString) categorical = g_string_new(NULL);
    gsize n_categorical = 0;
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++)
        if (nmc_table_get_levels(table, j))
            nmc_text_list(categorical, n_categorical++, nmc_table_get_names(table)[j]);
    nmc_text_list_end(categorical, n_categorical);
    nmc_job_note(job, "read %zu %s and %zu %s from %s", nmc_table_get_n_rows(table),
                 lenient ? "rows" : "samples", nmc_table_get_n_columns(table),
                 lenient ? "columns" : "variables", name);
    note_remarks(remarks, job);
    if (nmc_table_get_ids(table) && !g_str_equal(nmc_table_get_id_heading(table), "sample"))
        nmc_job_note(job, "sample ids: %s", nmc_table_get_id_heading(table));
    if (n_categorical > 0 && !lenient)
        nmc_job_note(job, "categorical: %s", categorical->str);
}

static gpointer read_text(NmcSource *source, GType type, const NmcReadOptions *options,
                          GPtrArray *remarks, GError **error)
{
    if (type == NMC_TYPE_GRAPH)
        return nmc_read_graph(source, options, remarks, error);
    if (type == NMC_TYPE_SETS)
        return nmc_read_gmt(source, remarks, error);
    if (type == NMC_TYPE_TABLE)
        return nmc_read_text_table(source, options, remarks, error);
    g_autoptr(GBytes) json = nmc_source_read_all(source, error);
    return json ? nmc_model_parse(json, error) : NULL;
}

static gpointer read_array(NmcSource *source, GType type, const NmcReadOptions *options,
                           GPtrArray *remarks, GError **error)
{
    g_autoptr(NmcTable) table = nmc_read_npy(source, options, error);
    if (!table || type == NMC_TYPE_TABLE)
        return g_steal_pointer(&table);
    if (type == NMC_TYPE_GRAPH && nmc_table_is_weight_matrix(table, FALSE))
        return nmc_weight_matrix_to_graph(table, FALSE, remarks, error);
    nmc_error_set(error, NMC_ERROR_DATA, "this is a .npy array, and not a %s",
                  type == NMC_TYPE_GRAPH ? "square one" : nmc_value_type_get_kind(type));
    return NULL;
}

static NmcValue *read_source(NmcSource *source, const char *name, const Settings *settings,
                             NmcJob *job, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(unsupported); i++) {
        if (nmc_source_has_magic(source, unsupported[i].magic)) {
            nmc_error_set(error, NMC_ERROR_DATA,
                          "this is %s; nmc reads CSV, TSV and .npy, with or without gzip",
                          unsupported[i].format);
            return NULL;
        }
    }
    const GType types[] = {nmc_job_get_wanted_type(job), NMC_TYPE_TABLE, NMC_TYPE_GRAPH,
                           NMC_TYPE_SETS, NMC_TYPE_MODEL};
    const GType type = types[settings->type];
    NmcReadOptions options = settings->options;
    options.separator = "\0,\t; |"[settings->separator];
    options.decimal = "\0.,"[settings->decimal];
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    NmcValue *value = NULL;
    if (nmc_source_has_magic(source, NMC_NPY_MAGIC))
        value = read_array(source, type, &options, remarks, error);
    else if (nmc_source_start_text(source, settings->encoding, error))
        value = read_text(source, type, &options, remarks, error);
    if (NMC_IS_TABLE(value))
        note_table(NMC_TABLE(value), name, options.lenient, remarks, job);
    else if (value)
        note_remarks(remarks, job);
    return value;
}

static gboolean check_read(gconstpointer data, GError **error)
{
    const Settings *settings = data;
    return settings->location || settings->optional ||
           nmc_fail(error, NMC_ERROR_USAGE, "there is no file to read: location is not set");
}

static NmcValue *run_read(gconstpointer data, G_GNUC_UNUSED NmcValue *const *inputs, NmcJob *job,
                          GError **error)
{
    const Settings *settings = data;
    if (!settings->location)
        return NULL;
    const char *name = g_str_equal(settings->location, "-") ? "standard input" : settings->location;
    g_autoptr(NmcSource) source = nmc_source_open(settings->location, job, error);
    NmcValue *value = source ? read_source(source, name, settings, job, error) : NULL;
    if (!value)
        g_prefix_error(error, "%s: ", name);
    return value;
}

static NmcValue *run_parse(gconstpointer settings, NmcValue *const *inputs, NmcJob *job,
                           GError **error)
{
    g_autoptr(NmcSource) source =
        nmc_source_from_bytes(nmc_bytes_get_contents(NMC_BYTES(inputs[0])), job, error);
    return source ? read_source(source, "the stream", settings, job, error) : NULL;
}

static const NmcOperationInfo read_info = {
    .name = "read",
    .summary = "Read a table, a graph, gene sets or a model from a file",
    .output = {.types = {nmc_table_get_type, nmc_graph_get_type, nmc_sets_get_type,
                         nmc_model_get_type}},
    NMC_PARAMS(params),
    .check = check_read,
    .run = run_read,
};

static const NmcOperationInfo parse_info = {
    .name = "parse",
    .summary = "Turn the bytes of a file into a table, a graph, gene sets or a model",
    .inputs = {{"sink", {nmc_bytes_get_type}, FALSE}},
    .output = {.types = {nmc_table_get_type, nmc_graph_get_type, nmc_sets_get_type,
                         nmc_model_get_type}},
    .params = params + FILE_PARAMS,
    .n_params = G_N_ELEMENTS(params) - FILE_PARAMS,
    .settings_size = sizeof(Settings),
    .run = run_parse,
};

NMC_DEFINE_OPERATION(NmcRead, nmc_read, read_info)
NMC_DEFINE_OPERATION(NmcParse, nmc_parse, parse_info)
