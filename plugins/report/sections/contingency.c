/* A contingency table: the scores of its categories that give the maximal correlation. */
#include "../draw/plot.h"
#include "../page/best.h"
#include "sections.h"

#define N_BARS 20
#define MAX_MAPPED 30
#define MAP_HEIGHT 480

/* The categories whose scores are largest in size, from the highest score to the lowest. */
static Best find_extremes(NmcTable *scores)
{
    Best largest = {.limit = N_BARS};
    Best ordered = {.limit = N_BARS};
    for (gsize row = 0; row < nmc_table_get_n_rows(scores); row++)
        best_offer(&largest, row, fabs(table_number(scores, "component_1", row)));
    for (gsize i = 0; i < largest.n; i++)
        best_offer(&ordered, largest.indices[i],
                   table_number(scores, "component_1", largest.indices[i]));
    return ordered;
}

static void draw(Page *page, Figure *figure, Box cell, NmcTable *scores, const Best *shown)
{
    Bar bars[N_BARS];
    for (gsize i = 0; i < shown->n; i++)
        bars[i] = (Bar){page_row_name(page, scores, shown->indices[i]), shown->scores[i],
                        shown->scores[i] > 0 ? BLUE : VERMILLION,
                        words_fixed(page->words, shown->scores[i], 2)};
    plot_bars(figure, cell, bars, shown->n, 0.4);
}

/* The map of correspondence analysis, if there are few enough categories to name. */
static void show_map(Page *page, NmcTable *const *scores, NmcTable *components)
{
    static const char *const columns[] = {"component_1", "component_2"};
    const gsize n_rows = nmc_table_get_n_rows(scores[0]);
    const gsize n = n_rows + nmc_table_get_n_rows(scores[1]);
    if (n > MAX_MAPPED || !(table_number(components, "correlation", 1) > 1e-9))
        return;
    double places[2][MAX_MAPPED] = {{0}};
    Axis axes[2];
    for (gsize k = 0; k < 2; k++) {
        for (gsize i = 0; i < n; i++)
            places[k][i] =
                table_number(components, "correlation", k) *
                table_number(scores[i >= n_rows], columns[k], i < n_rows ? i : i - n_rows);
        const char *title =
            words_printf(page->words, "Component %zu (%s)", k + 1,
                         words_percent(page->words, table_number(components, "share", k)));
        const Axis tight = axis_around(page->words, title, places[k], n);
        const double margin = 0.06 * (tight.high - tight.low);
        axes[k] = axis_linear(page->words, title, tight.low - margin, tight.high + margin, 5);
    }
    Figure *figure = figure_new(page->words, "category-map", 760, MAP_HEIGHT);
    const Plot plot =
        plot_new(figure, (Box){0, 0, figure->width, MAP_HEIGHT - 4}, axes[0], axes[1]);
    for (gsize i = 0; i < n; i++) {
        const gboolean is_row = i < n_rows;
        const guint32 color = is_row ? BLUE : VERMILLION;
        Point point = plot_point(&plot, places[0][i], places[1][i]);
        point.radius = 5;
        figure_dot(figure, point, STYLE(color, 1));
        figure_text(figure, at(point.x, point.y + (is_row ? -9 : 18)),
                    page_row_name(page, scores[!is_row], is_row ? i : i - n_rows), 140,
                    STYLE(color, 12, .anchor = ANCHOR_MIDDLE, .halo = TRUE));
    }
    page_figure(page, figure,
                "Rows (blue, named above) and columns (orange, named below), at their scores times "
                "each component's correlation. Percentages are shares of the association.");
}

void section_contingency(Page *page, G_GNUC_UNUSED const Network *network)
{
    Words *words = page->words;
    NmcTable *const scores[] = {page_find_table(page, "row_scores"),
                                page_find_table(page, "column_scores")};
    if (!scores[0] || !scores[1])
        return;
    const char *test = isnan(page_fact(page, "p")) ? "chi_square_p" : "p";
    const double p = page_fact(page, test);
    page_finding(page, "The maximal correlation of rows and columns is <b>%s</b>%s.",
                 words_fixed(words, page_fact(page, "mc"), 3),
                 isnan(p)
                     ? ""
                     : words_printf(words, ", which is %ssignificant (%s)", p <= 0.05 ? "" : "not ",
                                    words_probability(
                                        words, g_str_equal(test, "p") ? "p" : "χ² test, p", p)));
    const Best shown[] = {find_extremes(scores[0]), find_extremes(scores[1])};
    if (shown[0].n == 0 || shown[1].n == 0 || !(page_fact(page, "mc") > 1e-9))
        return;
    page_finding(page,
                 "At one end, row <b>%s</b> goes with column <b>%s</b>; at the other, <b>%s</b> "
                 "with <b>%s</b>.",
                 page_row_name(page, scores[0], shown[0].indices[0]),
                 page_row_name(page, scores[1], shown[1].indices[0]),
                 page_row_name(page, scores[0], shown[0].indices[shown[0].n - 1]),
                 page_row_name(page, scores[1], shown[1].indices[shown[1].n - 1]));
    const double height = MAX(shown[0].n, shown[1].n) * BAR_HEIGHT + 44;
    Figure *figure = panels_new(words, "categories", 2, 2, height);
    for (gsize side = 0; side < 2; side++)
        draw(
            page, figure,
            panel_title(figure, panels_cell(side, 2, height), side == 0 ? "Rows" : "Columns", NULL),
            scores[side], &shown[side]);
    page_section(page, "categories", "Categories");
    page_figure(
        page, figure,
        "The scores that make rows and columns most correlated, for up to %d categories of each.",
        N_BARS);
    NmcTable *components = page_find_table(page, "components");
    if (components) {
        show_map(page, scores, components);
        page_table(page, NMC_VALUE(components), 12);
    }
}
