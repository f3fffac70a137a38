/* A figure is a list of marks, in pixels from its top left corner. It is made once, and then
 * written as SVG or painted with Cairo. Making one needs no fonts. */
#pragma once

#include "words.h"

#define FIGURE_WIDTH 1040
#define FIGURE_FONTS "Inter, Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"

/* Okabe and Ito's colours, which colour-blind readers can tell apart, and greys. */
#define BLUE 0x0072b2
#define ORANGE 0xe69f00
#define GREEN 0x009e73
#define VERMILLION 0xd55e00
#define SKY 0x56b4e9
#define PURPLE 0xcc79a7
#define INK 0x1c2430
#define MUTED 0x5b6675
#define GREY 0xa9b1bc
#define FAINT 0xe9ecf0
#define WHITE 0xffffff

typedef enum {
    MARK_LINE,     /* through its points */
    MARK_SEGMENTS, /* between each two of them */
    MARK_AREA,
    MARK_DOTS,
    MARK_TEXT, /* with its baseline at the one point */
} MarkKind;

typedef enum {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END,
} Anchor;

typedef struct {
    guint32 color;
    double size; /* a line's width, the font's size, or the width of the white rim of dots */
    double fade; /* 0 is opaque */
    Anchor anchor;
    gboolean bold;
    gboolean dashed;
    gboolean upright; /* text that runs up the page */
    gboolean halo;    /* text with a white outline */
    const char *role; /* a class for the page's script */
} Style;

#define STYLE(...) ((Style){.color = __VA_ARGS__})

typedef struct {
    double x;
    double y;
    double radius;
} Point;

typedef struct {
    MarkKind kind;
    Style style;
    guint first;
    guint n_points;
    const char *text;
} Mark;

typedef struct {
    const char *name; /* of its files */
    double width;
    double height;
    GArray *marks;
    GArray *points;
    Words *words; /* borrowed; holds the text of the marks */
} Figure;

typedef struct {
    double x;
    double y;
    double width;
    double height;
} Box;

Figure *figure_new(Words *words, const char *name, double width, double height);
void figure_free(Figure *figure);

void figure_begin(Figure *figure, MarkKind kind, Style style);
void figure_add(Figure *figure, Point point);
void figure_line(Figure *figure, Point from, Point to, Style style);
void figure_dot(Figure *figure, Point point, Style style);
void figure_box(Figure *figure, Box box, Style style);
void figure_text(Figure *figure, Point point, const char *text, double room, Style style);
double figure_text_width(const char *text, Style style);
double figure_key(Figure *figure, Point point, MarkKind kind, guint32 color, const char *text);
guint32 figure_palette(gsize index);

void figure_write_svg(const Figure *figure, GString *svg);

static inline Point at(double x, double y)
{
    return (Point){x, y, 0};
}

static inline const Point *figure_points(const Figure *figure, const Mark *mark)
{
    return &g_array_index(figure->points, Point, mark->first);
}
