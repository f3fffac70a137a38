/* A saved transform on a new column. */
#pragma once

#include "data/model.h"

/* A column of a new table. Its ids can stand in for a categorical one. */
typedef struct {
    const double *cells;       /* NULL if row i has the label i */
    const char *const *labels; /* NULL for numbers */
} NmcColumn;

typedef struct {
    gsize outside; /* numbers beyond the range of the fit */
    gsize unseen;  /* labels that the fit did not have */
} NmcSurprises;

NmcSurprises nmc_transform_evaluate(const NmcTransform *transform, NmcColumn column, gsize n_rows,
                                    double *values);
