/* mc against Spearman's correlation, and the strongest edges. */
#include "../draw/plot.h"
#include "sections.h"

#define HEIGHT 440
#define N_ROWS 12
#define N_BARS 15
/* A cell of this grid gets one dot of each colour, so that millions of edges keep their outline. */
#define GRID_COLUMNS 150
#define GRID_ROWS 100

static gboolean is_plotted(const Network *network, gsize edge)
{
    return fabs(network->spearman[edge]) <= 1.001 && network->mc[edge] >= 0 &&
           network->mc[edge] <= 1.001;
}

static void draw_dots(const Plot *plot, const Network *network)
{
    static const guint32 colors[] = {BLUE, VERMILLION};
    const gsize n_cells = (gsize)(GRID_COLUMNS + 1) * (GRID_ROWS + 1);
    g_autofree gsize *holders = g_new0(gsize, 2 * n_cells);

    for (gsize e = network->n_edges; e-- > 0;) {
        if (!is_plotted(network, e))
            continue;
        const gsize row = (gsize)(network->mc[e] * GRID_ROWS);
        const gsize column = (gsize)(fabs(network->spearman[e] + 1) / 2 * GRID_COLUMNS);
        holders[network_is_nonlinear(network, e) * n_cells + row * (GRID_COLUMNS + 1) + column] =
            e + 1;
    }
    g_autofree double *x = g_new(double, n_cells);
    g_autofree double *y = g_new(double, n_cells);
    for (gsize kind = 0; kind < 2; kind++) {
        gsize n = 0;
        for (gsize cell = kind * n_cells; cell < (kind + 1) * n_cells; cell++) {
            if (holders[cell] > 0) {
                x[n] = network->spearman[holders[cell] - 1];
                y[n++] = network->mc[holders[cell] - 1];
            }
        }
        plot_dots(plot, x, y, n, colors[kind]);
    }
}

static void draw_most_nonlinear(Page *page, const Network *network, Figure *figure, Box cell)
{
    const gsize n = MIN(network->nonlinear.n, N_BARS);
    Bar bars[N_BARS];
    for (gsize i = 0; i < n; i++) {
        const gsize e = network->nonlinear.indices[i];
        bars[i] =
            (Bar){network_pair(page, network, e, 34), network->mc[e], VERMILLION,
                  words_printf(page->words, "%s (%s)", words_fixed(page->words, network->mc[e], 2),
                               words_fixed(page->words, network->spearman[e], 2))};
    }
    plot_bars(figure,
              panel_title(figure, cell, "The most nonlinear edges", "mc (Spearman's correlation)"),
              bars, n, 0.6);
}

static void show_comparison(Page *page, const Network *network)
{
    const double width = 580;
    Figure *figure = figure_new(page->words, "mc-spearman",
                                network->n_nonlinear > 0 ? FIGURE_WIDTH : width, HEIGHT);
    Axis x = axis_linear(page->words, "Spearman's correlation", -1, 1, 4);
    Axis y = axis_linear(page->words, "Maximal correlation (mc)", 0, 1, 5);
    x.low = -(x.high = 1.03);
    y.high = 1.02;
    const Plot plot = plot_new(figure, (Box){0, 26, width - 10, HEIGHT - 30}, x, y);
    figure_begin(figure, MARK_LINE, STYLE(GREY, 1, .dashed = TRUE));
    for (int end = -1; end <= 1; end++)
        plot_add(&plot, end, ABS(end));
    draw_dots(&plot, network);

    if (network->n_nonlinear > 0) {
        const double next =
            figure_key(figure, at(plot.box.x, 18), MARK_DOTS, VERMILLION, "nonlinear");
        figure_key(figure, at(next, 18), MARK_DOTS, BLUE, "other edges");
        draw_most_nonlinear(page, network, figure,
                            (Box){width + 14, 0, FIGURE_WIDTH - width - 14, HEIGHT});
    }
    page_figure(page, figure,
                "Each dot is an edge%s. Near the dashed lines a rising or falling trend explains "
                "it. An edge is called nonlinear if it is significant, Spearman's correlation is "
                "less than half of mc, and the gap is more than fitting noise gives.",
                network->n_ranked < network->n_edges ? " between two numeric variables" : "");
}

void section_edges(Page *page, const Network *network)
{
    if (network->n_edges == 0)
        return;
    page_section(page, "edge-list", "Edges");
    if (network->n_ranked > 0)
        show_comparison(page, network);
    page_table(page, NMC_VALUE(network->graph), N_ROWS);
}
