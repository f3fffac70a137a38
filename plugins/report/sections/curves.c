/* The fitted transforms, as curves. */
#include "../draw/scale.h"
#include "../page/best.h"
#include "sections.h"

#define N_CURVES 12
#define N_COLUMNS 4
#define HEIGHT 200
/* A transform with no more values than this is drawn as steps. */
#define MAX_STEPS 24

/* The share of a transform's rises and falls that goes against its main direction: 0 to 1/2. */
static double measure_bend(const NmcTransform *transform)
{
    double moves[2] = {0};
    for (gsize i = 1; transform->cuts && i < transform->n_values; i++) {
        const double move = transform->values[i] - transform->values[i - 1];
        moves[move > 0] += fabs(move);
    }
    return MIN(moves[0], moves[1]) / (moves[0] + moves[1] + G_MINDOUBLE);
}

static double find_limit(const NmcTransform *transform, gsize index)
{
    return index == 0                     ? transform->minimum
           : index == transform->n_values ? transform->maximum
                                          : transform->cuts[index - 1];
}

static void draw_curve(Figure *figure, Box cell, const NmcTransform *transform, guint32 color)
{
    const gsize n = transform->n_values;
    g_autofree double *limits = g_new0(double, n + 1);
    for (gsize i = 0; !transform->levels && i <= n; i++)
        limits[i] = find_limit(transform, i);
    g_auto(Scale) scale = scale_new(figure->words, transform->name, limits, n + 1,
                                    (const char *const *)transform->levels);
    const Plot plot =
        plot_new(figure, cell, scale.axis, axis_around(figure->words, NULL, transform->values, n));
    figure_begin(figure, transform->levels ? MARK_DOTS : MARK_LINE,
                 STYLE(color, transform->levels ? 0 : 2.2));
    for (gsize i = 0; i < n; i++) {
        const double value = transform->values[i];
        const double from = scale_place(&scale, limits[i], 0.5);
        const double to = scale_place(&scale, limits[i + 1], 0.5);
        if (transform->levels) {
            Point point = plot_point(&plot, i, value);
            point.radius = n > MAX_STEPS ? 2.5 : 5;
            figure_add(figure, point);
        } else if (n <= MAX_STEPS) {
            plot_add(&plot, from, value);
            plot_add(&plot, to, value);
        } else {
            plot_add(&plot, i == 0 ? from : i + 1 == n ? to : (from + to) / 2, value);
        }
    }
}

/* Non-monotone transforms come first, and of those the ones whose edges are strongest. */
static Best choose(const Network *network, const NmcTransform *transforms, gsize n_transforms)
{
    const gboolean has_nodes = network->n_nodes == n_transforms && network->n_edges > 0;
    g_autofree double *strongest = g_new0(double, n_transforms);
    for (gsize e = 0; has_nodes && e < network->n_edges; e++) {
        const NmcEdge ends = network->edges[e];
        strongest[ends.source] = MAX(strongest[ends.source], network_strength(network, e));
        strongest[ends.target] = MAX(strongest[ends.target], network_strength(network, e));
    }
    Best best = {.limit = N_CURVES};
    for (gsize i = 0; i < n_transforms; i++) {
        if (transforms[i].n_values < 2 || (has_nodes && network->degrees[i] == 0))
            continue;
        best_offer(&best, i,
                   has_nodes ? strongest[i] + network_has_shape(network, i, "non-monotone")
                             : measure_bend(&transforms[i]));
    }
    return best;
}

void section_curves(Page *page, const Network *network)
{
    NmcValue *model = nmc_result_find(page->result, "model");
    if (!NMC_IS_MODEL(model))
        return;
    gsize n_transforms;
    const NmcTransform *transforms = nmc_model_get_transforms(NMC_MODEL(model), &n_transforms);
    const Best best = choose(network, transforms, n_transforms);
    if (best.n == 0)
        return;
    Figure *figure = panels_new(page->words, "transforms", best.n, N_COLUMNS, HEIGHT);
    gboolean any_bent = FALSE;
    for (gsize i = 0; i < best.n; i++) {
        const NmcTransform *transform = &transforms[best.indices[i]];
        const gboolean bent = network_has_shape(network, best.indices[i], "non-monotone");
        draw_curve(figure, panels_cell(i, N_COLUMNS, HEIGHT), transform,
                   figure_palette(transform->levels ? 2 : bent));
        any_bent = any_bent || bent;
    }
    page_section(page, "transforms", "Transforms");
    page_figure(page, figure,
                "The fitted transform against the measured value, for %s. Each has mean "
                "0 and variance 1.%s",
                words_part(page->words, best.n, n_transforms, "variable"),
                any_bent ? " The non-monotone ones come first, in orange." : "");
}
