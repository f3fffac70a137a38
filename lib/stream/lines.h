/* The lines of a table's text, as it arrives in pieces that may end anywhere. */
#pragma once

#include <glib.h>

typedef struct {
    GString *line;
    gboolean quoted;
    gboolean has_content;
    gsize count;
} NmcLines;

GString *nmc_lines_next(NmcLines *self, GBytes *piece, gsize *offset, GError **error);
