#include "plot.h"

#include <math.h>

#define TICK_FONT 11
#define TITLE_FONT 12
#define PADDING 0.04

void axis_add_tick(Axis *axis, double position, const char *label)
{
    if (axis->n_ticks == MAX_TICKS)
        return;
    axis->ticks[axis->n_ticks] = position;
    axis->labels[axis->n_ticks++] = label;
}

/* Four digits may be a year, and get no comma. */
static const char *name_tick(Words *words, double tick, double step)
{
    const int decimals = MAX(0, -(int)floor(log10(step) + 1e-9));
    if (tick != 0 && (decimals > 4 || step >= 1e6) && fabs(tick) < 99 * step)
        return words_scientific(words, tick);
    if (decimals > 12 || step > 1e12)
        return words_number(words, tick);
    g_autoptr(GString) label = g_string_new(words_fixed(words, tick, decimals));
    if (step < 1000 && fabs(tick) < 10000)
        g_string_replace(label, ",", "", 0);
    return g_string_chunk_insert(words, label->str);
}

/* Ticks are at multiples of 1, 2 or 5 times a power of ten. An empty range is widened. */
Axis axis_linear(Words *words, const char *title, double low, double high, gsize about_n_ticks)
{
    Axis axis = {.title = title, .low = low, .high = high};
    if (!isfinite(high - low)) {
        axis.low = 0;
        axis.high = 1;
        return axis;
    }
    if (high - low <= 1e-12 * fabs(high) + 1e-300) {
        axis.low -= MAX(1, fabs(low) / 10);
        axis.high += MAX(1, fabs(low) / 10);
    }
    const double rough = (axis.high - axis.low) / about_n_ticks;
    const double power = pow(10, floor(log10(rough)));
    const double ratio = rough / power;
    const double step = power * (ratio < 1.5 ? 1 : ratio < 3.2 ? 2 : ratio < 7.1 ? 5 : 10);

    const double first = ceil(axis.low / step - 1e-9);
    for (int i = 0; i < MAX_TICKS && (first + i) * step <= axis.high + 1e-9 * step; i++) {
        const double tick = (first + i) * step;
        axis_add_tick(&axis, tick, name_tick(words, tick, step));
    }
    return axis;
}

/* An axis with a margin around the finite ones of @values. */
Axis axis_around(Words *words, const char *title, const double *values, gsize n_values)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (gsize i = 0; i < n_values; i++) {
        if (isfinite(values[i])) {
            low = MIN(low, values[i]);
            high = MAX(high, values[i]);
        }
    }
    const double margin = PADDING * (high - low);
    return axis_linear(words, title, low - margin, high + margin, 4);
}

/* For positive numbers from @low to @high. Positions on it are their natural logarithms. */
Axis axis_logarithmic(Words *words, const char *title, double low, double high)
{
    static const int tenths[][8] = {{6, 8, 10, 15, 20, 30, 40}, {10, 20, 50}, {10}};
    const double margin = MAX(0.05, PADDING * (log(high) - log(low)));
    Axis axis = {.title = title, .low = log(low) - margin, .high = log(high) + margin};
    const double decades = (axis.high - axis.low) / G_LN10;
    const int *leads = tenths[(decades > 0.8) + (decades > 2.5)];
    const int stride = 1 + (int)(decades / 5);
    for (int power = (int)floor(axis.low / G_LN10); (power - 1) * G_LN10 < axis.high;
         power += stride) {
        for (const int *lead = leads; *lead; lead++) {
            const double tick = *lead * pow(10, power) / 10;
            if (log(tick) >= axis.low && log(tick) <= axis.high)
                axis_add_tick(&axis, log(tick), words_digits(words, tick, *lead == 15 ? 2 : 1));
        }
    }
    return axis;
}

/* A figure for panels of @height in rows of @n_columns. */
Figure *panels_new(Words *words, const char *name, gsize n_panels, gsize n_columns, double height)
{
    const gsize n_rows = (n_panels + n_columns - 1) / n_columns;
    return figure_new(words, name, (double)FIGURE_WIDTH * MIN(n_panels, n_columns) / n_columns,
                      n_rows * height);
}

Box panels_cell(gsize index, gsize n_columns, double height)
{
    const double width = (double)FIGURE_WIDTH / n_columns;
    const gsize row = index / n_columns;
    return (Box){(index % n_columns) * width + 2, row * height, width - 10, height - 8};
}

/* Returns what is left of @cell. @subtitle may be NULL. */
Box panel_title(Figure *figure, Box cell, const char *title, const char *subtitle)
{
    figure_text(figure, at(cell.x + 2, cell.y + 18), title, cell.width,
                STYLE(INK, 13, .bold = TRUE));
    if (subtitle)
        figure_text(figure, at(cell.x + 2, cell.y + 35), subtitle, cell.width, STYLE(MUTED, 11.5));
    const double used = subtitle ? 40 : 24;
    return (Box){cell.x, cell.y + used, cell.width, cell.height - used};
}

Point plot_point(const Plot *plot, double x, double y)
{
    return at(plot->box.x + plot->box.width * ((x - plot->x.low) / (plot->x.high - plot->x.low)),
              plot->box.y + plot->box.height * ((plot->y.high - y) / (plot->y.high - plot->y.low)));
}

/* Adds a point to the figure's last mark. */
void plot_add(const Plot *plot, double x, double y)
{
    figure_add(plot->figure, plot_point(plot, x, y));
}

static void draw_grid(const Plot *plot)
{
    const Axis *x = &plot->x;
    const Axis *y = &plot->y;
    figure_begin(plot->figure, MARK_SEGMENTS, STYLE(FAINT, 1));
    for (gsize i = 0; i < x->n_ticks; i++) {
        plot_add(plot, x->ticks[i], y->low);
        plot_add(plot, x->ticks[i], y->high);
    }
    for (gsize i = 0; i < y->n_ticks; i++) {
        plot_add(plot, x->low, y->ticks[i]);
        plot_add(plot, x->high, y->ticks[i]);
    }
    figure_begin(plot->figure, MARK_LINE, STYLE(GREY, 1));
    plot_add(plot, x->low, y->high);
    plot_add(plot, x->low, y->low);
    plot_add(plot, x->high, y->low);
}

static void draw_x_labels(const Plot *plot)
{
    const Style style = STYLE(MUTED, TICK_FONT, .anchor = ANCHOR_MIDDLE);
    const double room = MAX(40, 1.15 * plot->box.width / MAX(1, plot->x.n_ticks));
    double free_from = 0;
    for (gsize i = 0; i < plot->x.n_ticks; i++) {
        const Point tick = plot_point(plot, plot->x.ticks[i], plot->y.low);
        const char *label = plot->x.labels[i];
        const gboolean numeric = g_ascii_isdigit(*label) || g_str_has_prefix(label, "−");
        const double limit = numeric ? 100 : room - 8;
        const double half = MIN(figure_text_width(label, style), limit) / 2;
        if (tick.x - half < free_from || tick.x + half > plot->box.x + plot->box.width + 18)
            continue;
        figure_text(plot->figure, at(tick.x, tick.y + 15), label, limit, style);
        free_from = tick.x + half + (numeric ? 3 : -3);
    }
}

/* Draws the axes within @cell. */
Plot plot_new(Figure *figure, Box cell, Axis x, Axis y)
{
    const Style tick_style = STYLE(MUTED, TICK_FONT, .anchor = ANCHOR_END);
    double room = 18;
    for (gsize i = 0; i < y.n_ticks; i++)
        room = MAX(room, MIN(figure_text_width(y.labels[i], tick_style), cell.width / 3.5));
    const double left = room + (y.title ? 25 : 8);
    const Box box = {cell.x + left, cell.y + 8, cell.width - left - 12, cell.height - 46};
    const Plot plot = {figure, box, x, y};
    draw_grid(&plot);
    draw_x_labels(&plot);
    for (gsize i = 0; i < y.n_ticks; i++)
        figure_text(figure, at(box.x - 6, plot_point(&plot, 0, y.ticks[i]).y + 4), y.labels[i],
                    room, tick_style);
    figure_text(figure, at(box.x + box.width / 2, box.y + box.height + 33), x.title, box.width + 30,
                STYLE(INK, TITLE_FONT, .anchor = ANCHOR_MIDDLE));
    if (y.title)
        figure_text(figure, at(cell.x + 12, box.y + box.height / 2), y.title, box.height + 24,
                    STYLE(INK, TITLE_FONT, .anchor = ANCHOR_MIDDLE, .upright = TRUE));
    return plot;
}

/* The more dots, the smaller and paler. */
void plot_dots(const Plot *plot, const double *x, const double *y, gsize n, guint32 color)
{
    const double crowding = MIN(1, sqrt(n * 40 / (plot->box.width * plot->box.height)));
    figure_begin(plot->figure, MARK_DOTS, STYLE(color, .fade = 0.2 + 0.45 * crowding));
    for (gsize i = 0; i < n; i++) {
        Point point = plot_point(plot, x[i], y[i]);
        point.radius = 4 - 2.2 * crowding;
        figure_add(plot->figure, point);
    }
}

static const char *bar_note(Words *words, const Bar *bar)
{
    return bar->note ? bar->note : words_number(words, bar->value);
}

/* Horizontal bars, each BAR_HEIGHT high. Their labels get at most @label_share of the width. */
void plot_bars(Figure *figure, Box cell, const Bar *bars, gsize n_bars, double label_share)
{
    const Style label_style = STYLE(INK, 11.5, .anchor = ANCHOR_END);
    const Style note_style = STYLE(MUTED, TICK_FONT);
    double low = 0;
    double high = 0;
    double labels = 0;
    double notes = 0;
    for (gsize i = 0; i < n_bars; i++) {
        low = fmin(low, bars[i].value);
        high = fmax(high, bars[i].value);
        labels = MAX(labels, figure_text_width(bars[i].label, label_style));
        notes = MAX(notes, figure_text_width(bar_note(figure->words, &bars[i]), note_style));
    }
    labels = MIN(labels, label_share * cell.width);
    const double scale = high > low ? (cell.width - labels - notes - 22) / (high - low) : 0;
    const double zero = cell.x + labels + 10 - low * scale;
    for (gsize i = 0; i < n_bars; i++) {
        const double y = cell.y + 6 + i * BAR_HEIGHT;
        const double length = bars[i].value * scale;
        figure_text(figure, at(cell.x + labels + 2, y + 12), bars[i].label, labels, label_style);
        figure_box(figure, (Box){zero, y + 1, length, BAR_HEIGHT - 7}, STYLE(bars[i].color));
        figure_text(figure, at(zero + fmax(length, 0) + 6, y + 12),
                    bar_note(figure->words, &bars[i]), 0, note_style);
    }
    figure_line(figure, at(zero, cell.y + 3), at(zero, cell.y + 4 + n_bars * BAR_HEIGHT),
                STYLE(GREY, 1));
}
