/* Paints a figure as PNG or PDF. */
#include "paint.h"

#include <cairo-pdf.h>
#include <gio/gio.h>
#include <pango/pangocairo.h>

/* A figure of full width then has 300 dots an inch when it is printed 26 cm wide. */
#define PNG_SCALE 3
#define POINTS_PER_PIXEL 0.75

static void set_color(cairo_t *cairo, guint32 color, double fade)
{
    cairo_set_source_rgba(cairo, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, 1 - fade);
}

static void paint_path(cairo_t *cairo, const Mark *mark, const Point *points)
{
    static const double dashes[] = {5, 4};
    for (guint i = 0; i < mark->n_points; i++) {
        if (i == 0 || (mark->kind == MARK_SEGMENTS && i % 2 == 0))
            cairo_move_to(cairo, points[i].x, points[i].y);
        else
            cairo_line_to(cairo, points[i].x, points[i].y);
    }
    set_color(cairo, mark->style.color, mark->style.fade);
    cairo_set_dash(cairo, dashes, mark->style.dashed ? 2 : 0, 0);
    if (mark->kind == MARK_AREA)
        cairo_fill(cairo);
    else
        cairo_stroke(cairo);
}

static void paint_dots(cairo_t *cairo, const Mark *mark, const Point *points)
{
    for (guint i = 0; i < mark->n_points; i++) {
        cairo_arc(cairo, points[i].x, points[i].y, points[i].radius, 0, 2 * G_PI);
        set_color(cairo, mark->style.color, mark->style.fade);
        cairo_fill_preserve(cairo);
        set_color(cairo, WHITE, 0);
        if (mark->style.size > 0)
            cairo_stroke(cairo);
        cairo_new_path(cairo);
    }
}

static void paint_text(cairo_t *cairo, PangoLayout *layout, const Mark *mark, Point point)
{
    const Style *style = &mark->style;
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family_static(font, FIGURE_FONTS);
    pango_font_description_set_absolute_size(font, style->size * PANGO_SCALE);
    pango_font_description_set_weight(font, style->bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_text(layout, mark->text, -1);

    int width;
    pango_layout_get_size(layout, &width, NULL);
    cairo_translate(cairo, point.x, point.y);
    cairo_rotate(cairo, style->upright ? -G_PI / 2 : 0);
    cairo_translate(cairo, -pango_units_to_double(width) * style->anchor / 2,
                    -pango_units_to_double(pango_layout_get_baseline(layout)));
    if (style->halo) {
        cairo_move_to(cairo, 0, 0);
        pango_cairo_layout_path(cairo, layout);
        set_color(cairo, WHITE, 0);
        cairo_set_line_width(cairo, 3);
        cairo_stroke(cairo);
    }
    set_color(cairo, style->color, style->fade);
    cairo_move_to(cairo, 0, 0);
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
}

/* Unhinted, so that text has the same width at any scale. */
static PangoLayout *create_layout(void)
{
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    return layout;
}

static cairo_status_t paint(const Figure *figure, cairo_surface_t *surface, double scale)
{
    cairo_t *cairo = cairo_create(surface);
    PangoLayout *layout = create_layout();
    set_color(cairo, WHITE, 0);
    cairo_paint(cairo);
    cairo_scale(cairo, scale, scale);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    for (guint m = 0; m < figure->marks->len; m++) {
        const Mark *mark = &g_array_index(figure->marks, Mark, m);
        if (mark->n_points == 0)
            continue;
        const Point *points = figure_points(figure, mark);
        cairo_save(cairo);
        cairo_set_line_width(cairo, mark->style.size);
        if (mark->kind == MARK_TEXT)
            paint_text(cairo, layout, mark, points[0]);
        else if (mark->kind == MARK_DOTS)
            paint_dots(cairo, mark, points);
        else
            paint_path(cairo, mark, points);
        cairo_restore(cairo);
    }
    const cairo_status_t status = cairo_status(cairo);
    g_object_unref(layout);
    cairo_destroy(cairo);
    return status;
}

static cairo_status_t collect(void *file, const unsigned char *data, unsigned int length)
{
    g_byte_array_append(file, data, length);
    return CAIRO_STATUS_SUCCESS;
}

GBytes *nmc_figure_paint(const Figure *figure, FigureFormat format, GError **error)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    const double scale = format == FIGURE_PNG ? PNG_SCALE : POINTS_PER_PIXEL;
    const double width = figure->width * scale;
    const double height = figure->height * scale;
    cairo_surface_t *surface =
        format == FIGURE_PNG
            ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height)
            : cairo_pdf_surface_create_for_stream(collect, file, width, height);
    cairo_status_t status = paint(figure, surface, scale);
    if (status == CAIRO_STATUS_SUCCESS && format == FIGURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, file);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(g_steal_pointer(&file));
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "cannot paint the figure '%s': %s",
                figure->name, cairo_status_to_string(status));
    return NULL;
}
