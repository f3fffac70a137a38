/* The parts of an AnnData file, in the layouts of anndata 0.6 and later. */
#pragma once

#include "array.h"
#include "data/table.h"
#include "io/read/module.h"

/* A matrix with a row for each sample. */
typedef struct {
    Handle object;
    enum {
        MATRIX_DENSE,
        MATRIX_BY_ROWS,
        MATRIX_BY_COLUMNS,
    } layout;
    gsize n_rows;
    gsize n_columns;
} Matrix;

gboolean matrix_describe(Matrix *matrix, Handle object, GError **error);
gboolean matrix_read(const Matrix *matrix, double *cells, NmcJob *job, GError **error);

GStrv frame_read_index(Handle file, const char *path, GError **error);
gboolean frame_annotate(NmcTable *table, Handle file, const NmcModuleRequest *request,
                        GError **error);
