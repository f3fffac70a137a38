/* A Matrix Market file as a table. 10x Genomics keeps the names of its rows, the features, and of
 * its columns, the barcodes, in files beside it. */
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read/matrix-market.h"
#include "io/read/names.h"
#include "io/read/records.h"

typedef struct {
    double *cells;
    gsize steps[2]; /* for a row and a column of the file */
    int mirror;
} Filling;

typedef struct {
    GPtrArray *names;
    gsize field;
    gsize most;
} Naming;

/* The name's prefix if it is that of a matrix, such as GSM1_ in GSM1_matrix.mtx.gz; or NULL. */
static char *find_prefix(const char *name)
{
    g_autoptr(GRegex) regex = g_regex_new("^(.*?)(matrix)?\\.mtx(\\.gz)?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *nmc_market_find_in_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        nmc_error_set_from_errno(error, "open", "it");
        return NULL;
    }
    g_autoptr(GString) found = g_string_new(NULL);
    gsize count = 0;
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *prefix = *name != '.' ? find_prefix(name) : NULL;
        if (prefix)
            nmc_text_list(found, count++, name);
    }
    nmc_text_list_end(found, count);
    if (count == 1)
        return g_build_filename(folder, found->str, NULL);
    nmc_error_set(error, NMC_ERROR_DATA, "this is a folder, and %s%s",
                  count ? "it has several matrices; name one of them: "
                        : "not one from 10x Genomics with a matrix.mtx",
                  found->str);
    return NULL;
}

static char *find_beside(const char *path, const char *const *names)
{
    g_autofree char *prefix = path ? find_prefix(path) : NULL;
    for (gsize i = 0; prefix && names[i / 2]; i++) {
        g_autofree char *other = g_strconcat(prefix, names[i / 2], i % 2 ? ".gz" : "", NULL);
        if (g_file_test(other, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&other);
    }
    return NULL;
}

static gboolean add_name(const NmcRecord *record, gpointer data, GError **error)
{
    Naming *naming = data;
    if (naming->names->len == naming->most)
        return nmc_fail(error, NMC_ERROR_DATA,
                        "it has more than the %zu names that the matrix needs", naming->most);
    const char *name = nmc_record_field(record, naming->field);
    g_ptr_array_add(naming->names, nmc_record_to_name(*name ? name : record->text));
    return TRUE;
}

/* From the @field of each line, or else from its first. */
static GStrv read_names(const char *path, gsize field, gsize count, const NmcReadOptions *options,
                        NmcJob *job, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    Naming naming = {names, field, count};
    g_autoptr(NmcSource) source = nmc_source_open(path, job, error);
    if (source && nmc_source_start_text(source, options->encoding, error) &&
        nmc_records_read(source, '\t', 1, add_name, &naming, error)) {
        if (names->len == count)
            return nmc_names_steal(&names);
        nmc_error_set(error, NMC_ERROR_DATA, "it has %u names, but the matrix needs %zu",
                      names->len, count);
    }
    g_autofree char *name = g_path_get_basename(path);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

/* Fills @names for the rows and the columns, or leaves both NULL if there are no such files. */
static gboolean read_labels(NmcSource *source, const NmcMarketHeading *heading, GStrv names[2],
                            const NmcReadOptions *options, GError **error)
{
    static const char *const feature_files[] = {"features.tsv", "genes.tsv", NULL};
    static const char *const barcode_files[] = {"barcodes.tsv", NULL};
    g_autofree char *features = find_beside(nmc_source_get_path(source), feature_files);
    g_autofree char *barcodes = find_beside(nmc_source_get_path(source), barcode_files);
    if (!features != !barcodes)
        return nmc_fail(error, NMC_ERROR_DATA, "there is no %s beside the matrix",
                        features ? "barcodes.tsv" : "features.tsv or genes.tsv");
    NmcJob *job = nmc_source_get_job(source);
    return !features ||
           ((names[0] = read_names(features, 1, heading->n_rows, options, job, error)) &&
            (names[1] = read_names(barcodes, 0, heading->n_columns, options, job, error)));
}

/* Entries that are listed twice add up. */
static gboolean fill(gsize row, gsize column, double value, gpointer data,
                     G_GNUC_UNUSED GError **error)
{
    const Filling *filling = data;
    filling->cells[row * filling->steps[0] + column * filling->steps[1]] += value;
    if (filling->mirror && row != column)
        filling->cells[column * filling->steps[0] + row * filling->steps[1]] +=
            filling->mirror * value;
    return TRUE;
}

static NmcTable *read_cells(NmcSource *source, const NmcMarketHeading *heading, GStrv labels[2],
                            NmcVariablesIn choice, GPtrArray *remarks, GError **error)
{
    const gboolean named = labels[0] != NULL;
    const gboolean in_rows =
        choice == NMC_VARIABLES_IN_AUTO ? named : choice == NMC_VARIABLES_IN_ROWS;
    const gsize n_samples = in_rows ? heading->n_columns : heading->n_rows;
    const gsize n_variables = in_rows ? heading->n_rows : heading->n_columns;
    if (!nmc_names_check(0, n_variables, error))
        return NULL;
    if (choice == NMC_VARIABLES_IN_AUTO)
        nmc_remark(remarks, named
                                ? "this is a 10x Genomics matrix, with its variables in rows"
                                : "no features.tsv and barcodes.tsv lie beside the matrix, so its "
                                  "rows are samples; if not, use --variables-in rows");
    g_auto(GStrv) names = named ? g_steal_pointer(&labels[in_rows ? 0 : 1])
                                : nmc_table_generate_names("V", n_variables);
    nmc_names_make_unique(names, remarks);
    Filling filling = {NULL, {in_rows ? n_samples : 1, in_rows ? 1 : n_samples}, heading->mirror};
    g_autoptr(NmcTable) table =
        nmc_table_allocate(n_samples, (const char *const *)names, &filling.cells, error);
    for (gsize j = 0; table && j < n_variables; j++) {
        if (!nmc_job_check(nmc_source_get_job(source), error))
            return NULL;
        memset(filling.cells + j * n_samples, 0, n_samples * sizeof(double));
    }
    if (!table || !nmc_market_read_entries(source, heading, fill, &filling, error))
        return NULL;
    if (named)
        nmc_table_take_ids(table, "sample", g_steal_pointer(&labels[in_rows ? 1 : 0]));
    return g_steal_pointer(&table);
}

NmcTable *nmc_read_market_table(NmcSource *source, const NmcReadOptions *options,
                                GPtrArray *remarks, GError **error)
{
    NmcMarketHeading heading;
    if (!nmc_market_read_heading(source, &heading, error) ||
        !nmc_memory_check(8 * (double)heading.n_rows * (double)heading.n_columns +
                              (double)(heading.n_rows + heading.n_columns) * NMC_BYTES_FOR_AN_ID,
                          "the matrix with its zeros", error))
        return NULL;
    GStrv labels[2] = {NULL, NULL};
    NmcTable *table =
        read_labels(source, &heading, labels, options, error)
            ? read_cells(source, &heading, labels, options->variables_in, remarks, error)
            : NULL;
    g_strfreev(labels[0]);
    g_strfreev(labels[1]);
    return table;
}
