/* Axes, and the panels of a figure. */
#pragma once

#include "figure.h"

#define MAX_TICKS 16

typedef struct {
    const char *title;
    double low;
    double high;
    gsize n_ticks;
    double ticks[MAX_TICKS];
    const char *labels[MAX_TICKS];
} Axis;

typedef struct {
    Figure *figure;
    Box box; /* the area within the axes */
    Axis x;
    Axis y;
} Plot;

/* One row of a chart of bars. */
typedef struct {
    const char *label;
    double value;
    guint32 color;
    const char *note; /* beside the bar; NULL for its value */
} Bar;

Axis axis_linear(Words *words, const char *title, double low, double high, gsize about_n_ticks);
Axis axis_around(Words *words, const char *title, const double *values, gsize n_values);
Axis axis_logarithmic(Words *words, const char *title, double low, double high);
void axis_add_tick(Axis *axis, double position, const char *label);

Figure *panels_new(Words *words, const char *name, gsize n_panels, gsize n_columns, double height);
Box panels_cell(gsize index, gsize n_columns, double height);
Box panel_title(Figure *figure, Box cell, const char *title, const char *subtitle);

Plot plot_new(Figure *figure, Box cell, Axis x, Axis y);
Point plot_point(const Plot *plot, double x, double y);
void plot_add(const Plot *plot, double x, double y);
void plot_dots(const Plot *plot, const double *x, const double *y, gsize n, guint32 color);
void plot_bars(Figure *figure, Box cell, const Bar *bars, gsize n_bars, double label_share);

#define BAR_HEIGHT 21.0
