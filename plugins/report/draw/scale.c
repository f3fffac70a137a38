#include "scale.h"

#include <math.h>

#include "core/sort.h"

/* If the middle 80% of the values would get less than this share of an axis, it goes by rank. */
#define CRAMPED 0.2
#define MAX_NAMED_LEVELS 8

static Axis categories(Words *words, const char *name, const char *const *levels)
{
    const gsize n_levels = g_strv_length((GStrv)levels);
    Axis axis = {.title = name, .low = -0.6, .high = n_levels - 0.4};
    if (n_levels > MAX_NAMED_LEVELS)
        axis.title = words_printf(words, "%s (%zu categories)", name, n_levels);
    for (gsize l = 0; n_levels <= MAX_NAMED_LEVELS && l < n_levels; l++)
        axis_add_tick(&axis, l, levels[l]);
    return axis;
}

/* @values has at least one, and none is missing. @levels is NULL for a number. */
Scale scale_new(Words *words, const char *name, const double *values, gsize n_values,
                const char *const *levels)
{
    if (levels)
        return (Scale){.axis = categories(words, name, levels), .categorical = TRUE};
    g_autofree double *sorted = g_memdup2(values, n_values * sizeof(double));
    nmc_sort_records(sorted, n_values, sizeof(double), nmc_sort_leading_double);
    const double middle = sorted[n_values - 1 - n_values / 10] - sorted[n_values / 10];
    if (middle >= CRAMPED * (sorted[n_values - 1] - sorted[0]))
        return (Scale){.axis = axis_around(words, name, values, n_values)};

    Scale scale = {
        .axis = {.title = words_printf(words, "%s (by rank)", name), .low = -0.03, .high = 1.03},
        .sorted = g_steal_pointer(&sorted),
        .n_values = n_values,
    };
    double last = -1;
    for (int tenth = 1; tenth < 10; tenth += 4) {
        const double value = scale.sorted[n_values * tenth / 10];
        const double position = scale_place(&scale, value, 0.5);
        if (position > last + 0.15)
            axis_add_tick(&scale.axis, last = position,
                          fabs(value) >= 1e5 ? words_scientific(words, value)
                                             : words_digits(words, value, 2));
    }
    return scale;
}

static gsize count_below(const Scale *scale, double value)
{
    gsize low = 0;
    for (gsize high = scale->n_values; low < high;) {
        const gsize middle = (low + high) / 2;
        if (scale->sorted[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The position of @value. @spread, from 0 to 1, places it among its ties or in its category. */
double scale_place(const Scale *scale, double value, double spread)
{
    if (!scale->sorted)
        return scale->categorical ? value + 0.6 * (spread - 0.5) : value;
    const gsize below = count_below(scale, value);
    const gsize ties = count_below(scale, nextafter(value, INFINITY)) - below;
    return (below + spread * ties) / scale->n_values;
}

void scale_clear(Scale *scale)
{
    g_free(scale->sorted);
}
