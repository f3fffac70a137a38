/* A text table as it lies in the file: its header, and a cell for every field below. */
#pragma once

#include "io/read/cell.h"
#include "io/read/readers.h"

typedef struct {
    GPtrArray *header; /* a name for each column; "" if it has none */
    gboolean has_header;
    gsize n_rows;
    double *cells; /* [row][column], from nmc_cell_read(); the key column is still to be read */
    gsize key;     /* the column that may hold the rows' names */
    GPtrArray *keys;
    GArray *lines; /* of each row */
    NmcCellReader *reader;
} NmcGrid;

NmcGrid *nmc_grid_read(NmcSource *source, const NmcReadOptions *options, GPtrArray *remarks,
                       GError **error);
void nmc_grid_free(NmcGrid *grid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcGrid, nmc_grid_free)
