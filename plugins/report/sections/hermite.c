/* Transforms of Gaussian variables, from their Hermite coefficients h1, h2 and so on. */
#include "../draw/plot.h"
#include "../page/best.h"
#include "sections.h"

#define N_CURVES 8
#define N_COLUMNS 4
#define HEIGHT 210
#define N_POINTS 61
#define REACH 3.0
/* A transform whose first coefficient has less of the variance than this is not linear. */
#define LINEAR_SHARE 0.9999

/* The polynomials are the probabilists', with variance 1. */
static void evaluate(Page *page, NmcTable *nodes, gsize row, const double *x, double *y)
{
    double before[N_POINTS];
    double now[N_POINTS];
    for (gsize i = 0; i < N_POINTS; i++) {
        before[i] = 1;
        now[i] = x[i];
        y[i] = 0;
    }
    for (int k = 1;; k++) {
        const double coefficient = table_number(nodes, words_printf(page->words, "h%d", k), row);
        if (isnan(coefficient))
            return;
        for (gsize i = 0; i < N_POINTS; i++) {
            const double next = (x[i] * now[i] - sqrt(k) * before[i]) / sqrt(k + 1);
            y[i] += coefficient * now[i];
            before[i] = now[i];
            now[i] = next;
        }
    }
}

static void draw(Page *page, Figure *figure, Box cell, NmcTable *nodes, gsize row)
{
    double x[N_POINTS];
    double y[N_POINTS];
    for (gsize i = 0; i < N_POINTS; i++)
        x[i] = REACH * (2.0 * i / (N_POINTS - 1) - 1);
    evaluate(page, nodes, row, x, y);
    const Plot plot = plot_new(
        figure, cell, axis_linear(page->words, page_row_name(page, nodes, row), -REACH, REACH, 6),
        axis_around(page->words, NULL, y, N_POINTS));
    figure_begin(figure, MARK_LINE, STYLE(ORANGE, 2.2));
    for (gsize i = 0; i < N_POINTS; i++)
        plot_add(&plot, x[i], y[i]);
}

void section_hermite(Page *page, G_GNUC_UNUSED const Network *network)
{
    NmcTable *nodes = page_find_table(page, "nodes");
    const double *linear = nodes ? nmc_table_find_column(nodes, "h1") : NULL;
    if (!linear)
        return;
    const gsize n_nodes = nmc_table_get_n_rows(nodes);
    Best best = {.limit = N_CURVES};
    gsize n_bent = 0;
    gsize n_flipped = 0;
    for (gsize i = 0; i < n_nodes; i++) {
        n_flipped += linear[i] < 0;
        if (linear[i] * linear[i] < LINEAR_SHARE) {
            n_bent++;
            best_offer(&best, i, -fabs(linear[i]));
        }
    }
    if (n_bent == 0) {
        page_finding(page, "Every transform is linear, and %s.",
                     n_flipped == 0
                         ? "none changes its variable's sign"
                         : words_printf(page->words, "the sign of %s is reversed",
                                        words_count(page->words, n_flipped, "variable")));
        return;
    }
    page_finding(page, "The transform is nonlinear for <a href=\"#transforms\">%s</a>.",
                 words_part(page->words, n_bent, n_nodes, "variable"));
    Figure *figure = panels_new(page->words, "transforms", best.n, N_COLUMNS, HEIGHT);
    for (gsize i = 0; i < best.n; i++)
        draw(page, figure, panels_cell(i, N_COLUMNS, HEIGHT), nodes, best.indices[i]);
    page_section(page, "transforms", "Transforms");
    page_figure(page, figure,
                "The least linear transforms, against standard deviations of the variable.");
}
