/* Canonical components: their scores, weights and pathways. */
#include "../draw/plot.h"
#include "../page/best.h"
#include "sections.h"

#define N_COLUMNS 3
#define MAX_SCORES 6
#define MAX_WEIGHTED 3
#define MAX_DOTS 1000
#define HEIGHT 330
#define N_BARS 12

static const char *name_column(Page *page, gsize component)
{
    return words_printf(page->words, "component%zu", component + 1);
}

static Best find_heaviest(Page *page, NmcTable *weights, gsize component, gsize limit)
{
    const double *column = nmc_table_find_column(weights, name_column(page, component));
    Best best = {.limit = limit};
    for (gsize row = 0; column && row < nmc_table_get_n_rows(weights); row++)
        if (column[row] != 0)
            best_offer(&best, row, fabs(column[row]));
    return best;
}

static const char *list_heaviest(Page *page, NmcTable *weights)
{
    const char *names[3];
    const Best best = find_heaviest(page, weights, 0, G_N_ELEMENTS(names));
    for (gsize i = 0; i < best.n; i++)
        names[i] = page_row_name(page, weights, best.indices[i]);
    return best.n > 0 ? words_list(page->words, names, best.n, best.n) : "nothing";
}

static void tell(Page *page, NmcTable *components)
{
    Words *words = page->words;
    const gsize n = nmc_table_get_n_rows(components);
    const double held_out = table_number(components, "held_out", 0);
    const double p = table_number(components, "p", 0);
    gsize n_significant = 0;
    while (table_number(components, "p", n_significant) <= 0.05)
        n_significant++;
    page_finding(page,
                 "<b>%s</b> The first component's scores have a correlation of %s in the fit%s%s.",
                 isnan(p)    ? "The link between the two tables was not tested."
                 : p <= 0.05 ? "The two tables are linked."
                             : "No significant link between the two tables was found.",
                 words_fixed(words, table_number(components, "correlation", 0), 2),
                 isnan(held_out) ? ""
                                 : words_printf(words, ", and %s in samples that were held out",
                                                words_fixed(words, held_out, 2)),
                 isnan(p) ? "" : words_printf(words, " (%s)", words_probability(words, "p", p)));
    if (n > 1 && n_significant > 0)
        page_finding(page, "Of the %s, %s p ≤ 0.05.", words_count(words, n, "component"),
                     n_significant == n ? "all have"
                     : n_significant == 1
                         ? "the first has"
                         : words_printf(words, "the first %zu have", n_significant));
}

static void draw_scores(Page *page, Figure *figure, NmcTable *components, NmcTable *const *scores,
                        gsize component)
{
    Words *words = page->words;
    const gsize n_rows = MIN(nmc_table_get_n_rows(scores[0]), nmc_table_get_n_rows(scores[1]));
    const gsize n = MIN(n_rows, MAX_DOTS);
    double values[2][MAX_DOTS];
    for (gsize view = 0; view < 2; view++) {
        const double *column = nmc_table_find_column(scores[view], name_column(page, component));
        for (gsize s = 0; s < n; s++)
            values[view][s] = column ? column[s * n_rows / n] : NAN;
    }
    const Box rest = panel_title(
        figure, panels_cell(component, N_COLUMNS, HEIGHT),
        words_printf(words, "Component %zu", component + 1),
        words_printf(words, "Fitted %s · held out %s · %s",
                     words_fixed(words, table_number(components, "correlation", component), 2),
                     words_fixed(words, table_number(components, "held_out", component), 2),
                     words_probability(words, "p", table_number(components, "p", component))));
    const Plot plot = plot_new(figure, rest, axis_around(words, "Score of X", values[0], n),
                               axis_around(words, "Score of Y", values[1], n));
    plot_dots(&plot, values[0], values[1], n, BLUE);
}

void section_components(Page *page, G_GNUC_UNUSED const Network *network)
{
    NmcTable *components = page_find_table(page, "components");
    NmcTable *const scores[] = {page_find_table(page, "x_scores"),
                                page_find_table(page, "y_scores")};
    if (!components || !scores[0] || !scores[1] || nmc_table_get_n_rows(components) == 0)
        return;
    tell(page, components);
    const gsize n = MIN(nmc_table_get_n_rows(components), MAX_SCORES);
    Figure *figure = panels_new(page->words, "scores", n, N_COLUMNS, HEIGHT);
    for (gsize component = 0; component < n; component++)
        draw_scores(page, figure, components, scores, component);
    page_section(page, "components", "Components");
    page_figure(page, figure,
                "Each dot is a sample%s. A fit flatters its own samples, most of all when there "
                "are many variables, so judge a component by its held-out correlation.",
                nmc_table_get_n_rows(scores[0]) > MAX_DOTS ? ", of 1,000 evenly spaced ones" : "");
    page_table(page, NMC_VALUE(components), 12);
}

static void draw_weights(Page *page, Figure *figure, Box cell, NmcTable *weights, const char *view,
                         gsize component)
{
    const Best best = find_heaviest(page, weights, component, N_BARS);
    Bar bars[N_BARS];
    for (gsize i = 0; i < best.n; i++) {
        const double weight = table_number(weights, name_column(page, component), best.indices[i]);
        bars[i] = (Bar){page_row_name(page, weights, best.indices[i]), weight,
                        weight > 0 ? BLUE : VERMILLION, words_digits(page->words, weight, 2)};
    }
    plot_bars(figure,
              panel_title(figure, cell,
                          words_printf(page->words, "Component %zu · %s", component + 1, view),
                          NULL),
              bars, best.n, 0.4);
}

/* Within a component, the best come first. */
static void show_pathways(Page *page, NmcTable *pathways)
{
    Bar bars[N_BARS];
    gsize n = 0;
    for (; n < N_BARS && table_number(pathways, "share", n) > 0 &&
           table_number(pathways, "component", n) == table_number(pathways, "component", 0);
         n++)
        bars[n] = (Bar){
            page_cell(page, pathways, "pathway", n), table_number(pathways, "share", n), GREEN,
            words_printf(page->words, "%s · %s",
                         words_percent(page->words, table_number(pathways, "share", n)),
                         words_count(page->words, table_number(pathways, "size", n), "member"))};
    if (n == 0)
        return;
    page_finding(
        page,
        "Its leading pathway is <a href=\"#pathways\">%s</a>, with %s of the squared weights.",
        bars[0].label, words_percent(page->words, bars[0].value));
    Figure *figure = figure_new(page->words, "pathways", FIGURE_WIDTH, n * BAR_HEIGHT + 14);
    plot_bars(figure, (Box){0, 0, FIGURE_WIDTH, figure->height}, bars, n, 0.5);
    page_section(page, "pathways", "Pathways");
    page_figure(page, figure,
                "The leading pathways of component %s, by their share of its squared weights.",
                page_cell(page, pathways, "component", 0));
}

void section_weights(Page *page, G_GNUC_UNUSED const Network *network)
{
    NmcTable *components = page_find_table(page, "components");
    NmcTable *const weights[] = {page_find_table(page, "x_weights"),
                                 page_find_table(page, "y_weights")};
    if (!components || !weights[0] || !weights[1] || nmc_table_get_n_rows(components) == 0)
        return;
    page_finding(page, "The first component weighs most on <b>%s</b> in X, and on <b>%s</b> in Y.",
                 list_heaviest(page, weights[0]), list_heaviest(page, weights[1]));
    const gsize n = MIN(nmc_table_get_n_rows(components), MAX_WEIGHTED);
    gsize n_bars = 1;
    for (gsize i = 0; i < 2 * n; i++)
        n_bars = MAX(n_bars, find_heaviest(page, weights[i % 2], i / 2, N_BARS).n);
    const double height = n_bars * BAR_HEIGHT + 48;
    const gsize n_columns = MAX(n, 2);
    Figure *figure = panels_new(page->words, "weights", 2 * n, n_columns, height);
    for (gsize i = 0; i < 2 * n; i++)
        draw_weights(page, figure, panels_cell(i, n_columns, height), weights[i / n],
                     i < n ? "X" : "Y", i % n);
    page_section(page, "weights", "Weights");
    page_figure(page, figure, "The largest weights in the first table, X, and the second, Y.");
    if (page_find_table(page, "pathways"))
        show_pathways(page, page_find_table(page, "pathways"));
}
