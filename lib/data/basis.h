/* The functions that each variable's transform is chosen from. A variable is one code per sample
 * and a small lookup table, never doubles per sample. */
#pragma once

#include "data/table.h"

/* A code is a cell's index. The code after the last cell means "missing". */
typedef guint8 NmcCode;
#define NMC_MAX_CELLS 255

/* Orthonormal, zero-mean functions of a variable's cells: over its samples, each sums to 0 and its
 * square sums to 1. The first rises with the cells. Variables with equal counts share a lookup. */
typedef struct {
    gboolean smooth; /* a few functions of the rank, rather than all functions of the cells */
    gsize n_cells;
    gsize dim;
    gsize stride;    /* dim, padded with zeros to whole vectors */
    guint32 *counts; /* samples in each cell */
    double *values;  /* [n_cells + 1][stride]; the row for "missing" is zero */
} NmcLookup;

typedef struct {
    const NmcLookup *lookup;
    const NmcCode *codes;
} NmcCoding;

typedef struct {
    const char *name;
    guint32 column; /* in the table */
    guint32 place;  /* among the variables that are kept, in the table's order */
    guint32 n_present;
    gboolean regulator;
    gsize offset;         /* of its coefficients, in a vector that holds every variable's */
    NmcCoding full;       /* for mc and for transforms */
    NmcCoding test;       /* for p: coarser than a smooth basis, and otherwise the same */
    gconstpointer ranks;  /* numbers: mid-ranks as 2r - (n_present + 1), and 0 where missing */
    double rank_squares;  /* numbers: the sum of their squares */
    double *cuts;         /* numbers: the minimum, the cuts between cells, and the maximum */
    NmcCode *level_codes; /* categories: each level's cell */
    guint32 *symbols;     /* categories with more common levels than cells: each sample's, for mc */
    gsize n_symbols;      /* which is also the symbol for "missing" */
} NmcVariable;

/* The bytes in each of a variable's ranks, which are signed integers. */
static inline gsize nmc_rank_size(gsize n_samples)
{
    return n_samples <= G_MAXINT16 ? sizeof(gint16) : sizeof(gint32);
}

#define NMC_TYPE_BASIS (nmc_basis_get_type())
NMC_API G_DECLARE_FINAL_TYPE(NmcBasis, nmc_basis, NMC, BASIS, NmcValue)

struct _NmcBasis {
    NmcValue parent;
    NmcTable *table;
    gsize n_samples;
    gsize n_variables;
    NmcVariable *variables; /* sorted by name, so that no method sees the order of the columns */
    gsize n_regulators;     /* if there are any, every pair has one of them */
    gsize lost_degrees;     /* of freedom, to adjusting for covariates */
    gsize n_coefficients;   /* the sum of the full lookups' strides */
    GPtrArray *storage;     /* every block that the variables point into */
};

NmcBasis *nmc_basis_new(NmcTable *table, NmcVariable *variables, gsize n_variables,
                        GPtrArray *storage);
NmcBasis *nmc_basis_copy(const NmcBasis *self);
gssize nmc_basis_find(const NmcBasis *self, const char *name);
GStrv nmc_basis_copy_names(const NmcBasis *self);

static inline guint64 nmc_basis_count_pairs(const NmcBasis *self)
{
    const guint64 n = self->n_variables;
    const guint64 sources = self->n_regulators > 0 ? self->n_regulators : n;
    return sources * (sources - 1) / 2 + sources * (n - sources);
}

/* Whether two different variables are among those pairs. */
static inline gboolean nmc_basis_is_pair(const NmcBasis *self, gsize i, gsize j)
{
    return self->n_regulators == 0 || self->variables[i].regulator || self->variables[j].regulator;
}

static inline gboolean nmc_basis_has_gaps(const NmcBasis *self, const NmcVariable *variable)
{
    return variable->n_present < self->n_samples;
}
