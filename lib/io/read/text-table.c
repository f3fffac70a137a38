/* CSV, TSV and their kin: from a grid of cells to samples and variables. */
#include <math.h>

#include "core/error.h"
#include "core/text.h"
#include "io/read/column.h"
#include "io/read/grid.h"
#include "io/read/names.h"
#include "io/read/transpose.h"

typedef struct {
    NmcGrid *grid;
    const NmcReadOptions *options;
    GPtrArray *remarks;
    NmcJob *job;
    gboolean in_rows;
    gboolean keyed; /* the key column names the rows, and holds no data */
} Building;

/* It does if it has no heading, or its values all differ and are text, a running count, or whole
 * numbers under a heading such as "id". */
static gboolean key_holds_ids(const NmcGrid *grid)
{
    static const char *const headings[] = {"id",      "sample",     "sample_id", "sampleid",
                                           "patient", "patient_id", "subject",   "subject_id",
                                           "index",   "unnamed:_0", NULL};
    const char *heading = grid->header->pdata[grid->key];
    if (grid->has_header && !*heading)
        return TRUE;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    gsize n_numbers = 0;
    gboolean whole = TRUE;
    gboolean running = TRUE;
    double previous = 0;
    for (gsize row = 0; row < grid->n_rows; row++) {
        double value = NAN;
        if (!g_hash_table_add(seen, grid->keys->pdata[row]))
            return FALSE;
        if (nmc_cell_is_number(grid->keys->pdata[row], &value)) {
            n_numbers++;
            whole = whole && value == floor(value);
        }
        running = running && (row == 0 ? value == 0 || value == 1 : value == previous + 1);
        previous = value;
    }
    return 2 * n_numbers < grid->n_rows || running || nmc_name_is_one_of(heading, headings) ||
           (whole && !*heading && n_numbers < grid->n_rows);
}

/* A spreadsheet's closing row of totals would be an outlier in every variable at once. */
static void drop_totals(const Building *building)
{
    static const char *const words[] = {"total", "totals",  "grand_total", "sum",
                                        "mean",  "average", NULL};
    NmcGrid *grid = building->grid;
    while (grid->n_rows > 1) {
        const gsize last = grid->n_rows - 1;
        const char *key = grid->keys->pdata[last];
        guint first;
        g_ptr_array_find_with_equal_func(grid->keys, key, g_str_equal, &first);
        if (!nmc_name_is_one_of(key, words) || first < last)
            return;
        g_ptr_array_add(building->remarks,
                        g_strdup_printf("left out line %zu, '%s', as a summary of the rows above",
                                        g_array_index(grid->lines, gsize, last), key));
        g_ptr_array_set_size(grid->keys, (gint)--grid->n_rows);
    }
}

static gboolean copy_cells(const Building *building, double *cells, GError **error)
{
    const NmcGrid *grid = building->grid;
    const gsize width = grid->header->len + (building->keyed ? 1 : 0);
    const gsize kept = grid->header->len;
    /* The columns before the key, then those after it. */
    const gsize before = building->keyed ? grid->key : kept;
    const double *after = grid->cells + width - (kept - before);
    const gsize m = grid->n_rows;
    if (!building->in_rows)
        return nmc_transpose((NmcTransposition){cells, m, grid->cells, width, m, before},
                             building->job, error) &&
               nmc_transpose(
                   (NmcTransposition){cells + before * m, m, after, width, m, kept - before},
                   building->job, error);
    for (gsize row = 0; row < m; row++) {
        memcpy(cells + row * kept, grid->cells + row * width, before * sizeof(double));
        memcpy(cells + row * kept + before, after + row * width, (kept - before) * sizeof(double));
    }
    return TRUE;
}

static gboolean refuse_cell(const Building *building, const char *name, gsize variable,
                            gsize sample, const NmcLabel *label, GError **error)
{
    const NmcGrid *grid = building->grid;
    const gsize line = g_array_index(grid->lines, gsize, building->in_rows ? variable : sample);
    gsize column = building->in_rows ? sample : variable;
    column += 1 + (building->keyed && column >= grid->key);
    const char *advice =
        label->kind == NMC_LABEL_AMBIGUOUS
            ? "could have a decimal comma or a thousands separator; say which mark is decimal "
              "with --decimal comma or --decimal point"
        : label->kind == NMC_LABEL_OTHER_MARK
            ? "does not have the decimal mark of the other numbers; correct it, or use --decimal "
              "or "
              "--categorical"
            : "is not a number, but other values of the variable are; correct it, or list it in "
              "--missing, or list the variable in --categorical";
    return nmc_fail(error, NMC_ERROR_DATA, "line %zu, column %zu (%s): '%.100s' %s", line, column,
                    name, label->text, advice);
}

static gboolean settle_variables(const Building *building, NmcTable *table, double *cells,
                                 GError **error)
{
    const char *const *names = nmc_table_get_names(table);
    const gsize n_samples = nmc_table_get_n_rows(table);
    const char *listed = building->options->categorical;
    g_auto(GStrv) categorical = g_strsplit(listed ? listed : "", ",", -1);
    for (gsize i = 0; categorical[i]; i++)
        if (!g_strv_contains(names, g_strstrip(categorical[i])))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "there is no variable named '%s' for --categorical", categorical[i]);

    gsize n_labels;
    const NmcLabel *labels = nmc_cell_reader_finish(building->grid->reader, &n_labels);
    g_autofree char *lookalikes = NULL;
    for (gsize j = 0; names[j]; j++) {
        double *column = cells + j * n_samples;
        GStrv levels = NULL;
        const gssize stray =
            nmc_column_settle(column, n_samples, labels,
                              g_strv_contains((const char *const *)categorical, names[j]), &levels);
        if (stray >= 0 && building->options->lenient)
            nmc_column_settle(column, n_samples, labels, TRUE, &levels);
        else if (stray >= 0)
            return refuse_cell(building, names[j], j, stray, &labels[nmc_cell_label(column[stray])],
                               error);
        if (levels)
            nmc_table_take_levels(table, j, levels);
        if (levels && !lookalikes &&
            (lookalikes = nmc_column_find_lookalikes((const char *const *)levels)))
            g_ptr_array_add(building->remarks,
                            g_strdup_printf("in %s, %s look alike but are different categories",
                                            names[j], lookalikes));
    }
    return TRUE;
}

static NmcTable *build(const Building *building, GError **error)
{
    NmcGrid *grid = building->grid;
    const gsize width = grid->header->len;
    /* A key column that holds data is read like the others, and leaves the rows unnamed. */
    for (gsize row = 0; row < grid->n_rows && !building->keyed; row++) {
        char *key = grid->keys->pdata[row];
        grid->cells[row * width + grid->key] = nmc_cell_read(grid->reader, key);
        *key = '\0';
    }
    g_autofree char *heading =
        building->keyed ? g_ptr_array_steal_index(grid->header, grid->key) : NULL;

    g_autoptr(GPtrArray) header =
        g_ptr_array_copy(grid->header, (GCopyFunc)(GCallback)g_strdup, NULL);
    g_auto(GStrv) names = nmc_names_steal(building->in_rows ? &grid->keys : &header);
    g_auto(GStrv) ids = nmc_names_steal(building->in_rows ? &header : &grid->keys);
    nmc_names_make_unique(names, building->remarks);
    double *cells;
    g_autoptr(NmcTable) table =
        nmc_table_allocate(g_strv_length(ids), (const char *const *)names, &cells, error);
    if (!table || !copy_cells(building, cells, error))
        return NULL;
    g_clear_pointer(&grid->cells, g_free);
    if (building->in_rows ? grid->has_header : building->keyed)
        nmc_table_take_ids(table, !building->in_rows && *heading ? heading : "sample",
                           g_steal_pointer(&ids));
    return settle_variables(building, table, cells, error) ? g_steal_pointer(&table) : NULL;
}

/* Things that the user should know are added to @remarks. */
NmcTable *nmc_read_text_table(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                              GError **error)
{
    g_autoptr(NmcGrid) grid = nmc_grid_read(source, options, remarks, error);
    if (!grid)
        return NULL;
    Building building = {grid,
                         options,
                         remarks,
                         nmc_source_get_job(source),
                         options->variables_in == NMC_VARIABLES_IN_ROWS,
                         FALSE};
    drop_totals(&building);
    if (options->id)
        building.keyed = !g_str_equal(options->id, "none");
    else
        building.keyed = (building.in_rows && grid->has_header) || key_holds_ids(grid);
    const gsize n_variables = building.in_rows ? grid->n_rows : grid->header->len;
    if (n_variables > NMC_MAX_VARIABLES) {
        nmc_error_set(error, NMC_ERROR_LIMIT, "the table has %zu variables, and the limit is %d",
                      n_variables, NMC_MAX_VARIABLES);
        return NULL;
    }
    return build(&building, error);
}
