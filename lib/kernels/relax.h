/* The sweeps of the low-rank relaxation and of annealing. Part of sparse.c; sparse.h says what each
 * function computes. */
#pragma once

#include "kernels/sparse.h"
#include "kernels/vector.h"

#define UNIT_VECTORS (NMC_FLOAT_UNIT / FLOAT_LANES)
#define SHORTEST_FIELD_SQUARED 1e-36F

INLINE float floats_total(Floats x)
{
#if VECTOR_BYTES == 64
    return _mm512_reduce_add_ps((__m512)x);
#else
    UNROLL
    for (size_t half = FLOAT_LANES / 2; half > 0; half /= 2) {
        UNROLL
        for (size_t lane = 0; lane < half; lane++)
            x[lane] += x[lane + half];
    }
    return x[0];
#endif
}

/* @width vectors of one row's field. Entries go in pairs, to keep two chains of sums going. */
INLINE void gather_row(Floats *field, const NmcSparse *matrix, size_t row, const float *vectors,
                       size_t rank, size_t width)
{
    Floats even[2 * UNIT_VECTORS] = {0};
    Floats odd[2 * UNIT_VECTORS] = {0};
    const size_t end = matrix->first[row + 1];
    size_t e = matrix->first[row];
    for (; e + 1 < end; e += 2) {
        const Floats *a = (const Floats *)(vectors + matrix->columns[e] * rank);
        const Floats *b = (const Floats *)(vectors + matrix->columns[e + 1] * rank);
        UNROLL
        for (size_t v = 0; v < width; v++) {
            even[v] += matrix->values[e] * a[v];
            odd[v] += matrix->values[e + 1] * b[v];
        }
    }
    if (e < end) {
        const Floats *a = (const Floats *)(vectors + matrix->columns[e] * rank);
        UNROLL
        for (size_t v = 0; v < width; v++)
            even[v] += matrix->values[e] * a[v];
    }
    UNROLL
    for (size_t v = 0; v < width; v++)
        field[v] = even[v] + odd[v];
}

INLINE void gather_rows(float *field, const NmcSparse *matrix, size_t row, size_t dim,
                        const float *vectors, size_t rank)
{
    for (size_t k = 0; k < dim; k++) {
        size_t left = 0;
        for (; left + NMC_FLOAT_UNIT < rank; left += (size_t)2 * NMC_FLOAT_UNIT)
            gather_row((Floats *)(field + k * rank + left), matrix, row + k, vectors + left, rank,
                       2 * UNIT_VECTORS);
        if (left < rank)
            gather_row((Floats *)(field + k * rank + left), matrix, row + k, vectors + left, rank,
                       UNIT_VECTORS);
    }
}

static void field_of(float *field, const NmcSparse *matrix, size_t node, const float *vectors,
                     size_t rank)
{
    const size_t row = matrix->rows[node];
    gather_rows(field, matrix, row, matrix->rows[node + 1] - row, vectors, rank);
}

/* With u the field's direction and d = |u − own|²/2, the new vector before scaling has the squared
 * length 1 + 2β(1 + β)d, and its product with u is 1 + βd. Working from d avoids cancellation. */
INLINE float turn(Floats *own, const Floats *field, size_t width, float momentum, float *length)
{
    Floats squares = {0};
    for (size_t v = 0; v < width; v++)
        squares += field[v] * field[v];
    const float squared = floats_total(squares);
    *length = sqrtf(squared);
    if (squared < SHORTEST_FIELD_SQUARED)
        return 0;
    const float inverse = 1 / *length;
    Floats distances = {0};
    for (size_t v = 0; v < width; v++) {
        const Floats step = inverse * field[v] - own[v];
        distances += step * step;
    }
    const float d = floats_total(distances) / 2;
    const float stretch = 1 + 2 * momentum * (1 + momentum) * d;
    const float root = sqrtf(stretch);
    const float scale = 1 / root;
    for (size_t v = 0; v < width; v++)
        own[v] = scale * (1 + momentum) * inverse * field[v] - scale * momentum * own[v];
    const float left = momentum * momentum * (2 - d) / (stretch + root * (1 + momentum * d));
    return *length * d * (1 - left);
}

INLINE double relax_nodes(float *vectors, size_t rank, const NmcSparse matrix, int scalar,
                          float momentum, float *lengths, float *field)
{
    double gain = 0;
    for (size_t i = 0; i < matrix.n_nodes; i++) {
        const size_t row = scalar ? i : matrix.rows[i];
        const size_t dim = scalar ? 1 : matrix.rows[i + 1] - row;
        gather_rows(field, &matrix, row, dim, vectors, rank);
        gain += turn((Floats *)(vectors + row * rank), (const Floats *)field,
                     dim * rank / FLOAT_LANES, momentum, &lengths[i]);
    }
    return gain;
}

static double relax(float *vectors, size_t rank, const NmcSparse *matrix, float momentum,
                    float *lengths, float *field)
{
    Floats registers[2 * UNIT_VECTORS];
    const size_t usual = (size_t)2 * NMC_FLOAT_UNIT;
    if (matrix->n_rows == matrix->n_nodes && rank == usual)
        return relax_nodes(vectors, usual, *matrix, 1, momentum, lengths, (float *)registers);
    return relax_nodes(vectors, rank, *matrix, 0, momentum, lengths, field);
}

static bool anneal(float *spins, const NmcSparse *matrix, float temperature, const float *noise,
                   uint64_t seed)
{
    typedef float LooseFloats VECTOR __attribute__((aligned(4)));
    const NmcSparse own = *matrix;
    I32s flipped = {0};
    for (size_t i = 0; i < own.n_rows; i++) {
        Floats field[UNIT_VECTORS];
        gather_row(field, &own, i, spins, NMC_FLOAT_UNIT, UNIT_VECTORS);
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        const LooseFloats *limits = (const LooseFloats *)(noise + (seed >> 48) % NMC_NOISE_SIZE);
        Floats *spin = (Floats *)(spins + i * NMC_FLOAT_UNIT);
        UNROLL
        for (size_t v = 0; v < UNIT_VECTORS; v++) {
            const I32s flip = spin[v] * field[v] < temperature * limits[v];
            spin[v] = floats_select(flip, -spin[v], spin[v]);
            flipped |= flip;
        }
    }
    return floats_total(floats_select(flipped, floats_of(1), floats_of(0))) > 0;
}
