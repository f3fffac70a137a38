/* The picture of the network. */
#include "../network/sketch.h"
#include "../page/best.h"
#include "core/sort.h"
#include "sections.h"

#define MAX_HEIGHT 720
#define LEGEND_HEIGHT 34
#define MAX_NAMED_MODULES 40
#define LINKS_PER_MARK 200
#define N_WIDTHS 3

typedef enum {
    LINK_PLAIN,
    LINK_NEGATIVE,
    LINK_NONLINEAR,
    N_LINK_KINDS,
} LinkKind;

typedef struct {
    Page *page;
    const Network *network;
    const Sketch *sketch;
    Figure *figure;
    const char *column; /* of the nodes: what colours them. Empty if nothing does. */
    gboolean by_module;
    GArray *taken; /* of Box: where labels are */
    gboolean has_kind[N_LINK_KINDS];
} Picture;

typedef struct {
    double key;
    gsize place;
} Ranked;

static const char *choose_column(const Network *network)
{
    static const char *const columns[] = {"module", "side", "sign", "shape"};
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++)
        if (table_column_index(network->nodes, columns[i]) >= 0)
            return columns[i];
    return "";
}

/* From 0, or -1 for a node in no group. A side or a sign makes two groups. */
static int find_group(const Picture *picture, gsize place)
{
    NmcTable *nodes = picture->network->nodes;
    const double value = table_number(nodes, picture->column, picture->sketch->nodes[place]);
    if (isnan(value))
        return *picture->column ? -1 : 0;
    return table_levels(nodes, picture->column) ? (int)value : value > 0;
}

static guint32 group_color(int group)
{
    return group < 0 ? GREY : figure_palette(group);
}

/* A sign means something only where each variable keeps its direction, or is given one. */
static LinkKind link_kind(const Network *network, gsize edge)
{
    if (network_is_nonlinear(network, edge))
        return LINK_NONLINEAR;
    return !network->mc && network->values && network->values[edge] < 0 ? LINK_NEGATIVE
                                                                        : LINK_PLAIN;
}

/* Modules use up the colours. */
static guint32 link_color(const Picture *picture, LinkKind kind)
{
    static const guint32 colors[N_LINK_KINDS] = {0x8792a2, PURPLE, VERMILLION};
    return picture->by_module && kind == LINK_NONLINEAR ? INK : colors[kind];
}

/* A plain link within a module has the module's colour, and one between modules is paler. */
static Style style_link(const Picture *picture, const Link *link, const int *groups)
{
    const LinkKind kind = link_kind(picture->network, link->edge);
    const double crowding = CLAMP(log10(picture->sketch->links->len / 30.0) / 2.2, 0, 1);
    Style style =
        STYLE(link_color(picture, kind),
              (0.9 + 0.9 * floor(link->share * (N_WIDTHS - 0.01))) * (1 - 0.66 * crowding),
              .fade = (kind == LINK_NONLINEAR ? 0.1 : 0.35) + 0.3 * crowding, .role = "edge");
    if (picture->by_module && kind == LINK_PLAIN) {
        if (groups[link->source] == groups[link->target])
            style.color = group_color(groups[link->source]);
        else
            style.fade += 0.15;
    }
    return style;
}

/* Links of one style share a mark, the palest first. Overlaps within a mark do not darken, so it
 * holds only so many. */
static void draw_links(Picture *picture, const int *groups)
{
    const Sketch *sketch = picture->sketch;
    const Link *links = (const Link *)sketch->links->data;
    const gsize n_links = sketch->links->len;

    g_autofree Style *styles = g_new(Style, n_links);
    g_autofree Ranked *order = g_new(Ranked, n_links);
    for (gsize l = 0; l < n_links; l++) {

        styles[l] = style_link(picture, &links[l], groups);
        order[l] = (Ranked){-1e11 * styles[l].fade + 10.0 * styles[l].color + styles[l].size, l};
        picture->has_kind[link_kind(picture->network, links[l].edge)] = TRUE;
    }
    nmc_sort_records(order, n_links, sizeof *order, nmc_sort_leading_double);
    for (gsize i = 0; i < n_links; i++) {
        if (i % LINKS_PER_MARK == 0 || order[i].key != order[i - 1].key)
            figure_begin(picture->figure, MARK_SEGMENTS, styles[order[i].place]);
        figure_add(picture->figure, sketch->points[links[order[i].place].source]);
        figure_add(picture->figure, sketch->points[links[order[i].place].target]);
    }
}

static void draw_nodes(const Picture *picture, const int *groups, int n_groups)
{
    const Sketch *sketch = picture->sketch;
    const double rim = sketch->n_nodes > 300 ? 0.6 : 1.5;
    for (int group = -1; group < n_groups; group++) {
        figure_begin(picture->figure, MARK_DOTS, STYLE(group_color(group), rim, .role = "node"));
        for (gsize i = 0; i < sketch->n_nodes; i++)
            if (groups[i] == group)
                figure_add(picture->figure, sketch->points[i]);
    }
}

static gboolean is_taken(const Picture *picture, Box box)
{
    for (guint i = 0; i < picture->taken->len; i++) {
        const Box *other = &g_array_index(picture->taken, Box, i);
        if (box.x < other->x + other->width && other->x < box.x + box.width &&
            box.y < other->y + other->height && other->y < box.y + box.height)
            return TRUE;
    }
    return FALSE;
}

/* Writes @text around @middle, unless it would meet another label or the figure's edge. */
static gboolean try_label(const Picture *picture, Point middle, const char *text, Style style)
{
    const double width = figure_text_width(text, style);
    const Box box = {middle.x - width / 2, middle.y - 0.6 * style.size, width, 1.2 * style.size};
    if (box.x < 0 || box.x + width > FIGURE_WIDTH || box.y < 0 ||
        box.y + box.height > picture->sketch->height || is_taken(picture, box))
        return FALSE;
    g_array_append_val(picture->taken, box);
    figure_text(picture->figure, at(middle.x, middle.y + 0.35 * style.size), text, 0, style);
    return TRUE;
}

/* A module's name goes by the member that is nearest to its middle. */
static void label_module(const Picture *picture, const int *groups, int module)
{
    const Sketch *sketch = picture->sketch;
    Point sum = {0};
    gsize n = 0;
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        if (groups[i] == module) {
            sum = at(sum.x + sketch->points[i].x, sum.y + sketch->points[i].y);
            n++;
        }
    }
    Best nearest = {.limit = 1};
    for (gsize i = 0; n > 0 && i < sketch->n_nodes; i++)
        if (groups[i] == module)
            best_offer(&nearest, i,
                       -hypot(sketch->points[i].x - sum.x / n, sketch->points[i].y - sum.y / n));
    if (nearest.n == 0)
        return;
    const Point middle = sketch->points[nearest.indices[0]];
    const char *name = table_levels(picture->network->nodes, picture->column)[module];
    const Style style =
        STYLE(INK, 16, .anchor = ANCHOR_MIDDLE, .bold = TRUE, .halo = TRUE, .role = "module");
    if (!try_label(picture, middle, name, style))
        try_label(picture, at(middle.x, middle.y + 20), name, style);
}

/* The best connected first. In a crowd, only so many, and well apart. */
static void label_nodes(const Picture *picture)
{
    const Sketch *sketch = picture->sketch;
    const gboolean crowded = sketch->n_nodes > 120;
    const Style style = STYLE(INK, sketch->n_nodes > 40 ? 11 : 14, .anchor = ANCHOR_MIDDLE,
                              .halo = TRUE, .role = "label");
    g_autofree Ranked *hubs = g_new(Ranked, sketch->n_nodes);
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        const Point point = sketch->points[i];
        const Box box = {point.x - 0.8 * point.radius, point.y - 0.8 * point.radius,
                         1.6 * point.radius, 1.6 * point.radius};
        hubs[i] = (Ranked){-(double)picture->network->degrees[sketch->nodes[i]], i};
        if (!crowded)
            g_array_append_val(picture->taken, box);
    }
    nmc_sort_records(hubs, sketch->n_nodes, sizeof *hubs, nmc_sort_leading_double);
    const gsize n_tried = crowded ? MAX(120, sketch->n_nodes / 5) : sketch->n_nodes;
    for (gsize h = 0; h < n_tried; h++) {
        const Point point = sketch->points[hubs[h].place];
        if (crowded && is_taken(picture, (Box){point.x - 10, point.y - 14, 20, 4}))
            continue;
        const char *name = words_name(
            picture->page->words,
            network_name(picture->page, picture->network, sketch->nodes[hubs[h].place]), 24);
        const double dx = point.radius + figure_text_width(name, style) / 2 + 1;
        const double dy = point.radius + 0.7 * style.size;
        const Point offsets[] = {at(0, -dy), at(0, dy), at(dx, 0), at(-dx, 0)};
        const gsize n_offsets = crowded ? 1 : G_N_ELEMENTS(offsets);
        gsize k = 0;
        while (k < n_offsets &&
               !try_label(picture, at(point.x + offsets[k].x, point.y + offsets[k].y), name, style))
            k++;
        if (crowded && k < n_offsets) {
            Box *box = &g_array_index(picture->taken, Box, picture->taken->len - 1);
            *box = (Box){box->x - 22, box->y - 30, box->width + 44, box->height + 60};
        }
    }
}

static const char *name_group(const Picture *picture, gsize place)
{
    const char *text = page_cell(picture->page, picture->network->nodes, picture->column,
                                 picture->sketch->nodes[place]);
    if (!g_str_equal(picture->column, "shape"))
        return words_printf(picture->page->words, "%s %s", picture->column, text);
    return g_str_equal(text, "categorical")
               ? text
               : words_printf(picture->page->words, "%s transform", text);
}

static void draw_legend(const Picture *picture, const int *groups, int n_groups)
{
    static const char *const kinds[N_LINK_KINDS] = {NULL, "negative edge", "nonlinear edge"};
    Figure *figure = picture->figure;
    const double top = picture->sketch->height;
    figure_box(figure, (Box){0, top, FIGURE_WIDTH, LEGEND_HEIGHT + 1}, STYLE(WHITE));
    Point next = at(14, top + 21);
    for (int group = -1; *picture->column && group < (picture->by_module ? 0 : n_groups); group++) {
        gsize i = 0;
        while (i < picture->sketch->n_nodes && groups[i] != group)
            i++;
        if (i < picture->sketch->n_nodes)
            next.x = figure_key(figure, next, MARK_DOTS, group_color(group),
                                picture->by_module ? "in no module" : name_group(picture, i));
    }
    for (LinkKind kind = 0; kind < N_LINK_KINDS; kind++)
        if (picture->has_kind[kind])
            next.x = figure_key(figure, next, MARK_LINE, link_color(picture, kind),
                                kinds[kind] ? kinds[kind] : "edge");
}

static void draw(Picture *picture)
{
    const Sketch *sketch = picture->sketch;
    g_autofree int *groups = g_new0(int, sketch->n_nodes);
    int n_groups = 0;
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        groups[i] = find_group(picture, i);
        n_groups = MAX(n_groups, groups[i] + 1);
    }
    draw_links(picture, groups);
    draw_nodes(picture, groups, n_groups);
    for (int module = 0; picture->by_module && module < MIN(n_groups, MAX_NAMED_MODULES); module++)
        label_module(picture, groups, module);
    label_nodes(picture);
    draw_legend(picture, groups, n_groups);
}

static const char *describe_choice(Page *page, const Network *network, const Sketch *sketch)
{
    Words *words = page->words;
    const gsize n_alone = network->n_nodes - network->n_linked;
    const char *alone = n_alone == 0 ? ""
                                     : words_printf(words, " Not drawn: %s with no edge.",
                                                    words_count(words, n_alone, "node"));
    if (sketch->links->len == network->n_edges)
        return alone;
    return words_printf(
        words, " To stay readable it shows %s of the %s (each node's strongest%s)%s.%s",
        words_number(words, sketch->links->len), words_count(words, network->n_edges, "edge"),
        network->n_nonlinear > 0 ? ", and the most nonlinear" : "",
        sketch->n_nodes == network->n_linked
            ? ""
            : words_printf(words, ", among the %s that are most strongly linked",
                           words_count(words, sketch->n_nodes, "node")),
        alone);
}

void section_network(Page *page, const Network *network)
{
    if (network->n_edges == 0)
        return;
    const char *column = choose_column(network);
    const gboolean by_module = table_levels(network->nodes, "module") != NULL;
    g_auto(Sketch) sketch =
        sketch_new(network, by_module ? nmc_table_find_column(network->nodes, column) : NULL);
    sketch_lay_out(&sketch, FIGURE_WIDTH, sketch.n_nodes > 30 ? MAX_HEIGHT : 460);
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(Box));
    Picture picture = {
        .page = page,
        .network = network,
        .sketch = &sketch,
        .figure = figure_new(page->words, "network", FIGURE_WIDTH, sketch.height + LEGEND_HEIGHT),
        .column = column,
        .by_module = by_module,
        .taken = taken,
    };
    draw(&picture);
    page_section(page, "network", "Network");
    page_figure(page, picture.figure,
                "Larger nodes have more edges, and wider edges are stronger%s.%s",
                by_module ? "; colours are modules" : "", describe_choice(page, network, &sketch));
    sketch_write_index(page, &sketch, network, column);
}
