/* A force-directed layout of one connected graph, with the forces of ForceAtlas2 (Jacomy et al.
 * 2014): edges are springs, and nodes repel in proportion to their degrees.
 *
 * In each step the nodes are dealt into small groups, and a node feels only its own group, scaled
 * up. That is right on average, momentum smooths the noise, and a step takes linear time. */
#include "core/random.h"
#include "sketch.h"

#define GROUP 32
#define N_STEPS 160
#define MOMENTUM 0.85F
#define GRAVITY 0.6F
#define N_SEPARATIONS 24
#define GAP 0.14 /* between discs, as a share of the side of a node's part of the picture */

typedef struct {
    float x, y;
    float force_x, force_y;
    float speed_x, speed_y;
    float mass;
} Body;

/* The fewest edges from @origin to each node. Returns the farthest node. */
static gsize measure_hops(float *hops, gsize n, const guint32 *starts, const guint32 *neighbours,
                          gsize origin)
{
    g_autofree guint32 *queue = g_new(guint32, n);
    for (gsize i = 0; i < n; i++)
        hops[i] = -1;
    hops[origin] = 0;
    queue[0] = origin;
    gsize end = 1;
    for (gsize next = 0; next < end; next++) {
        for (guint32 k = starts[queue[next]]; k < starts[queue[next] + 1]; k++) {
            if (hops[neighbours[k]] < 0) {
                hops[neighbours[k]] = hops[queue[next]] + 1;
                queue[end++] = neighbours[k];
            }
        }
    }
    return queue[end - 1];
}

/* Starts from the distances to four far nodes, which unfolds chains and grids. */
static void start(Body *bodies, gsize n, const Link *links, gsize n_links, NmcRandom *random)
{
    g_autofree guint32 *starts = g_new0(guint32, n + 2);
    g_autofree guint32 *neighbours = g_new0(guint32, 2 * n_links + 1);
    for (gsize l = 0; l < n_links; l++) {
        starts[links[l].source + 2]++;
        starts[links[l].target + 2]++;
    }
    for (gsize i = 0; i < n; i++)
        starts[i + 2] += starts[i + 1];
    for (gsize l = 0; l < n_links; l++) {
        neighbours[starts[links[l].source + 1]++] = links[l].target;
        neighbours[starts[links[l].target + 1]++] = links[l].source;
    }
    g_autofree float *a = g_new0(float, 4 * n);
    float *b = a + n;
    float *c = b + n;
    float *d = c + n;
    const gsize end = measure_hops(a, n, starts, neighbours, 0);
    measure_hops(b, n, starts, neighbours, measure_hops(a, n, starts, neighbours, end));
    gsize aside = 0;
    for (gsize i = 0; i < n; i++)
        aside = MIN(a[i], b[i]) > MIN(a[aside], b[aside]) ? i : aside;
    measure_hops(d, n, starts, neighbours, measure_hops(c, n, starts, neighbours, aside));
    for (gsize i = 0; i < n; i++) {
        bodies[i].x = (a[i] - b[i]) / 2 + (float)nmc_random_uniform(random);
        bodies[i].y = (c[i] - d[i]) / 2 + (float)nmc_random_uniform(random);
    }
}

/* The inner loop has a fixed length and no sum across it, so that it is vectorised. */
static void repel_group(Body *bodies, const guint32 *members, gsize n, float strength)
{
    float x[GROUP] = {0};
    float y[GROUP] = {0};
    float force_x[GROUP] = {0};
    float force_y[GROUP] = {0};
    for (gsize i = 0; i < n; i++) {
        x[i] = bodies[members[i]].x;
        y[i] = bodies[members[i]].y;
    }
    for (gsize j = 0; j < n; j++) {
        const float mass = bodies[members[j]].mass;
        for (gsize i = 0; i < GROUP; i++) {
            const float dx = x[i] - x[j];
            const float dy = y[i] - y[j];
            const float push = mass / (dx * dx + dy * dy + 0.02F);
            force_x[i] += dx * push;
            force_y[i] += dy * push;
        }
    }
    for (gsize i = 0; i < n; i++) {
        Body *body = &bodies[members[i]];
        body->force_x = strength * body->mass * force_x[i];
        body->force_y = strength * body->mass * force_y[i];
    }
}

static void repel(Body *bodies, guint32 *order, gsize n, float strength, NmcRandom *random)
{
    for (gsize i = 1; n > GROUP && i < n; i++) {
        const gsize j = (gsize)(nmc_random_uniform(random) * i);
        const guint32 moved = order[j];
        order[j] = order[i];
        order[i] = moved;
    }
    const gsize n_groups = (n + GROUP - 1) / GROUP;
    for (gsize g = 0; g < n_groups; g++) {
        const gsize first = g * n / n_groups;
        repel_group(bodies, order + first, (g + 1) * n / n_groups - first, strength * n_groups);
    }
}

static void attract(Body *bodies, const Link *links, gsize n_links)
{
    for (gsize l = 0; l < n_links; l++) {
        Body *a = &bodies[links[l].source];
        Body *b = &bodies[links[l].target];
        const float dx = links[l].pull * (b->x - a->x);
        const float dy = links[l].pull * (b->y - a->y);
        a->force_x += dx;
        a->force_y += dy;
        b->force_x -= dx;
        b->force_y -= dy;
    }
}

/* Gravity keeps loose ends from setting the scale of the picture. */
static void move(Body *bodies, gsize n, float pace, float repulsion)
{
    float squares = 0;
    for (gsize i = 0; i < n; i++)
        squares += bodies[i].x * bodies[i].x + bodies[i].y * bodies[i].y;
    const float gravity = MIN(0.3F, GRAVITY * repulsion * n / (2 * squares + 1e-6F));
    for (gsize i = 0; i < n; i++) {
        Body *body = &bodies[i];
        const float ease = pace / body->mass;
        body->speed_x = MOMENTUM * body->speed_x + ease * body->force_x - pace * gravity * body->x;
        body->speed_y = MOMENTUM * body->speed_y + ease * body->force_y - pace * gravity * body->y;
        body->x += body->speed_x;
        body->y += body->speed_y;
    }
}

/* Sets the positions of @points, at any scale. @links joins them all. */
void forces_arrange(Point *points, gsize n_points, const Link *links, gsize n_links)
{
    g_autofree Body *bodies = g_new0(Body, n_points);
    g_autofree guint32 *order = g_new(guint32, n_points);
    NmcRandom random = nmc_random_stream(1, n_points);
    start(bodies, n_points, links, n_links, &random);
    float total = n_points;
    for (gsize i = 0; i < n_points; i++) {
        bodies[i].mass = 1;
        order[i] = i;
    }
    for (gsize l = 0; l < n_links; l++) {
        bodies[links[l].source].mass += links[l].pull;
        bodies[links[l].target].mass += links[l].pull;
        total += 2 * links[l].pull;
    }
    /* With this repulsion, edges come to a length of about 1. */
    const float repulsion = 1 / total;
    const int n_steps = n_points > 2 ? N_STEPS : 0;
    for (int step = 0; step < n_steps; step++) {
        const float left = 1 - (float)step / n_steps;
        repel(bodies, order, n_points, repulsion, &random);
        attract(bodies, links, n_links);
        move(bodies, n_points, 0.9F * left * left, repulsion * total);
    }
    for (gsize i = 0; i < n_points; i++) {
        points[i].x = bodies[i].x;
        points[i].y = bodies[i].y;
    }
}

static gboolean push_apart(Point *a, Point *b, double gap)
{
    const double dx = a->x - b->x + 1e-3;
    const double dy = a->y - b->y + 1e-3;
    const double wanted = a->radius + b->radius + gap;
    if (dx * dx + dy * dy >= 0.98 * wanted * wanted)
        return FALSE;
    const double push = 0.8 * (wanted / sqrt(dx * dx + dy * dy + 1e-9) - 1);
    *a = (Point){a->x + push * dx, a->y + push * dy, a->radius};
    *b = (Point){b->x - push * dx, b->y - push * dy, b->radius};
    return TRUE;
}

/* Moves overlapping discs apart, within a box. Each is compared with those in nearby cells. */
void forces_separate(Point *points, gsize n_points, double width, double height)
{
    const double gap = GAP * sqrt(width * height / n_points);
    double side = 1;
    for (gsize i = 0; i < n_points; i++)
        side = MAX(side, 1.6 * points[i].radius + gap);
    const gsize stride = (gsize)(width / side) + 3;
    const gsize n_cells = stride * ((gsize)(height / side) + 3);
    g_autofree guint32 *heads = g_new(guint32, n_cells);
    g_autofree guint32 *next = g_new(guint32, n_points);
    gboolean moved = TRUE;
    for (int round = 0; moved && round <= N_SEPARATIONS; round++) {
        moved = FALSE;
        memset(heads, 0, n_cells * sizeof(guint32));
        for (gsize i = 0; i < n_points; i++) {
            Point *point = &points[i];
            point->x = fmax(point->radius, fmin(point->x, width - point->radius));
            point->y = fmax(point->radius, fmin(point->y, height - point->radius));
            const gsize corner = (gsize)(point->y / side) * stride + (gsize)(point->x / side);
            for (gsize near = 0; round < N_SEPARATIONS && near < 9; near++)
                for (guint32 j = heads[corner + near / 3 * stride + near % 3]; j; j = next[j - 1])
                    moved |= push_apart(point, &points[j - 1], gap);
            next[i] = heads[corner + stride + 1];
            heads[corner + stride + 1] = i + 1;
        }
    }
}
