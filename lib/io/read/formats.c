#include "io/read/formats.h"

#include <math.h>

#include "core/error.h"
#include "data/bytes.h"
#include "io/read/column.h"
#include "io/read/graph.h"
#include "io/read/matrix-market.h"
#include "io/read/names.h"
#include "io/read/transpose.h"
#include "model/parse.h"

#define HDF5_MAGIC "\x89HDF"
#define ZIP_MAGIC "PK\x03\x04"

static const NmcFormatPlugin hdf5_plugin = {"hdf5", "formats/read-hdf5", TRUE,
                                            "an HDF5 file, such as .h5ad"};
static const NmcFormatPlugin xlsx_plugin = {"xlsx", "xlsx.module", FALSE,
                                            "a zip archive, such as an Excel workbook"};

static gboolean is_gct(NmcSource *source)
{
    gsize length;
    const char *head = nmc_source_peek(source, 0, &length, NULL);
    return (nmc_source_has_magic(source, "#1.2") || nmc_source_has_magic(source, "#1.3")) &&
           strchr("\r\n", head[4 + strspn(head + 4, "\t ,;")]);
}

/* The cells of a binary table are numbers, which may yet be listed as missing or as labels. */
static gboolean settle_numbers(NmcTable *table, const NmcReadOptions *options, GPtrArray *remarks,
                               GError **error)
{
    if (!options->missing && !options->categorical)
        return TRUE;
    /* A NaN from a file could pass for a label. */
    for (gsize j = 0; j < nmc_table_get_n_columns(table); j++) {
        double *cells = (double *)nmc_table_get_column(table, j);
        for (gsize i = 0; i < nmc_table_get_n_rows(table); i++)
            cells[i] = isnan(cells[i]) ? NAN : cells[i];
    }
    g_autoptr(NmcCellReader) reader = nmc_cell_reader_new('.', 0, options->missing);
    return nmc_columns_settle(table, reader, options, remarks, NULL, error);
}

/* Takes @numbers, a table from a binary format, or NULL after an error. */
static gpointer convert(NmcTable *numbers, GType type, gboolean named,
                        const NmcReadOptions *options, GPtrArray *remarks, GError **error)
{
    g_autoptr(NmcTable) table = numbers;
    if (!table || !settle_numbers(table, options, remarks, error))
        return NULL;
    if (type == NMC_TYPE_TABLE)
        return g_steal_pointer(&table);
    if (type == NMC_TYPE_GRAPH && nmc_table_is_weight_matrix(table, FALSE))
        return nmc_weight_matrix_to_graph(table, named, remarks, error);
    nmc_error_set(error, NMC_ERROR_DATA, "this is a %zu by %zu table, and not the %s needed here",
                  nmc_table_get_n_rows(table), nmc_table_get_n_columns(table),
                  type == NMC_TYPE_GRAPH ? "square matrix of weights"
                                         : nmc_value_type_get_kind(type));
    return NULL;
}

static gpointer read_text(NmcSource *source, GType type, const NmcReadOptions *options,
                          GPtrArray *remarks, GError **error)
{
    if (!nmc_source_start_text(source, options->encoding, error) ||
        !nmc_format_check(source, type, error))
        return NULL;
    if (nmc_source_has_magic(source, NMC_MATRIX_MARKET_MAGIC))
        return type == NMC_TYPE_GRAPH
                   ? nmc_read_market_graph(source, error)
                   : convert(nmc_read_market_table(source, options, remarks, error), type, FALSE,
                             options, remarks, error);
    if (type == NMC_TYPE_GRAPH)
        return nmc_read_graph(source, options, remarks, error);
    if (type == NMC_TYPE_SETS)
        return nmc_read_gmt(source, remarks, error);
    if (type == NMC_TYPE_MODEL) {
        g_autoptr(GBytes) json = nmc_source_read_all(source, error);
        return json ? nmc_model_parse(json, error) : NULL;
    }
    if (is_gct(source))
        return nmc_read_gct(source, options, remarks, error);
    if (nmc_source_has_magic(source, "!Series_") || nmc_source_has_magic(source, "\"!Series_") ||
        nmc_source_has_magic(source, "!series_matrix_table_begin"))
        return nmc_read_series_matrix(source, options, remarks, error);
    return nmc_read_text_table(source, options, remarks, error);
}

/* A sheet is laid out as people lay out text, and is read as such. Its lines are its rows. */
static gpointer read_workbook(NmcSource *source, GType type, const NmcReadOptions *options,
                              GPtrArray *remarks, GError **error)
{
    g_autoptr(NmcValue) sheet = nmc_read_by_plugin(&xlsx_plugin, source, options, remarks, error);
    g_autoptr(NmcSource) text =
        sheet ? nmc_source_from_bytes(nmc_bytes_get_contents(NMC_BYTES(sheet)),
                                      nmc_source_get_job(source), error)
              : NULL;
    NmcReadOptions as_text = *options;
    as_text.separator = '\t';
    as_text.decimal = options->decimal ? options->decimal : '.';
    as_text.encoding = NULL;
    gpointer value = text ? read_text(text, type, &as_text, remarks, error) : NULL;
    if (text && !value && error) {
        /* The first remark says which sheet it was. */
        g_autofree char *message = (*error)->message;
        (*error)->message = g_strdup_printf("%s (%s)", message, (const char *)remarks->pdata[0]);
    }
    return value;
}

/* Takes @upright, whose ids become the variables' names. */
static NmcTable *turn(NmcTable *upright, NmcJob *job, GPtrArray *remarks, GError **error)
{
    g_autoptr(NmcTable) table = upright;
    const gsize n_rows = nmc_table_get_n_rows(table);
    const gsize n_columns = nmc_table_get_n_columns(table);
    if (!nmc_names_check(n_columns, n_rows, error))
        return NULL;
    g_auto(GStrv) names = g_strdupv((GStrv)nmc_table_get_ids(table));
    nmc_names_make_unique(names, remarks);
    double *cells;
    g_autoptr(NmcTable) turned =
        nmc_table_allocate(n_columns, (const char *const *)names, &cells, error);
    if (!turned ||
        !nmc_transpose((NmcTransposition){cells, n_columns, nmc_table_get_column(table, 0), n_rows,
                                          n_columns, n_rows},
                       job, error))
        return NULL;
    nmc_table_take_ids(turned, "sample", g_strdupv((GStrv)nmc_table_get_names(table)));
    return g_steal_pointer(&turned);
}

static gpointer read_hdf5(NmcSource *source, GType type, const NmcReadOptions *options,
                          GPtrArray *remarks, GError **error)
{
    NmcTable *table = (NmcTable *)nmc_read_by_plugin(&hdf5_plugin, source, options, remarks, error);
    if (table && options->variables_in == NMC_VARIABLES_IN_ROWS)
        table = turn(table, nmc_source_get_job(source), remarks, error);
    return convert(table, type, TRUE, options, remarks, error);
}

NmcValue *nmc_read_value(NmcSource *source, GType type, const NmcReadOptions *options,
                         GPtrArray *remarks, GError **error)
{
    const gboolean workbook = nmc_source_has_magic(source, ZIP_MAGIC);
    const gboolean hdf5 = nmc_source_has_magic(source, HDF5_MAGIC);
    const gboolean npy = nmc_source_has_magic(source, NMC_NPY_MAGIC);
    NmcValue *value =
        workbook ? read_workbook(source, type, options, remarks, error)
        : hdf5   ? read_hdf5(source, type, options, remarks, error)
        : npy ? convert(nmc_read_npy(source, options, error), type, FALSE, options, remarks, error)
              : read_text(source, type, options, remarks, error);
    /* These are not errors, since one option may serve two tables of different formats. */
    if (options->sheet && !workbook)
        nmc_remark(remarks, "--sheet was not used, for this is not a workbook");
    if (options->layer && !hdf5)
        nmc_remark(remarks, "--layer was not used, for this is not AnnData");
    if (options->id && (hdf5 || npy))
        nmc_remark(remarks, "--id was not used, for this format has no column of ids");
    return value;
}
