/* The two reading operations: from a file, and from bytes. */
#include <string.h>

#include "core/text.h"
#include "data/bytes.h"
#include "data/model.h"
#include "io/read/formats.h"
#include "io/read/matrix-market.h"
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
    int separator;
    int decimal;
    NmcReadOptions options;
} Settings;

/* The parser has all but the first two. */
static const NmcParam params[] = {
    NMC_PARAM_STRING("location", location,
                     "The file or 10x folder to read, or - for standard input"),
    NMC_PARAM_FLAG("optional", optional,
                   "Without a location, give \"absent\" in place of an error"),
    NMC_PARAM_CHOICE("type", type, "auto|table|graph|sets|model",
                     "What the input holds; auto is what the next element takes"),
    NMC_PARAM_CHOICE(
        "variables-in", options.variables_in, "auto|columns|rows",
        "Where the table has its variables; auto is columns, unless its format says rows"),
    NMC_PARAM_STRING("id", options.id,
                     "The column of ids, or none; by default the first, if it looks like one"),
    NMC_PARAM_CHOICE("header", options.header, "auto|yes|no", "Whether the first row holds names"),
    NMC_PARAM_CHOICE("separator", separator, "auto|comma|tab|semicolon|space|bar",
                     "What separates the fields"),
    NMC_PARAM_CHOICE("decimal", decimal, "auto|point|comma", "The decimal mark"),
    NMC_PARAM_STRING("encoding", options.encoding, "The text's character set, if it is not UTF-8"),
    NMC_PARAM_STRING("missing", options.missing,
                     "More spellings of a missing cell, with commas between"),
    NMC_PARAM_STRING("categorical", options.categorical,
                     "Variables whose numbers are labels, with commas between"),
    NMC_PARAM_STRING("sheet", options.sheet,
                     "A workbook's sheet, by name or number; else the first"),
    NMC_PARAM_STRING("layer", options.layer,
                     "An AnnData file's layer, or raw, to read in place of X"),
    NMC_PARAM_FLAG(
        "lenient", options.lenient,
        "Take a column that mixes words and numbers as categorical, as in clinical data"),
};
#define FILE_PARAMS 2

static void note_names(const char *heading, const char *const *names,
                       gboolean (*wanted)(NmcTable *, gsize), NmcTable *table, NmcJob *job)
{
    g_autoptr(GString) list = g_string_new(NULL);
    gsize count = 0;
    for (gsize j = 0; names[j]; j++)
        if (!wanted || wanted(table, j))
            nmc_text_list(list, count++, names[j]);
    nmc_text_list_end(list, count);
    if (count > 0)
        nmc_job_note(job, "%s: %s", heading, list->str);
}

static gboolean is_categorical(NmcTable *table, gsize column)
{
    return nmc_table_get_levels(table, column) != NULL;
}

/* Spreadsheets turn genes such as MARCH1 and SEPT2 into 1-Mar and 2-Sep. */
static gboolean is_named_as_date(NmcTable *table, gsize column)
{
    static const char *const months[] = {"-Mar", "-Sep", "-Dec", "-Oct", NULL};
    const char *name = nmc_table_get_names(table)[column];
    const gsize n_digits = strspn(name, "0123456789");
    return n_digits >= 1 && n_digits <= 2 && g_strv_contains(months, name + n_digits);
}

static void note_contents(NmcTable *table, NmcJob *job)
{
    const char *const *names = nmc_table_get_names(table);
    if (nmc_table_get_ids(table) && !g_str_equal(nmc_table_get_id_heading(table), "sample"))
        nmc_job_note(job, "sample ids: %s", nmc_table_get_id_heading(table));
    note_names("categorical", names, is_categorical, table, job);
    note_names("names that a spreadsheet may have turned into dates", names, is_named_as_date,
               table, job);
    NmcTable *annotations = nmc_table_get_annotations(table);
    if (annotations)
        note_names("annotations, which --adjust can name", nmc_table_get_names(annotations), NULL,
                   NULL, job);
}

static NmcValue *read_source(NmcSource *source, const char *name, const Settings *settings,
                             NmcJob *job, GError **error)
{
    const GType types[] = {nmc_job_get_wanted_type(job), NMC_TYPE_TABLE, NMC_TYPE_GRAPH,
                           NMC_TYPE_SETS, NMC_TYPE_MODEL};
    NmcReadOptions options = settings->options;
    options.separator = "\0,\t; |"[settings->separator];
    options.decimal = "\0.,"[settings->decimal];
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    NmcValue *value = nmc_read_value(source, types[settings->type], &options, remarks, error);
    NmcTable *table = NMC_IS_TABLE(value) ? NMC_TABLE(value) : NULL;
    const gboolean announced = table && !options.lenient;
    if (announced)
        nmc_job_note(job, "read %zu samples and %zu variables from %s", nmc_table_get_n_rows(table),
                     nmc_table_get_n_columns(table), name);
    for (guint i = 0; value && i < remarks->len; i++)
        nmc_job_note(job, "%s", (const char *)remarks->pdata[i]);
    if (announced)
        note_contents(table, job);
    return value;
}

static NmcSource *open_location(const char *location, NmcJob *job, GError **error)
{
    if (g_str_equal(location, "-") || !g_file_test(location, G_FILE_TEST_IS_DIR))
        return nmc_source_open(location, job, error);
    g_autofree char *matrix = nmc_market_find_in_folder(location, error);
    return matrix ? nmc_source_open(matrix, job, error) : NULL;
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
    g_autoptr(NmcSource) source = open_location(settings->location, job, error);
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
