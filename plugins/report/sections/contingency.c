/* A contingency table: the scores of its categories that give the maximal correlation. */
#include "../draw/plot.h"
#include "../page/best.h"
#include "sections.h"

#define N_BARS 20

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
    if (page_find_table(page, "components"))
        page_table(page, NMC_VALUE(page_find_table(page, "components")), 12);
}
