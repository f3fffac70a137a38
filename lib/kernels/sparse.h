/* The hot loops over sparse symmetric matrices. As with kernels.c, sparse.c is compiled once for
 * each instruction set, and uses nothing but the C library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows of floats are a multiple of this long, and are aligned to 64 bytes. */
#define NMC_FLOAT_UNIT 16

#define NMC_COMBINE_UNIT 8

/* An annealing sweep reads its random numbers at random places in a table of this many, which has
 * NMC_FLOAT_UNIT more after them. */
#define NMC_NOISE_SIZE 4096

/* A symmetric matrix with both triangles listed by row. A node is a run of rows, and no entry joins
 * two rows of one node. A place may be listed more than once, and then its entries add up. */
typedef struct {
    size_t n_nodes;
    size_t n_rows;
    uint32_t *rows; /* each node's first, and the end */
    size_t *first;  /* of each row's entries, and the end */
    uint32_t *columns;
    float *values;
} NmcSparse;

typedef struct {
    /* field[k][…] = Σ entry · vectors[its column][…], for each row k of @node. */
    void (*field)(float *field, const NmcSparse *matrix, size_t node, const float *vectors,
                  size_t rank);
    /* Turns each node's vectors in turn to its field, and past it by @momentum times that step.
     * Sets @lengths to the fields' lengths, and returns the gain in the objective. @field has room
     * for the largest node. */
    double (*relax)(float *vectors, size_t rank, const NmcSparse *matrix, float momentum,
                    float *lengths, float *field);
    /* One Metropolis sweep of NMC_FLOAT_UNIT replicas side by side, whose @spins are ±1. A spin
     * flips if its product with its field is below @temperature times a number from @noise.
     * Returns whether any did. */
    bool (*anneal)(float *spins, const NmcSparse *matrix, float temperature, const float *noise,
                   uint64_t seed);

    /* out = Σₖ weights[k] · rows[list[k]], over @width, a multiple of NMC_COMBINE_UNIT. */
    void (*combine)(double *out, const double *rows, size_t stride, const uint32_t *list,
                    const double *weights, size_t count, size_t width);
    /* One pass of coordinate descent on ½βᵀGβ − sᵀβ + penalty·‖β‖₁, where G has a unit diagonal and
     * @residual is s − Gβ. Both have padded rows. Returns the largest step. */
    double (*descend)(double *beta, double *residual, const double *gram, size_t count,
                      double penalty);
    /* Lists the places where x and y differ by more than @limit, and returns their count. */
    size_t (*exceed)(uint32_t *places, const double *x, const double *y, size_t n, double limit);
    /* x += stretch · (goal − x). Returns the largest distance that there was between them. */
    double (*approach)(double *x, const double *goal, double stretch, size_t n);
} NmcSparseKernels;

extern const NmcSparseKernels nmc_sparse_kernels_portable;
extern const NmcSparseKernels nmc_sparse_kernels_avx2;
extern const NmcSparseKernels nmc_sparse_kernels_avx512;

const NmcSparseKernels *nmc_sparse_kernels(void);
