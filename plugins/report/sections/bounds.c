/* How good the solution is: its value beside its bounds, and the solver's course. */
#include "../draw/plot.h"
#include "sections.h"

#define HEIGHT 240
#define MAX_POINTS 1000

/* Facts in the units of the objective, in the order of their bars. */
static const struct {
    const char *fact;
    const char *label;
    guint32 color;
} amounts[] = {
    {"linear_value", "Best linear transforms", GREY},
    {"top_pairs_value", "The top pairs, solved", GREY},
    {"unpolished_value", "The parts, before polishing", GREY},
    {"value", "This solution", BLUE},
    {"cut", "This cut", BLUE},
    {"upper_bound", "Upper bound", ORANGE},
};

static void tell(Page *page, const char *noun, double value)
{
    Words *words = page->words;
    const double bound = page_fact(page, "upper_bound");
    const double gap = (bound - value) / fabs(bound);
    const char *verdict =
        isnan(bound) ? "" : " That meets the upper bound, so nothing does better.";
    if (gap > 1e-6)
        verdict = words_printf(words, " No solution can pass %s, which leaves a gap of %s.",
                               words_digits(words, bound, 5), words_percent(words, gap));
    page_finding(page, "The %s is <b>%s</b>.%s", noun, words_digits(words, value, 5), verdict);
    const double linear = page_fact(page, "linear_value");
    if (page_fact(page, "linear_is_optimal") == 1)
        page_finding(page, "<b>Linear transforms are proved optimal:</b> only their signs matter.");
    else if (value > linear + 1e-6 * fabs(linear))
        page_finding(page,
                     "<b>Nonlinear transforms do better</b> than the best linear ones found, which "
                     "reach %s.",
                     words_digits(words, linear, 5));
    else if (!isnan(linear))
        page_finding(
            page,
            "Nothing was found that beats linear transforms, but they are not proved optimal.");
}

static void show_bounds(Page *page)
{
    Bar bars[G_N_ELEMENTS(amounts)];
    gsize n = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(amounts); i++) {
        const double value = page_fact(page, amounts[i].fact);
        if (!isnan(value))
            bars[n++] = (Bar){amounts[i].label, value, amounts[i].color,
                              words_digits(page->words, value, 6)};
    }
    if (n < 2)
        return;
    Figure *figure = figure_new(page->words, "bounds", FIGURE_WIDTH, n * BAR_HEIGHT + 14);
    plot_bars(figure, (Box){0, 0, FIGURE_WIDTH, figure->height}, bars, n, 0.3);
    page_figure(page, figure, "The objective%s.",
                isnan(page_fact(page, "upper_bound")) ? ""
                : page_find_step(page, "relevance")
                    ? ". No choice of as many edges among the candidates passes the upper bound"
                    : ". The best possible value lies between this one and the upper bound");
}

/* Copies a fact that is a list of numbers, and returns how many there are. */
static gsize copy_series(const Page *page, const char *key, double *values)
{
    g_autoptr(GVariant) fact = nmc_value_lookup_fact(NMC_VALUE(page->result), key);
    if (!fact || !g_variant_is_of_type(fact, G_VARIANT_TYPE("ad")))
        return 0;
    const gsize n = MIN(g_variant_n_children(fact), MAX_POINTS);
    for (gsize i = 0; i < n; i++)
        g_variant_get_child(fact, i, "d", &values[i]);
    return n;
}

static Axis count_axis(Words *words, const char *title, double last)
{
    return axis_linear(words, title, 0.6, last + 0.4, CLAMP((gsize)last - 1, 1, 6));
}

static void draw_residuals(Page *page, Figure *figure, Box cell, const double *residuals, gsize n)
{
    const double n_sweeps = fmax(n, page_fact(page, "sweeps"));
    double low = INFINITY;
    double high = 0;
    for (gsize i = 0; i < n; i++) {
        low = fmin(low, fmax(residuals[i], 1e-16));
        high = fmax(high, fmax(residuals[i], 1e-16));
    }
    const Plot plot = plot_new(figure, panel_title(figure, cell, "Convergence", NULL),
                               count_axis(page->words, "Sweep", n_sweeps),
                               axis_logarithmic(page->words, "Residual", low, MIN(high, 1e16)));
    figure_begin(figure, MARK_LINE, STYLE(BLUE, 2));
    for (gsize i = 0; i < n; i++)
        plot_add(&plot, 1 + i * (n_sweeps - 1) / (n - 1), log(fmax(residuals[i], 1e-16)));
}

static void draw_starts(Page *page, Figure *figure, Box cell, const double *values, gsize n)
{
    double places[MAX_POINTS];
    double low = values[0];
    double high = values[0];
    for (gsize i = 0; i < n; i++) {
        places[i] = i + 1;
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    /* Starts that agree should look as if they do. */
    const double range[] = {fmin(low, high - 0.01 * fabs(high)), high};
    const Plot plot = plot_new(figure, panel_title(figure, cell, "Starts", NULL),
                               count_axis(page->words, "Start", n),
                               axis_around(page->words, "Objective", range, 2));
    plot_dots(&plot, places, values, n, BLUE);
}

static void show_course(Page *page)
{
    double residuals[MAX_POINTS];
    double starts[MAX_POINTS];
    const gsize n_residuals = copy_series(page, "residuals", residuals);
    const gsize n_starts = copy_series(page, "start_values", starts);
    const gsize n_panels = (n_residuals > 1) + (n_starts > 1);
    if (n_panels == 0)
        return;
    Figure *figure = panels_new(page->words, "convergence", n_panels, 2, HEIGHT);
    if (n_residuals > 1)
        draw_residuals(page, figure, panels_cell(0, 2, HEIGHT), residuals, n_residuals);
    if (n_starts > 1)
        draw_starts(page, figure, panels_cell(n_panels - 1, 2, HEIGHT), starts, n_starts);
    page_figure(page, figure, "The solver on the largest connected part.%s%s",
                n_residuals > 1 ? " The residual is the largest distance of a transform from its "
                                  "best, given the others."
                                : "",
                n_starts > 1 ? " The best start was kept." : "");
}

/* NaN if there is none, or nothing to sum. */
static double find_value(const Page *page, const Network *network)
{
    const double cut = page_fact(page, "cut");
    if (network->graph && network->n_edges == 0)
        return NAN;
    return isnan(cut) ? page_fact(page, "value") : cut;
}

void section_objective(Page *page, const Network *network)
{
    const double value = find_value(page, network);
    if (page_fact(page, "converged") == 0 && isnan(page_fact(page, "cut")))
        page_finding(page, "<b class=\"warning\">The fit did not converge,</b> so these results "
                           "may change with more iterations.");

    /* Where the edges were chosen too, the objective is a detail. */
    if (!isnan(value) && !page_find_step(page, "relevance") && !page_find_step(page, "graphical"))
        tell(page,
             isnan(page_fact(page, "cut")) ? "objective, a sum over the edges,"
                                           : "weight of the cut",
             value);
}

void section_bounds(Page *page, const Network *network)
{
    const double value = find_value(page, network);
    if (isnan(value))
        return;
    page_section(page, "fit", "Fit");
    if (!isnan(page_fact(page, "converged")) && isnan(page_fact(page, "cut")))
        page_add(page, "<p>The solver %s, at an objective of %s.</p>\n",
                 page_fact(page, "converged") == 1 ? "converged" : "stopped before it converged",
                 words_digits(page->words, value, 6));
    show_bounds(page);
    show_course(page);
}
