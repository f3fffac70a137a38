/* The parts of a grid that are not data: ids, and what people put around a table. */
#pragma once

#include "io/read/grid.h"

typedef struct {
    gsize first_row;
    gsize n_rows;
    const char **keys; /* of all rows of the grid */
    gssize ids;        /* the column that names the rows, or -1 */
    GArray *columns;   /* of gsize: those that hold data */
} NmcBody;

gboolean nmc_body_find(NmcBody *body, const NmcGrid *grid, const NmcReadOptions *options,
                       GPtrArray *remarks, GError **error);
void nmc_body_clear(NmcBody *body);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NmcBody, nmc_body_clear)
