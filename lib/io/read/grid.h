/* A text table as it lies in the file: its header, and a cell for every field below. */
#pragma once

#include "io/read/cell.h"
#include "io/read/header.h"
#include "io/read/store.h"

/* What a format's own lines have said about the table that follows them. */
typedef struct {
    const char *name;
    char separator;
    GStrv header;
    gsize header_line;
    gsize last_line;     /* that has been read */
    gsize n_descriptors; /* columns after the first that describe the rows */
    const char *closing; /* the line that must end the table */
} NmcGridForm;

typedef struct {
    NmcHeading heading;
    const NmcGridForm *form; /* NULL for a plain table */
    gboolean in_rows;        /* where the variables are */
    NmcStore store;          /* cells from nmc_cell_read(); only plain numbers in the key column */
    gsize key;               /* the column that may hold the rows' names */
    GString *keys;           /* its fields, each with its terminating zero */
    GArray *jumps;           /* the rows that do not lie on the line after the row before */
    NmcCellReader *reader;
} NmcGrid;

NmcGrid *nmc_grid_read(NmcSource *source, const NmcGridForm *form, const NmcReadOptions *options,
                       GPtrArray *remarks, GError **error);
gsize nmc_grid_get_line(const NmcGrid *grid, gsize row);
void nmc_grid_free(NmcGrid *grid);
NmcTable *nmc_grid_to_table(NmcGrid *grid, const NmcReadOptions *options, GPtrArray *remarks,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NmcGrid, nmc_grid_free)
