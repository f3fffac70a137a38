#include "io/read/body.h"

#include <math.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/read/names.h"
#include "io/read/orientation.h"

#define MOST_SUBHEADINGS 3
#define WITNESS_ROWS 20
#define DESCRIBING_ROWS 100
#define FEWEST_SUMMED_ROWS 5
#define SUM_TOLERANCE 1e-6

typedef enum {
    KIND_MISSING,
    KIND_FILLER,
    KIND_NUMBER,
    KIND_WORD,
} Kind;

static double key_number(const NmcGrid *grid, const NmcBody *body, gsize row)
{
    double value = *nmc_store_cell(&grid->store, row, grid->key);
    return !isnan(value) || nmc_cell_is_number(body->keys[row], &value) ? value : NAN;
}

static Kind kind_at(const NmcGrid *grid, const NmcBody *body, gsize row, gsize column)
{
    if (column == grid->key)
        return !isnan(key_number(grid, body, row))    ? KIND_NUMBER
               : nmc_cell_is_missing(body->keys[row]) ? KIND_MISSING
               : nmc_cell_is_filler(body->keys[row])  ? KIND_FILLER
                                                      : KIND_WORD;
    const double cell = *nmc_store_cell(&grid->store, row, column);
    const NmcLabel *label = nmc_cell_reader_get_label(grid->reader, cell);
    if (!label)
        return isnan(cell) ? KIND_MISSING : KIND_NUMBER;
    return label->kind == NMC_LABEL_WORD     ? KIND_WORD
           : label->kind == NMC_LABEL_FILLER ? KIND_FILLER
                                             : KIND_NUMBER;
}

static gsize count_in_row(const NmcGrid *grid, const NmcBody *body, gsize row, Kind kind)
{
    gsize count = 0;
    for (gsize column = 0; column < grid->store.width; column++)
        count += kind_at(grid, body, row, column) == kind;
    return count;
}

static gsize count_in_column(const NmcGrid *grid, const NmcBody *body, gsize column, gsize first,
                             gsize end, Kind kind)
{
    gsize count = 0;
    for (gsize row = first; row < end; row++)
        count += kind_at(grid, body, row, column) == kind;
    return count;
}

/* A row without a number has units or descriptions if two columns of numbers have a word there,
 * since one could be a typing error. In a row that has no name, dashes count as words. */
static gboolean is_subheading(const NmcGrid *grid, const NmcBody *body, gsize row, gsize below)
{
    const gsize end = MIN(below + WITNESS_ROWS, grid->store.n_rows);
    const gboolean named = kind_at(grid, body, row, grid->key) == KIND_WORD;
    gsize n_headed = 0;
    for (gsize column = 0; column < grid->store.width && n_headed < 2; column++) {
        const Kind kind = kind_at(grid, body, row, column);
        n_headed += (kind == KIND_WORD || (kind == KIND_FILLER && !named)) &&
                    count_in_column(grid, body, column, below, end, KIND_WORD) == 0 &&
                    count_in_column(grid, body, column, below, end, KIND_NUMBER) > 0;
    }
    /* A named row of words among variables in rows is a categorical one. */
    return n_headed >= 2 && !(grid->in_rows && named);
}

static void drop_subheadings(const NmcGrid *grid, NmcBody *body, GPtrArray *remarks)
{
    gsize n_rows = 0;
    while (n_rows < MIN(MOST_SUBHEADINGS, body->n_rows - 1) &&
           count_in_row(grid, body, n_rows, KIND_NUMBER) == 0)
        n_rows++;
    for (gsize row = 0; row < n_rows && is_subheading(grid, body, row, n_rows); row++) {
        nmc_remark(remarks, "left out line %zu, which has units or other words above the numbers",
                   nmc_grid_get_line(grid, row));
        body->first_row++;
        body->n_rows--;
    }
}

static gboolean is_sum_of_the_rest(const NmcGrid *grid, const NmcBody *body)
{
    const gsize last = body->first_row + body->n_rows - 1;
    gsize n_telling = 0;
    for (gsize column = 0; column < grid->store.width; column++) {
        const double total = *nmc_store_cell(&grid->store, last, column);
        if (!isfinite(total) || column == grid->key)
            continue;
        double sum = 0;
        gsize n_terms = 0;
        for (gsize row = body->first_row; row < last; row++) {
            const double cell = *nmc_store_cell(&grid->store, row, column);
            sum += isnan(cell) ? 0 : cell;
            n_terms += fabs(cell) > 0;
        }
        if (!(fabs(sum - total) <= SUM_TOLERANCE * fabs(total)))
            return FALSE;
        /* A column with a mean of zero sums to nothing, and one of signs to little. */
        n_telling += n_terms >= FEWEST_SUMMED_ROWS && fabs(total) >= FEWEST_SUMMED_ROWS;
    }
    return n_telling >= 2;
}

static gboolean is_named_as_summary(const NmcBody *body)
{
    static const char *const words[] = {"total", "totals", "total:",  "grand_total", "sum",
                                        "mean",  "median", "average", "sd",          NULL};
    const gsize last = body->first_row + body->n_rows - 1;
    if (!nmc_name_is_one_of(body->keys[last], words))
        return FALSE;
    for (gsize row = body->first_row; row < last; row++)
        if (g_str_equal(body->keys[row], body->keys[last]))
            return FALSE;
    /* South Dakota closes some lists, but a standard deviation comes after a mean. */
    return g_ascii_strcasecmp(body->keys[last], "sd") != 0 ||
           nmc_name_is_one_of(body->keys[last - 1], words);
}

/* A spreadsheet's closing row of totals would be an outlier in every variable at once. */
static void drop_closing_rows(const NmcGrid *grid, NmcBody *body, GPtrArray *remarks)
{
    for (gsize n_dropped = 0; body->n_rows > 1 && n_dropped < WITNESS_ROWS; n_dropped++) {
        const gsize last = body->first_row + body->n_rows - 1;
        const gsize line = nmc_grid_get_line(grid, last);
        const char *key = body->keys[last];
        const gboolean note =
            grid->store.width > 1 && kind_at(grid, body, last, grid->key) == KIND_WORD &&
            count_in_row(grid, body, last, KIND_MISSING) + 1 == grid->store.width &&
            strchr(key, ' ') && !strchr(body->keys[body->first_row], ' ');
        if (!note && !is_named_as_summary(body) && !is_sum_of_the_rest(grid, body))
            return;
        nmc_remark(remarks, "left out line %zu, '%.100s', as %s", line, key,
                   note ? "a note below the table" : "a summary of the rows above");
        body->n_rows--;
    }
}

/* They do if they have no heading, or all differ and are text, a running count, or under a heading
 * such as "id". Text may repeat a little, or one doubled row would lose every id. */
static gboolean keys_are_ids(const NmcGrid *grid, const NmcBody *body, GPtrArray *remarks)
{
    const char *heading = grid->heading.names->pdata[grid->key];
    if (grid->heading.given && !*heading)
        return TRUE;
    const gsize n = body->n_rows;
    gsize n_numbers = 0;
    gboolean whole = TRUE;
    gboolean running = TRUE;
    double previous = 0;
    for (gsize i = 0; i < n; i++) {
        const double value = key_number(grid, body, body->first_row + i);
        n_numbers += !isnan(value);
        whole = whole && (isnan(value) || value == floor(value));
        running = running && (i == 0 ? value == 0 || value == 1 : value == previous + 1);
        previous = value;
    }
    const gboolean text = 2 * n_numbers < n;
    const gboolean headed = nmc_heading_names_ids(heading);
    if (running || !(text || headed || (whole && !*heading && n_numbers < n)))
        return running;
    const char *repeated = NULL;
    const gsize n_repeats = nmc_names_count_repeats(body->keys + body->first_row, n, &repeated);
    const gboolean ids = n_repeats == 0 || ((text || headed) && 10 * n_repeats <= n);
    if (ids && n_repeats > 0)
        nmc_remark(remarks, "rows whose id is that of an earlier row, such as '%.100s': %zu",
                   repeated, n_repeats);
    return ids;
}

static guint hash_cell(gconstpointer cell)
{
    guint64 bits;
    memcpy(&bits, cell, sizeof bits);
    return (guint)((bits ^ bits >> 32) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

/* Whole numbers or words that all differ, under a heading such as "sample". */
static gboolean holds_ids(const NmcGrid *grid, const NmcBody *body, gsize column)
{
    if (column == grid->key || !nmc_heading_names_ids(grid->heading.names->pdata[column]))
        return FALSE;
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_cell, g_int64_equal);
    for (gsize row = body->first_row; row < body->first_row + body->n_rows; row++) {
        double *cell = nmc_store_cell(&grid->store, row, column);
        if ((kind_at(grid, body, row, column) != KIND_WORD && *cell != floor(*cell)) ||
            isinf(*cell) || !g_hash_table_add(seen, cell))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_mostly_words(const NmcGrid *grid, const NmcBody *body, gsize column)
{
    const gsize end = body->first_row + MIN(body->n_rows, DESCRIBING_ROWS);
    return count_in_column(grid, body, column, body->first_row, end, KIND_WORD) >
           count_in_column(grid, body, column, body->first_row, end, KIND_NUMBER);
}

static gboolean is_margin(const NmcGrid *grid, const NmcBody *body, gsize column)
{
    const gsize n = grid->store.n_rows;
    return (gssize)column == body->ids || (grid->form && column <= grid->form->n_descriptors) ||
           (column < grid->key && !*(const char *)grid->heading.names->pdata[column] &&
            count_in_column(grid, body, column, 0, n, KIND_MISSING) == n);
}

/* Beside variables in rows there are often columns that describe them: known ones on the left, and
 * columns of words among those of numbers. */
static void choose_columns(const NmcGrid *grid, NmcBody *body, GPtrArray *remarks)
{
    const gsize width = grid->store.width;
    const gboolean describable = grid->in_rows && !grid->form && body->ids >= 0;
    const gboolean numeric = describable && (!is_mostly_words(grid, body, width - 1) ||
                                             !is_mostly_words(grid, body, width / 2));
    g_autoptr(GString) described = g_string_new(NULL);
    gsize n_described = 0;
    body->columns = g_array_sized_new(FALSE, FALSE, sizeof(gsize), width);
    for (gsize column = 0; column < width; column++) {
        const char *heading = grid->heading.names->pdata[column];
        if (is_margin(grid, body, column))
            continue;
        if ((describable && body->columns->len == 0 && nmc_orientation_describes_rows(heading)) ||
            (numeric && is_mostly_words(grid, body, column)))
            nmc_text_list(described, n_described++, heading);
        else
            g_array_append_val(body->columns, column);
    }
    nmc_text_list_end(described, n_described);
    if (n_described > 0)
        nmc_remark(remarks, "columns that describe the variables, and are not samples: %s",
                   described->str);
}

static gssize find_ids(const NmcGrid *grid, const NmcBody *body, const NmcReadOptions *options,
                       GPtrArray *remarks)
{
    if (options->id)
        return g_str_equal(options->id, "none") ? -1 : (gssize)grid->key;
    if (grid->form || (grid->in_rows && grid->heading.given) || keys_are_ids(grid, body, remarks))
        return (gssize)grid->key;
    for (gsize column = 0; column < grid->store.width && body->n_rows > 1; column++)
        if (holds_ids(grid, body, column))
            return (gssize)column;
    return -1;
}

/* R's row names all differ, and the first is no fraction. Other numbers show that a name is missing
 * from the header, and then there is no telling which. */
static gboolean check_row_names(const NmcGrid *grid, const NmcBody *body, GError **error)
{
    const double first = key_number(grid, body, body->first_row);
    const char *odd = isnan(first) || first == floor(first) ? NULL : body->keys[body->first_row];
    if (!odd && !isnan(first))
        nmc_names_count_repeats(body->keys + body->first_row, body->n_rows, &odd);
    return !odd || nmc_fail(error, NMC_ERROR_DATA,
                            "the header on line %zu is one field short, but the first column has "
                            "numbers such as %.100s, which do not name rows; name every column",
                            grid->heading.line, odd);
}

/* The grid has at least one row. */
gboolean nmc_body_find(NmcBody *body, const NmcGrid *grid, const NmcReadOptions *options,
                       GPtrArray *remarks, GError **error)
{
    body->n_rows = grid->store.n_rows;
    if (!nmc_memory_check((double)body->n_rows * NMC_BYTES_FOR_AN_ID, "the rows' names", error))
        return FALSE;
    body->keys = g_new(const char *, body->n_rows);
    const char *key = grid->keys->str;
    for (gsize row = 0; row < body->n_rows; row++, key += strlen(key) + 1)
        body->keys[row] = key;
    if (!grid->form && grid->heading.given)
        drop_subheadings(grid, body, remarks);
    if (!grid->form)
        drop_closing_rows(grid, body, remarks);
    if (grid->heading.one_short && !options->id && !grid->in_rows &&
        !check_row_names(grid, body, error))
        return FALSE;
    body->ids = find_ids(grid, body, options, remarks);
    choose_columns(grid, body, remarks);
    return TRUE;
}

void nmc_body_clear(NmcBody *body)
{
    g_free(body->keys);
    g_clear_pointer(&body->columns, g_array_unref);
}
