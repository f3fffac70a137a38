/* The samples of the most nonlinear edges, before and after their transforms. */
#include "../draw/scale.h"
#include "../page/best.h"
#include "core/random.h"
#include "sections.h"

#define N_PAIRS 6
#define N_CANDIDATES 100
#define MAX_DOTS 500
#define MAX_FITTED 2000
#define MAX_VISITED 50000
#define HEIGHT 262

/* The rows of one edge's two variables that are complete, evenly spread over the table. */
typedef struct {
    gsize edge;
    const char *names[2];
    const char *const *levels[2];
    gsize n;
    double before[2][MAX_FITTED];
    double after[2][MAX_FITTED];
} Pair;

/* How much an edge gains from its transforms. Those called nonlinear come first, and those of
 * categories last. Without Spearman's correlation, the shapes of the transforms tell. */
static double rate(const Network *network, const guint8 *bent, gsize edge)
{
    const double square = network->correlation[edge] * network->correlation[edge];
    if (!network->spearman)
        return square + (bent[network->edges[edge].source] != bent[network->edges[edge].target] &&
                         square > 0.1);
    const double spearman = network->spearman[edge];
    if (network->q && network->q[edge] > NETWORK_MAX_Q)
        return square - 3;
    return isnan(spearman) ? square - 2
                           : square - spearman * spearman + network_is_nonlinear(network, edge);
}

static Best find_candidates(const Network *network)
{
    g_autofree guint8 *bent = g_malloc0(network->n_nodes);
    for (gsize i = 0; !network->spearman && i < network->n_nodes; i++)
        bent[i] = network_has_shape(network, i, "non-monotone");
    Best best = {.limit = N_CANDIDATES};
    for (gsize e = 0; e < network->n_edges; e++)
        best_offer(&best, e, rate(network, bent, e));
    return best;
}

static gpointer run_step(GType type, gpointer input)
{
    g_autoptr(NmcOperation) operation = input ? g_object_new(type, "threads", 1, NULL) : NULL;
    NmcValue *output = NULL;
    if (operation)
        nmc_operation_run(operation, (NmcValue **)&input, 1, &output, NULL, NULL);
    return output;
}

/* A result of single pairs has no transforms, so the pair's own are fitted here. */
static gboolean fit_pair(Pair *pair)
{
    static const char *const names[] = {"x", "y", NULL};
    double *cells;
    g_autoptr(NmcTable) table = nmc_table_allocate(pair->n, names, &cells, NULL);
    for (gsize k = 0; table && k < 2; k++) {
        memcpy(cells + k * pair->n, pair->before[k], pair->n * sizeof(double));
        nmc_table_take_levels(table, k, g_strdupv((GStrv)pair->levels[k]));
    }
    g_autoptr(NmcValue) basis = run_step(nmc_discretize_get_type(), table);
    g_autoptr(NmcValue) q = run_step(nmc_build_qmatrix_get_type(), basis);
    g_autoptr(NmcResult) result = run_step(nmc_solve_get_type(), q);
    NmcValue *fitted = result ? nmc_result_find(result, "transformed") : NULL;
    if (!fitted || nmc_table_get_n_columns(NMC_TABLE(fitted)) != 2)
        return FALSE;
    for (gsize k = 0; k < 2; k++)
        memcpy(pair->after[k], nmc_table_get_column(NMC_TABLE(fitted), k),
               pair->n * sizeof(double));
    return TRUE;
}

static gboolean gather(Pair *pair, const Page *page, const Network *network, NmcTable *transformed)
{
    const NmcEdge edge = network->edges[pair->edge];
    const char *const *ids = nmc_table_get_ids(network->nodes);
    const double *before[2];
    const double *after[2];
    for (gsize k = 0; k < 2; k++) {
        pair->names[k] = ids[k == 0 ? edge.source : edge.target];
        pair->levels[k] = table_levels(page->data, pair->names[k]);
        before[k] = nmc_table_find_column(page->data, pair->names[k]);
        after[k] = transformed ? nmc_table_find_column(transformed, pair->names[k]) : before[k];
        if (!before[k] || !after[k])
            return FALSE;
    }
    const gsize n_rows = nmc_table_get_n_rows(page->data);
    const gsize n_visited = MIN(n_rows, MAX_VISITED);
    NmcRandom random = nmc_random_stream(1, 0);
    pair->n = 0;
    for (gsize visit = 0, n_complete = 0; visit < n_visited; visit++) {
        const gsize row = visit * n_rows / n_visited;
        if (!isfinite(before[0][row] + before[1][row] + after[0][row] + after[1][row]))
            continue;
        /* A reservoir in random order, so that its first rows are a fair sample too. */
        const gsize end = MIN(n_complete, MAX_FITTED);
        const gsize slot = (gsize)(nmc_random_uniform(&random) * ++n_complete);
        for (gsize k = 0; k < 2 && slot < MAX_FITTED; k++) {
            if (end < MAX_FITTED) {
                pair->before[k][end] = pair->before[k][slot];
                pair->after[k][end] = pair->after[k][slot];
            }
            pair->before[k][slot] = before[k][row];
            pair->after[k][slot] = after[k][row];
        }
        pair->n = MIN(end + 1, MAX_FITTED);
    }
    return pair->n >= 3 && (transformed || fit_pair(pair));
}

static void draw_before(Figure *figure, Box cell, const Pair *pair)
{
    const gsize n = MIN(pair->n, MAX_DOTS);
    double places[2][MAX_DOTS];
    Axis axes[2];
    NmcRandom random = nmc_random_stream(1, 1);
    for (gsize k = 0; k < 2; k++) {
        g_auto(Scale) scale =
            scale_new(figure->words, pair->names[k], pair->before[k], n, pair->levels[k]);
        for (gsize s = 0; s < n; s++)
            places[k][s] = scale_place(&scale, pair->before[k][s], nmc_random_uniform(&random));
        axes[k] = scale.axis;
    }
    const Plot plot = plot_new(figure, cell, axes[0], axes[1]);
    plot_dots(&plot, places[0], places[1], n, BLUE);
}

static void draw_after(Figure *figure, Box cell, const Pair *pair)
{
    const gsize n = MIN(pair->n, MAX_DOTS);
    double places[2][MAX_DOTS];
    Axis axes[2];
    NmcRandom random = nmc_random_stream(1, 1);
    for (gsize k = 0; k < 2; k++) {
        const char *title =
            words_printf(figure->words, "%s(%s)", k == 0 ? "f" : "g", pair->names[k]);
        const double spread = pair->levels[k] ? 0.24 : 0;
        for (gsize s = 0; s < n; s++)
            places[k][s] = pair->after[k][s] + spread * (nmc_random_uniform(&random) - 0.5);
        axes[k] = axis_around(figure->words, title, places[k], n);
    }
    const Plot plot = plot_new(figure, cell, axes[0], axes[1]);
    plot_dots(&plot, places[0], places[1], n, VERMILLION);
}

static void draw_pair(Page *page, const Network *network, Figure *figure, Box cell,
                      const Pair *pair)
{
    Words *words = page->words;
    const double spearman = network->spearman ? network->spearman[pair->edge] : NAN;
    const Box rest = panel_title(figure, cell, network_pair(page, network, pair->edge, 56), NULL);
    const double half = rest.width / 2;
    /* A transform serves all of a variable's edges, and may do little for this one. */
    const char *alone =
        network->mc && network->mc[pair->edge] > fabs(network->correlation[pair->edge]) + 0.05
            ? words_printf(words, " (mc %s)", words_fixed(words, network->mc[pair->edge], 2))
            : "";
    figure_text(figure, at(rest.x + 2, rest.y + 11),
                isnan(spearman)
                    ? "Before"
                    : words_printf(words, "Before: Spearman %s", words_fixed(words, spearman, 2)),
                half, STYLE(MUTED, 11.5));
    figure_text(figure, at(rest.x + half + 2, rest.y + 11),
                words_printf(words, "After: %s %s%s",
                             network->correlation == network->mc ? "mc" : "correlation",
                             words_fixed(words, network->correlation[pair->edge], 2), alone),
                half, STYLE(MUTED, 11.5));
    draw_before(figure, (Box){rest.x, rest.y + 16, half - 4, rest.height - 20}, pair);
    draw_after(figure, (Box){rest.x + half, rest.y + 16, half - 4, rest.height - 20}, pair);
}

/* A variable is in at most two pairs, so that one hub does not fill the figure. */
static gsize choose_pairs(Pair *pairs, const Page *page, const Network *network,
                          NmcTable *transformed)
{
    const Best candidates = find_candidates(network);
    g_autofree guint8 *uses = g_malloc0(network->n_nodes);
    gsize n_pairs = 0;
    for (gsize i = 0; i < candidates.n && n_pairs < N_PAIRS; i++) {
        const NmcEdge ends = network->edges[candidates.indices[i]];
        pairs[n_pairs].edge = candidates.indices[i];
        if (uses[ends.source] < 2 && uses[ends.target] < 2 &&
            gather(&pairs[n_pairs], page, network, transformed)) {
            uses[ends.source]++;
            uses[ends.target]++;
            n_pairs++;
        }
    }
    return n_pairs;
}

void section_scatter(Page *page, const Network *network)
{
    NmcTable *transformed = page_find_table(page, "transformed");
    if (!page->data || !network->correlation || !nmc_table_get_ids(network->nodes))
        return;
    if (transformed ? nmc_table_get_n_rows(transformed) != nmc_table_get_n_rows(page->data)
                    : !network->mc)
        return;
    g_autofree Pair *pairs = g_new0(Pair, N_PAIRS);
    const gsize n_pairs = choose_pairs(pairs, page, network, transformed);
    if (n_pairs == 0)
        return;
    Figure *figure = panels_new(page->words, "scatter", n_pairs, 2, HEIGHT);
    for (gsize i = 0; i < n_pairs; i++)
        draw_pair(page, network, figure, panels_cell(i, 2, HEIGHT), &pairs[i]);
    page_section(page, "scatter", "Before and after");
    page_figure(page, figure,
                "%s, f and g%s. Each dot is a sample%s. "
                "A very skewed variable is spaced by rank, and its ties are spread out, as "
                "categories are.",
                network->spearman
                    ? "The edges that gain most from their transforms"
                    : "Strong edges, first those with one non-monotone end, and their transforms",
                transformed ? "" : ", which are fitted to each pair alone for this figure",
                nmc_table_get_n_rows(page->data) > MAX_DOTS
                    ? ", of at most " G_STRINGIFY(MAX_DOTS) " picked at random"
                    : "");
}
