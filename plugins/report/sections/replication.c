/* A saved model on new samples: whether its edges hold. */
#include "../draw/plot.h"
#include "sections.h"

#define SIDE 460
#define MAX_DOTS 3000

static void draw_dots(const Plot *plot, const Network *network, const double *fitted, gboolean held)
{
    const gsize n_visited = MIN(network->n_edges, MAX_DOTS);
    double x[MAX_DOTS];
    double y[MAX_DOTS];
    gsize n = 0;
    for (gsize visit = 0; visit < n_visited; visit++) {
        const gsize e = visit * network->n_edges / n_visited;
        if ((network->q[e] <= NETWORK_MAX_Q && !(network->values[e] * fitted[e] < 0)) == held) {
            x[n] = fitted[e];
            y[n++] = network->values[e];
        }
    }
    plot_dots(plot, x, y, n, held ? BLUE : ORANGE);
}

void section_replication(Page *page, const Network *network)
{
    Words *words = page->words;
    if (!page_find_step(page, "apply"))
        return;
    page_finding(page, "The model's transforms of %s were applied to <b>%s</b>, with no refitting.",
                 words_count(words, page_fact(page, "variables"), "variable"),
                 words_count(words, page_fact(page, "samples"), "sample"));
    if (network->n_edges == 0 || !network->q || !network->values)
        return;
    const double *fitted =
        nmc_table_find_column(nmc_graph_get_attributes(network->graph), "fitted");
    const double n_held = page_fact(page, "replicated");
    page_finding(page,
                 "The new samples confirm <b>%s</b> (%s), with q ≤ 0.05 and no change of sign.",
                 words_part(words, n_held, network->n_edges, "edge"),
                 words_percent(words, n_held / network->n_edges));
    if (!fitted || isnan(fitted[0]))
        return;
    double low = 0;
    for (gsize e = 0; e < network->n_edges; e++)
        low = fmin(low, fmin(fitted[e], network->values[e]) - 0.03);
    Figure *figure = figure_new(words, "replication", SIDE + 40, SIDE + 20);
    const Plot plot = plot_new(figure, (Box){0, 22, SIDE + 30, SIDE - 6},
                               axis_linear(words, "Correlation in the fit", low, 1, 5),
                               axis_linear(words, "Correlation in the new samples", low, 1, 5));
    figure_line(figure, plot_point(&plot, low, low), plot_point(&plot, 1, 1),
                STYLE(GREY, 1, .dashed = TRUE));
    draw_dots(&plot, network, fitted, TRUE);
    draw_dots(&plot, network, fitted, FALSE);
    const double next = figure_key(figure, at(plot.box.x, 16), MARK_DOTS, BLUE, "confirmed");
    figure_key(figure, at(next, 16), MARK_DOTS, ORANGE, "not confirmed");
    page_section(page, "replication", "Replication");
    page_figure(page, figure,
                "Each dot is an edge%s. A fit flatters its own samples, so some shrinking toward 0 "
                "is usual.",
                network->n_edges > MAX_DOTS ? ", of 3,000 evenly spaced ones" : "");
}
