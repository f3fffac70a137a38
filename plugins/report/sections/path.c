/* The search for a penalty: each point that was tried, with its score. */
#include "../draw/plot.h"
#include "sections.h"

#define N_COLUMNS 3
#define HEIGHT 250
#define MAX_POINTS 400

typedef struct {
    const char *penalty;
    gsize n;
    double x[MAX_POINTS];
    double y[MAX_POINTS];
    gsize chosen; /* past n if none was */
    double low;
    double high;
} Path;

static const char *const penalties[] = {"penalty",  "ridge",    "l1_x",     "l1_y",
                                        "smooth_x", "smooth_y", "selection"};

/* FALSE unless the penalty varies among them. */
static gboolean read_path(Path *path, NmcTable *table, const char *penalty, const char *score)
{
    *path = (Path){.penalty = penalty, .chosen = MAX_POINTS, .low = INFINITY, .high = -INFINITY};
    for (gsize row = 0; row < nmc_table_get_n_rows(table) && path->n < MAX_POINTS; row++) {
        const double x = table_number(table, penalty, row);
        if (!isfinite(x))
            continue;
        path->chosen = table_number(table, "chosen", row) == 1 ? path->n : path->chosen;
        path->low = MIN(path->low, x);
        path->high = MAX(path->high, x);
        path->x[path->n] = x;
        path->y[path->n++] = table_number(table, score, row);
    }
    return path->low < path->high;
}

/* A path that marks no row is shown with the penalty of the result, if there is one. */
static void add_result(Path *path, const Page *page)
{
    const double penalty = page_fact(page, path->penalty);
    if (path->chosen < path->n || path->n == MAX_POINTS || !isfinite(penalty))
        return;
    path->low = MIN(path->low, penalty);
    path->high = MAX(path->high, penalty);
    path->x[path->n] = penalty;
    path->y[path->n] = page_fact(page, "edges");
    path->chosen = path->n++;
}

static void draw(Figure *figure, Box cell, Path *path, const char *score_title)
{
    const gboolean logarithmic = path->low > 0 && path->high > 8 * path->low;
    const Plot plot =
        plot_new(figure, cell,
                 logarithmic ? axis_logarithmic(figure->words, path->penalty, path->low, path->high)
                             : axis_around(figure->words, path->penalty, path->x, path->n),
                 axis_around(figure->words, score_title, path->y, path->n));
    for (gsize i = 0; logarithmic && i < path->n; i++)
        path->x[i] = log(path->x[i]);
    plot_dots(&plot, path->x, path->y, path->n, BLUE);
    if (path->chosen < path->n) {
        Point point = plot_point(&plot, path->x[path->chosen], path->y[path->chosen]);
        point.radius = 7;
        figure_dot(figure, point, STYLE(ORANGE, 1.5));
    }
}

void section_path(Page *page, G_GNUC_UNUSED const Network *network)
{
    static const char *const scores[][2] = {{"held_out", "Held-out correlation"},
                                            {"edges", "Edges"}};
    NmcTable *table = page_find_table(page, "path");
    gsize score = 0;
    while (score < G_N_ELEMENTS(scores) && table_column_index(table, scores[score][0]) < 0)
        score++;
    g_autofree Path *paths = g_new(Path, G_N_ELEMENTS(penalties));
    gsize n = 0;
    for (gsize i = 0; score < G_N_ELEMENTS(scores) && i < G_N_ELEMENTS(penalties); i++)
        n += read_path(&paths[n], table, penalties[i], scores[score][0]);
    if (n == 0)
        return;
    Figure *figure = panels_new(page->words, "penalties", n, N_COLUMNS, HEIGHT);
    for (gsize i = 0; i < n; i++) {
        if (g_str_equal(scores[score][0], "edges"))
            add_result(&paths[i], page);
        draw(figure, panels_cell(i, N_COLUMNS, HEIGHT), &paths[i], scores[score][1]);
    }
    page_section(page, "penalties", "Penalties");
    page_figure(page, figure,
                "Each dot is a setting that was tried. The large orange one is the result.");
}
