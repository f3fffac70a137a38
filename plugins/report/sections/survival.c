/* Hazard ratios and Kaplan-Meier curves. */
#include "../draw/plot.h"
#include "sections.h"

#define MAX_Q 0.05
#define N_CURVES 6
#define N_COLUMNS 3
#define HEIGHT 340
#define MAX_RATIOS 20
#define RATIO_HEIGHT 23.0

/* The rows of one group of one module in the table of curves. */
typedef struct {
    gsize first;
    gsize end;
    const double *time;
    const double *at_risk;
    const double *censored;
    const double *survival;
    const double *lower;
    const double *upper;
} Curve;

static const guint32 group_colors[] = {BLUE, VERMILLION};

static const char *describe_test(Page *page, NmcTable *tests, gsize row)
{
    Words *words = page->words;
    return words_printf(words, "%s (%s to %s)",
                        words_fixed(words, table_number(tests, "hazard_ratio", row), 2),
                        words_fixed(words, table_number(tests, "lower", row), 2),
                        words_fixed(words, table_number(tests, "upper", row), 2));
}

static void tell(Page *page, NmcTable *tests)
{
    Words *words = page->words;
    const gsize n_rows = nmc_table_get_n_rows(tests);
    const char *nonlinear[8];
    gsize n_nonlinear = 0;
    gsize n_significant = 0;
    for (gsize row = 0; row < n_rows; row++) {
        if (!(table_number(tests, "q", row) <= MAX_Q))
            continue;
        n_significant++;
        if (table_number(tests, "nonlinear", row) == 1 && n_nonlinear++ < G_N_ELEMENTS(nonlinear))
            nonlinear[n_nonlinear - 1] = page_row_name(page, tests, row);
    }
    const char *covariates = page_fact_text(page, "covariates");
    const char *setting =
        words_printf(words, "among %s with %s%s%s",
                     words_count(words, page_fact(page, "survival_samples"), "sample"),
                     words_count(words, page_fact(page, "events"), "event"),
                     *covariates ? ", allowing for " : "", covariates);
    const char *q = words_probability(words, "q", table_number(tests, "q", 0));
    if (isnan(table_number(tests, "q", 0))) {
        page_finding(page, "<b>Survival could not be tested</b> %s.", setting);
        return;
    }
    if (n_significant == 0) {
        page_finding(page,
                     "<b>No module is significantly associated with survival</b> %s. The "
                     "nearest is %s, with %s.",
                     setting, page_row_name(page, tests, 0), q);
        return;
    }
    page_finding(
        page,
        "<b>Survival is associated with %s</b> (q ≤ 0.05) %s. The clearest is "
        "<a href=\"#survival\">%s</a>, with a hazard ratio of %s for each standard "
        "deviation of its score, and %s. %s",
        words_part(words, n_significant, n_rows, "module"), setting, page_row_name(page, tests, 0),
        describe_test(page, tests, 0), q,
        n_nonlinear == 0
            ? ""
            : words_printf(words, "A linear network misses %s of the associated modules: %s.",
                           words_number(words, n_nonlinear),
                           words_list(words, nonlinear, MIN(n_nonlinear, G_N_ELEMENTS(nonlinear)),
                                      n_nonlinear)));
}

static Curve find_curve(NmcTable *curves, const char *module, int group)
{
    const char *const *ids = nmc_table_get_ids(curves);
    const double *groups = nmc_table_find_column(curves, "group");
    Curve curve = {
        .time = nmc_table_find_column(curves, "time"),
        .at_risk = nmc_table_find_column(curves, "at_risk"),
        .censored = nmc_table_find_column(curves, "censored"),
        .survival = nmc_table_find_column(curves, "survival"),
        .lower = nmc_table_find_column(curves, "lower"),
        .upper = nmc_table_find_column(curves, "upper"),
    };
    if (!ids || !groups || !curve.time || !curve.at_risk || !curve.censored || !curve.survival ||
        !curve.lower || !curve.upper)
        return curve;
    while (ids[curve.first] &&
           !(groups[curve.first] == group && g_str_equal(ids[curve.first], module)))
        curve.first++;
    curve.end = curve.first;
    while (ids[curve.end] && groups[curve.end] == group && g_str_equal(ids[curve.end], module))
        curve.end++;
    return curve;
}

/* Adds the steps of @values from time 0. Steps of less than a third of a pixel are merged. */
static void add_steps(const Plot *plot, const Curve *curve, const double *values)
{
    const double least = 0.3 / plot->box.height;
    double level = 1;
    plot_add(plot, 0, level);
    for (gsize row = curve->first; row < curve->end; row++) {
        const double next = isnan(values[row]) ? curve->survival[row] : values[row];
        if (fabs(next - level) >= least || row + 1 == curve->end) {
            plot_add(plot, curve->time[row], level);
            plot_add(plot, curve->time[row], level = next);
        }
    }
}

static void draw_band(const Plot *plot, const Curve *curve, guint32 color)
{
    GArray *points = plot->figure->points;
    figure_begin(plot->figure, MARK_AREA, STYLE(color, .fade = 0.86));
    add_steps(plot, curve, curve->upper);
    const guint turn = points->len;
    add_steps(plot, curve, curve->lower);
    for (guint i = turn, j = points->len - 1; i < j; i++, j--) {
        const Point swapped = g_array_index(points, Point, i);
        g_array_index(points, Point, i) = g_array_index(points, Point, j);
        g_array_index(points, Point, j) = swapped;
    }
}

static void draw_curve(const Plot *plot, const Curve *curve, guint32 color)
{
    Figure *figure = plot->figure;
    figure_begin(figure, MARK_LINE, STYLE(color, 2));
    add_steps(plot, curve, curve->survival);
    figure_begin(figure, MARK_SEGMENTS, STYLE(color, 0.8));
    double last = 0;
    for (gsize row = curve->first; row < curve->end; row++) {
        const Point point = plot_point(plot, curve->time[row], curve->survival[row]);
        if (curve->censored[row] > 0 && point.x > last + 2) {
            figure_add(figure, at(point.x, point.y - 3));
            figure_add(figure, at(last = point.x, point.y + 3));
        }
    }
}

static void draw_at_risk(const Plot *plot, const Curve *curve, double y, guint32 color)
{
    gsize row = curve->first;
    for (gsize i = 0; i < plot->x.n_ticks; i++) {
        while (row < curve->end && curve->time[row] < plot->x.ticks[i])
            row++;
        figure_text(plot->figure, at(plot_point(plot, plot->x.ticks[i], 0).x, y),
                    words_number(plot->figure->words, row < curve->end ? curve->at_risk[row] : 0),
                    0, STYLE(color, 11, .anchor = ANCHOR_MIDDLE));
    }
}

static void draw_module(Page *page, Figure *figure, Box cell, NmcTable *tests, gsize row)
{
    Words *words = page->words;
    const char *module = nmc_table_get_ids(tests)[row];
    Curve curves[2];
    double longest = 0;
    for (int group = 0; group < 2; group++) {
        curves[group] = find_curve(page_find_table(page, "kaplan_meier"), module, group);
        if (curves[group].end > curves[group].first)
            longest = MAX(longest, curves[group].time[curves[group].end - 1]);
    }
    Box rest = panel_title(
        figure, cell,
        words_printf(words, "%s%s", module,
                     table_number(tests, "nonlinear", row) == 1 ? " · missed by a linear network"
                                                                : ""),
        words_printf(words, "Log-rank %s · Cox %s",
                     words_probability(words, "p", table_number(tests, "logrank_p", row)),
                     words_probability(words, "q", table_number(tests, "q", row))));
    rest.height -= 36;
    const char *time = page_fact_text(page, "time_column");
    const Plot plot = plot_new(
        figure, rest, axis_linear(words, *time ? time : "Time", 0, longest > 0 ? longest : 1, 5),
        axis_linear(words, "Survival", 0, 1, 5));
    for (int group = 0; group < 2; group++)
        draw_band(&plot, &curves[group], group_colors[group]);
    for (int group = 0; group < 2; group++) {
        const double y = rest.y + rest.height + 11 + 14 * group;
        draw_curve(&plot, &curves[group], group_colors[group]);
        draw_at_risk(&plot, &curves[group], y, group_colors[group]);
        figure_text(figure, at(cell.x + 2, y), group == 0 ? "low" : "high", 0,
                    STYLE(group_colors[group], 11, .bold = TRUE));
    }
}

static gboolean has_interval(NmcTable *tests, gsize row)
{
    return table_number(tests, "lower", row) > 1e-6 && table_number(tests, "upper", row) < 1e6;
}

static void show_ratios(Page *page, NmcTable *tests)
{
    Words *words = page->words;
    const gsize n = MIN(nmc_table_get_n_rows(tests), MAX_RATIOS);
    double low = 0.9;
    double high = 1.1;
    for (gsize row = 0; row < n; row++) {
        low = has_interval(tests, row) ? MIN(low, table_number(tests, "lower", row)) : low;
        high = has_interval(tests, row) ? MAX(high, table_number(tests, "upper", row)) : high;
    }
    Figure *figure = figure_new(words, "hazard-ratios", FIGURE_WIDTH, n * RATIO_HEIGHT + 50);
    const Plot plot = plot_new(
        figure, (Box){24, 0, 590, figure->height - 4},
        axis_logarithmic(words, "Hazard ratio for each standard deviation of the score", low, high),
        (Axis){.low = n - 0.5, .high = -0.5});
    figure_line(figure, plot_point(&plot, 0, plot.y.low), plot_point(&plot, 0, plot.y.high),
                STYLE(MUTED, 1, .dashed = TRUE));
    for (gsize row = 0; row < n; row++) {
        const gboolean significant = table_number(tests, "q", row) <= MAX_Q;
        const guint32 color = significant ? INK : GREY;
        const Style style = STYLE(significant ? INK : MUTED, 12, .bold = significant);
        Point middle = plot_point(&plot, log(table_number(tests, "hazard_ratio", row)), row);
        middle.radius = 5.5;
        if (has_interval(tests, row)) {
            figure_line(figure, plot_point(&plot, log(table_number(tests, "lower", row)), row),
                        plot_point(&plot, log(table_number(tests, "upper", row)), row),
                        STYLE(color, 1.6));
            figure_dot(figure, middle,
                       STYLE(figure_palette(module_index(page, nmc_table_get_ids(tests)[row])), 1));
        }
        figure_text(figure, at(4, middle.y + 4), page_row_name(page, tests, row), 44, style);
        figure_text(figure, at(620, middle.y + 4), describe_test(page, tests, row), 156, style);
        figure_text(figure, at(776, middle.y + 4),
                    words_probability(words, "q", table_number(tests, "q", row)), 0, style);
        if (table_number(tests, "nonlinear", row) == 1)
            figure_text(figure, at(890, middle.y + 4), "missed by linear network", 0,
                        STYLE(MUTED, 11));
    }
    page_figure(page, figure,
                "Cox regression on each module's score, with 95%% intervals, in order of p. Bold "
                "rows have q ≤ 0.05. Survival had no part in finding the modules.");
}

void section_survival(Page *page, G_GNUC_UNUSED const Network *network)
{
    NmcTable *tests = page_find_table(page, "survival");
    if (table_column_index(tests, "q") < 0 || !nmc_table_get_ids(tests) ||
        nmc_table_get_n_rows(tests) == 0)
        return;
    tell(page, tests);
    if (isnan(table_number(tests, "q", 0)))
        return;
    page_section(page, "survival", "Survival");
    if (page_find_table(page, "kaplan_meier")) {
        const gsize n = MIN(nmc_table_get_n_rows(tests), N_CURVES);
        Figure *figure = panels_new(page->words, "kaplan-meier", n, N_COLUMNS, HEIGHT);
        for (gsize row = 0; row < n; row++)
            draw_module(page, figure, panels_cell(row, N_COLUMNS, HEIGHT), tests, row);
        page_figure(page, figure,
                    "Kaplan–Meier curves of the modules with the smallest p, for samples above the "
                    "median score (high) and the rest (low). Bands are 95%% intervals, ticks are "
                    "censored samples, and the numbers below are those at risk.");
    }
    show_ratios(page, tests);
}
