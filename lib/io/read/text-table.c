/* CSV, TSV and their kin: from a grid of cells to samples and variables. */
#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "io/read/body.h"
#include "io/read/column.h"
#include "io/read/names.h"
#include "io/read/orientation.h"

static gboolean refuse_cell(const NmcGrid *grid, const NmcBody *body, const char *name,
                            const NmcStray *stray, GError **error)
{
    const gsize row = body->first_row + (grid->in_rows ? stray->variable : stray->sample);
    const gsize column =
        g_array_index(body->columns, gsize, grid->in_rows ? stray->sample : stray->variable);
    const char *advice =
        stray->label->kind == NMC_LABEL_AMBIGUOUS
            ? "could have a decimal mark or a thousands separator; say which mark is decimal "
              "with --decimal comma or --decimal point"
        : stray->label->kind == NMC_LABEL_OTHER_MARK
            ? "does not have the decimal mark of the other numbers; correct it, or use --decimal "
              "or --categorical"
            : "is not a number, but other values of the variable are; correct it, or list it in "
              "--missing, or list the variable in --categorical";
    return nmc_fail(error, NMC_ERROR_DATA, "line %zu, column %zu (%s): '%.100s' %s%s",
                    nmc_grid_get_line(grid, row), column + 1, name, stray->label->text, advice,
                    stray->fills_sample && !grid->in_rows
                        ? ". The whole line is words: if it is a variable, use --variables-in rows"
                        : "");
}

/* cBioPortal leaves out the symbols of some genes, and gives their Entrez ids. */
static char *name_row(const NmcGrid *grid, const NmcBody *body, gsize row)
{
    if (body->ids < 0)
        return g_strdup("");
    if (body->ids != (gssize)grid->key) {
        const double cell = *nmc_store_cell(&grid->store, row, body->ids);
        const NmcLabel *label = nmc_cell_reader_get_label(grid->reader, cell);
        return label ? g_strdup(label->text) : g_strdup_printf("%.0f", cell);
    }
    if (grid->in_rows && grid->key <= 1 && grid->store.width > 1 &&
        nmc_cell_is_missing(body->keys[row]) &&
        g_ascii_strcasecmp(grid->heading.names->pdata[1 - grid->key], "Entrez_Gene_Id") == 0 &&
        isfinite(*nmc_store_cell(&grid->store, row, 1 - grid->key)))
        return g_strdup_printf("%.0f", *nmc_store_cell(&grid->store, row, 1 - grid->key));
    return nmc_record_to_name(body->keys[row]);
}

static GStrv name_rows(const NmcGrid *grid, const NmcBody *body)
{
    GStrv names = g_new0(char *, body->n_rows + 1);
    for (gsize i = 0; i < body->n_rows; i++)
        names[i] = name_row(grid, body, body->first_row + i);
    return names;
}

static GStrv name_columns(NmcGrid *grid, const NmcBody *body)
{
    GStrv names = g_new0(char *, body->columns->len + 1);
    for (gsize j = 0; j < body->columns->len; j++)
        names[j] =
            g_steal_pointer(&grid->heading.names->pdata[g_array_index(body->columns, gsize, j)]);
    return names;
}

static NmcTable *build(NmcGrid *grid, const NmcBody *body, GPtrArray *remarks)
{
    /* A key column that holds data is read like the others. */
    for (gsize i = 0; i < body->n_rows && body->ids != (gssize)grid->key; i++) {
        double *cell = nmc_store_cell(&grid->store, body->first_row + i, grid->key);
        if (isnan(*cell))
            *cell = nmc_cell_read(grid->reader, body->keys[body->first_row + i]);
    }
    g_auto(GStrv) row_names = body->ids >= 0 || grid->in_rows ? name_rows(grid, body) : NULL;
    g_auto(GStrv) column_names = name_columns(grid, body);
    GStrv names = grid->in_rows ? row_names : column_names;
    nmc_names_make_unique(names, remarks);
    g_autoptr(GBytes) cells =
        nmc_store_finish(&grid->store, body->first_row, body->n_rows, body->columns);
    NmcTable *table = nmc_table_new(cells, grid->in_rows ? body->columns->len : body->n_rows,
                                    (const char *const *)names);
    const char *heading = grid->heading.names->pdata[MAX(body->ids, 0)];
    if (grid->in_rows && grid->heading.given)
        nmc_table_take_ids(table, "sample", g_steal_pointer(&column_names));
    else if (!grid->in_rows && body->ids >= 0)
        nmc_table_take_ids(table, *heading ? heading : "sample", g_steal_pointer(&row_names));
    return table;
}

/* The grid has at least one row, and is used up. */
NmcTable *nmc_grid_to_table(NmcGrid *grid, const NmcReadOptions *options, GPtrArray *remarks,
                            GError **error)
{
    g_auto(NmcBody) body = {0};
    if (!nmc_body_find(&body, grid, options, remarks, error))
        return NULL;
    const gsize n_variables = grid->in_rows ? body.n_rows : body.columns->len;
    const gsize n_samples = grid->in_rows ? body.columns->len : body.n_rows;
    if (n_samples == 0) {
        nmc_error_set(error, NMC_ERROR_DATA, "the table is empty: no column of it is a sample");
        return NULL;
    }
    if (!nmc_names_check(body.ids >= 0 ? n_samples : 0, n_variables, error) ||
        !nmc_memory_check(3 * (double)grid->keys->len, "the rows' names", error))
        return NULL;
    g_autoptr(NmcTable) table = build(grid, &body, remarks);
    NmcStray stray = {0};
    if (nmc_columns_settle(table, grid->reader, options, remarks, &stray, error))
        return g_steal_pointer(&table);
    if (stray.label)
        refuse_cell(grid, &body, nmc_table_get_names(table)[stray.variable], &stray, error);
    return NULL;
}

NmcTable *nmc_read_text_table(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                              GError **error)
{
    g_autoptr(NmcGrid) grid = nmc_grid_read(source, NULL, options, remarks, error);
    NmcTable *table = grid ? nmc_grid_to_table(grid, options, remarks, error) : NULL;
    const char *doubt = table && !grid->in_rows && options->variables_in == NMC_VARIABLES_IN_AUTO &&
                                !options->lenient
                            ? nmc_orientation_doubt(table)
                            : NULL;
    if (doubt)
        nmc_remark(remarks, "%s; if the table has its variables in rows, use --variables-in rows",
                   doubt);
    return table;
}
