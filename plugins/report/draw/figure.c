#include "figure.h"

#include <math.h>
#include <string.h>

#define MAX_TEXT 160

Figure *figure_new(Words *words, const char *name, double width, double height)
{
    const Figure figure = {
        .name = name,
        .width = ceil(width),
        .height = ceil(height),
        .marks = g_array_new(FALSE, FALSE, sizeof(Mark)),
        .points = g_array_sized_new(FALSE, FALSE, sizeof(Point), 256),
        .words = words,
    };
    return g_memdup2(&figure, sizeof figure);
}

void figure_free(Figure *figure)
{
    g_array_unref(figure->marks);
    g_array_unref(figure->points);
    g_free(figure);
}

static Mark *last_mark(const Figure *figure)
{
    return &g_array_index(figure->marks, Mark, figure->marks->len - 1);
}

/* Starts a mark, to which figure_add() gives points. */
void figure_begin(Figure *figure, MarkKind kind, Style style)
{
    const Mark mark = {.kind = kind, .style = style, .first = figure->points->len};
    g_array_append_val(figure->marks, mark);
}

/* A point with a missing coordinate is left out. */
void figure_add(Figure *figure, Point point)
{
    if (!(fabs(point.x) < 1e5 && fabs(point.y) < 1e5))
        return;
    g_array_append_val(figure->points, point);
    last_mark(figure)->n_points++;
}

void figure_line(Figure *figure, Point from, Point to, Style style)
{
    figure_begin(figure, MARK_LINE, style);
    figure_add(figure, from);
    figure_add(figure, to);
}

void figure_dot(Figure *figure, Point point, Style style)
{
    figure_begin(figure, MARK_DOTS, style);
    figure_add(figure, point);
}

void figure_box(Figure *figure, Box box, Style style)
{
    figure_begin(figure, MARK_AREA, style);
    figure_add(figure, at(box.x, box.y));
    figure_add(figure, at(box.x + box.width, box.y));
    figure_add(figure, at(box.x + box.width, box.y + box.height));
    figure_add(figure, at(box.x, box.y + box.height));
}

/* An estimate that is wide enough for the usual sans-serif fonts. */
double figure_text_width(const char *text, Style style)
{
    double ems = 0;
    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        if (strchr(" .,:;'|!()ijltfrI", *next))
            ems += 0.35;
        else if (strchr("mwMW%", *next) || g_unichar_iswide(g_utf8_get_char(next)))
            ems += 0.97;
        else
            ems += g_ascii_isupper(*next) ? 0.69 : 0.62;
    }
    return ems * style.size * (style.bold ? 1.12 : 1);
}

/* @text is shortened to fit in @room pixels, unless that is 0. */
void figure_text(Figure *figure, Point point, const char *text, double room, Style style)
{
    const char *shown = words_name(figure->words, text, MAX_TEXT);
    glong length = g_utf8_strlen(shown, -1);
    while (room > 0 && length > 2 && figure_text_width(shown, style) > room) {
        length = (glong)(length * room / figure_text_width(shown, style));
        shown = words_name(figure->words, text, length);
    }
    figure_begin(figure, MARK_TEXT, style);
    last_mark(figure)->text = shown;
    figure_add(figure, point);
}

/* One entry of a legend. Returns the x of the next. */
double figure_key(Figure *figure, Point point, MarkKind kind, guint32 color, const char *text)
{
    const Style style = STYLE(MUTED, 12);
    const double indent = kind == MARK_DOTS ? 15 : 24;
    if (kind == MARK_DOTS)
        figure_dot(figure, (Point){point.x + 5, point.y - 4, 5}, STYLE(color));
    else
        figure_line(figure, at(point.x, point.y - 4), at(point.x + 18, point.y - 4),
                    STYLE(color, 2.5));
    figure_text(figure, at(point.x + indent, point.y), text, 320, style);
    return point.x + indent + figure_text_width(last_mark(figure)->text, style) + 18;
}

/* Colours for groups. The last four are from Paul Tol's muted scheme; then they repeat. */
guint32 figure_palette(gsize index)
{
    static const guint32 colors[] = {BLUE,   ORANGE,   GREEN,    VERMILLION, SKY,
                                     PURPLE, 0x332288, 0x999933, 0x882255,   0x44aa99};
    return colors[index % G_N_ELEMENTS(colors)];
}
