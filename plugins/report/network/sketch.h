/* The part of a network that is drawn, and where. */
#pragma once

#include "network.h"

#define NOT_DRAWN G_MAXUINT32

typedef struct {
    guint32 source; /* places among the drawn nodes */
    guint32 target;
    float pull;
    float share; /* of the strongest link's strength */
    gsize edge;
} Link;

typedef struct {
    gsize n_nodes;
    guint32 *nodes;  /* the network's index of each drawn node */
    guint32 *places; /* the reverse, or NOT_DRAWN */
    Point *points;
    GArray *links;  /* of Link */
    GArray *listed; /* of gsize: the other edges that are among some node's strongest */
    double height;
} Sketch;

Sketch sketch_new(const Network *network, const double *groups);
void sketch_clear(Sketch *sketch);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sketch, sketch_clear)

/* layout.c */
void sketch_lay_out(Sketch *sketch, double width, double max_height);
/* forces.c */
void forces_arrange(Point *points, gsize n_points, const Link *links, gsize n_links);
void forces_separate(Point *points, gsize n_points, double width, double height);
/* index.c */
void sketch_write_index(Page *page, const Sketch *sketch, const Network *network,
                        const char *group_column);
