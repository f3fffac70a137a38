/* Arranges each connected part of a sketch, gives it an area in proportion to its nodes, and packs
 * the parts, largest first, each at the highest free place. */
#include <stdlib.h>

#include "core/forest.h"
#include "sketch.h"

#define N_COLUMNS 240
#define MARGIN 0.55 /* around a part, where a node has an area of 1 */
#define MAX_SPACING 150

typedef struct {
    gsize n_nodes;
    gsize first_node; /* in the nodes as they are ordered by part */
    gsize n_links;
    gsize first_link;
    Box box;
} Part;

/* Fills @ranks with each node's place in the order by part, and @links with the links in that
 * order, between places within their part. There is a part for each node, and most are empty. */
static Part *find_parts(const Sketch *sketch, guint32 *ranks, Link *links)
{
    const Link *given = (const Link *)sketch->links->data;
    g_autofree guint32 *roots = g_new(guint32, sketch->n_nodes);
    Part *parts = g_new0(Part, sketch->n_nodes);
    for (gsize i = 0; i < sketch->n_nodes; i++)
        roots[i] = i;
    for (guint l = 0; l < sketch->links->len; l++) {
        const guint32 root = nmc_forest_find_root(roots, given[l].source);
        roots[nmc_forest_find_root(roots, given[l].target)] = root;
    }
    for (gsize i = 0; i < sketch->n_nodes; i++)
        ranks[i] = parts[nmc_forest_find_root(roots, i)].n_nodes++;
    for (guint l = 0; l < sketch->links->len; l++)
        parts[nmc_forest_find_root(roots, given[l].source)].n_links++;
    gsize n_nodes = 0;
    gsize n_links = 0;
    for (gsize p = 0; p < sketch->n_nodes; p++) {
        parts[p].first_node = n_nodes;
        n_nodes += parts[p].n_nodes;
        parts[p].first_link = n_links += parts[p].n_links;
    }
    for (guint l = 0; l < sketch->links->len; l++)
        links[--parts[nmc_forest_find_root(roots, given[l].source)].first_link] =
            (Link){.source = ranks[given[l].source],
                   .target = ranks[given[l].target],
                   .pull = given[l].pull};
    for (gsize i = 0; i < sketch->n_nodes; i++)
        ranks[i] += parts[nmc_forest_find_root(roots, i)].first_node;
    return parts;
}

static Box find_bounds(const Point *points, gsize n)
{
    Point low = points[0];
    Point high = points[0];
    for (gsize i = 1; i < n; i++) {
        low = at(MIN(low.x, points[i].x), MIN(low.y, points[i].y));
        high = at(MAX(high.x, points[i].x), MAX(high.y, points[i].y));
    }
    return (Box){low.x, low.y, high.x - low.x, high.y - low.y};
}

/* Turns the longest direction level. */
static void turn(Point *points, gsize n)
{
    Point mean = {0};
    for (gsize i = 0; i < n; i++)
        mean = at(mean.x + points[i].x / n, mean.y + points[i].y / n);
    double difference = 0;
    double product = 0;
    for (gsize i = 0; i < n; i++) {
        points[i] = at(points[i].x - mean.x, points[i].y - mean.y);
        difference += points[i].x * points[i].x - points[i].y * points[i].y;
        product += 2 * points[i].x * points[i].y;
    }
    const double cosine = cos(atan2(product, difference) / 2);
    const double sine = sin(atan2(product, difference) / 2);
    for (gsize i = 0; i < n; i++)
        points[i] = at(cosine * points[i].x + sine * points[i].y,
                       cosine * points[i].y - sine * points[i].x);
}

/* Moves the points into a box at the origin, which it returns. */
static Box normalise(Point *points, gsize n)
{
    turn(points, n);
    const Box bounds = find_bounds(points, n);
    const double area = bounds.width * MAX(bounds.height, bounds.width / 4);
    const double scale = area > 0 ? MIN(sqrt((n - 1) / area), (n - 1) / bounds.width) : 0;
    for (gsize i = 0; i < n; i++)
        points[i] = at(MARGIN + scale * (points[i].x - bounds.x),
                       MARGIN + scale * (points[i].y - bounds.y));
    return (Box){0, 0, scale * bounds.width + 2 * MARGIN, scale * bounds.height + 2 * MARGIN};
}

static int compare_parts(const void *first, const void *second)
{
    const Part *a = first;
    const Part *b = second;
    if (a->n_nodes != b->n_nodes)
        return a->n_nodes < b->n_nodes ? 1 : -1;
    return (a->first_node > b->first_node) - (a->first_node < b->first_node);
}

/* Places the parts in a strip of @width, and returns the height that they take. */
static double pack(Part *parts, gsize n_parts, double width)
{
    double depths[N_COLUMNS] = {0};
    double height = 0;
    for (gsize p = 0; p < n_parts; p++) {
        Box *box = &parts[p].box;
        const gsize span = CLAMP((gsize)ceil(box->width / width * N_COLUMNS), 1, N_COLUMNS);
        gsize best = 0;
        box->y = INFINITY;
        for (gsize first = 0; first + span <= N_COLUMNS; first++) {
            if (first > 0 && depths[first] == depths[first - 1])
                continue;
            double depth = 0;
            for (gsize c = first; c < first + span; c++)
                depth = MAX(depth, depths[c]);
            best = depth < box->y ? first : best;
            box->y = MIN(depth, box->y);
        }
        box->x = best * width / N_COLUMNS;
        for (gsize c = best; c < best + span; c++)
            depths[c] = box->y + box->height;
        height = MAX(height, box->y + box->height);
    }
    return height;
}

/* Widens the strip until it has about the shape of the figure. */
static void pack_to_shape(Part *parts, gsize n_parts, double aspect)
{
    double area = 0;
    double width = 0;
    for (gsize p = 0; p < n_parts; p++) {
        area += parts[p].box.width * parts[p].box.height;
        width = MAX(width, parts[p].box.width);
    }
    width = MAX(width, sqrt(area * aspect / 1.3));
    while (pack(parts, n_parts, width) * aspect > 1.3 * width)
        width *= 1.06;
}

/* The picture may be stretched by half, to fill the figure's width. */
static void fit(Sketch *sketch, const Point *points, const guint32 *ranks, double width,
                double max_height)
{
    const Box bounds = find_bounds(points, sketch->n_nodes);
    const double side = sketch->n_nodes < 150 ? 90 : 24;
    const double top = 34;
    const double widest = MIN(MAX_SPACING * 1.5, (width - 2 * side) / MAX(bounds.width, 1));
    const double scale_y =
        MIN(MIN(widest, MAX_SPACING), (max_height - 2 * top) / MAX(bounds.height, 1));
    const double scale_x = MIN(widest, 1.5 * scale_y);
    sketch->height = MAX(300, bounds.height * scale_y + 2 * top);
    for (gsize i = 0; i < sketch->n_nodes; i++) {
        const Point *point = &points[ranks[i]];
        sketch->points[i].x = width / 2 + scale_x * (point->x - bounds.x - bounds.width / 2);
        sketch->points[i].y =
            sketch->height / 2 + scale_y * (point->y - bounds.y - bounds.height / 2);
    }
    forces_separate(sketch->points, sketch->n_nodes, width, sketch->height);
}

/* Sets the positions of the sketch's points, and its height. */
void sketch_lay_out(Sketch *sketch, double width, double max_height)
{
    g_autofree guint32 *ranks = g_new0(guint32, sketch->n_nodes);
    g_autofree Link *links = g_new0(Link, sketch->links->len);
    g_autofree Point *points = g_new0(Point, sketch->n_nodes);
    g_autofree Part *parts = find_parts(sketch, ranks, links);
    qsort(parts, sketch->n_nodes, sizeof *parts, compare_parts);
    gsize n_parts = 0;
    for (Part *part = parts; n_parts < sketch->n_nodes && part->n_nodes > 0; part++, n_parts++) {
        forces_arrange(points + part->first_node, part->n_nodes, links + part->first_link,
                       part->n_links);
        part->box = normalise(points + part->first_node, part->n_nodes);
    }
    pack_to_shape(parts, n_parts, width / max_height);
    for (const Part *part = parts; part < parts + n_parts; part++)
        for (gsize i = part->first_node; i < part->first_node + part->n_nodes; i++)
            points[i] = at(points[i].x + part->box.x, points[i].y + part->box.y);
    fit(sketch, points, ranks, width, max_height);
}
