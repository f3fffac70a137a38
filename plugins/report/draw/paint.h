/* The one function of the module that links Cairo and Pango. Loading those would slow every run,
 * so the module is opened only when a PNG or PDF file is asked for. */
#pragma once

#include <gmodule.h>

#include "figure.h"

typedef enum {
    FIGURE_SVG,
    FIGURE_PNG,
    FIGURE_PDF,
    N_FIGURE_FORMATS,
} FigureFormat;

typedef GBytes *(*PaintFunc)(const Figure *figure, FigureFormat format, GError **error);

G_MODULE_EXPORT GBytes *nmc_figure_paint(const Figure *figure, FigureFormat format, GError **error);
