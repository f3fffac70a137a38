#include "correlation/pair/counts.h"

#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"

static const char *const sides[] = {"row", "column"};

static double cell_at(NmcTable *table, gsize side, gsize own, gsize other)
{
    return nmc_table_get_column(table, side ? own : other)[side ? other : own];
}

static gboolean check_cells(NmcTable *table, const char *const *rows, GError **error)
{
    const char *const *columns = nmc_table_get_names(table);
    for (gsize j = 0; columns[j]; j++) {
        if (nmc_table_get_levels(table, j))
            return nmc_fail(error, NMC_ERROR_DATA,
                            "column '%s' holds text, but a contingency table has one column of "
                            "different labels and then counts; for a row per case, use nmc pairs",
                            columns[j]);
        for (gsize i = 0; rows[i]; i++) {
            const double cell = nmc_table_get_column(table, j)[i];
            if (!(cell >= 0) || isinf(cell))
                return nmc_fail(error, NMC_ERROR_DATA,
                                "the count in row '%s' and column '%s' is %s", rows[i], columns[j],
                                isnan(cell) ? "missing; write 0 if there were none"
                                : cell < 0  ? "negative"
                                            : "infinite");
        }
    }
    return TRUE;
}

/* Whether a level is labelled as a total, and is the sum of the others up to their rounding. */
static gboolean is_total(NmcTable *table, gsize side, gsize level, const char *label,
                         const gsize sizes[2])
{
    g_autofree char *lower = g_ascii_strdown(label, -1);
    if (!strstr(lower, "total") && !g_str_equal(lower, "sum") && !g_str_equal(lower, "all"))
        return FALSE;
    double excess = 0;
    double total = 0;
    for (gsize other = 0; other < sizes[1 - side]; other++) {
        double sum = 0;
        for (gsize own = 0; own < sizes[side]; own++)
            sum += cell_at(table, side, own, other);
        excess += fabs(sum - 2 * cell_at(table, side, level, other));
        total += sum / 2;
    }
    return excess <= 0.02 * total;
}

/* The levels of one side that are neither empty nor a total. */
static GArray *choose_levels(NmcTable *table, gsize side, const char *const *labels, NmcJob *job)
{
    const gsize sizes[] = {nmc_table_get_n_rows(table), nmc_table_get_n_columns(table)};
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autoptr(GString) empty = g_string_new(NULL);
    gsize n_empty = 0;
    for (guint32 level = 0; level < sizes[side]; level++) {
        gsize other = 0;
        while (other < sizes[1 - side] && cell_at(table, side, level, other) == 0)
            other++;
        if (other == sizes[1 - side]) {
            nmc_text_list(empty, n_empty++, labels[level]);
            nmc_job_record_dropped(job, labels[level], "empty");
        } else if (is_total(table, side, level, labels[level], sizes)) {
            nmc_job_note(job, "left out the %s of totals, '%s'", sides[side], labels[level]);
            nmc_job_record_dropped(job, labels[level], "total");
        } else {
            g_array_append_val(kept, level);
        }
    }
    nmc_text_list_end(empty, n_empty);
    if (n_empty > 0)
        nmc_job_note(job, "%ss left out as empty: %s", sides[side], empty->str);
    return kept;
}

static gboolean copy_cells(NmcCounts *self, NmcTable *table, GArray *const kept[2], GError **error)
{
    self->cells = nmc_memory_try(self->sizes[0], self->sizes[1] * sizeof(double), "counts", error);
    if (!self->cells)
        return FALSE;
    self->whole = TRUE;
    for (gsize j = 0; j < self->sizes[1]; j++) {
        const double *column = nmc_table_get_column(table, g_array_index(kept[1], guint32, j));
        for (gsize i = 0; i < self->sizes[0]; i++) {
            const double cell = column[g_array_index(kept[0], guint32, i)];
            self->cells[j * self->sizes[0] + i] = cell;
            self->margins[0][i] += cell;
            self->margins[1][j] += cell;
            self->whole &= cell == floor(cell);
        }
        self->total += self->margins[1][j];
    }
    return isfinite(self->total) ||
           nmc_fail(error, NMC_ERROR_DATA, "the counts are too large to add up");
}

/* The rows' labels are the table's ids. @self starts zeroed. */
gboolean nmc_counts_read(NmcCounts *self, NmcTable *table, NmcJob *job, GError **error)
{
    const char *const *ids = nmc_table_get_ids(table);
    g_auto(GStrv) numbers = ids ? NULL : nmc_table_generate_names("", nmc_table_get_n_rows(table));
    const char *const *labels[] = {ids ? ids : (const char *const *)numbers,
                                   nmc_table_get_names(table)};
    if (!check_cells(table, labels[0], error))
        return FALSE;
    if (!ids && labels[1][0])
        nmc_job_note(job, "the rows have no labels; if '%s' holds them, name it with --id",
                     labels[1][0]);
    g_autoptr(GArray) rows = choose_levels(table, 0, labels[0], job);
    g_autoptr(GArray) columns = choose_levels(table, 1, labels[1], job);
    GArray *const kept[] = {rows, columns};
    for (gsize side = 0; side < 2; side++) {
        const gsize size = self->sizes[side] = kept[side]->len;
        if (size < 2)
            return nmc_fail(error, NMC_ERROR_DATA,
                            "a contingency table needs 2 %ss that are not empty, and this has %zu",
                            sides[side], size);
        self->margins[side] = g_new0(double, size);
        self->labels[side] = g_new0(char *, size + 1);
        for (gsize i = 0; i < size; i++)
            self->labels[side][i] = g_strdup(labels[side][g_array_index(kept[side], guint32, i)]);
    }
    return copy_cells(self, table, kept, error);
}

void nmc_counts_clear(NmcCounts *self)
{
    for (gsize side = 0; side < 2; side++) {
        g_strfreev(self->labels[side]);
        g_free(self->margins[side]);
    }
    g_free(self->cells);
}
