/* Writes a figure as SVG, for the page and for files. Cairo's SVG would need fonts at run time, and
 * turns text into outlines that can be neither searched nor edited. */
#include "figure.h"

/* @opening runs up to the attribute's first quote. */
static void add_attribute(GString *svg, const char *opening, double value, int decimals)
{
    g_string_append(svg, opening);
    words_append(svg, value, decimals);
    g_string_append_c(svg, '"');
}

static void open_element(GString *svg, const char *element, const char *paint, const Style *style)
{
    g_string_append_printf(svg, "<%s %s=\"#%06x\"", element, paint, style->color);
    if (style->role)
        g_string_append_printf(svg, " class=\"%s\"", style->role);
    if (style->fade > 0) {
        g_string_append_printf(svg, " %s-opacity", paint);
        add_attribute(svg, "=\"", 1 - style->fade, 2);
    }
}

static void write_path(GString *svg, const Mark *mark, const Point *points)
{
    open_element(svg, "path", mark->kind == MARK_AREA ? "fill" : "stroke", &mark->style);
    if (mark->kind != MARK_AREA)
        add_attribute(svg, " fill=\"none\" stroke-width=\"", mark->style.size, 2);
    if (mark->style.dashed)
        g_string_append(svg, " stroke-dasharray=\"5 4\"");
    g_string_append(svg, " d=\"");
    for (guint i = 0; i < mark->n_points; i++) {
        g_string_append_c(svg, i == 0 || (mark->kind == MARK_SEGMENTS && i % 2 == 0) ? 'M' : ' ');
        words_append(svg, points[i].x, 1);
        g_string_append_c(svg, ' ');
        words_append(svg, points[i].y, 1);
    }
    g_string_append(svg, "\"/>\n");
}

static void write_dots(GString *svg, const Mark *mark, const Point *points)
{
    open_element(svg, "g", "fill", &mark->style);
    if (mark->style.size > 0)
        add_attribute(svg, " stroke=\"#fff\" stroke-width=\"", mark->style.size, 2);
    g_string_append_c(svg, '>');
    for (guint i = 0; i < mark->n_points; i++) {
        add_attribute(svg, "<circle cx=\"", points[i].x, 1);
        add_attribute(svg, " cy=\"", points[i].y, 1);
        add_attribute(svg, " r=\"", points[i].radius, 1);
        g_string_append(svg, "/>");
    }
    g_string_append(svg, "</g>\n");
}

static void write_text(GString *svg, const Mark *mark, Point point)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    const Style *style = &mark->style;
    open_element(svg, "text", "fill", style);
    add_attribute(svg, " x=\"", style->upright ? -point.y : point.x, 1);
    add_attribute(svg, " y=\"", style->upright ? point.x : point.y, 1);
    add_attribute(svg, " font-size=\"", style->size, 1);
    g_autofree char *text = g_markup_escape_text(mark->text, -1);
    g_string_append_printf(
        svg, "%s%s%s%s>%s</text>\n", anchors[style->anchor],
        style->upright ? " transform=\"rotate(-90)\"" : "",
        style->bold ? " font-weight=\"bold\"" : "",
        style->halo ? " stroke=\"#fff\" stroke-width=\"3\" paint-order=\"stroke\"" : "", text);
}

void figure_write_svg(const Figure *figure, GString *svg)
{
    const int width = (int)figure->width;
    const int height = (int)figure->height;
    g_string_append_printf(svg,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "viewBox=\"0 0 %d %d\" font-family=\"" FIGURE_FONTS "\" "
                           "stroke-linejoin=\"round\">\n"
                           "<rect width=\"%d\" height=\"%d\" fill=\"#fff\"/>\n",
                           width, height, width, height, width, height);
    for (guint m = 0; m < figure->marks->len; m++) {
        const Mark *mark = &g_array_index(figure->marks, Mark, m);
        if (mark->n_points == 0)
            continue;
        const Point *points = figure_points(figure, mark);
        if (mark->kind == MARK_TEXT)
            write_text(svg, mark, points[0]);
        else if (mark->kind == MARK_DOTS)
            write_dots(svg, mark, points);
        else
            write_path(svg, mark, points);
    }
    g_string_append(svg, "</svg>\n");
}
