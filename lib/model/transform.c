#include "model/transform.h"

#include <math.h>

/* Samples searched side by side, so that each one's loads overlap with the others'. */
#define BATCH 8

static void find_steps(const NmcTransform *transform, const double *numbers, gsize count,
                       double *values)
{
    gsize below[BATCH] = {0};
    for (gsize left = transform->n_values; left > 1; left -= left / 2)
        for (gsize i = 0; i < count; i++)
            below[i] += (transform->cuts[below[i] + left / 2 - 1] < numbers[i]) * (left / 2);
    for (gsize i = 0; i < count; i++)
        values[i] = isnan(numbers[i]) ? NAN : transform->values[below[i]];
}

static gsize evaluate_numbers(const NmcTransform *transform, const double *numbers, gsize n_rows,
                              double *values)
{
    if (transform->n_values == 0) {
        for (gsize s = 0; s < n_rows; s++)
            values[s] = nmc_transform_standardise(transform, numbers[s]);
        return 0;
    }
    gsize outside = 0;
    for (gsize s = 0; s < n_rows; s++)
        outside += numbers[s] < transform->minimum || numbers[s] > transform->maximum;
    for (gsize s = 0; s < n_rows; s += BATCH)
        find_steps(transform, numbers + s, MIN(BATCH, n_rows - s), values + s);
    for (gsize s = 0; transform->slope != 0 && s < n_rows; s++)
        values[s] += transform->slope * nmc_transform_standardise(transform, numbers[s]);
    return outside;
}

/* NaN if @text is not a number. */
static double to_number(const char *text)
{
    char *end;
    const double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number + 0.0 : NAN;
}

static gsize evaluate_labels(const NmcTransform *transform, NmcColumn column, gsize n_rows,
                             double *values)
{
    /* A category whose labels in the new table are all numbers was read as numbers. */
    g_autoptr(GHashTable) known = column.labels ? g_hash_table_new(g_str_hash, g_str_equal)
                                                : g_hash_table_new(g_double_hash, g_double_equal);
    g_autofree double *numbers = g_new(double, transform->n_values);
    for (gsize l = 0; l < transform->n_values; l++) {
        numbers[l] = to_number(transform->levels[l]);
        if (column.labels || !isnan(numbers[l]))
            g_hash_table_insert(known, column.labels ? transform->levels[l] : (void *)&numbers[l],
                                &transform->values[l]);
    }
    gsize unseen = 0;
    for (gsize s = 0; s < n_rows; s++) {
        const double cell = column.cells ? column.cells[s] + 0.0 : (double)s;
        const double *value =
            isnan(cell) ? NULL
                        : g_hash_table_lookup(known, column.labels ? column.labels[(gsize)cell]
                                                                   : (gconstpointer)&cell);
        values[s] = value ? *value : NAN;
        unseen += !value && !isnan(cell);
    }
    return unseen;
}

/* A number beyond the fit's range takes the nearest step's value, and an unseen label is missing.
 * Only a categorical @transform may be given a column of labels. */
NmcSurprises nmc_transform_evaluate(const NmcTransform *transform, NmcColumn column, gsize n_rows,
                                    double *values)
{
    if (transform->levels)
        return (NmcSurprises){0, evaluate_labels(transform, column, n_rows, values)};
    return (NmcSurprises){evaluate_numbers(transform, column.cells, n_rows, values), 0};
}
